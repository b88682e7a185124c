import json
import random

import pytest

from gdelt_scraper.corpus.exclude import exclude
from gdelt_scraper.corpus.report.findings import compare
from gdelt_scraper.corpus.report.losses import Losses
from gdelt_scraper.corpus.report.sites_behind import findings_of
from gdelt_scraper.corpus.report.wording import finding_in_words
from gdelt_scraper.store import database
from tests.corpus.report.made_up import facts, fill, like_an_export, page, seeds_of, words


def found_in(rows, chance_of_loss, seed):
    chance = random.Random(seed)
    urls = [row | {"standing": "lost" if chance.random() < chance_of_loss(row) else "kept"} for row in rows]
    losses = Losses(urls)
    return findings_of(compare(losses), losses, lambda sites: urls)


@pytest.mark.parametrize(("size", "loss"), [(60, 0.3), (600, 0.03), (600, 0.25), (600, 0.9)])
def test_chance_alone_gives_a_finding_in_at_most_one_report_of_twenty(size, loss):
    rows = like_an_export(size)
    assert sum(bool(found_in(rows, lambda row: loss, seed)) for seed in range(200)) <= 10


def test_eight_sites_at_fault_are_all_named_and_no_other_is_blamed():
    rows, at_fault = like_an_export(3000), {f"site{n}" for n in range(10, 18)}
    named = []
    for seed in range(20):
        found = found_in(rows, lambda row: 0.9 if row["site"] in at_fault else 0.15, seed)
        named += [f.name for f in found if f.grouping.name == "site" and f.contrast.difference > 0]
        effects = [abs(finding.contrast.difference) for finding in found]
        assert effects == sorted(effects, reverse=True)
    assert set(named) == at_fault
    assert len(named) >= 0.95 * 8 * 20


@pytest.mark.parametrize(
    ("by", "group", "is_in"),
    [
        ("theme", "THEME_9", lambda row: "THEME_9" in row["themes"].split(";")),
        ("date", "2024-03-07", lambda row: row["publish_date"] == "2024-03-07"),
        ("tone", "below −5", lambda row: row["tone"] < -5),
        ("language", "fr", lambda row: row["seed_language"] == "fr"),
        ("outlet_country", "KE", lambda row: row["outlet_country"] == "KE"),
    ],
)
def test_a_planted_bias_is_found_and_no_outlet_is_blamed_for_it(by, group, is_in):
    rows = like_an_export(2000)
    reports = (found_in(rows, lambda row: 0.5 if is_in(row) else 0.2, seed) for seed in range(20))
    planted = [
        finding for found in reports for finding in found if (finding.grouping.name, finding.name) == (by, group)
    ]
    assert len(planted) >= 17
    assert [finding_in_words(finding) for finding in planted if finding.owed_to] == []
    assert sum(finding.holds_across_sites for finding in planted) >= 16


@pytest.mark.parametrize("loss", [0.05, 0.25, 0.6])
def test_what_follows_from_whole_sites_being_lost_at_random_is_said_to_be_doubtful(loss):
    rows, named, unwarned = like_an_export(600), 0, 0
    for seed in range(100):
        found = found_in(rows, lambda row, seed=seed: random.Random(f"{row['site']} {seed}").random() < loss, seed)
        said = [finding_in_words(finding) for finding in found if finding.grouping.name != "site"]
        named += bool(said)
        unwarned += any("one outlet" not in sentence and "may be chance" not in sentence for sentence in said)
    assert named > 20
    assert unwarned <= 5


