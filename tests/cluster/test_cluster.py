"""One crawl over a real Dask scheduler and workers."""

import json
import shutil
import signal
import subprocess
import sys
import threading

import psutil
import pytest
import trustme

from demo import pages
from demo.slow_line import SlowLine, article_of_size
from demo.web import Reply
from gdelt_scraper.items import Seed
from gdelt_scraper.store import database, seeds
from gdelt_scraper.store.kept import pages as kept
from tests.crawls.test_login_pages import Network
from tests.dask_cluster import Cluster
from tests.harness import ROOT, assert_never_early, children, free_port, gaps, is_gone, wait_until
from tests.proxy import Proxy

SHORT_WAIT = 8

NO_NAME_SERVER = """
from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer, error

class LoopbackResolver(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):
        return defer.fail(error.DNSLookupError(name))
"""

DIES_WITH_ITS_RESULT = """
import os

def dask_setup(worker):
    worker.handlers["get_data"] = lambda **_: os._exit(1)
"""

# What --lifetime does, but at a moment that the test chooses.
RETIRES_WHEN_TOLD = """
import asyncio, os

def dask_setup(worker):
    async def retire():
        while not os.path.exists("retire"):
            await asyncio.sleep(0.05)
        await worker.close_gracefully(reason="worker-lifetime-reached")

    worker.loop.add_callback(retire)
"""


@pytest.fixture
def cluster(project):
    return Cluster(project)


@pytest.fixture
def short_wait(project):
    """Tasks miss the heartbeat sooner, and the next run waits that much less for them."""
    project.constants["store.runs.ORPHAN_SECONDS"] = SHORT_WAIT


def load(project, urls):
    with database.opened(project.db, create=True) as db:
        seeds.add_seeds(db, map(Seed, urls), lambda: None)


def said_by(command):
    return command.log.with_suffix(".out").read_text()


def crawls_of(worker):
    """A process that a crawl is just starting still has the crawl's command line."""
    crawls = set(psutil.Process(worker.pid).children())
    return [crawl for crawl in children(worker, "gdelt_scraper.api.child") if crawl in crawls]


def count_unsent(project):
    """Articles that the one task under way has stored on its worker."""
    (path,) = project.folder.rglob("batch.db")
    return project.sql("SELECT count(*) FROM articles", db=path)[0][0]


def assert_each_is_stored_once_with_its_page(project, urls):
    assert project.endings() == dict.fromkeys(urls, "success")
    assert sorted(url for (url,) in project.sql("SELECT url FROM articles")) == sorted(urls)
    with database.read_only(project.db) as db:
        for url, headline in project.sql("SELECT url, headline FROM articles"):
            (place,) = kept.kept_at(db, url)
            assert headline.encode() in kept.read_page(project.folder / "articles-pages", url, place).body


def assert_no_site_was_asked_early(web, sites, delay):
    for number in range(sites):
        assert_never_early(web.visits(f"site{number}.example"), delay)


def test_a_retiring_worker_sends_its_work_home_also_over_tls(project, web, articles):
    authority, tls = trustme.CA(), "DASK_DISTRIBUTED__COMM__TLS__"
    authority.cert_pem.write_to_path(ca := project.folder / "ca.pem")
    authority.issue_cert("dask").private_key_and_cert_chain_pem.write_to_path(cert := project.folder / "dask.pem")
    project.env |= {f"{tls}{role}__CERT": str(cert) for role in ("SCHEDULER", "WORKER", "CLIENT")}
    project.env |= {f"{tls}CA_FILE": str(ca), "DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True"}
    cluster = Cluster(project, "tls")
    load(project, urls := articles(12))
    (cluster.folder / "retires.py").write_text(RETIRES_WHEN_TOLD)
    (worker,) = cluster.add_workers(1, "--preload", "retires.py")
    command = cluster.start_crawl(DOWNLOAD_DELAY=0.7)
    wait_until(lambda: web.visits() and count_unsent(project) >= 2)
    (cluster.folder / "retire").touch()
    worker.wait(60)
    assert 2 <= wait_until(project.count, 10) < 12

    cluster.add_workers()
    assert "Finished: this run stored 12 articles" in project.finish(command).out
    assert_each_is_stored_once_with_its_page(project, urls)
    assert len(web.visits()) <= 12 + 2


