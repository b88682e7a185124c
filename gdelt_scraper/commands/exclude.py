import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Take URLs and their articles out of the corpus, or put them back"""

    operands = "URL..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--why", metavar="TEXT", default="", help="the reason, which is kept with each URL")
        parser.add_argument("--undo", action="store_true", help="put them back, each article with its id")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.corpus.exclude import exclude, undo

        if opts.undo:
            return [f"{'Put back' if done else 'Was not excluded'}: {url}" for url, done in undo(opts.db, args).items()]
        excluded = exclude(opts.db, args, opts.why)
        return [f"{'Excluded' if done else 'Already excluded'}: {url}" for url, done in excluded.items()]
