"""A sample stays put, and its weights add up, whatever else is done to the corpus."""

import csv
import json
from collections import Counter
from contextlib import closing

import pytest

from gdelt_scraper.config.delays import Delays
from gdelt_scraper.corpus import exclude, sample
from gdelt_scraper.corpus.export.data_set import export
from gdelt_scraper.corpus.export.verify import verify
from gdelt_scraper.corpus.report.page import write_report
from gdelt_scraper.corpus.status import status
from gdelt_scraper.corpus.why import why
from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest.merge import merge
from gdelt_scraper.items import Seed
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.run.plan import plan_lines
from gdelt_scraper.store import database, lost, ngrams, queue, schema, seeds
from gdelt_scraper.store.reading import Selection
from tests import corpora

DELAYS = Delays(3, {})
SITES = {"big.co.ke": 60, "middle.de": 12, "small.example": 3}
URLS = [f"http://{site}/story-{n}" for site, count in SITES.items() for n in range(count)]
LATER = [f"http://big.co.ke/later-{n}" for n in range(30)]
GONE = Failure(Reason.NOT_FOUND, "HTTP 404", 404)


def load(path, urls):
    with database.opened(path, create=True) as db, database.transaction(db):
        seeds.add_seeds(db, (url if isinstance(url, Seed) else Seed(url) for url in urls), lambda: None)
    return path


@pytest.fixture
def path(tmp_path):
    return load(tmp_path / "a.db", URLS)


def draw(path, size, *by, seed=1):
    return "\n".join(sample.draw(path, sample.parse_request(str(size), str(seed), by)))


def sql(path, query):
    with database.opened(path) as db:
        return list(map(tuple, db.execute(query)))


def weights(path, table="urls"):
    return dict(sql(path, f"SELECT url, sample_weight FROM {table} WHERE sample_weight NOT NULL"))


def endings(path):
    return dict(sql(path, "SELECT url, coalesce(reason, status) FROM urls"))


def dump(path):
    with database.opened(path) as db:
        return list(db.iterdump())


def store(path, urls, verdict=None):
    with database.opened(path) as db:
        for url in urls:
            corpora.store(db, url, verdict)


def retry(path, *names):
    with database.opened(path) as db:
        return queue.requeue(db, names, lambda url: True)


def test_each_groups_weights_add_up_to_its_urls(path):
    draw(path, 5, "site")
    totals = sql(path, "SELECT site, count(sample_weight), round(sum(sample_weight), 6) FROM urls GROUP BY 1")
    assert totals == [(site, min(5, count), count) for site, count in SITES.items()]
    assert Counter(endings(path).values()) == {"pending": 13, "not_sampled": 62}
    said = "\n".join(sample.describe(path, lambda: DELAYS))
    assert "60        5      12.00  big.co.ke" in said
    assert "Plan: 13 URLs on 3 sites" in said


def test_the_draw_depends_on_neither_order_nor_status_nor_exclusion(path, tmp_path):
    other = load(tmp_path / "b.db", reversed(URLS))
    store(other, URLS[:20])
    store(other, URLS[20:40], GONE)
    exclude.exclude(other, URLS[15:45:2], "adverts")
    before = endings(other)
    draw(path, 20), draw(other, 20)
    assert weights(path) == weights(other)
    assert {before[url] for url, ending in endings(other).items() if ending != before[url]} == {"pending"}
    assert weights(other, "articles") == {url: 3.75 for url in weights(path) if before[url] == "success"} != {}


def test_every_url_has_the_same_chance(path):
    times = Counter()
    for seed in range(100):
        draw(path, 25, seed=seed)
        times.update(list(weights(path)))
        sample.undo(path)
    # Chi-square, for 74 degrees of freedom. Its 0.1% and 99.9% points are 42 and 117.
    assert 42 < sum((times[url] - 100 / 3) ** 2 / (100 * 2 / 9) for url in URLS) < 117


