import argparse
from collections.abc import Iterable

from scrapy.exceptions import UsageError

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Give the outlets their countries, from GDELT's list or from your own table"""

    operands = "[TABLE]..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--codes",
            type=str.lower,
            choices=["iso", "fips"],
            help="what the table's two-letter codes are, where it does not show that; GDELT's are fips",
        )
        command_base.add_encoding_option(parser)

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.corpus.outlets import add_gdelts_list, add_tables, describe

        if args:
            return describe(add_tables(opts.db, args, opts.codes, opts.encoding))
        if opts.codes or opts.encoding:
            raise UsageError("--codes and --encoding are for a table of your own. Name one, or leave them out.")
        return describe(add_gdelts_list(opts.db, self.settings))
