import argparse
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from scrapy.exceptions import UsageError

from gdelt_scraper import command_base
from gdelt_scraper.advice import count_of, program

if TYPE_CHECKING:
    from gdelt_scraper.corpus.export.data_set import ExportCounts


class Command(command_base.SelectingCommand):
    """Write the articles as CSV, JSON Lines, Parquet or an Excel workbook"""

    operands = "FILE.csv|FILE.jsonl|FILE.parquet|FILE.xlsx"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--join",
            action="append",
            default=[],
            metavar="TABLE",
            help="write this table's rows, each with its article (may be repeated)",
        )
        command_base.add_encoding_option(parser)
        parser.add_argument(
            "--include-lost", action="store_true", help="also write the URLs that gave no article, with their reasons"
        )
        parser.add_argument(
            "--no-text",
            action="store_true",
            help="leave out the texts and descriptions, for a file that you can share",
        )
        parser.add_argument(
            "--no-boilerplate", action="store_true", help="leave out the paragraphs that a site repeats in many stories"
        )

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.corpus.export.data_set import export

        if opts.encoding and not opts.join:
            raise UsageError("--encoding is for the table of --join. The export itself is always UTF-8.")
        output, selection = command_base.as_path(args[0]), self.selection(opts)
        tally = export(
            opts.db,
            output,
            selection,
            join=opts.join,
            encoding=opts.encoding,
            include_lost=opts.include_lost,
            with_text=not opts.no_text,
            with_boilerplate=not opts.no_boilerplate,
        )
        yield from _filters(tally)
        yield from tally.notes
        if tally.not_sampled:
            yield f"Left out because the sample did not draw them: {count_of(tally.not_sampled, 'row')}"
        if opts.join:
            yield from _rows_left_out(tally)
        if opts.include_lost:
            rows = count_of(tally.with_article + tally.lost, "row")
            yield f"Wrote {rows} to {output}: {tally.with_article:,} with an article, {tally.lost:,} without"
        else:
            yield f"Wrote {count_of(tally.with_article, 'row' if opts.join else 'article')} to {output}"


def _filters(tally: "ExportCounts") -> Iterator[str]:
    from gdelt_scraper.config.selection import FILTERS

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


def _rows_left_out(tally: "ExportCounts") -> Iterator[str]:
    if tally.unselected:
        yield f"Left out by the filters: {count_of(tally.unselected, 'row')}"
    if tally.lost_left_out:
        yield f"Left out because there is no article: {count_of(tally.lost_left_out, 'row')} (see --include-lost)"
    if tally.absent:
        yield f"With a URL that was never loaded into this database: {count_of(tally.absent, 'row')}"