def test_a_run_whose_workers_retire_too_soon_says_so(project, cluster, articles):
    project.constants["cluster.job.MOST_BATCHES_PER_URL"] = 1
    load(project, articles(3))
    (cluster.folder / "retires.py").write_text(RETIRES_WHEN_TOLD)
    (worker,) = cluster.add_workers(1, "--preload", "retires.py")
    command = cluster.start_crawl(DOWNLOAD_DELAY=30)
    wait_until(lambda: crawls_of(worker))
    (cluster.folder / "retire").touch()
    project.finish(command, status=1)
    assert "Stopped: this run stored 0 articles" in command.out and "Finished" not in command.out
    assert "left 3 URLs pending" in command.err and "--lifetime" in command.err
    assert project.sql("SELECT ending FROM runs") == [("error",)]


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_frozen_scheduler_gets_a_message_and_ctrl_c_works(project, cluster, articles, is_interrupted):
    project.constants["cluster.patience._WARN_AFTER_SECONDS"] = 3
    project.constants["cluster.patience._GIVE_UP_AFTER_SECONDS"] = 300 if is_interrupted else 5
    load(project, articles(3))
    command = cluster.start_crawl()
    wait_until(lambda: "Waiting for a worker" in said_by(command))
    cluster.scheduler.send_signal(signal.SIGSTOP)
    wait_until(lambda: "has not answered for 3 s" in command.log.with_suffix(".err").read_text(), 20)
    if is_interrupted:
        command.send_signal(signal.SIGINT)
    command.wait(30)
    project.finish(command, status=0 if is_interrupted else 1)
    assert "Paused" in command.out if is_interrupted else "Restart it" in command.err
    assert "Traceback" not in command.err
    assert set(project.endings().values()) == {"pending"}


def test_a_killed_worker_costs_only_its_batch(project, cluster, web, articles):
    project.crawl(project.seeds(urls := articles(96, sites=6)), "limit=0")
    victim, *_ = cluster.add_workers(3)
    command = cluster.start_crawl(batch_seconds=5, DOWNLOAD_DELAY=0.5)
    wait_until(lambda: len({hit.host for hit in web.visits()}) == 6)
    (crawl,) = wait_until(lambda: crawls_of(victim))
    victim.kill()
    wait_until(lambda: is_gone(crawl))

    assert "Finished: this run stored 96 articles" in project.finish(command).out
    assert_each_is_stored_once_with_its_page(project, urls)
    assert_no_site_was_asked_early(web, 6, 0.5)
    assert len(web.visits()) <= 96 + 2 * 10
    assert project.sql(
        "SELECT DISTINCT ending, attempt_count FROM articles JOIN runs USING (run_id) JOIN urls USING (url)"
    ) == [("finished", 1)]


def test_all_workers_may_leave_and_a_new_one_takes_over(project, cluster, web, articles):
    load(project, urls := articles(12, sites=2))
    (first,) = cluster.add_workers()
    command = cluster.start_crawl(DOWNLOAD_DELAY=0.5)
    wait_until(web.visits)
    first.terminate()
    wait_until(lambda: "Waiting for a worker" in said_by(command))

    (cluster.folder / "dies.py").write_text(DIES_WITH_ITS_RESULT)
    (second,) = cluster.add_workers(1, "--preload", "dies.py")
    assert second.wait(90) == 1
    wait_until(lambda: said_by(command).count("Waiting for a worker") == 2)
    cluster.add_workers()
    project.finish(command)
    assert_each_is_stored_once_with_its_page(project, urls)
    assert_no_site_was_asked_early(web, 2, 0.5)


@pytest.mark.usefixtures("short_wait")
def test_a_frozen_workers_crawl_stops_and_the_next_run_goes_on_without_it(project, cluster, web, articles):
    load(project, urls := articles(40))
    (frozen,) = cluster.add_workers()
    command = cluster.start_crawl(DOWNLOAD_DELAY=1, LOG_LEVEL="INFO")
    wait_until(web.visits)
    (crawl,) = crawls_of(frozen)
    frozen.send_signal(signal.SIGSTOP)
    command.send_signal(signal.SIGTERM)
    wait_until(lambda: "Pausing" in command.log.with_suffix(".err").read_text())
    command.send_signal(signal.SIGINT)
    assert "Paused" in project.finish(command).out

    cluster.add_workers()
    assert "Finished" in cluster.crawl().out
    assert is_gone(crawl) and len(web.visits()) <= 40 + SHORT_WAIT
    assert_each_is_stored_once_with_its_page(project, urls)


@pytest.mark.parametrize("resumes_alone", [False, True])
@pytest.mark.usefixtures("short_wait")
def test_a_killed_command_resumes_and_its_tasks_stop(project, cluster, web, articles, resumes_alone):
    # The tasks would go on for longer than the next run waits, if nothing stopped them.
    load(project, urls := articles(24, sites=3))
    cluster.add_workers(3)
    command = cluster.start_crawl(DOWNLOAD_DELAY=2.5)
    wait_until(lambda: len({hit.host for hit in web.visits()}) == 3)
    command.kill()
    command.wait()

    again = project.start(DOWNLOAD_DELAY=0.5) if resumes_alone else cluster.start_crawl(DOWNLOAD_DELAY=0.5)
    assert "Finished: this run stored 24 articles" in project.finish(again).out
    assert_each_is_stored_once_with_its_page(project, urls)
    assert_no_site_was_asked_early(web, 3, 0.5)
    assert project.sql("SELECT ending FROM runs") == [("killed",), ("finished",)]


