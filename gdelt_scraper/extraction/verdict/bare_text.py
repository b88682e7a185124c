"""The verdict on a text that came with no page: no markup, no paragraphs and no title."""

import re

from gdelt_scraper.extraction.verdict import paywall_phrases, phrases
from gdelt_scraper.extraction.verdict.clues import unquoted
from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.text import fair_length, shortness

# In characters. A longer text is more than a notice, whatever it says.
_LONGEST_NOTICE, _OPENING, _ENDING = 1800, 250, 400
_LONGEST_TEASER = 3000
_TRAILING_OFF = re.compile(r"\w(?:…|\.\.\.)|\[(?:…|\.\.\.)\]")
_SENTENCE_END = re.compile(r"(?<=[.!?]) |(?<=[。！？])")
_NOTICES = (
    (phrases.PARKED, Reason.NOT_FOUND),
    (phrases.ROBOT_CHECK, Reason.BLOCKED),
    (phrases.REGIONAL_BLOCK, Reason.BLOCKED),
    (phrases.NOT_FOUND, Reason.NOT_FOUND),
    (phrases.OUTAGE, Reason.HTTP_ERROR),
)


def refusal_of(text: str, min_length: int) -> Failure | None:
    if short := shortness(text, min_length):
        return short
    sentences = _SENTENCE_END.split(text.lower())
    about_consent = " ".join(filter(phrases.CONSENT.search, sentences))
    if 2 * len(about_consent) >= len(text) and phrases.COOKIE.search(about_consent):
        return Failure(Reason.CONSENT_WALL, "most of the text is a consent notice")
    if remaining := paywall_phrases.REMAINING.search(unquoted(text[-_ENDING:])):
        return Failure(Reason.PAYWALL, f"the text says {remaining[0]!r}")
    if fair_length(text) >= _LONGEST_NOTICE:
        return None
    if gate := _gate_in(unquoted(text[-_ENDING:])):
        return Failure(Reason.PAYWALL, f"the text says {gate!r}")
    opening = _SENTENCE_END.split(unquoted(text[:_OPENING]))
    for pattern, reason in _NOTICES:
        if match := next(filter(None, map(pattern.search, opening)), None):
            return Failure(reason, f"the text says {match[0]!r}")
    return None


def may_be_teaser(text: str) -> bool:
    """For a text that is not refused. Credits, or other stories' headlines, may follow the place where it was cut."""
    ending = unquoted(text[-_ENDING:])
    if _gate_in(ending) or text.rstrip(" ])").endswith(("…", "...")):
        return True
    if fair_length(text) >= _LONGEST_TEASER:
        return False
    whole = unquoted(text)
    says_so = _gate_in(whole) or paywall_phrases.REMAINING.search(whole) or paywall_phrases.APPEAL.search(whole)
    return bool(says_so or _TRAILING_OFF.search(ending))


def _gate_in(lower_case: str) -> str | None:
    sentences = _SENTENCE_END.split(lower_case)
    return next((words for sentence in sentences for words in paywall_phrases.gate_words(sentence)), None)