def test_the_same_command_changes_nothing_and_a_larger_number_only_adds(path):
    draw(path, 5, "site", "country")
    first = weights(path)
    store(path, first)
    before = dump(path)
    assert "nothing has changed" in draw(path, 5, "Country, site")
    assert dump(path) == before
    assert "Added to the sample: 10 URLs" in draw(path, 10, "site,country")
    assert set(first) < set(weights(path))
    assert sum(weights(path).values()) == pytest.approx(75)
    assert weights(path, "articles") == {url: weights(path)[url] for url in first}
    assert Counter(endings(path).values()) == {"success": 13, "pending": 10, "not_sampled": 52}


@pytest.mark.parametrize(("size", "by", "seed"), [(9, (), 1), (10, (), 2), (10, ("site",), 1)])
def test_any_other_sample_is_refused_with_the_way_out(path, size, by, seed):
    draw(path, 10)
    before = dump(path)
    with pytest.raises(UserError, match=r"10 of 75 URLs \(size 10, seed 1\).*sample --undo"):
        draw(path, size, *by, seed=seed)
    assert dump(path) == before


@pytest.mark.parametrize(
    ("size", "seed", "by"),
    [("0", "1", ()), ("2.000", "1", ()), ("5", "x", ()), ("5", "1", ("",)), ("5", "1", ("tone",))],
)
def test_a_request_that_is_not_understood_is_refused(size, seed, by):
    with pytest.raises(UserError):
        sample.parse_request(size, seed, by)


def test_a_sample_waits_for_a_crawl_to_end(path):
    with database.exclusive(path), pytest.raises(UserError, match="crawl is already using"):
        draw(path, 5)


def test_undo_puts_all_back(path):
    store(path, URLS[:10])
    store(path, URLS[10:30], GONE)
    store(path, URLS[30:40], Failure(Reason.PAYWALL, "a teaser"))
    retry(path, "not_found", "paywall")
    sql(path, f"UPDATE urls SET status = 'pending' WHERE url IN {tuple(URLS[:5])}")
    before = sql(path, "SELECT * FROM urls"), sql(path, "SELECT * FROM articles")
    draw(path, 10)
    facts = status(path, lambda: DELAYS)
    losses = Counter(facts["reasons"]) + Counter(facts["queued_again"])
    assert (losses["not_found"], losses["paywall"], facts["statuses"]["pending"] <= 10) == (20, 10, True)
    sample.undo(path)
    assert (sql(path, "SELECT * FROM urls"), sql(path, "SELECT * FROM articles")) == before


def test_later_seeds_wait_and_are_drawn_separately(path):
    draw(path, 10)
    first = weights(path)
    load(path, URLS + LATER)
    assert Counter(endings(path).values()) == {"pending": 40, "not_sampled": 65}
    said = "\n".join(sample.describe(path, lambda: DELAYS))
    assert "after the sample was drawn: 30 pending URLs" in said and "sample 10 --seed 1 --db" in said
    assert "30 URLs loaded later" in draw(path, 10)
    assert weights(path).items() > first.items()
    assert Counter(weights(path).values()) == {7.5: 10, 3: 10}


@pytest.mark.parametrize(
    ("by", "labels"),
    [
        ("day", {"2024-12-30": 2, "2025-01-02": 1, "unknown": 2}),
        ("week", {"2025-W01": 3, "unknown": 2}),
        ("month", {"2024-12": 3, "2025-01": 1, "unknown": 1}),
        ("year,country", {"KE, 2024": 3, "unknown, 2025": 1, "unknown, unknown": 1}),
        ("outlet", {"a.co.ke": 2, "b.a.co.ke": 1, "c.example": 2}),
    ],
)
def test_urls_that_lack_the_value_are_a_group_too(tmp_path, by, labels):
    hosts = ("www.a.co.ke", "m.a.co.ke", "b.a.co.ke", "c.example", "c.example")
    dates = ("2024-12-30T23:00:00Z", "20241230120000", "2024-12", "2025-01-02", None)
    path = load(tmp_path / "a.db", [Seed(f"http://{hosts[n]}/{n}", None, dates[n]) for n in range(5)])
    assert ("grouped as unknown" in draw(path, 1, by)) == (by != "outlet")
    assert dict(sql(path, "SELECT label, urls FROM sample_groups")) == labels


