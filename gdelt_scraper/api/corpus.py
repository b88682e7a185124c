"""`gdelt_scraper.Corpus`."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdelt_scraper.api.values import as_text
from gdelt_scraper.errors import UserError
from gdelt_scraper.store import database

if TYPE_CHECKING:
    import pandas

PathName = str | os.PathLike[str]
Names = str | Iterable[str]


class Corpus:
    """A database of articles. It holds no file open, and can be read during a crawl."""

    def __init__(self, path: PathName = "articles.db") -> None:
        self.path = Path(path).expanduser().absolute()
        with database.read_only(self.path):
            pass  # a wrong path is named here, and not at its first use

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r})"

    def __fspath__(self) -> str:
        return str(self.path)

    def status(self) -> dict[str, Any]:
        """The counts by status and reason, and the time left: what `status --json` prints."""
        from scrapy.settings import Settings

        from gdelt_scraper.config.options import read_config
        from gdelt_scraper.corpus.status import status

        settings = Settings()
        settings.setmodule("gdelt_scraper.settings")
        return status(self.path, lambda: read_config(settings).delays)

    def to_pandas(
        self,
        *,
        match: str | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        site: Names | None = None,
        language: Names | None = None,
        one_per_story: bool = False,
    ) -> "pandas.DataFrame":
        """The articles that pass these filters, which are `export`'s, with `export`'s columns."""
        try:
            import pandas  # noqa: F401
        except ImportError:
            raise UserError("to_pandas needs pandas. Install it: pip install pandas") from None
        from gdelt_scraper.api.frames import frame_of
        from gdelt_scraper.config.selection import parse_selection
        from gdelt_scraper.corpus.export.data_set import selected_articles

        selection = parse_selection(
            "{}=",
            match=checked_query("match", match),
            since=None if since is None else as_text(since),
            until=None if until is None else as_text(until),
            sites=_names(site),
            languages=_names(language),
            one_per_story=one_per_story,
        )
        return frame_of(selected_articles(self.path, selection))


def checked_query(name: str, query: object) -> str | None:
    """Other filters take lists. Joined by commas, a list of words would be read as one phrase."""
    if not isinstance(query, str | None):
        raise UserError(f'{name}= takes one query as text, such as "flood* OR storm".')
    return query


def _names(value: Names | None) -> list[str]:
    return [] if value is None else [as_text(value)]
