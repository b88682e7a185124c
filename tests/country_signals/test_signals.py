import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import redis

from demo.web import Reply
from gdelt_scraper.country_signals import service as service_module
from gdelt_scraper.country_signals.api import create_app
from gdelt_scraper.country_signals.cache import KEPT_SECONDS, SignalCache
from gdelt_scraper.country_signals.service import SignalService
from gdelt_scraper.sources.countries import find_country
from gdelt_scraper.sources.feed.cache import FileCache
from gdelt_scraper.sources.feed.client import Feed
from tests.feed import BERLIN, PARIS, StandInFeed, row
from tests.harness import free_port, is_listening, require, wait_until

NOON = "20240301120000"
KEY = f"gdelt:signals:GM:{NOON}"
GERMANY = find_country("Germany")
ROWS = [
    row("https://a.example/", tone="-4,0,0,0,0,0,0", c5="KILL#4#people#1#Germany#GM#GM#51#9#GM;"),
    row("https://b.example/", tone="2,0,0,0,0,0,0", themes="TAX,1", places=f"{BERLIN};{BERLIN};{PARIS}"),
    row("https://c.example/", tone="", themes=""),
]


@pytest.fixture
def server(plain_web):
    feed = StandInFeed(plain_web)
    feed.publish(NOON, ROWS)
    return feed


@pytest.fixture
def redis_server(tmp_path):
    port = free_port()
    command = [require("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: is_listening(port))
        process.url = f"redis://127.0.0.1:{port}"
        yield process
        process.kill()


@pytest.fixture
def make_service(server, tmp_path, monkeypatch):
    monkeypatch.setattr(service_module, "_ASK_EVERY_SECONDS", 0)
    return lambda url=None: SignalService(Feed(server.url, FileCache(tmp_path)), SignalCache(tmp_path / "signals", url))


def test_the_command_prints_a_countrys_picture(project, server):
    settings = (f"-sGDELT_BASE_URL={server.url}", "-sGDELT_CACHE_DIR=cache")
    found = json.loads(project.run("signals", "germany", "--json", *settings).out)
    assert (found["articles"], found["tone"], found["stale"]) == (3, {"mean": -1, "min": -4, "max": 2}, False)
    assert found["themes"] == [{"name": "TAX", "articles": 2}, {"name": "PROTEST", "articles": 1}]
    assert found["places"] == [{"name": "Berlin, Berlin, Germany", "articles": 3}]
    assert found["counts"] == [{"type": "KILL", "articles": 1, "largest": 4}]
    assert "China (FIPS CH), slot 2024-03-01T12:00:00Z\nArticles: 0" in project.run("signals", "CH", *settings).out
    assert "Did you mean Switzerland (FIPS SZ)" in project.run("signals", "Swizerland", *settings, status=1).err


def test_concurrent_requests_share_one_download_and_one_parse(make_service, server, monkeypatch):
    parses, summarise = [], service_module.summarise
    monkeypatch.setattr(service_module, "summarise", lambda records: parses.append(1) or summarise(records))
    with ThreadPoolExecutor(9) as threads:
        answers = list(threads.map(make_service().signals, map(find_country, ["GM", "FR", "KE"] * 3)))
    assert [answer["articles"] for answer in answers] == [3, 1, 0] * 3
    assert len(parses) == len(server.downloads()) == 1


def test_a_crawl_that_trims_the_cache_leaves_the_file_that_is_being_read(make_service, tmp_path, monkeypatch):
    summarise = service_module.summarise

    def trim_then_summarise(records):
        with FileCache(tmp_path).writing("20240101000000.gkg.csv.zip"):
            pass
        return summarise(records)

    monkeypatch.setattr(FileCache, "free_bytes", lambda _: 0)
    monkeypatch.setattr(service_module, "summarise", trim_then_summarise)
    assert make_service().signals(GERMANY)["articles"] == 3


@pytest.mark.parametrize("fault", ["down", "bad file", "not there yet", "impossible date"])
def test_the_last_good_answer_is_served_as_stale(make_service, server, fault):
    make_service().signals(GERMANY)
    server.publish("20240301121500", ["junk\n"], exists=fault != "not there yet")
    if fault == "down":
        server.serve("lastupdate.txt", Reply(status=503))
    if fault == "impossible date":
        server.publish("20240230120000", ROWS)
    service = make_service()
    answer = service.signals(GERMANY)
    assert (answer["timestamp"], answer["articles"], answer["stale"]) == (NOON, 3, True)
    server.publish("20240301123000", ROWS[:1])
    answer = service.signals(GERMANY)
    assert (answer["articles"], answer["stale"]) == (1, False)


def test_the_api_names_an_impossible_date_in_the_feed(make_service, server):
    from fastapi.testclient import TestClient

    server.publish("20240230120000", ROWS)
    client = TestClient(create_app(make_service(), "127.0.0.1", None))
    answer, health = client.get("/signals/GM"), client.get("/health").json()
    assert (answer.status_code, health["status"]) == (503, "degraded")
    assert "impossible date, 20240230120000" in answer.json()["detail"]
    assert health["feed"]["error"] == answer.json()["detail"]


def test_the_embedded_cache_slides(tmp_path, time_machine):
    time_machine.move_to(0)
    cache = SignalCache(tmp_path)
    cache.set({"read": 1, "unread": 2})
    for _ in range(2):
        time_machine.shift(KEPT_SECONDS - 60)
        assert cache.get("read") == 1
    assert cache.get("unread") is None


def test_redis_slides_is_cleared_of_our_keys_only_and_may_die(make_service, redis_server):
    service, client = make_service(redis_server.url), redis.Redis.from_url(redis_server.url)
    client.set("someone:else", 1)
    service.signals(GERMANY)
    assert client.expire(KEY, 100)
    service.signals(GERMANY)
    assert client.ttl(KEY) > KEPT_SECONDS - 100
    service.clear()
    assert client.keys() == [b"someone:else"]
    redis_server.kill()
    assert service.signals(GERMANY)["articles"] == 3
    assert service.health()["cache"]["redis"] == "down"


def test_the_server_answers_on_loopback(project, server):
    port = free_port()
    project.spawn("serve", "--port", port, f"-sGDELT_BASE_URL={server.url}", "-sGDELT_CACHE_DIR=cache")
    wait_until(lambda: is_listening(port))
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30) as client:
        assert client.get("/signals/GM").json()["articles"] == 3
        assert client.get("/signals/Atlantis").status_code == 404
        health = client.get("/health").json()
        assert (health["status"], health["breaker"]["state"], health["cache"]["files"]) == ("ok", "closed", 1)
        assert client.delete("/cache").json()["files_removed"] == 1
        server.serve("lastupdate.txt", Reply(status=503))
        assert client.get("/signals/GM").status_code == 503


@pytest.mark.parametrize(("token", "sent", "status"), [(None, "", 403), ("t", "wrong", 401), ("t", "t", 200)])
def test_off_loopback_clearing_the_cache_needs_the_token(make_service, token, sent, status):
    from fastapi.testclient import TestClient

    client = TestClient(create_app(make_service(), "0.0.0.0", token))
    assert client.delete("/cache", headers={"Authorization": f"Bearer {sent}".strip()}).status_code == status
