"""Articles as a data frame, whose types are the same whichever rows it holds."""

from typing import Any

import pandas

from gdelt_scraper.corpus.export.data_set import COLUMNS, Cells
from gdelt_scraper.corpus.export.formats import utc_time

_TIMES = ("publish_date", "seen_at", "captured_at", "extraction_ts")
_TYPES = {
    **dict.fromkeys(("article_id", "word_count", "story_id", "run_id"), "Int64"),
    **dict.fromkeys(_TIMES, "datetime64[us, UTC]"),
    "publish_day": "datetime64[us]",
    **dict.fromkeys(("tone", "sample_weight"), "float64"),
    "authors": "object",
    "tags": "object",
}


def frame_of(articles: list[Cells]) -> pandas.DataFrame:
    return pandas.DataFrame({name: _column(name, [article[name] for article in articles]) for name in COLUMNS})


def _column(name: str, cells: list[Any]) -> pandas.Series:
    if name in _TIMES:
        cells = [utc_time(cell) for cell in cells]
    return pandas.Series(cells, dtype=_TYPES.get(name, "string"))
