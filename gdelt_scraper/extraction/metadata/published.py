"""The date of publication: what the page declares first, and a guess last."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import islice

from dateutil import parser

from gdelt_scraper.extraction.page.document import Document, plain, text_of

_META_NAMES = """article:published_time og:article:published_time datepublished og:published_time article:published
    article.published published_time parsely-pub-date citation_publication_date citation_date dc.date.issued
    dcterms.issued pubdate publishdate publish-date publish_date publication_date publication-date published_at
    originalpublicationdate cxenseparse:recs:publishtime cxenseparse:publishtime sailthru.date dcterms.created
    dc.date.created dc.date dcterms.date date""".split()
_MARKED = "[itemprop*=datePublished], time[pubdate], time[class*=publish], abbr.published"
# A date as people write it: in figures, with the month in words, or with CJK units.
_WRITTEN_DATE = re.compile(
    r"""(?P<year_first>(?:19|20)\d\d) \s*[-./年년]\s* (?P<month>\d\d?) \s*[-./月월]\s* (?P<day>\d\d?)(?!\d)
    | \b\d\d?[./-]\s?\d\d?[./-]\s?(?:19|20)\d\d\b
    | \b\d\d?(?:st|nd|rd|th|er|\.)?\s(?:de\s)?[^\s\d]{3,12}\s(?:del?\s)?(?:19|20)\d\d\b
    | \b(?:19|20)\d\d\.\s[^\W\d]{3,12}\.?\s\d\d?\b
    | \b[^\W\d]{3,12}\.?\s\d\d?(?:st|nd|rd|th)?,?\s(?:19|20)\d\d\b""",
    re.VERBOSE,
)
_NOT_PUBLICATION = re.compile(r"updat|modif|aktualis|actualiz|mis à jour|aggiorn|обновл|更新|accepted|received", re.I)
_PUBLISHED = re.compile(r"publi[schéké]|posted|veröffentlicht|опубликов", re.IGNORECASE)
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d)[/-]([01]?\d)[/-]([0-3]?\d)(?!\d)")
_LONGEST_DATELINE = 120
_EARLIEST = date(1980, 1, 1)
_LARGEST_OFFSET = timedelta(hours=14)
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
        if one.date() == other.date():
            return one, one.hour == other.hour
    if match := re.match(r"\d{4}-\d\d-\d\d(?=\D)", text):
        return _parse(match[0])
    return None


def _from_buddhist_era(text: str) -> str:
    """Thai sites count their years 543 ahead."""
    return re.sub(r"\b25[3-9]\d\b", lambda year: str(int(year[0]) - 543), text)


def _if_possible(text: str, latest: date) -> str | None:
    parsed = _parse(_from_buddhist_era(text)) if text else None
    if not parsed or not _EARLIEST <= parsed[0].date() <= latest:
        return None
    moment, has_time = parsed
    return moment.isoformat(timespec="seconds") if has_time and _has_real_offset(moment) else moment.date().isoformat()


def _has_real_offset(moment: datetime) -> bool:
    """True with no offset at all. One that no clock has spoils the time of day, but not the day."""
    try:
        return abs(moment.utcoffset() or timedelta()) <= _LARGEST_OFFSET
    except ValueError:  # dateutil reads offsets of a day or more, which datetime then refuses
        return False


def _declared(document: Document) -> Iterator[str]:
    yield plain(document.article.get("datePublished"))
    yield from (document.meta(name) for name in _META_NAMES)
    yield from (plain(node.get("datePublished")) for node in document.nodes if "Page" in str(node.get("@type")))
    yield plain(document.article.get("dateCreated"))
    if element := document.tree.css_first(_MARKED):
        get = element.attributes.get
        yield plain(get("datetime") or get("content") or get("title") or element.text())


def _latest(document: Document) -> date:
    return date.fromisoformat(document.page.captured_at[:10]) + timedelta(days=2)


def declared_date(document: Document, language: str | None) -> str | None:
    latest = _latest(document)
    texts = list(dict.fromkeys(filter(None, _declared(document))))
    dates = [date for text in texts if (date := _if_possible(text, latest) or _in_words(text, language, latest))]
    # The same moment with the publisher's own offset tells the day on which readers saw it.
    local = (date for date in dates if not date.endswith("+00:00") and _is_same_moment(date, dates[0]))
    return next(local, dates[0] if dates else None)


def _is_same_moment(one: str, other: str) -> bool:
    return datetime.fromisoformat(one) == datetime.fromisoformat(other)


def _in_words(text: str, language: str | None, latest: date) -> str | None:
    match = _WRITTEN_DATE.search(_from_buddhist_era(text) if language == "th" else text)
    if not match:
        return None
    if match["year_first"]:
        return _if_possible(f"{match['year_first']}-{int(match['month']):02}-{int(match['day']):02}", latest)
    return _if_possible(match[0], latest) or _if_possible(_in_own_language(match[0], language), latest)


def _in_own_language(text: str, language: str | None) -> str:
    """English is read already, and its order of day and month differs by country."""
    if language in (None, "en"):
        return ""
    import dateparser

    with suppress(ValueError):  # a language that it does not know
        # Stripped of their marks, the short forms of Thai's months run together.
        moment = dateparser.parse(
            text, languages=[language], settings={"STRICT_PARSING": True, "NORMALIZE": language != "th"}
        )
        return moment.date().isoformat() if moment else ""
    return ""


def _datelines(lines: list[str]) -> Iterator[str]:
    for line in lines:
        if len(line) <= _LONGEST_DATELINE and not _is_sentence(line):
            yield _NOT_PUBLICATION.split(line[label.start() :] if (label := _PUBLISHED.search(line)) else line)[0]


def _is_sentence(text: str) -> bool:
    return len(text.split()) > 9 and text.endswith(".") and not re.search(r"\d:\d\d", text)


def _labelled_times(document: Document) -> Iterator[str]:
    """The <time> elements that follow a word for "published"."""
    for time in islice(document.tree.tags("time"), 5):
        if time.prev and _PUBLISHED.search(time.prev.text()):
            yield time.attrs.get("datetime") or ""


def shows_date(document: Document, lines_by_headline: list[str]) -> bool:
    times = [text for time in islice(document.tree.tags("time"), 5) if (text := text_of(time))]
    return any(_WRITTEN_DATE.search(line) or any(t in line for t in times) for line in _datelines(lines_by_headline))


def guessed_date(document: Document, lines_by_headline: list[str], language: str | None) -> str | None:
    """From the dateline, the URL, or the rest of the markup, with the time if a <time> gives it."""
    latest, in_url = _latest(document), _DATE_IN_URL.search(document.page.final_url)
    lines = [*_labelled_times(document), *_datelines(lines_by_headline), "-".join(in_url.groups()) if in_url else ""]
    day = next(filter(None, (_in_words(line, language, latest) for line in lines)), None)
    times = (_if_possible(plain(time.attrs.get("datetime")), latest) for time in document.tree.tags("time"))
    return next((time for time in times if day and time and time.startswith(day)), day)