def test_it_waits_for_a_worker_shows_its_work_and_pauses_with_all_that_was_fetched(project, cluster, web):
    served, is_holding, has_paused = [], threading.Event(), threading.Event()

    def answer(hit):
        """A little way into a later batch the sites hold their answers, so that the crawl cannot outrun the test."""
        if 0 < project.count() <= len(served) - 3:
            is_holding.set()
            has_paused.wait(120)
        served.append(hit)
        return pages.article(hit.path)

    load(project, urls := [web.add(f"site{n % 2}.example/story-{n}", answer) for n in range(40)])
    command = cluster.start_crawl(batch_seconds=3, DOWNLOAD_DELAY=0.3, DOWNLOAD_TIMEOUT=120)
    wait_until(lambda: "Waiting for a worker" in said_by(command))
    cluster.add_workers()
    wait_until(is_holding.is_set)
    status = json.loads(project.run("status", "--json").out)
    assert status["running"] and status["statuses"]["success"] == project.count()
    wait_until(lambda: project.count() + count_unsent(project) == len(served))
    command.send_signal(signal.SIGINT)

    summary = project.finish(command).out
    assert "Paused" in summary and "run the same command again" in summary
    assert status["statuses"]["success"] < project.count() == len(served) < 40
    has_paused.set()
    assert set(project.endings().values()) == {"success", "pending"}
    project.crawl(DOWNLOAD_DELAY=0.3)
    assert project.endings() == dict.fromkeys(urls, "success")
    assert_no_site_was_asked_early(web, 2, 0.3)


def test_a_wait_and_a_crawl_delay_carry_over_to_the_next_task(project, cluster, web, articles):
    busy = web.add("busy.example/story", Reply("Later", 429, {"Retry-After": "12"}), pages.article("busy"))
    web.add("slow.example/robots.txt", Reply("User-agent: *\nCrawl-delay: 3\n", content_type="text/plain"))
    slow = [web.add(f"slow.example/story-{n}", pages.article(f"slow{n}")) for n in range(3)]
    load(project, [busy, *slow])
    cluster.add_workers(2)
    cluster.crawl(batch_seconds=1)
    assert project.endings() == dict.fromkeys([busy, *slow], "success")
    assert_never_early(web.visits("slow.example"), 3)
    (gap,) = gaps(web.visits("busy.example"))
    assert gap >= 12


def test_a_worker_with_no_network_blames_no_url(project, cluster, web, articles):
    dead = "https://gone.invalid/story"
    load(project, [*(urls := articles(8, sites=4)), dead])
    (broken := project.folder / "broken" / "demo").mkdir(parents=True)
    (broken / "__init__.py").touch()
    (broken / "resolver.py").write_text(NO_NAME_SERVER)
    cluster.add_workers(first_on_path=broken.parent)
    (line,) = cluster.crawl(status=1).err.splitlines()
    assert "could not crawl" in line and "The network seems to be down" in line
    assert set(project.endings().values()) == {"pending"}

    cluster.add_workers()
    cluster.crawl()
    assert project.endings() == dict.fromkeys(urls, "success") | {dead: "dead_host"}


def test_a_login_page_in_a_batch_never_reaches_the_corpus(project, cluster, plain_web):
    network = Network(plain_web, during=range(10, 10**6), sites=4, each=3)
    load(project, network.urls)
    cluster.add_workers()
    assert "answer in place of the sites" in cluster.crawl(status=1).err
    network.assert_only_the_sites_spoke(project)


def test_a_worker_with_another_version_gets_one_line_and_no_work(project, cluster, articles):
    load(project, urls := articles(6, sites=3))
    other = project.folder / "other"
    shutil.copytree(ROOT / "gdelt_scraper", other / "gdelt_scraper")
    with (other / "gdelt_scraper" / "__init__.py").open("a") as file:
        file.write('__version__ = "9.9"\n')
    cluster.add_workers(first_on_path=other)
    (line,) = cluster.crawl(status=1).err.splitlines()
    assert "another version of gdelt-scraper, 9.9" in line

    shutil.rmtree(other / "gdelt_scraper" / "cluster")  # as in the first release
    cluster.add_workers(first_on_path=other)
    cluster.add_workers()
    lines = cluster.crawl().err.splitlines()
    assert len(lines) == 2 and all("gets no work. It has another version" in line for line in lines)
    assert project.endings() == dict.fromkeys(urls, "success")


