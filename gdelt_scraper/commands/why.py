import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Explain what became of one URL, and what to do next"""

    operands = "URL"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--save", metavar="FILE", type=command_base.as_path, help="write its kept page to FILE")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.config.options import read_paywalled
        from gdelt_scraper.corpus.why import why

        return why(opts.db, args[0], self.settings["GDELT_WARC_DIR"], opts.save, lambda: read_paywalled(self.settings))
