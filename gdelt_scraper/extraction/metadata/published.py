"""The date of publication: what the page declares, then what it shows, then what its other markup holds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone
from functools import cache
from typing import NamedTuple

from gdelt_scraper.extraction.metadata.language import LikelyLanguages
from gdelt_scraper.extraction.metadata.surroundings import is_other_matter
from gdelt_scraper.extraction.metadata.written_dates import DateReader, may_hold_date
from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import Document, plain, text_of
from gdelt_scraper.urls import site_of

_META_NAMES = """article:published_time og:article:published_time datepublished og:published_time article:published
    article.published published_time parsely-pub-date citation_publication_date citation_date dc.date.issued
    dcterms.issued pubdate publishdate publish-date publish_date publication_date publication-date published_at
    published-date published_date published_on
    originalpublicationdate cxenseparse:recs:publishtime cxenseparse:publishtime sailthru.date dcterms.created
    dc.date.created""".split()
# These may as well be the day of the last change, or of the visit.
_VAGUE_META_NAMES = ("dc.date", "dcterms.date", "date")
_OTHER_META_NAME = re.compile(r"publish|pub_?date|creat.*(?:date|time|at)|release.?date")
_MARKED = "[itemprop*=datePublished], time[pubdate], time[class*=publish], abbr.published"
_IN_SCRIPT = re.compile(
    r"""(?:ublished(?:_?[aA]t|_?[dD]ate|_?[tT]ime)?|ubli(?:sh|cation)_?[dD]ate|ub_?[dD]ate)\\?["']?\s*[:=]\s*\\?["']([^"'\\]{8,40})"""
)
_NAMED_AS_DATE = re.compile(r"(?<!up)date|time(?![a-rt-z])|publish|posted|datum|fecha|byline|meta", re.IGNORECASE)
_CHANGED = re.compile(
    r"updat|modif|edited|aktualis|geändert|actualiz|atualiz|mis à jour|aggiorn"
    r"|обновл|更新|수정|تحديث|güncelle|روز ?رسانی",
    re.IGNORECASE,
)
_NOT_PUBLICATION = re.compile(rf"{_CHANGED.pattern}|accepted|received", re.IGNORECASE)
_PUBLISHED = re.compile(r"publi[schéké]|posted|veröffentlicht|erstellt|pubblicat|опубликов", re.IGNORECASE)
_DATE_IN_URL = re.compile(r"[/_-]((?:19|20)\d\d)([/-]?)([01]\d|\d(?=[/-]))\2([0-3]\d|\d(?=/))(?!\d)")
_MONTH_IN_URL = re.compile(r"/(20\d\d)/([01]\d)/")
_CLOCK = re.compile(r"(?<![\d:])(\d\d?):(\d\d)(?::\d\d)?\s?(?:([ap])\.?\s?m\b)?", re.IGNORECASE)
_LONGEST_DATELINE = 120
_MOST_TIMES = 8


class Published(NamedTuple):
    date: str | None = None
    is_declared: bool = False
    is_shown: bool = False


def find_date(
    document: Document, blocks: list[Block], place: range | None, lines: list[Block], languages: LikelyLanguages
) -> Published:
    """`place` is the headline's, and `lines` are those around it."""
    visit = date.fromisoformat(document.page.captured_at[:10])
    datelines = [line for line in lines if _could_be_dateline(line.text)]
    strict = DateReader(languages, latest=visit + timedelta(days=2))
    sure_dates = cache(lambda: _sure_dates(document, datelines, strict))
    reader = replace(strict, is_day_first=lambda: _is_day_first(document, languages), sure_dates=sure_dates)
    shown: dict[str, Block] = {}
    for line in datelines:
        if may_hold_date(line.text) and (day := reader.day(_on_publication(line.text))):
            shown.setdefault(day, line)
    days = list(shown)
    is_shown = bool(shown) or any("time" in line.names.split() for line in datelines)
    if declared := _declared_moment(document, reader, days):
        if days and _is_belied(declared, days, shown[days[0]], place, visit):
            return Published(days[0], True, is_shown)
        return Published(_in_local_time(declared, shown), True, is_shown)

    vague = _first(map(reader.moment, map(document.meta, _VAGUE_META_NAMES)))
    # Above the headline, the day of the visit is more often the masthead's than the story's.
    days = [day for day in days if not (_is_today(day, visit) and _is_above(shown[day], place))]
    days.sort(key=lambda day: _is_today(day, visit))
    day = _first(map(reader.moment, _labelled_times(document))) or _first(days)
    if vague and (vague.startswith(day) if day else not _is_today(vague, visit)):
        return Published(vague, True, is_shown)
    day = day or _first(_guesses(document, blocks, place, datelines, reader, visit))
    return Published(day and _with_time(day, document, reader), False, is_shown)


