"""Gives each of a WARC's revisit records the body of the earlier capture that it refers to."""

from collections.abc import Iterable
from dataclasses import replace

from gdelt_scraper.ingest.saved.responses import Revisit
from gdelt_scraper.ingest.saved.spool import Capture, Spool
from gdelt_scraper.items import Page


def add_captures(spool: Spool, found: Iterable[Capture | Revisit]) -> list[str]:
    """Returns the URLs of the revisits whose body no file holds."""
    waiting: list[Revisit] = []
    for one in found:
        # In its own place if it can be, since a redirect leads to the capture that follows it.
        if capture := (_with_its_body(one, spool) if isinstance(one, Revisit) else one):
            spool.add(capture)
        elif isinstance(one, Revisit):
            waiting.append(one)
    lacking = []
    for revisit in waiting:
        if not any(capture.answer for capture in _captures_of(revisit.url, spool)):
            capture = _with_its_body(revisit, spool)
            spool.add(capture or Capture(revisit.url, None))
            lacking += [] if capture else [revisit.url]
    return list(dict.fromkeys(lacking))


def _captures_of(url: str, spool: Spool) -> Iterable[Capture]:
    return map(spool.read, spool.captures_of(url, reached_too=True))


def _with_its_body(revisit: Revisit, spool: Spool) -> Capture | None:
    url = revisit.url
    for capture in _captures_of(revisit.earlier_url, spool):
        if isinstance(page := capture.answer, Page) and revisit.earlier_time in (None, page.captured_at):
            return Capture(url, replace(page, url=url, final_url=url, captured_at=revisit.captured_at))
    return None
