import ssl
import subprocess
import sys

import pytest
import trustme

from demo import pages
from demo.web import Web
from tests.harness import Project, require


def pytest_collection_modifyitems(items):
    for item in items:
        if {"project", "chromium"} & set(item.fixturenames):
            item.add_marker(pytest.mark.crawl)


@pytest.fixture
def web():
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


@pytest.fixture
def secure_web(project):
    """HTTPS for secure.example, with a certificate that the crawler trusts and its browser does not."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("secure.example").configure_cert(context)
    authority.cert_pem.write_to_path(project.folder / "ca.pem")
    project.env["SSL_CERT_FILE"] = str(project.folder / "ca.pem")
    with Web(context) as server:
        yield server


@pytest.fixture(scope="session")
def chromium():
    ask = "from playwright.sync_api import *\nwith sync_playwright() as p: print(p.chromium.executable_path)"
    own = subprocess.run([sys.executable, "-c", ask], capture_output=True, text=True, check=True).stdout.strip()
    return require("chromium", "chromium-browser", "google-chrome", own)
