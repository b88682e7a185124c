"""`gdelt_scraper.Corpus`. Each method calls what its command calls, and loads that only when it is used."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from gdelt_scraper.advice import fit_for_terminal
from gdelt_scraper.api.filters import Filters, selection_of
from gdelt_scraper.api.values import Names, PathName, as_text
from gdelt_scraper.errors import UserError
from gdelt_scraper.store import database

if TYPE_CHECKING:
    import pandas
    from scrapy.settings import Settings

    from gdelt_scraper.config.delays import Delays

# To a type checker, a data frame is an iterable too.
Tables = PathName | Iterable[object]


class Corpus:
    """A database of articles. It holds no file open, and can be read during a crawl."""

    def __init__(self, path: PathName = "articles.db") -> None:
        self.path = _absolute(path)
        with database.read_only(self.path):
            pass  # a wrong path is named here, and not at its first use

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r})"

    def __fspath__(self) -> str:
        return str(self.path)

    def status(self) -> dict[str, Any]:
        """The counts by status and reason, and the time left: what `status --json` prints."""
        from gdelt_scraper.corpus.status import status

        return status(self.path, _default_delays)

    def sample(self, size: int | None = None, *, by: Names | None = None, seed: int = 1, undo: bool = False) -> None:
        """Draws `size` of the loaded URLs, or that many of each group, so that crawls fetch only those."""
        from gdelt_scraper.corpus import sample

        if undo == (size is not None) or (undo and by):
            raise UserError("Give either the number of URLs to draw, or undo=True alone.")
        if undo:
            _say(sample.undo(self.path))
        else:
            _say(sample.draw(self.path, sample.parse_request(str(size), str(seed), [as_text(by)] if by else [])))
        _say(sample.describe(self.path, _default_delays))

    def outlets(
        self,
        table: Tables | None = None,
        *,
        codes: str | None = None,
        encoding: str | None = None,
        settings: Mapping[str, object] | None = None,
    ) -> None:
        """Gives the outlets their countries, from your table of domains and countries, or else from GDELT's list."""
        from gdelt_scraper.api.seeds import as_names
        from gdelt_scraper.corpus.outlets import add_gdelts_list, add_tables, describe

        if table is None and (codes or encoding):
            raise UserError("codes= and encoding= are for a table of your own. Give one, or leave them out.")
        with as_names(table) as names:
            if table is None:
                _say(describe(add_gdelts_list(self.path, _settings(settings))))
            else:
                _say(describe(add_tables(self.path, names, codes, encoding)))

    def stories(self) -> None:
        """Gives copies of one story the same `story_id`."""
        from gdelt_scraper.corpus.stories import describe, find_stories

        _say(describe(find_stories(self.path)))

    def exclude(
        self,
        urls: Tables | None = None,
        *,
        why: str = "",
        undo: bool = False,
        dry_run: bool = False,
        encoding: str | None = None,
        **filters: Unpack[Filters],
    ) -> None:
        """Takes out these URLs, or the articles that pass the filters. With `undo`, it puts them back."""
        from gdelt_scraper.api.seeds import as_names, is_frame
        from gdelt_scraper.corpus.exclusion_request import Request, carry_out

        selection = selection_of(filters, changes_corpus=True)
        with as_names([] if is_frame(urls) and getattr(urls, "empty", False) else urls) as names:
            if urls is not None and not names:  # the filters or the reason alone would choose far more
                _say(["No URL was given, so nothing has changed."])
            else:
                _say(carry_out(self.path, Request(names, selection, why, undo, dry_run, encoding)))

    def export(
        self,
        file: PathName,
        *,
        join: Tables | None = None,
        encoding: str | None = None,
        include_lost: bool = False,
        no_text: bool = False,
        no_boilerplate: bool = False,
        **filters: Unpack[Filters],
    ) -> Path:
        """Writes the articles that pass the filters to a .csv, .jsonl, .parquet or .xlsx file, and returns its path."""
        from gdelt_scraper.api.seeds import as_names
        from gdelt_scraper.corpus.export.data_set import export
        from gdelt_scraper.corpus.export.wording import describe

        output, selection = _absolute(file), selection_of(filters)
        with as_names(join) as names:
            tally = export(
                self.path,
                output,
                selection,
                join=names,
                encoding=encoding,
                include_lost=include_lost,
                with_text=not no_text,
                with_boilerplate=not no_boilerplate,
            )
        _say(describe(tally, output, is_joined=bool(names), include_lost=include_lost))
        return output

    def report(self, file: PathName, **filters: Unpack[Filters]) -> Path:
        """Writes the report on coverage and bias to an .html file, and returns its path."""
        from gdelt_scraper.corpus.report.page import write_report

        write_report(self.path, output := _absolute(file), selection_of(filters))
        return output

    def package(self, folder: PathName, **filters: Unpack[Filters]) -> Path:
        """Writes a replication package of the articles that pass the filters, and returns its folder's path."""
        from gdelt_scraper.corpus.package.writing import write_package

        _say(write_package(self.path, output := _absolute(folder), selection_of(filters)))
        return output

    def to_pandas(
        self,
        *,
        match: str | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        site: Names | None = None,
        outlet_country: Names | None = None,
        language: Names | None = None,
        via: Names | None = None,
        in_sample: bool = False,
        no_flags: bool = False,
        one_per_outlet: bool = False,
        one_per_story: bool = False,
        no_boilerplate: bool = False,
        join: Tables | None = None,
        encoding: str | None = None,
        include_lost: bool = False,
    ) -> "pandas.DataFrame":
        """The rows and columns that `export` would write."""
        # The filters are spelt out above, so that a notebook can complete them.
        selection = selection_of({name: value for name, value in locals().items() if name in Filters.__annotations__})
        try:
            import pandas  # noqa: F401
        except ImportError:
            raise UserError("to_pandas needs pandas. Install it: pip install pandas") from None
        from gdelt_scraper.api.frames import frame_of

        return frame_of(
            self.path, selection, join, encoding, include_lost=include_lost, with_boilerplate=not no_boilerplate
        )


def _absolute(path: PathName) -> Path:
    return Path(path).expanduser().absolute()


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print(fit_for_terminal(line))


def _settings(given: Mapping[str, object] | None = None) -> "Settings":
    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule("gdelt_scraper.settings")
    settings.update(dict(given or {}), priority="cmdline")
    return settings


def _default_delays() -> "Delays":
    from gdelt_scraper.config.options import read_config

    return read_config(_settings()).delays
