import gzip
import json
import os
import pty
import subprocess
import sys
import termios

import pytest

from demo import pages
from demo.certificates import Authority
from demo.web import Reply, Web, redirect
from gdelt_scraper.urls import correlation_id
from tests.harness import AUTHORITY, QUICK, ROOT, free_port


def test_an_article_is_stored_with_its_metadata_and_its_seed(project, web):
    url = web.add("www.post.example/news/a?id=1&b=2", pages.article("a"))
    header = "url,source,publish_date,themes,tone_scores"
    result = project.crawl(project.seeds([f'{url},The Post,20240302101500,"TAX,4;FLOOD,9;TAX,80","-2.5,1"'], header))
    columns = "source, headline, authors, publish_date, date_source, seen_at, gdelt_themes, tone, language, site"
    assert project.sql(f"SELECT {columns}, fetched_via, run_id FROM articles") == [
        (
            *("The Post", pages.headline("a"), '["News Desk"]', "2024-03-01T09:30:00+01:00", "page"),
            *("2024-03-02T10:15:00Z", "TAX;FLOOD", -2.5, "en", "post.example", "http", 1),
        )
    ]
    assert project.texts() == {url: "\n\n".join(pages.story("a"))}
    assert project.sql("SELECT status, extractor, attempt_count, http_status FROM urls") == [
        ("success", "model", 1, 200)
    ]
    assert project.sql("PRAGMA journal_mode") == [("wal",)]
    assert "Plan: 1 URL on 1 site" in result.out
    assert str(project.db) in result.out


def test_each_failure_gets_its_reason_and_only_some_are_tried_again(project, web):
    whole = pages.article("cut")
    answers = {
        "missing": (Reply(status=404), "not_found", 1),
        "gone": (Reply(status=410), "not_found", 1),
        "forbidden": (Reply(status=403), "blocked", 1),
        "broken": (Reply(status=500), "http_error", 3),
        "dropped": (Reply(status=0), "http_error", 3),
        "cut": (Reply(whole[:-200], headers={"Content-Length": str(len(whole))}), "http_error", 3),
        "garbled": (Reply(b"not gzip at all", headers={"Content-Encoding": "gzip"}), "http_error", 3),
        "slow": (Reply(whole, after_seconds=4), "timeout", 3),
        "busy": (Reply(status=429, headers={"Retry-After": "0"}), "rate_limited", 3),
        "pdf": (Reply(b"%PDF-1.7", content_type="application/pdf"), "not_html", 1),
        "unlabelled": (Reply(b"%PDF-1.7" + bytes(99), content_type=None), "not_html", 1),
        "short": (pages.page("Short", "<p>Too little.</p>"), "too_short", 1),
        "loop": (redirect("/a"), "redirect_loop", 11),
        "ftp": (redirect("ftp://files.example/a"), "invalid_url", 1),
    }
    expected = {web.add(f"{name}.example/a", answer): reason for name, (answer, reason, _) in answers.items()}
    expected |= {"http://no-such-name.invalid/a": "dead_host", f"http://127.0.0.1:{free_port()}/a": "dead_host"}
    expected |= {"not a url": "invalid_url", web.url("long.example/" + "x" * 9000): "invalid_url"}
    result = project.crawl(project.seeds(expected), DOWNLOAD_TIMEOUT=2)
    assert project.endings() == expected
    assert {name: len(web.visits(f"{name}.example")) for name in answers} == {k: v[2] for k, v in answers.items()}
    assert project.sql("SELECT count(*) FROM urls WHERE error_msg IS NULL") == [(0,)]
    assert "4 URLs met a server error" in result.out