def test_a_group_that_owes_its_loss_to_one_outlet_is_said_to(tmp_path):
    def papers(ending, theme, first=0):
        return [seed for n in range(10) for seed in seeds_of(f"paper{n}.{ending}", 5, first, themes=theme)]

    usual = [*papers("co.ke", "FLOOD"), *papers("de", "SPORT")]
    dead = seeds_of("dead.co.ke", 40, themes="FLOOD;ONLY_HERE")
    path = fill(tmp_path / "a.db", kept=[seed for n, seed in enumerate(usual) if n % 5], lost=usual[::5] + dead)
    found = {finding["group"]: finding for finding in facts(path)["findings"]}
    assert {group: finding["owed_to"] for group, finding in found.items()} == {
        "dead.co.ke": None,
        **dict.fromkeys(("KE", "DE", "FLOOD", "SPORT", "ONLY_HERE"), "dead.co.ke"),
    }
    assert found["KE"]["sentence"] == (
        "URLs from outlets in Kenya (ISO KE) were lost more often: 50 of 90 (55.6%), against 20.0% of the others. "
        "That is +35.6 points (95% interval +19.0 to +48.7). "
        "Most of the difference comes from one outlet, dead.co.ke. Without it, "
        "the loss is 10 of 50 (20.0%), against 20.0%."
    )
    assert found["ONLY_HERE"]["sentence"].endswith("All of these URLs are from one outlet, dead.co.ke.")


@pytest.mark.parametrize(
    ("in_theme", "outside", "rest", "owed_to"),
    [
        pytest.param((50, 50), (91, 9), (2, 2), None, id="the site loses only in the theme, as others do"),
        pytest.param((0, 30), (0, 0), (1, 2), "one outlet, big.com", id="the rest are too few to tell"),
        pytest.param((30, 30), (0, 0), (25, 25), None, id="the rest are a finding too"),
    ],
)
def test_a_site_is_named_only_where_it_explains_the_finding(tmp_path, in_theme, outside, rest, owed_to):
    def side(is_lost):
        small = [seeds_of(f"small{n}-{is_lost}.com", 1, themes="FLOOD")[0] for n in range(rest[is_lost])]
        usual = [seeds_of(f"usual{n}-{is_lost}.com", 1, themes="TAX")[0] for n in range((180, 20)[is_lost])]
        big = seeds_of("big.com", in_theme[is_lost], 1000 * is_lost, themes="FLOOD")
        return small + usual + big + seeds_of("big.com", outside[is_lost], 500 + 1000 * is_lost, themes="TAX")

    (flood,) = (
        each for each in facts(fill(tmp_path / "a.db", side(0), side(1)))["findings"] if each["group"] == "FLOOD"
    )
    assert flood["owed_to"] == (owed_to and "big.com")
    assert (owed_to or "") in flood["sentence"]


def test_a_site_of_several_outlets_is_not_called_one_outlet_and_parts_change_nothing(tmp_path, monkeypatch):
    kept = [seed for n in range(30) for seed in seeds_of(f"paper{n}.com", 2, themes="TAX")]
    path = fill(tmp_path / "a.db", kept, [*seeds_of("a.group.com", 9, themes="FLOOD"), *seeds_of("b.group.com", 9)])
    found = facts(path)["findings"]
    assert any(each["sentence"].endswith("All of these URLs are from one site, group.com.") for each in found)
    monkeypatch.setattr("gdelt_scraper.corpus.report.sites_behind._FEWEST_URLS_IN_PART", 10)
    assert facts(path)["findings"] == found


def test_every_finding_is_listed_and_the_later_ones_are_folded(tmp_path):
    dead = [seed for n in range(14) for seed in seeds_of(f"dead{n}.com", 8 + n)]
    path = fill(tmp_path / "a.db", kept=[seed for n in range(600) for seed in seeds_of(f"ok{n}.com", 1)], lost=dead)
    shown, folded = page(path).split("<details>")
    assert (shown.count("<li>"), folded.count("<li>"), len(facts(path)["findings"])) == (10, 4, 14)


def test_with_few_urls_it_says_what_could_not_have_been_seen(tmp_path):
    path = fill(tmp_path / "a.db", kept=seeds_of("a.com", 2), lost=seeds_of("b.com", 2))
    said = words(page(path))
    assert "too few URLs to tell" in said
    assert "could not compare by date, outlet's country, language, theme or tone, which we did not know" in said