def by_htmldate(document: Document, languages: LikelyLanguages) -> str | None:
    """Its extensive search would take any date in the text, and a recent day may be the masthead's."""
    if not re.search(r"(?:19|20)\d\d", document.html):
        return None
    import htmldate

    latest = date.fromisoformat(document.page.captured_at[:10]) - timedelta(days=2)
    day = htmldate.find_date(document.html, extensive_search=False, original_date=True, max_date=latest.isoformat())
    return None if day and DateReader(languages, latest).is_a_guess(day, document.html) else day


def _first(dates: Iterable[str | None]) -> str | None:
    return next(filter(None, dates), None)


def _is_today(moment: str, visit: date) -> bool:
    """Somewhere on Earth."""
    return abs(date.fromisoformat(moment[:10]) - visit) <= timedelta(days=1)


def _is_belied(declared: str, days: list[str], line: Block, place: range | None, visit: date) -> bool:
    """No story is shown as older than it is. Markup with a later day has that of a change, or of the visit."""
    is_later = date.fromisoformat(declared[:10]) > date.fromisoformat(max(days)) + timedelta(days=1)
    is_swapped = f"{declared[:5]}{declared[8:10]}-{declared[5:7]}" in days
    is_under_headline = place and 0 <= line.index - place.stop < 4 and not line.is_link
    return is_later and not is_swapped and bool(is_under_headline or _is_today(declared, visit))


def _is_above(line: Block, place: range | None) -> bool:
    """Above the headline, and not in one <article> with it."""
    if place is None or line.index >= place.start:
        return False
    return not any(box.tag == "article" and box.end > place.start for box in line.box.lineage())


def _sure_dates(document: Document, datelines: list[Block], strict: DateReader) -> tuple[str, ...]:
    """The days that can be read in only one way, and the month in the URL."""
    days = [*map(strict.moment, _declared(document)), *(strict.day(line.text) for line in datelines)]
    days.append(_day_in_url(document, strict))
    months = (f"{year}-{month}" for year, month in _MONTH_IN_URL.findall(document.page.final_url))
    return (*(day[:10] for day in days if day), *months)


def _day_in_url(document: Document, reader: DateReader) -> str | None:
    match = _DATE_IN_URL.search(document.page.final_url)
    return match and reader.moment(f"{match[1]}-{match[3]:0>2}-{match[4]:0>2}")


def _is_day_first(document: Document, languages: LikelyLanguages) -> bool | None:
    """In English it depends on the country, and templates say "en-US" everywhere."""
    if set(languages.codes) - {"en", "tl"}:
        return True
    country = site_of(document.page.final_url).rpartition(".")[2]
    if country in ("us", "gov", "edu", "ph"):
        return False
    locale = f"{document.tree.root.attrs.get('lang') if document.tree.root else ''} {document.meta('og:locale')}"
    is_british = re.search("[-_](?:gb|au|nz|ie|in|za)", locale.lower())
    return True if is_british or country in "uk au nz ie in za ng ke pk sg my".split() else None


def _declared(document: Document) -> Iterator[str]:
    yield plain(document.article.get("datePublished"))
    yield from (document.meta(name) for name in _META_NAMES if name in document.metas)
    yield from (plain(node.get("datePublished")) for node in document.nodes if "Page" in str(node.get("@type")))
    yield plain(document.article.get("dateCreated"))


