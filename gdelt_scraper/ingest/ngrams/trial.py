"""The first files of a run must show that they are what we take them for. Until they do, nothing is remembered."""

from collections.abc import Mapping
from dataclasses import dataclass

from gdelt_scraper.advice import count_of
from gdelt_scraper.errors import UserError
from gdelt_scraper.ingest.ngrams.plan import Errand
from gdelt_scraper.ingest.ngrams.texts import Rebuilt
from gdelt_scraper.sources.ngrams.rebuilding import RebuildError
from gdelt_scraper.sources.ngrams.records import Haul

# GDELT's files are said to hold over nine in ten of its URLs, and nearly every text can be rebuilt.
_LEAST_FOUND, _LEAST_REBUILT = 0.1, 0.25
# Fewer could be bad luck: a gap in GDELT's files, or a few odd URLs.
_ENOUGH_URLS, _ENOUGH_QUARTERS, _ENOUGH_TEXTS = 20, 3, 5


def are_unlike_the_first(haul: Haul, texts: Mapping[str, Rebuilt | RebuildError]) -> bool:
    """GDELT's format may have changed over the years, so files that come after the trial can still be odd."""
    none_is_whole = len(texts) >= _ENOUGH_TEXTS and all(isinstance(text, RebuildError) for text in texts.values())
    return none_is_whole or (haul.files > 0 and not haul.records)


@dataclass
class Trial:
    folder: str
    is_passed: bool = False
    quarters: int = 0
    quarters_with_files: int = 0
    expected: int = 0
    found: int = 0
    texts: int = 0
    rebuilt: int = 0
    first_line: str = ""
    last_error: str = "no record has the fields that we expect"

    def note(self, errand: Errand, haul: Haul, texts: Mapping[str, Rebuilt | RebuildError]) -> None:
        """Raises as soon as enough has been seen to stop."""
        if self.is_passed:
            return
        errors = [str(text) for text in texts.values() if isinstance(text, RebuildError)]
        self.quarters += 1
        self.quarters_with_files += bool(haul.files)
        self.expected += len(errand.expected)
        self.found += len(texts.keys() & {*errand.checks, *(seed.url for seed in errand.lost)})
        self.texts += len(texts)
        self.rebuilt += len(texts) - len(errors)
        self.first_line = self.first_line or haul.first_line
        self.last_error = errors[-1] if errors else self.last_error
        # None is expected where an earlier run has read the likeliest files.
        self.is_passed = self._can_rebuild and self.found >= _LEAST_FOUND * self.expected
        has_seen_enough = self.quarters >= _ENOUGH_QUARTERS and self.expected >= _ENOUGH_URLS
        if has_seen_enough or (self.quarters_with_files >= _ENOUGH_QUARTERS and not self._can_rebuild):
            self.conclude()

    def conclude(self) -> None:
        """With no more files to come, a few URLs that are missing from sound files are taken at their word."""
        if not self.is_passed and (doubt := self._doubt()):
            raise UserError(f"ngrams= stopped, and remembers nothing of this run. {doubt}")
        # With no file at all, the folder may be wrong.
        self.is_passed = self.is_passed or self.quarters_with_files > 0 or not self.quarters

    @property
    def _can_rebuild(self) -> bool:
        return self.rebuilt >= max(1, _LEAST_REBUILT * self.texts)

    def _doubt(self) -> str | None:
        if not self.quarters_with_files:
            no_files = f"{self.folder} has no file for the times of {count_of(self.expected, 'URL')}."
            return f"{no_files} Check GDELT_NGRAMS_URL; GDELT may also have a gap there." if self.expected else None
        if not self._can_rebuild:
            return (
                f"The records are not as we expect: {self.rebuilt:,} of {count_of(self.texts, 'text')} could be "
                f"rebuilt ({self.last_error}). A file begins {self.first_line!a}. Please report this."
            )
        if self.expected >= _ENOUGH_URLS:
            return (
                f"The files held only {self.found:,} of the {self.expected:,} URLs that we expected in them. "
                "Check that the seeds' dates are the times at which GDELT saw them, in UTC."
            )
        return None
