import argparse
import json
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.FeedCommand):
    """Show a country's news in the feed's newest slot"""

    operands = "COUNTRY..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print JSON, for scripts")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.country_signals.summary import describe
        from gdelt_scraper.sources.countries import find_country

        country = find_country(" ".join(args))
        signals = self.service(patient=True).signals(country)
        return [json.dumps(signals, indent=2)] if opts.json else describe(signals)