def test_settings_rules_and_proxies_reach_the_workers_and_no_password_a_log(project, cluster, web):
    html = pages.article("ruled").replace("</p>", '</p><p class="promo">Our readers also enjoy the crossword.</p>', 1)
    load(project, [url := web.add("post.example/story", html)])
    proxy = Proxy("127.0.0.2", "ann", "s3cret-word")
    (project.folder / "proxies.txt").write_text(f"{proxy}\n")
    (project.folder / "rules.toml").write_text('["post.example"]\nbody = "article"\nremove = [".promo"]\n')
    cluster.add_workers()
    files = {"ROTATING_PROXY_LIST_PATH": "proxies.txt", "GDELT_SITE_RULES": "rules.toml", "GDELT_WARC_DIR": "kept"}
    result = cluster.crawl(USER_AGENT="a study of floods", LOG_LEVEL="DEBUG", **files)
    proxy.shutdown()

    assert {(hit.client, hit.headers["User-Agent"]) for hit in web.hits} == {("127.0.0.2", "a study of floods")}
    assert "crossword" not in project.texts()[url]
    assert project.sql("SELECT extractor FROM urls") != [("model",)]
    assert len(list(project.folder.glob("kept/*.warc.gz"))) == 1
    assert "s3cret" not in result.out + result.err + cluster.logs() + str(project.sql("SELECT * FROM runs"))


@pytest.mark.usefixtures("short_wait")
def test_a_lost_scheduler_is_one_line_and_stops_the_tasks(project, cluster, web, articles):
    load(project, articles(200))
    (worker,) = cluster.add_workers()
    command = cluster.start_crawl(DOWNLOAD_DELAY=1)
    wait_until(web.visits)
    (crawl,) = crawls_of(worker)
    cluster.scheduler.kill()
    (line,) = project.finish(command, status=1).err.splitlines()
    assert "Lost the Dask scheduler" in line
    wait_until(lambda: is_gone(crawl))
    assert len(web.visits()) < SHORT_WAIT + 5
    assert set(project.endings().values()) == {"pending"}


def test_a_scheduler_that_cannot_be_reached_is_one_line(project, articles, plain_web):
    load(project, articles(1))
    addresses = [f"tcp://127.0.0.1:{free_port()}", f"ftp://127.0.0.1:{free_port()}", f"127.0.0.1:{plain_web.port}"]
    project.constants["cluster.connection._CONNECT_SECONDS"] = 1
    # Side by side, since each waits for its timeout.
    copies = [shutil.copy(project.db, project.folder / f"{number}.db") for number in range(len(addresses))]
    commands = [project.spawn("cluster", address, "--db", db) for address, db in zip(addresses, copies, strict=True)]
    for command, db in zip(commands, copies, strict=True):
        (line,) = project.finish(command, status=1).err.splitlines()
        assert line.startswith("Error: Cannot reach a Dask scheduler at")
        assert project.sql("SELECT * FROM runs", db=db) == []


@pytest.mark.parametrize(("name", "value"), [("CLOSESPIDER_TIMEOUT", "1h"), ("CLOSESPIDER_ITEMCOUNT", 100)])
def test_a_limit_that_cannot_be_kept_is_one_line(project, articles, name, value):
    load(project, articles(1))
    (line,) = project.run("cluster", f"tcp://127.0.0.1:{free_port()}", f"-s{name}={value}", status=1).err.splitlines()
    assert line.startswith("Error:") and name in line


def test_without_dask_a_crawl_works_and_cluster_says_what_to_install(project, articles):
    (project.folder / "sitecustomize.py").write_text("import sys\nsys.modules.update(dask=None, distributed=None)\n")
    project.env["PYTHONPATH"] += f":{project.folder}"
    project.crawl(project.seeds(articles(1)))
    assert project.count() == 1
    assert "pip install '.[cluster]'" in project.run("cluster", f"tcp://127.0.0.1:{free_port()}", status=1).err
    subprocess.run([sys.executable, "-c", "from gdelt_scraper import *"], env=project.env, check=True)


def test_a_run_that_reads_pages_otherwise_says_so_first_and_last(project, cluster, articles):
    first, second = articles(2)
    project.crawl(project.seeds([first]), GDELT_MIN_TEXT_LENGTH=100)
    load(project, [second])
    cluster.add_workers()
    lines = cluster.crawl().out.splitlines()
    assert "Pass -s GDELT_MIN_TEXT_LENGTH=100" in lines[1]
    assert lines[:3] == lines[-3:]


def test_the_summary_names_a_workers_slow_line(project, plain_web, cluster):
    cluster.add_workers()
    with SlowLine(plain_web, 250_000) as line:
        urls = [line.to(plain_web.add(f"site{n}.example/story", Reply(article_of_size(n, 50_000)))) for n in range(40)]
        load(project, urls)
        result = cluster.crawl(DOWNLOAD_TIMEOUT=4)
    assert project.endings() == dict.fromkeys(urls, "success")
    assert "The connection of 1 worker was slow" in result.out
