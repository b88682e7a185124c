import argparse
from collections.abc import Iterable

from scrapy.exceptions import UsageError

from gdelt_scraper import command_base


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
        from gdelt_scraper.corpus.export.wording import describe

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
        return describe(tally, output, is_joined=bool(opts.join), include_lost=opts.include_lost)
