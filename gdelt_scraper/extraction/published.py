"""The date of publication: what the page declares first, and a guess last."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from dateutil import parser
from lxml import etree

from gdelt_scraper.extraction.document import Document, plain

_META_NAMES = """article:published_time og:article:published_time datepublished og:published_time article:published
    article.published published_time parsely-pub-date citation_publication_date citation_date dc.date.issued
    dcterms.issued pubdate publishdate publish-date publish_date publication_date publication-date published_at
    originalpublicationdate cxenseparse:recs:publishtime cxenseparse:publishtime sailthru.date dcterms.created
    dc.date.created dc.date dcterms.date date""".split()
_MARKED = etree.XPath(
    "//*[contains(@itemprop, 'datePublished')] | //time[@pubdate or contains(@class, 'publish')] | //abbr[@class='published']"
)
_EARLIEST = date(1980, 1, 1)
_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "BST": 1}
_AMBIGUOUS = re.compile(r"\b(0?\d|1[0-2])[/-](?!\1[/-])(0?\d|1[0-2])[/-]\d{4}")


def _parse(text: str) -> tuple[datetime, bool] | None:
    """The moment, and whether the text gave a time of day."""
    if re.fullmatch(r"1\d{9}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC), True
    with suppress(ValueError):
        return datetime.fromisoformat(text), len(text) > len("YYYY-MM-DD")
    if _AMBIGUOUS.search(text):
        return None
    with suppress(ValueError, OverflowError, TypeError), warnings.catch_warnings(action="ignore"):
        zones = {name: hours * 3600 for name, hours in _ZONES.items()}
        day_first = bool(re.match(r"\D*\d{1,2}\.\d{1,2}\.", text))
        one, other = (
            parser.parse(text[:80], default=default, tzinfos=zones, dayfirst=day_first)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
        )
        if one.date() == other.date() and (one.utcoffset() or True):
            return one, one.hour == other.hour
    if match := re.match(r"\d{4}-\d\d-\d\d(?=\D)", text):
        return _parse(match[0])
    return None


def _if_possible(text: str, latest: date) -> str | None:
    parsed = _parse(text) if text else None
    if not parsed or not _EARLIEST <= parsed[0].date() <= latest:
        return None
    moment, has_time = parsed
    return moment.isoformat(timespec="seconds") if has_time else moment.date().isoformat()


def _declared(document: Document) -> Iterator[str]:
    yield plain(document.article.get("datePublished"))
    yield from (document.meta(name) for name in _META_NAMES)
    yield from (plain(node.get("datePublished")) for node in document.nodes if "Page" in str(node.get("@type")))
    yield plain(document.article.get("dateCreated"))
    for element in _MARKED(document.tree)[:1]:
        yield plain(element.get("datetime") or element.get("content") or element.get("title") or element.text_content())


def _latest(document: Document) -> date:
    return date.fromisoformat(document.page.captured_at[:10]) + timedelta(days=2)


def declared_date(document: Document) -> str | None:
    return next(filter(None, (_if_possible(text, _latest(document)) for text in _declared(document))), None)


def guessed_date(document: Document) -> str | None:
    from htmldate import find_date

    latest = _latest(document)
    day = find_date(
        document.tree,
        url=document.page.final_url,
        original_date=True,
        extensive_search=False,
        min_date=_EARLIEST.isoformat(),
        max_date=latest.isoformat(),
    )
    times = (_if_possible(plain(time.get("datetime")), latest) for time in document.tree.iter("time"))
    return next((time for time in times if day and time and time.startswith(day)), day)
