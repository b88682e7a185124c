import argparse
from collections.abc import Iterable

from scrapy.exceptions import UsageError

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Draw a random sample of the loaded URLs, with weights, so that crawls fetch only those"""

    operands = "[SIZE]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--seed", metavar="N", help="the same seed gives the same sample (default: 1)")
        parser.add_argument(
            "--by",
            action="append",
            default=[],
            metavar="GROUP",
            help="draw SIZE from each site, outlet, country, day, week, month or year; split several by commas",
        )
        parser.add_argument("--undo", action="store_true", help="forget the sample, and put all its URLs back")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.config.options import read_config
        from gdelt_scraper.corpus import sample

        if opts.undo and (args or opts.by or opts.seed):
            raise UsageError("--undo takes no size, --by or --seed. Undo the sample first, and then draw another.")
        if not opts.undo and not args:
            raise UsageError("expected the number of URLs to draw, or --undo")
        if opts.undo:
            yield from sample.undo(opts.db)
        else:
            seed = str(sample.DEFAULT_SEED) if opts.seed is None else opts.seed
            yield from sample.draw(opts.db, sample.parse_request(args[0], seed, opts.by))
        yield from sample.describe(opts.db, lambda: read_config(self.settings).delays)
