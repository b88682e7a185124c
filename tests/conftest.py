import compileall
import gc
import subprocess
import sys

import pytest

from demo import pages
from demo.web import Web
from tests.harness import ROOT, Project, https_web, require


def pytest_configure(config):
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the package again."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(ROOT / "gdelt_scraper", quiet=2)


def pytest_collection_modifyitems(items):
    for item in items:
        if {"project", "chromium"} & set(item.fixturenames):
            item.add_marker(pytest.mark.crawl)


@pytest.fixture(autouse=True)
def short_collections(request):
    """The servers note each request's time in this process, and collecting all that it has loaded would delay that."""
    if "project" in request.fixturenames:
        gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(autouse=True)
def started_as_scrapy(monkeypatch):
    """Hints name the program that was started, which would be pytest."""
    monkeypatch.setattr(sys, "argv", ["scrapy"])


@pytest.fixture
def web():
    with https_web() as server:
        yield server


@pytest.fixture
def plain_web():
    with Web() as server:
        yield server


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    project.stop_all()


@pytest.fixture
def articles(web):
    """Puts articles on the web, spread over sites, and returns their URLs."""

    def add(count, sites=1, name="site"):
        return [web.add(f"{name}{n % sites}.example/story-{n}", pages.article(f"{name}{n}")) for n in range(count)]

    return add


@pytest.fixture(scope="session")
def chromium():
    ask = "from playwright.sync_api import *\nwith sync_playwright() as p: print(p.chromium.executable_path)"
    own = subprocess.run([sys.executable, "-c", ask], capture_output=True, text=True, check=True).stdout.strip()
    return require("chromium", "chromium-browser", "google-chrome", own)