def test_a_grouping_that_no_url_has_is_refused(path):
    with pytest.raises(UserError, match="No URL has a month"):
        draw(path, 5, "month")


def test_nothing_fetches_a_url_that_was_not_drawn(path):
    store(path, URLS[:40], GONE)
    draw(path, 10)
    drawn_and_lost = set(weights(path)) & set(URLS[:40])
    with database.opened(path) as db:
        wanted = lost.at_most(frozenset())
        assert queue.Queue(db, None, wanted).count_lost() == len(drawn_and_lost) > 0
        assert {row["url"] for row in ngrams.lost_urls(db, wanted)} == drawn_and_lost
    assert retry(path, "skipped", "not_sampled", "failed") == len(drawn_and_lost)
    sql(path, "UPDATE urls SET status = 'pending'")
    with database.opened(path) as db:
        queue.reset(db)
        assert sum(queue.Queue(db, None).pending_by_site().values()) == 10
    assert "sample --db" in why(path, next(url for url in URLS if url not in weights(path)), None)[-1]


def test_an_exclusion_that_is_undone_follows_the_sample_of_the_day(path, tmp_path):
    untouched = load(tmp_path / "b.db", URLS)
    for change in (lambda db: draw(db, 10), lambda db: draw(db, 30), sample.undo):
        for db in (path, untouched):
            store(db, URLS[:30])
        exclude.exclude(path, URLS[10:60], "adverts")
        change(path), change(untouched)
        exclude.undo(path, URLS[10:60])
        assert endings(path) == endings(untouched)
        assert weights(path, "articles") == weights(untouched, "articles")


def test_what_was_not_drawn_is_no_loss_and_what_was_stored_stays(path, tmp_path):
    whole = load(tmp_path / "whole.db", URLS)
    store(whole, URLS)
    export(whole, manifest := tmp_path / "manifest.csv", Selection(), with_text=False)
    with pytest.raises(UserError, match="has no sample"):
        export(path, tmp_path / "out.csv", Selection(in_sample=True))
    draw(path, 10)
    _, *others = weights(path)
    store(path, [*others, imported := next(url for url in URLS if url not in weights(path))])
    assert status(path, lambda: DELAYS)["sites_losing_most"] == []
    assert Counter(one.comparison for one in verify(path, str(manifest))) == {
        "identical": 10,
        "missing": 1,
        "not_sampled": 64,
    }

    def exported(selection, **options):
        export(path, tmp_path / "out.jsonl", selection, include_lost=True, **options)
        rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
        return {row["url"]: row.get("sample_weight_article", row["sample_weight"]) for row in rows}

    assert exported(Selection()) == weights(path) | {imported: None}
    assert exported(Selection(in_sample=True)) == weights(path)
    assert exported(Selection(in_sample=True), join=[str(manifest)]) == weights(path)
    assert len(exported(Selection(), join=[str(manifest)])) == 75
    with pytest.raises(UserError, match="whole sample"):
        exclude.choose_selected(path, Selection(in_sample=True))


def test_shards_of_one_sample_merge_into_it_whatever_their_sizes(path, tmp_path):
    shards = [load(tmp_path / f"{n}.db", urls) for n, urls in enumerate((URLS, URLS[::-1]))]
    for shard, size in zip(shards, (5, 8), strict=True):
        draw(shard, size, "site")
        store(shard, list(weights(shard))[:6])
    draw(path, 8, "site")
    for name, order in (("one.db", shards), ("other.db", shards[::-1])):
        merge(merged := tmp_path / name, order)
        assert weights(merged) == weights(path)
        assert weights(merged, "articles").items() < weights(path).items()
        assert Counter(endings(merged).values())["not_sampled"] == 75 - 19
        assert "nothing has changed" in draw(merged, 8, "site")


def test_different_samples_merge_only_if_they_share_no_url(path, tmp_path):
    apart, overlapping = load(tmp_path / "apart.db", LATER), load(tmp_path / "overlapping.db", URLS[1:])
    draw(path, 10), draw(apart, 5, seed=2), draw(overlapping, 10)
    before = dump(path)
    with pytest.raises(UserError, match=r"different samples.*sample --undo"):
        merge(path, [overlapping])
    assert dump(path) == before
    merge(path, [apart])
    assert Counter(weights(path).values()) == {7.5: 10, 6: 5}


