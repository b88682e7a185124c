import argparse
import math
from collections.abc import Iterable
from importlib.util import find_spec

from gdelt_scraper import command_base
from gdelt_scraper.errors import UserError


class Command(command_base.CorpusCommand):
    """Crawl the database's pending URLs over a Dask cluster"""

    operands = "ADDRESS"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--batch-seconds",
            type=float,
            default=120,
            metavar="N",
            help="for how many seconds a batch may start new URLs (default: 120)",
        )

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        command_base.set_up_crawl_log(self.settings)

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        if not (find_spec("dask") and find_spec("distributed")):
            raise UserError("A cluster needs Dask. In the project's folder, run: pip install '.[cluster]'")
        if not 1 <= opts.batch_seconds < math.inf:
            raise UserError("--batch-seconds must be 1 or more.")
        from gdelt_scraper.cluster.crawling import crawl_on_cluster

        crawl_on_cluster(args[0], opts.db, self.settings, opts.batch_seconds)
        return []
