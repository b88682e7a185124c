import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.SelectingCommand):
    """Take articles out of the corpus by URL, by a table of URLs or by filters, or put them back"""

    operands = "[URL|TABLE]..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--why", metavar="TEXT", default="", help="the reason, which is kept with each URL")
        parser.add_argument("--undo", action="store_true", help="put back these URLs, or all with the reason in --why")
        parser.add_argument("--dry-run", action="store_true", help="list the URLs, and change nothing")
        command_base.add_encoding_option(parser)

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.config.selection import refuse_empty_filters
        from gdelt_scraper.corpus.exclusion_request import Request, carry_out

        refuse_empty_filters(vars(opts), as_options=True)
        request = Request(args, self.selection(opts), opts.why, opts.undo, opts.dry_run, opts.encoding)
        return carry_out(opts.db, request)
