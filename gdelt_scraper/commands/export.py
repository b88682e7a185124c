import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Write the articles as CSV, JSON Lines or Parquet"""

    operands = "FILE.csv|FILE.jsonl|FILE.parquet"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--since", metavar="DATE", help="published on or after this day")
        parser.add_argument("--until", metavar="DATE", help="published on or before this day")
        parser.add_argument("--site", action="append", default=[], help="sites, split by commas")
        parser.add_argument("--language", action="append", default=[], help="ISO 639-1 codes, split by commas")
        parser.add_argument("--one-per-story", action="store_true", help="keep the earliest copy of each story")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.advice import count_of
        from gdelt_scraper.config.arguments import parse_date, parse_domain, split_list
        from gdelt_scraper.corpus.export import export
        from gdelt_scraper.store.reading import Selection
        from gdelt_scraper.urls import site_of

        selection = Selection(
            since=parse_date("--since ", opts.since),
            until=parse_date("--until ", opts.until),
            sites=[site_of(parse_domain("--site ", name)) for name in split_list(",".join(opts.site))],
            languages=split_list(",".join(opts.language).lower()),
            one_per_story=opts.one_per_story,
        )
        count = export(opts.db, output := command_base.as_path(args[0]), selection)
        return [f"Wrote {count_of(count, 'article')} to {output}"]