def _marked(document: Document) -> str:
    if not (element := document.tree.css_first(_MARKED)):
        return ""
    get = element.attributes.get
    return plain(get("datetime") or get("content") or get("title") or element.text())


def _declared_moment(document: Document, reader: DateReader, days_shown: list[str]) -> str | None:
    texts = dict.fromkeys(filter(None, _declared(document)))
    moments = list(filter(None, map(reader.moment, texts)))
    if not moments:
        return reader.moment(_marked(document))
    # Where the markup disagrees with itself, what readers see decides.
    moments.sort(key=lambda moment: moment[:10] not in days_shown[:1])
    # The same moment with the publisher's own offset tells the day on which readers saw it.
    first = datetime.fromisoformat(moments[0])
    local = (moment for moment in moments if not moment.endswith("+00:00") and datetime.fromisoformat(moment) == first)
    return next(local, moments[0])


def _in_local_time(declared: str, shown: dict[str, Block]) -> str:
    """A moment declared in UTC, with the offset that the dateline's clock reveals, if that changes the day."""
    if not declared.endswith("+00:00") or declared[:10] in shown:
        return declared
    moment = datetime.fromisoformat(declared)
    for day, line in shown.items():
        if clock := _CLOCK.search(line.text):
            hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "p") if clock[3] else int(clock[1])
            local = datetime.fromisoformat(day) + timedelta(hours=hour, minutes=int(clock[2]))
            offset = local - moment.replace(tzinfo=None, second=0)
            if abs(offset) <= timedelta(hours=14) and not offset % timedelta(minutes=30):
                return moment.astimezone(timezone(offset)).isoformat()
    return declared


def _could_be_dateline(text: str) -> bool:
    if len(text) > _LONGEST_DATELINE:
        return False
    is_sentence = text.endswith(".") and text.count(" ") > 8 and not _CLOCK.search(text)
    return not is_sentence


def _on_publication(line: str) -> str:
    """The part of a dateline that is not about a later change."""
    label = _PUBLISHED.search(line)
    return _NOT_PUBLICATION.split(line[label.start() :] if label else line)[0]


def _labelled_times(document: Document) -> Iterator[str]:
    """The <time> elements that follow a word for "published"."""
    for time in document.tree.tags("time")[:_MOST_TIMES]:
        if time.prev and _PUBLISHED.search(text_of(time.prev)[-30:]):
            yield plain(time.attrs.get("datetime"))


def _guesses(
    document: Document, blocks: list[Block], place: range | None, near: list[Block], reader: DateReader, visit: date
) -> Iterator[str | None]:
    """From the likeliest to the least likely. The day of the last change is better than none."""
    yield _day_in_url(document, reader)
    yield from (reader.moment(document.meta(name)) for name in document.metas if _OTHER_META_NAME.search(name))
    times = document.tree.tags("time")[:_MOST_TIMES]
    for time in times:
        if (text := text_of(time)) and any(text in line.text and not _is_above(line, place) for line in near):
            yield reader.moment(plain(time.attrs.get("datetime")))
    for script in document.scripts:
        if "ub" in script.text and (match := _IN_SCRIPT.search(script.text)):
            yield reader.moment(match[1])
    under = blocks[place.stop if place else 0 :]
    far = [block for block in under if _could_be_dateline(block.text) and may_hold_date(block.text)]
    for block in far:
        day = reader.day(_on_publication(block.text)) if _is_labelled(block) else None
        if day and not _is_today(day, visit) and not is_other_matter(block.box, place):
            yield day
    for block in (*near, *far):
        if _CHANGED.search(block.text) and (day := reader.day(block.text)) and not _is_today(day, visit):
            yield day


def _is_labelled(block: Block) -> bool:
    return bool(_NAMED_AS_DATE.search(f"{block.box.names} {block.names}") or _PUBLISHED.search(block.text))


def _with_time(day: str, document: Document, reader: DateReader) -> str:
    """With the time of day, if a <time> gives it."""
    times = (plain(time.attrs.get("datetime")) for time in document.tree.tags("time"))
    return _first(reader.moment(time) for time in times if time.startswith(day)) or day
