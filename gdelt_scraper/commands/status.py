import argparse
import json
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Show counts by status and reason, the sites with most losses, whether a crawl is running, and the time left"""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print JSON, for scripts")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.config.options import read_config
        from gdelt_scraper.corpus.status import describe, status

        facts = status(opts.db, lambda: read_config(self.settings).delays)
        return [json.dumps(facts, indent=2)] if opts.json else describe(facts)