def test_articles_that_arrive_oddly_are_stored_whole(project, web):
    whole = pages.article("odd")
    target = web.add("moved.example/final", whole)

    def wants_cookie(hit):
        return whole if "seen=1" in hit.headers.get("Cookie", "") else Reply(status=302, headers=gate)

    gate = {"Set-Cookie": "seen=1", "Location": "/a"}
    web.add("xn--mnchen-3ya.example/stra%C3%9Fe", whole)
    urls = [
        web.add("untyped.example/a", Reply(whole, content_type=None)),
        web.add("mistyped.example/a", Reply(whole, content_type="application/octet-stream")),
        web.add("zipped.example/a", Reply(gzip.compress(whole.encode()), headers={"Content-Encoding": "gzip"})),
        web.add("refresh.example/a", f'<meta http-equiv="Refresh" content="0; URL=\'{target}\'">'),
        web.add("cookie.example/a", wants_cookie),
        web.add("flaky.example/a", Reply(status=503), Reply(status=0), whole),
        web.add("one.example/a", redirect(target, 301)),
        web.add("two.example/a", redirect(target, 308)),
        web.add("long.example/" + "x" * 3000, whole),
        web.url("münchen.example/straße"),
    ]
    project.crawl(project.seeds(urls))
    assert project.texts() == dict.fromkeys(urls, "\n\n".join(pages.story("odd")))


def test_certificates_are_verified(project):
    with Web(AUTHORITY.context_for("secure.example")) as web, Web(Authority().context_for_any_name()) as stranger:
        good, misnamed = (web.add(f"{host}.example/a", pages.article(1)) for host in ("secure", "impostor"))
        bare = web.add("secure.example/b", pages.article(2)).removeprefix("https://")
        untrusted = stranger.add("stranger.example/a", pages.article(3))
        project.crawl(project.seeds([good, misnamed, bare, untrusted]))
    assert project.endings() == {good: "success", misnamed: "tls_error", bare: "success", untrusted: "tls_error"}


def test_the_same_text_at_five_paths_without_markup_is_a_wall(project, web):
    bare = pages.page("Notice", pages.as_html(pages.story("wall")))
    walled = [web.add(f"walled.example/{n}", bare) for n in range(7)]
    kept = [web.add(f"few.example/{n}", bare) for n in range(4)]
    kept += [web.add(f"query.example/a?from={n}", bare) for n in range(6)]
    kept += [web.add(f"marked.example/{n}", pages.article("same")) for n in range(6)]
    kept += [web.add(f"copy{n}.example/a", bare) for n in range(10)]
    project.crawl(project.seeds(walled + kept))
    assert project.endings() == dict.fromkeys(walled, "repeated_text") | dict.fromkeys(kept, "success")
    assert set(project.texts()) == set(kept)


def test_a_limit_draws_a_fair_and_repeatable_sample(project, web, articles):
    urls = articles(90, name="big") + articles(30, sites=30)
    project.crawl(project.seeds(urls), "limit=0")
    assert not web.hits
    project.crawl("limit=40")
    first = set(project.texts())
    assert len(first) == 40
    assert 20 <= sum("big" in url for url in first) <= 38
    project.crawl(project.seeds(reversed(urls)), "limit=40", "db=again.db")
    assert {url for (url,) in project.sql("SELECT url FROM articles", db="again.db")} == first