def test_a_group_is_named_from_just_the_loss_that_the_report_says_it_needs(tmp_path):
    def with_losses(count):
        kept = [*seeds_of("a.com", 100 - count), *seeds_of("b.com", 90), *seeds_of("tiny.com", 1)]
        return facts(fill(tmp_path / f"{count}.db", kept, seeds_of("a.com", count, 100) + seeds_of("b.com", 10, 100)))

    (by_site,) = with_losses(10)["comparisons"]
    assert by_site["blind_spots"] == (
        "For 1 site, even the loss of every URL could not have been told from chance. "
        "To be named, any other site had to lose about 22 of 100 (22.0%)."
    )
    assert [bool(with_losses(count)["findings"]) for count in (21, 22)] == [False, True]


def test_a_period_says_that_it_leaves_out_the_urls_with_no_date(tmp_path):
    path = fill(tmp_path / "a.db", seeds_of("a.com", 2, publish_date="2024-03-01"), seeds_of("b.com", 5))
    assert "are dated 2024-03-01, except for 5 with no date." in facts(path)["methods"]
    assert "leaves out the 5 URLs with no date in the seeds" in facts(path, since="2024")["methods"]


def test_an_adopted_databases_own_spellings_are_understood(tmp_path):
    path = fill(tmp_path / "a.db", seeds_of("a.com", 12), seeds_of("b.com", 12))
    with database.opened(path) as db:
        db.execute("UPDATE urls SET themes = 'PROTEST,' || rowid, publish_date = '20240305' WHERE site = 'b.com'")
        db.execute("UPDATE urls SET publish_date = '0001-01-01' WHERE site = 'a.com'")
        db.execute("UPDATE articles SET word_count = '', publish_date = '20240305120000'")
    assert {"PROTEST", "2024-03-05"} < {finding["group"] for finding in facts(path)["findings"]}
    assert "1-01-01" not in words(page(path))
    march = facts(path, since="2024-03", until="2024-03-31")
    assert (march["urls"], march["articles"]) == (12, 12)


def test_an_exclusion_is_no_loss(tmp_path):
    path = fill(tmp_path / "a.db", kept=seeds_of("a.com", 30) + seeds_of("ads.com", 30), lost=seeds_of("a.com", 1, 30))
    exclude(path, [seed.url for seed in seeds_of("ads.com", 30)], "adverts")
    assert (facts(path)["findings"], facts(path)["reasons"]) == ([], {"not_found": 1})


def test_losses_go_by_the_seed_and_come_before_the_filters_that_need_a_text(project):
    march, april = ({"publish_date": f"2024-0{month}-10", "seed_language": "de"} for month in (3, 4))
    kept = seeds_of("a.com", 20, **april) + seeds_of("a.com", 7, 20, **march)
    fill(
        project.db, kept, lost=seeds_of("b.com", 20, **april | {"seed_language": "fr"}) + seeds_of("c.com", 9, **march)
    )
    with database.opened(project.db) as db:
        db.execute("UPDATE articles SET publish_date = '2024-03-31' WHERE article_id <= 5")
        db.execute("UPDATE articles SET language = 'sw' WHERE article_id > 17")
    said = json.loads(project.run("report", "r.html", "--json", "--since=2024-04", "--language=english").out)
    assert (said["urls"], said["standings"]["kept"], said["standings"]["lost"], said["articles"]) == (40, 20, 20, 12)
    assert {(each["by"], each["group"]) for each in said["findings"]} == {
        *(("site", site) for site in ("a.com", "b.com")),
        *(("language", code) for code in ("de", "fr")),
    }
    for sentence in (
        "Losses are counted among the URLs that pass --since 2024-04, going by the seeds' dates, which are 40 of 56.",
        "A lost URL has no text, so losses are counted before --language en.",
        "Of the corpus's 27 articles, there remained 15 after --since 2024-04 and 12 after --language en.",
    ):
        assert sentence in said["methods"]
        assert sentence in words((project.folder / "r.html").read_text())
    assert "FILE.html, --json or both" in project.run("report", status=2).err
