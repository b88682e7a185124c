import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.SelectingCommand):
    """Write a replication package: a manifest, a codebook, the methods and the commands that rebuild the articles"""

    operands = "FOLDER"

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.corpus.package.writing import write_package

        return write_package(opts.db, command_base.as_path(args[0]), self.selection(opts))
