"""Articles as a data frame, whose types are the same whichever rows it holds."""

import logging
from pathlib import Path
from typing import Any

import pandas

from gdelt_scraper.api.seeds import as_names, is_frame
from gdelt_scraper.corpus.export.data_set import data_set, header_of, table_to_join
from gdelt_scraper.corpus.export.formats import Header, cell_as_text, utc_time
from gdelt_scraper.corpus.export.wording import rows_without_article
from gdelt_scraper.store import database
from gdelt_scraper.store.reading import Selection

logger = logging.getLogger(__name__)

# The last column of a data frame that is joined, by which we find its rows again.
_PLACE = "gdelt_scraper_place"
_TIMES = ("publish_date", "seen_at", "captured_at", "extraction_ts")
_TYPES = {
    **dict.fromkeys(("article_id", "word_count", "story_id", "run_id"), "Int64"),
    **dict.fromkeys(_TIMES, "datetime64[us, UTC]"),
    "publish_day": "datetime64[us]",
    **dict.fromkeys(("tone", "sample_weight"), "float64"),
    "authors": "object",
    "tags": "object",
}


def frame_of(
    path: Path, selection: Selection, join: Any, encoding: str | None, *, include_lost: bool, with_boilerplate: bool
) -> pandas.DataFrame:
    numbered = join.assign(**{_PLACE: range(len(join))}) if is_frame(join) else join
    with as_names(numbered) as names, database.read_only(path) as db:
        table = table_to_join(names, None if is_frame(join) else encoding)
        header, cells, tally = data_set(
            db, selection, table, include_lost=include_lost, with_boilerplate=with_boilerplate
        )
        rows = list(cells)
    if notes := [*tally.notes, *rows_without_article(tally)]:
        logger.warning("%s", "\n".join(notes))
    if is_frame(join):
        return _beside(join, header, rows)
    return pandas.DataFrame(
        {name: _column(ours, [row[place] for row in rows]) for place, (name, ours) in enumerate(header.items())}
    )


def _beside(theirs: pandas.DataFrame, header: Header, rows: list[list[Any]]) -> pandas.DataFrame:
    """The user's own rows, with their types and their index, and then our columns."""
    ours = [name for name in header.values() if name]
    start = len(header) - len(ours)
    rows = [row for row in rows if row[start - 1] != _PLACE]  # a header that was taken for a row
    frame = theirs.iloc[[int(row[start - 1]) for row in rows]]
    names = [name for name, column in header_of(list(map(str, theirs.columns)), ours).items() if column]
    columns = {name: _column(ours[n], [row[start + n] for row in rows]) for n, name in enumerate(names)}
    return pandas.concat([frame.reset_index(drop=True), pandas.DataFrame(columns)], axis=1).set_axis(frame.index)


def _column(ours: str | None, cells: list[Any]) -> pandas.Series:
    """A column of the user's has no name of ours, and is text, so that codes keep their leading zeros."""
    if not ours:
        return pandas.Series(list(map(cell_as_text, cells)), dtype="string")
    if ours in _TIMES:
        cells = [utc_time(cell) for cell in cells]
    return pandas.Series(cells, dtype=_TYPES.get(ours, "string"))
