import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Write a report on coverage and bias, as one web page"""

    operands = "FILE.html"

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.corpus.report.page import write_report

        write_report(opts.db, output := command_base.as_path(args[0]))
        return [f"Report: {output}"]