def test_retry_queues_only_the_named_reasons(project, web):
    blocked = web.add("a.example/a", Reply(status=403), pages.article(1))
    missing = web.add("a.example/b", Reply(status=404), pages.article(2))
    project.crawl(project.seeds([blocked, missing, "nonsense"]))
    project.crawl("retry=blocked")
    assert project.endings() == {blocked: "success", missing: "not_found", "nonsense": "invalid_url"}
    project.crawl("retry=failed")
    assert project.endings() == {blocked: "success", missing: "success", "nonsense": "invalid_url"}


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["csv=absent.csv"], {}, "absent.csv"),
        (["csv=people.csv"], {}, "name, age"),
        (["cvs=seeds.csv"], {}, "Did you mean csv="),
        (["csv=seeds.csv", "limit=ten"], {}, "limit=ten"),
        (["csv=seeds.csv", "shard=3/2"], {}, "shard=3/2"),
        (["csv=seeds.csv", "since=01/02/2024"], {}, "YYYY-MM-DD"),
        (["csv=seeds.csv", "theme=TAX"], {}, "no column of themes"),
        (["csv=seeds.csv", "country=Germny"], {}, "Germany"),
        (["csv=seeds.csv", "db=people.csv"], {}, "not a database"),
        (["domain=a.example"], {}, "needs csv= or gkg="),
        ([], {}, "no database"),
        (["csv=seeds.csv"], {"ROBOTSTXT_OBEY": "no"}, "true or false"),
        (["csv=seeds.csv"], {"DOWNLOAD_DELAY": "soon"}, "DOWNLOAD_DELAY"),
        (["csv=seeds.csv"], {"DOWNLOAD_MAXSIZE": "10MB"}, "DOWNLOAD_MAXSIZE"),
        (["csv=seeds.csv"], {"DNS_TIMEOUT": "5s"}, "DNS_TIMEOUT"),
        (["csv=seeds.csv"], {"CLOSESPIDER_TIMEOUT": "1h"}, "CLOSESPIDER_TIMEOUT"),
        (["csv=seeds.csv"], {"CLOSESPIDER_ITEMCOUNT": "1k"}, "CLOSESPIDER_ITEMCOUNT"),
        (["csv=seeds.csv"], {"ROTATING_PROXY_LIST_PATH": "absent.txt"}, "absent.txt"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_database(project, arguments, settings, cause):
    project.seeds(["http://a.example/"])
    (project.folder / "people.csv").write_text("name,age\nAda,36\n" * 20)
    result = project.crawl(*arguments, status=1, **settings)
    assert len(result.err.splitlines()) == 1
    assert cause in result.err
    assert not list(project.folder.glob("articles*"))


def test_json_log_lines_of_one_url_share_a_correlation_id(project, web):
    urls = [web.add("a.example/a", Reply(status=503), pages.article(1)), web.add("a.example/b", Reply(status=404))]
    result = project.crawl(project.seeds(urls), GDELT_LOG_JSON=True, LOG_LEVEL="DEBUG")
    lines = [json.loads(line) for line in result.err.splitlines()]
    ids = [[line["correlation_id"] for line in lines if line["message"].startswith(url)] for url in urls]
    assert [len(set(found)) for found in ids] == [1, 1]
    assert len(ids[0]) > 3
    assert ids[0][0] != ids[1][0]


def test_a_terminal_gets_a_progress_bar(project, articles):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    words = ["crawl", "gdelt", "-a", project.seeds(articles(3)), *(f"-s{k}={v}" for k, v in QUICK.items())]
    subprocess.run([sys.executable, "-m", "gdelt_scraper", *words], cwd=project.folder, env=project.env, stderr=theirs)
    os.close(theirs)
    assert "/3 [" in os.read(ours, 2**16).decode()


class Annotate:
    def process_item(self, item):
        if item.url.endswith("story-0"):
            raise RuntimeError("the model is away")
        item.headline = f"seen as {item.article_id}"
        return item


def test_later_pipelines_and_feeds_see_stored_articles_only_and_undo_nothing(project, web, articles):
    urls = [*articles(3), web.url("site0.example/missing")]
    pipelines, feeds = '{"tests.crawls.test_crawl.Annotate": 500}', '{"out.jsonl": {"format": "jsonlines"}}'
    result = project.finish(project.start(project.seeds(urls), ITEM_PIPELINES=pipelines, FEEDS=feeds))
    ids = dict(project.sql("SELECT url, article_id FROM articles"))
    assert set(ids) == set(urls[:3])
    items = [json.loads(line) for line in (project.folder / "out.jsonl").read_text().splitlines()]
    assert {item["url"]: item["headline"] for item in items} == {url: f"seen as {ids[url]}" for url in urls[1:3]}
    assert f"[{correlation_id(urls[0])}] {urls[0]}: a pipeline failed" in result.err


def test_newspaper_alone_gives_a_working_crawl(project, articles):
    urls = articles(2)
    project.crawl(project.seeds(urls), GDELT_EXTRACTORS="newspaper3k")
    assert project.sql("SELECT DISTINCT status, extractor FROM urls") == [("success", "newspaper3k")]
    assert project.texts()[urls[0]] == "\n\n".join(pages.story("site0"))


def test_the_demo_ends_by_naming_its_report(project, chromium):
    command = [sys.executable, "-m", "demo"]
    output = subprocess.run(command, cwd=project.folder, env=project.env, capture_output=True, text=True, check=True)
    assert output.stdout.splitlines()[-1] == f"Report: {project.folder / 'demo-report.html'}"
    assert project.sql("SELECT count(*) FROM articles WHERE fetched_via = 'browser'", db="demo.db") == [(3,)]


def test_the_example_seeds_load(project):
    assert "Plan: 3 URLs" in project.crawl(f"csv={ROOT / 'seeds'}", "limit=0").out
