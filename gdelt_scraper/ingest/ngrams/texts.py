"""Turns what a quarter's files held into texts, and those into outcomes."""

from collections import Counter, defaultdict
from contextlib import suppress
from typing import NamedTuple

from gdelt_scraper.extraction.metadata.language import language_of
from gdelt_scraper.extraction.verdict import bare_text
from gdelt_scraper.items import MAYBE_TEASER, Article, NgramsAnswer, Outcome, Seed
from gdelt_scraper.outcomes import Failure, Reason, Via
from gdelt_scraper.sources.dates import iso_date
from gdelt_scraper.sources.ngrams.rebuilding import RebuildError, rebuild
from gdelt_scraper.sources.ngrams.records import Haul, Sighting
from gdelt_scraper.store import ngrams
from gdelt_scraper.text import count_words, hash_text, tokens
from gdelt_scraper.urls import page_key

_RUN_OF_WORDS = 3


class Rebuilt(NamedTuple):
    text: str
    sighting: Sighting


def texts_in(haul: Haul, urls: set[str]) -> dict[str, Rebuilt | RebuildError]:
    """For those of the URLs that it holds. Two sightings are never mixed, and the first that is whole counts."""
    sightings = defaultdict(list)
    for sighting in sorted(haul.records, key=lambda sighting: (not sighting.date, sighting.date, sighting.url)):
        sightings[page_key(sighting.url)].append(sighting)
    texts: dict[str, Rebuilt | RebuildError] = {}
    for url in urls:
        alike = sightings[page_key(url)]
        for sighting in [sighting for sighting in alike if sighting.url == url] or alike:
            try:
                texts[url] = Rebuilt(rebuild(haul.records[sighting]), sighting)
                break
            except RebuildError as error:
                texts[url] = RebuildError(str(error))  # its traceback would keep all the records in memory
    return texts


def outcome_of(seed: Seed, found: Rebuilt | RebuildError | None, quarter: str, min_length: int) -> Outcome:
    """Whatever the failure, the door leaves the URL its site's own reason."""

    def lost(answer: str, evidence: str) -> Outcome:
        return Outcome(seed.url, Failure(Reason.NOT_FOUND, evidence), ngrams=NgramsAnswer(quarter, answer, evidence))

    if found is None:
        return lost(ngrams.ABSENT, "it is not in the files from around its seed's time")
    if isinstance(found, RebuildError):
        return lost(ngrams.REFUSED, f"its text cannot be rebuilt exactly, since {found}")
    if refusal := bare_text.refusal_of(found.text, min_length):
        return lost(ngrams.REFUSED, f"its text was refused as {refusal.reason}: {refusal.evidence}")
    answer = NgramsAnswer(quarter, ngrams.REBUILT, "its text was rebuilt")
    return Outcome(seed.url, _article(seed, found, quarter), ngrams=answer)


def _article(seed: Seed, found: Rebuilt, quarter: str) -> Article:
    text, read_at = found.text, ""
    with suppress(ValueError):
        read_at = iso_date(found.sighting.date) or ""
    return Article(
        url=seed.url,
        final_url=seed.url,
        full_text=text,
        headline=seed.title,
        authors=[],
        publish_date=None,
        language=language_of(text, None),
        word_count=count_words(text),
        text_hash=hash_text(text),
        has_markup=False,
        extractor=Via.NGRAMS.value,
        fetched_via=Via.NGRAMS.value,
        captured_at=read_at if "T" in read_at else quarter,
        flags=MAYBE_TEASER if bare_text.may_be_teaser(text) else None,
    )


def agreement(ours: str, rebuilt: str) -> float:
    """The F1 score of the two texts' runs of three words."""
    one, other = _runs(ours), _runs(rebuilt)
    return 2 * (one & other).total() / (one.total() + other.total() or 1)


def _runs(text: str) -> Counter[tuple[str, ...]]:
    words = tokens(text)
    return Counter(zip(*(words[start:] for start in range(_RUN_OF_WORDS)), strict=False))
