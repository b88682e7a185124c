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

    from gdelt_scraper.store.reading import Selection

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
        outlet_country: Names | None = None,
        one_per_outlet: bool = False,
        one_per_story: bool = False,
        no_flags: bool = False,
        no_boilerplate: bool = False,
        via: Names | None = None,
        in_sample: bool = False,
    ) -> "pandas.DataFrame":
        """The articles that pass these filters, which are `export`'s, with `export`'s columns."""
        try:
            import pandas  # noqa: F401
        except ImportError:
            raise UserError("to_pandas needs pandas. Install it: pip install pandas") from None
        from gdelt_scraper.api.frames import frame_of
        from gdelt_scraper.corpus.export.data_set import selected_articles

        selection = _selection(
            match=checked_query("match", match),
            since=since,
            until=until,
            site=site,
            language=language,
            outlet_country=outlet_country,
            one_per_outlet=one_per_outlet,
            one_per_story=one_per_story,
            no_flags=no_flags,
            via=via,
            in_sample=in_sample,
        )
        return frame_of(selected_articles(self.path, selection, with_boilerplate=not no_boilerplate))


def checked_query(name: str, query: object) -> str | None:
    """Other filters take lists. Joined by commas, a list of words would be read as one phrase."""
    if not isinstance(query, str | None):
        raise UserError(f'{name}= takes one query as text, such as "flood* OR storm".')
    return query


def _selection(**given: object) -> "Selection":
    """Each value takes the form that the command line would give it."""
    from gdelt_scraper.config.selection import FILTERS, Takes, parse_selection

    values: dict[str, object] = {}
    for one in FILTERS.values():
        value = given[one.name]
        if one.takes is Takes.NOTHING:
            values[one.name] = bool(value)
        elif one.takes is Takes.A_LIST:
            values[one.name] = [] if value is None else [as_text(value)]
        else:
            values[one.name] = None if value is None else as_text(value)
    return parse_selection(values, as_options=False)
