"""Why the filters took fewer rows than their user expects: themes or titles that none has, and missing titles."""

from collections import Counter
from collections.abc import Iterator

from gdelt_scraper.advice import count_of
from gdelt_scraper.sources.themes import is_listed, names_in, suggestion


class Misses:
    def __init__(self, themes: frozenset[str]) -> None:
        self._unseen_themes = set(themes)
        self._theme_counts: Counter[str] = Counter()
        self._rows = self._titled = self._untitled = self._matching = 0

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
        if rows := self._titled + self._untitled:
            yield f"{self._untitled:,} of {count_of(rows, 'row')} had no title, and title= leaves such rows out."
        if self._titled and not self._matching:
            yield "No title matches title=. To take any of several words, put OR between them."
        for theme in sorted(self._unseen_themes) if self._rows else ():
            hint = suggestion(theme, self._theme_counts)
            yield f"theme={theme} matches none of the {count_of(self._rows, 'row')} read. {hint}"
