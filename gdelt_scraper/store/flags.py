"""Signs that an article is not the one that GDELT saw, or not all of it. A flag refuses nothing."""

import calendar
import re
from datetime import date, timedelta

from gdelt_scraper.items import MAYBE_TEASER
from gdelt_scraper.text import tokens

UNLIKE_TITLE, SHORT_TEXT, FAR_DATE = "unlike_title", "short_text", "far_date"
MEANINGS = {
    UNLIKE_TITLE: "the headline is unlike the seed's title",
    SHORT_TEXT: "the text has under half the words that GDELT counted",
    FAR_DATE: "the page's date is over a year from the seed's",
    MAYBE_TEASER: "the page may show only the start of its story",
}

# Of the shorter one's runs of three letters. An edited headline keeps more, and another story's has fewer.
_LEAST_SHARED = 0.35
_LEAST_SHARE_OF_WORDS = 0.5
_WORD_COUNT_SCORE = 6
_YEAR = timedelta(days=366)
_TITLE_SEPARATOR = re.compile(r"\s[-–—·•»«/:]+\s|[|｜_]")
_DATE = re.compile(r"(\d{4})(?:-(\d\d))?(?:-(\d\d))?")


def flags_of(
    headline: object, words: object, published: object, url: object, title: object, tone_scores: object, seen: object
) -> str | None:
    """Names split by `;`. The first three facts are the article's, and the rest its seed's. Any may be missing."""
    signs = {
        UNLIKE_TITLE: bool(headline and title) and _is_unlike(str(headline), str(title), str(url)),
        SHORT_TEXT: _is_far_shorter(words, tone_scores),
        FAR_DATE: _are_far_apart(published, seen),
    }
    return ";".join(name for name, is_shown in signs.items() if is_shown) or None


def names_in(cell: object) -> list[str]:
    return str(cell).split(";") if cell else []


def with_pages_own(from_seed: str | None, earlier: object) -> str | None:
    """A seed says nothing of the flag that the page gave, so that one is carried over from the earlier flags."""
    own = [MAYBE_TEASER] if MAYBE_TEASER in names_in(earlier) else []
    return ";".join([*names_in(from_seed), *own]) or None


def _is_unlike(headline: str, title: str, url: str) -> bool:
    ours, parts = _letter_runs(headline), _parts_about_the_story(title, url)
    if not ours or not parts:
        return False
    return all(len(ours & theirs) < _LEAST_SHARED * min(len(ours), len(theirs)) for theirs in map(_letter_runs, parts))


def _parts_about_the_story(title: str, url: str) -> list[str]:
    """A title often ends in the names of its section and site. One that is only the site's name says nothing."""
    host = url.split("://")[-1].split("/")[0]
    parts = [
        part for part in _TITLE_SEPARATOR.split(title) if _squashed(part).removeprefix("the") not in _squashed(host)
    ]
    return [parts[0], max(parts, key=len)] if parts else []


def _squashed(text: str) -> str:
    return "".join(tokens(text))


def _letter_runs(text: str) -> set[str]:
    """They match across a word's endings, and in scripts without spaces."""
    letters = _squashed(text)
    return {letters[start : start + 3] for start in range(max(len(letters) - 2, 1))} - {""}


def _is_far_shorter(words: object, tone_scores: object) -> bool:
    try:
        return float(str(words)) < _LEAST_SHARE_OF_WORDS * float(str(tone_scores).split(",")[_WORD_COUNT_SCORE])
    except (IndexError, ValueError):
        return False


def _are_far_apart(one: object, other: object) -> bool:
    """A date that names only a month or a year gets the benefit of the doubt."""
    try:
        (first, last), (other_first, other_last) = _days_of(one), _days_of(other)
    except ValueError:
        return False
    return max(first - other_last, other_first - last) > _YEAR


def _days_of(text: object) -> tuple[date, date]:
    """The first and the last day that a date can mean."""
    match = _DATE.match(str(text))
    if not match:
        raise ValueError(text)
    year, month, day = (int(part or 0) for part in match.groups())
    last_day = day or calendar.monthrange(year, month or 12)[1]
    return date(year, month or 1, day or 1), date(year, month or 12, last_day)
