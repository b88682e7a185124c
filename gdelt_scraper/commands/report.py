import argparse
import json
from collections.abc import Iterable

from scrapy.exceptions import UsageError

from gdelt_scraper import command_base


class Command(command_base.SelectingCommand):
    """Write a report on coverage and bias, as one web page"""

    operands = "[FILE.html]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print the counts and findings as JSON")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.corpus.report.as_json import as_json
        from gdelt_scraper.corpus.report.page import write_report

        if not args and not opts.json:
            raise UsageError("expected FILE.html, --json or both")
        output = command_base.as_path(args[0]) if args else None
        account = write_report(opts.db, output, self.selection(opts))
        return [json.dumps(as_json(account), indent=2) if opts.json else f"Report: {output}"]
