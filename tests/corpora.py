"""Builds corpora through the store alone, with no crawl."""

from contextlib import closing

from demo import pages
from gdelt_scraper.ingest import door
from gdelt_scraper.items import Article, Outcome, Page, Seed
from gdelt_scraper.store import database, runs, seeds
from gdelt_scraper.store.kept.pages import PageKeeper, folder_for
from gdelt_scraper.text import hash_text

CAPTURED = "2024-03-02T10:00:00Z"


def url_of(number):
    return f"http://site.example/story-{number}"


def article(url, text=None, has_markup=True):
    text = text or "\n\n".join(pages.story(url))
    fields = (pages.headline(url), [], None, "en", len(text.split()), hash_text(text), has_markup)
    return Article(url, url, text, *fields, "test", "http", CAPTURED)


def page(url, html=None):
    return Page(url, url, (html or pages.article(url)).encode(), "text/html", captured_at=CAPTURED)


def add_urls(db, urls):
    seeds.add_seeds(db, map(Seed, urls), lambda: None)


def store(db, url, verdict=None, kept=()):
    add_urls(db, [url])
    with database.transaction(db):
        return door.record(db, Outcome(url, verdict or article(url), 1, list(kept))).verdict


def begin(db, path, warc_dir=None):
    """Starts a run, and returns its keeper of pages."""
    settings = {"GDELT_WARC_DIR": warc_dir, "DOWNLOAD_DELAY": 0, "GDELT_DOMAIN_DELAYS": {}}
    return PageKeeper(folder_for(path, warc_dir), runs.begin_run(db, {}, settings).uid)


def keep(db, keeper, numbers):
    for url in map(url_of, numbers):
        store(db, url, kept=[keeper.keep(page(url))])


def make(path, numbers):
    with database.opened(path, create=True) as db, closing(begin(db, path)) as keeper:
        keep(db, keeper, numbers)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
