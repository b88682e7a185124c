import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.SelectingCommand):
    """Write the articles as CSV, JSON Lines or Parquet"""

    operands = "FILE.csv|FILE.jsonl|FILE.parquet"

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.advice import count_of
        from gdelt_scraper.corpus.export import export

        count = export(opts.db, output := command_base.as_path(args[0]), self.selection(opts))
        return [f"Wrote {count_of(count, 'article')} to {output}"]
