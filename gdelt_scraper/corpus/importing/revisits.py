"""Gives each of a WARC's revisit records the body of the earlier capture that it refers to."""

from collections.abc import Iterable
from dataclasses import replace

from gdelt_scraper.corpus.importing.responses import Revisit
from gdelt_scraper.items import Page
from gdelt_scraper.store.spool import Capture, Spool


def add_revisits(spool: Spool, revisits: Iterable[Revisit]) -> list[str]:
    """Call it once all files are read, since any may hold the body. Returns the URLs whose body none does."""
    lacking = []
    for revisit in revisits:
        url = revisit.url
        answers = [spool.read(number).answer for number in spool.captures_of(revisit.earlier_url, reached_too=True)]
        pages = [answer for answer in answers if isinstance(answer, Page)]
        if any(answers) and url == revisit.earlier_url:
            continue
        if pages:
            page = next((page for page in pages if page.captured_at == revisit.earlier_time), pages[0])
            spool.add(Capture(url, replace(page, url=url, final_url=url, captured_at=revisit.captured_at)))
        else:
            spool.add(Capture(url, None))
            lacking.append(url)
    return list(dict.fromkeys(lacking))