def test_a_sampled_and_an_unsampled_file_merge_alike_in_either_order(path, tmp_path, caplog):
    plain = load(tmp_path / "plain.db", URLS[:50] + LATER)
    store(plain, URLS[:10])
    store(plain, URLS[10:20], GONE)
    draw(path, 10)
    merge(one := tmp_path / "one.db", [path, plain])
    merge(other := tmp_path / "other.db", [plain, path])
    assert weights(one) == weights(other) == weights(path)
    assert weights(one, "articles") == weights(other, "articles")
    assert (
        endings(one)
        == endings(other)
        == endings(path) | endings(plain) | {url: endings(path)[url] for url in URLS[20:]}
    )
    assert caplog.text.count("not drawn from 30 URLs") == 2 and "brings its sample" in caplog.text


def test_a_users_own_weights_are_left_alone(tmp_path):
    with closing(database._open(str(path := tmp_path / "a.db"))) as db:
        for migration in schema.MIGRATIONS[:3]:
            migration(db)
        db.execute("PRAGMA user_version = 3")
        for table in ("urls", "articles"):
            db.execute(f"ALTER TABLE {table} ADD COLUMN sample_weight DEFAULT 'mine'")
    store(load(path, URLS), URLS)
    draw(path, 15)
    assert set(weights(path).values()) == set(weights(path, "articles").values()) == {"mine"}
    export(path, output := tmp_path / "out.csv", Selection(in_sample=True))
    with output.open(newline="") as file:
        assert [row["sample_weight"] for row in csv.DictReader(file)] == ["5.0"] * 15


@pytest.mark.parametrize(("busiest", "is_suggested"), [(36_000, True), (700, False)])
def test_the_plan_lists_five_sites_and_suggests_a_sample_where_one_costs_most(path, busiest, is_suggested):
    counts = {"busy.example": busiest} | {f"site{n}.example": 500 - n for n in range(9)}
    with database.read_only(path) as db:
        said = "\n".join(plan_lines(db, path, counts, DELAYS))
    assert said.count("s apart") == 5
    assert ("sample 496 --by site" in said) == is_suggested


def test_a_crawl_keeps_to_the_sample(project, web, articles):
    urls = articles(12, sites=2)
    project.crawl(project.seeds(urls), "limit=0")
    assert "Sample: 4 of 12 URLs (at most 2 of each site, seed 1)" in project.run("sample", 2, "--by", "site").out
    said = project.crawl("csv=seeds.csv", "retry=skipped,not_sampled").out
    assert "8  not_sampled" in said and "What to try" not in said
    assert len(web.visits()) == 4
    assert project.sql("SELECT sum(sample_weight) FROM articles") == [(12,)]
    project.run("report", "report.html")
    report = (project.folder / "report.html").read_text()
    assert "random sample of 4 from 12 URLs" in report and "We lost" not in report
    assert "shares and tests are not weighted" in report
    assert "Plan: 8 URLs" in project.run("sample", "--undo").out


def test_an_imported_page_is_stored_but_does_not_join_the_sample(project):
    corpora.make(project.folder / "other.db", range(6))
    draw(load(project.db, map(corpora.url_of, range(6))), 2)
    drawn = weights(project.db)
    for command in (["import", "other-pages"], ["reextract"]):
        project.run(*command)
        assert (project.count(), weights(project.db), weights(project.db, "articles")) == (6, drawn, drawn)


def test_the_report_names_each_merged_sample_at_its_last_size(path, tmp_path):
    other = load(tmp_path / "b.db", LATER)
    for where, size in ((path, 5), (other, 7), (path, 10)):
        draw(where, size)
    merge(path, [other])
    write_report(path, page := tmp_path / "report.html")
    text = page.read_text(encoding="utf-8")
    assert "sample of 7 from 30 URLs" in text
    assert "sample of 10 from 75 URLs" in text
    assert "sample of 5 " not in text
