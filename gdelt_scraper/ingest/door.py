"""The one door into a corpus. `record` says what happens when an article is stored or changes."""

import logging
import sqlite3
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from gdelt_scraper.items import Article, Outcome, Verdict
from gdelt_scraper.outcomes import Failure, Reason, Status, Via
from gdelt_scraper.store import articles, derived, endings, exclusions, former_texts, lookup, ngrams, outlets, walls
from gdelt_scraper.store.database import is_store_fault, savepoint
from gdelt_scraper.store.kept import pages
from gdelt_scraper.urls import correlation_id

logger = logging.getLogger(__name__)
MayRemove = Callable[[str], bool]


class Recorded(NamedTuple):
    # The article with its id and its seed's facts, or why there is none.
    verdict: Verdict
    # If the text turned out to be a wall: the other URLs that had it as their article.
    wall_copies: Sequence[str] = ()


def _always(url: str) -> bool:
    return True


def record(
    db: sqlite3.Connection, outcome: Outcome, run_id: int | None = None, *, may_remove: MayRemove = _always
) -> Recorded:
    """Call it in a transaction. An article is removed only if `may_remove` allows that for its URL.

    An outcome that cannot be stored is recorded as an internal error, so it costs only its own URL.
    """
    try:
        with savepoint(db):
            return _record(db, outcome, run_id, may_remove)
    except Exception as error:
        if is_store_fault(error) or not db.in_transaction:
            raise
        # In ASCII, since the message may quote the very character that could not be stored.
        evidence = f"it could not be stored: {type(error).__name__} {str(error)!a:.400}"
        logger.error("[%s] %s: %s", correlation_id(outcome.url), outcome.url, evidence)
        logger.debug("Where it went wrong:", exc_info=error)
        failure = Failure(Reason.INTERNAL_ERROR, evidence)
        if outcome.is_rereading:
            return Recorded(failure)
        return _record(db, replace(outcome, verdict=failure, archive_lacks_it=False), run_id, may_remove)


def record_all(db: sqlite3.Connection, outcomes: Sequence[Outcome], run_id: int) -> None:
    """As `record` for each. One savepoint for all is quicker, unless one of them cannot be stored."""
    try:
        with savepoint(db):
            for outcome in outcomes:
                _record(db, outcome, run_id, _always)
    except Exception as error:
        if is_store_fault(error) or not db.in_transaction:
            raise
        for outcome in outcomes:
            record(db, outcome, run_id)


def _record(db: sqlite3.Connection, outcome: Outcome, run_id: int | None, may_remove: MayRemove) -> Recorded:
    url, verdict = outcome.url, outcome.verdict
    seed = lookup.url_row(db, url)
    if not seed:
        return Recorded(Failure(Reason.INTERNAL_ERROR, "its row in urls was deleted meanwhile"))
    if outcome.ngrams and articles.id_at(db, url):
        return Recorded(Failure(Reason.INTERNAL_ERROR, "a rebuilt text never replaces an article"))
    if outcome.ngrams:
        ngrams.remember(db, url, outcome.ngrams)
    elif not outcome.is_rereading:
        endings.note_visits(db, seed, outcome)
        pages.add(db, url, outcome.kept)

    if isinstance(verdict, Failure):
        _lose(db, outcome, verdict, may_remove)
        return Recorded(verdict)
    if excluded := exclusions.failure_of(db, url):
        return Recorded(excluded)
    if walls.is_wall(db, verdict):
        failure = walls.failure_at(verdict.final_url)
        copies = learn_wall(db, walls.wall_of(verdict), may_remove)
        if verdict.fetched_via != Via.ARCHIVE:  # there the site's own reason stays
            _lose(db, outcome, failure, may_remove)
        return Recorded(failure, [copy for copy in copies if copy != url])

    if not verdict.has_markup:
        former_texts.keep(db, url, verdict.text_hash)  # the text that replaces it may yet turn out to be a wall
    waits_for_visit = outcome.is_rereading and seed["status"] == Status.PENDING and articles.id_at(db, url)
    article = derived.completed(verdict, seed)
    # This keeps the URL's id, present or former, and clears `story_id` if the text changes.
    # The search index needs no call: `search` adds what is new, and triggers follow what changes.
    article.article_id = articles.write(db, article, outcome.article_pages, run_id)
    if not waits_for_visit:
        endings.succeed(db, article)
    return Recorded(article)


def _lose(db: sqlite3.Connection, outcome: Outcome, failure: Failure, may_remove: MayRemove) -> None:
    """A failed visit leaves an earlier article in place. Only a new verdict on that article's own page removes it."""
    if outcome.is_rereading and articles.id_at(db, outcome.url):
        _remove(db, outcome.url, failure, may_remove)
    elif outcome.ngrams:  # the site's own reason stays
        ngrams.refuse(db, outcome.url, failure)
    elif not outcome.archive_lacks_it:
        endings.fail(db, outcome.url, failure)


def _remove(db: sqlite3.Connection, url: str, failure: Failure, may_remove: MayRemove) -> None:
    if not may_remove(url):
        return
    if sites_own := ngrams.sites_own_failure(db, url):
        ngrams.refuse(db, url, failure)
    articles.remove(db, url)
    endings.fail_if_ended(db, url, sites_own or failure)


def refuses(db: sqlite3.Connection, article: Article) -> bool:
    """Whether its text is known as a wall already."""
    return not article.has_markup and walls.is_known(db, walls.wall_of(article))


def learn_wall(db: sqlite3.Connection, wall: walls.Wall, may_remove: MayRemove = _always) -> list[str]:
    """Each article with this text gets back the text that it had before, or else goes. Returns their URLs."""
    walls.remember(db, wall)
    copies = walls.copies_of(db, wall)
    for url, final_url in copies.items():
        failure = walls.failure_at(final_url)
        if former_texts.restore(db, url):
            derived.refresh(db, [url])
            endings.fail_if_ended(db, url, failure)
        else:
            _remove(db, url, failure, may_remove)
    return list(copies)


def admit(db: sqlite3.Connection, urls: Collection[str]) -> None:
    """The same rules for articles whose rows were copied in whole, by a merge or from an exclusion."""
    for wall in walls.among(db, urls):
        learn_wall(db, wall)
    outlets.refresh_urls(db, urls)
    derived.refresh(db, urls)
