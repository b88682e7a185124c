"""What an export says of itself."""

from collections.abc import Iterator
from pathlib import Path

from gdelt_scraper.advice import count_of, program
from gdelt_scraper.config.selection import FILTERS
from gdelt_scraper.corpus.export.data_set import ExportCounts


def describe(tally: ExportCounts, output: Path, *, is_joined: bool, include_lost: bool) -> Iterator[str]:
    yield from filters(tally)
    if tally.trimmed is not None:
        yield f"Boilerplate was left out of {count_of(tally.trimmed, 'text')}."
    yield from tally.notes
    if tally.not_sampled:
        yield f"Left out because the sample did not draw them: {count_of(tally.not_sampled, 'row')}"
    if tally.unselected:
        yield f"Left out by the filters: {count_of(tally.unselected, 'row')}"
    yield from rows_without_article(tally)
    if include_lost:
        rows = count_of(tally.with_article + tally.lost, "row")
        yield f"Wrote {rows} to {output}: {tally.with_article:,} with an article, {tally.lost:,} without"
    else:
        yield f"Wrote {count_of(tally.with_article, 'row' if is_joined else 'article')} to {output}"


def filters(tally: ExportCounts) -> Iterator[str]:
    if not tally.stored:
        yield f"The database holds no article yet. `{program()} status` shows where its URLs stand."
        return
    if tally.after_filter:
        yield f"{tally.stored:>9,}  articles in the database"
    for name, count in tally.after_filter.items():
        option = FILTERS[name].option
        yield f"{count:>9,}  after {option}"
        if not count:
            known = f" The database's commonest languages are: {', '.join(tally.languages) or 'none'}."
            yield f"No article is left after {option}.{known * (name == 'languages')}"
            return


def rows_without_article(tally: ExportCounts) -> Iterator[str]:
    if tally.lost_left_out:
        yield f"Left out because there is no article: {count_of(tally.lost_left_out, 'row')} (see --include-lost)"
    if tally.absent:
        yield f"With a URL that was never loaded into this database: {count_of(tally.absent, 'row')}"
