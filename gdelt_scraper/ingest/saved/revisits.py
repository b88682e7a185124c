"""Gives each of a WARC's revisit records the body of the earlier capture that it refers to."""

from collections.abc import Iterable
from dataclasses import replace

from gdelt_scraper.ingest.saved.captures import Capture, CaptureIndex
from gdelt_scraper.ingest.saved.responses import Revisit


def add_captures(index: CaptureIndex, found: Iterable[Capture | Revisit]) -> list[str]:
    """Returns the URLs of the revisits whose body no file holds."""
    waiting: list[Revisit] = []
    for one in found:
        # In its own place if it can be, since a redirect leads to the capture that follows it.
        if capture := (_with_its_body(one, index) if isinstance(one, Revisit) else one):
            index.add(capture)
        elif isinstance(one, Revisit):
            waiting.append(one)
    answered = {url for url in {revisit.url for revisit in waiting} if index.has_answer(url)}
    for revisit in waiting:
        if revisit.url not in answered and (capture := _with_its_body(revisit, index)):
            index.add(capture)
            answered.add(revisit.url)
    lacking = list(dict.fromkeys(revisit.url for revisit in waiting if revisit.url not in answered))
    for url in lacking:
        index.add(Capture(url, None))
    return lacking


def _with_its_body(revisit: Revisit, index: CaptureIndex) -> Capture | None:
    url, page = revisit.url, index.page_of(revisit.earlier_url, revisit.earlier_time)
    return Capture(url, replace(page, url=url, final_url=url, captured_at=revisit.captured_at)) if page else None
