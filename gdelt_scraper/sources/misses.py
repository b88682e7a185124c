"""Why the filters took other rows than their user expects, such as a theme that none has, or a missing title."""

from collections import Counter
from collections.abc import Iterator

from gdelt_scraper.advice import count_of, program
from gdelt_scraper.sources.tables.columns import MENTIONED_COUNTRY
from gdelt_scraper.sources.themes import is_listed, names_in, suggestion


class Misses:
    def __init__(self, themes: frozenset[str]) -> None:
        self._unseen_themes = set(themes)
        self._theme_counts: Counter[str] = Counter()
        self._rows = self._titled = self._untitled = self._matching = self._of_no_country = 0
        self._files_by_meaning: dict[str, object] = {}

    def note_meaning_of_country(self, meaning: str, file: object) -> None:
        self._files_by_meaning.setdefault(meaning, file)

    def meaning_of_country(self) -> str:
        """What `country=` was compared with."""
        if len(self._files_by_meaning) > 1:
            return "; and ".join(f"{meaning}, as in {file}" for meaning, file in self._files_by_meaning.items())
        return next(iter(self._files_by_meaning), MENTIONED_COUNTRY)

    def note_outlet_country(self, country: str | None) -> None:
        self._of_no_country += not country

    def note_themes(self, themes: str | None) -> None:
        """Counting is slow, so it ends once every theme that was asked for has been seen."""
        if self._unseen_themes:
            self._rows += 1
            self._theme_counts.update(names_in(themes))
            self._unseen_themes = {theme for theme in self._unseen_themes if not is_listed(theme, themes or "")}

    def note_title(self, title: str | None, matches: bool) -> None:
        self._matching += matches
        self._titled += bool(title)
        self._untitled += not title

    def in_words(self) -> Iterator[str]:
        if self._of_no_country:
            rows_left = count_of(self._of_no_country, "row")
            yield (
                f"outlet_country= left out {rows_left} whose outlet's country is not known. "
                f"To know more countries, run `{program()} outlets` and then this command again."
            )
        if rows := self._titled + self._untitled:
            yield f"{self._untitled:,} of {count_of(rows, 'row')} had no title, and title= leaves such rows out."
        if self._titled and not self._matching:
            yield "No title matches title=. To take any of several words, put OR between them."
        for theme in sorted(self._unseen_themes) if self._rows else ():
            hint = suggestion(theme, self._theme_counts)
            yield f"theme={theme} matches none of the {count_of(self._rows, 'row')} read. {hint}"
