import argparse
import json
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """List GDELT's themes whose names contain a word, with their counts in the corpus, a file or a slot"""

    operands = "WORD..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--gkg",
            action="append",
            help="read GKG files, not the database: latest, a time such as 2024-03-01T12:00, or a path (repeatable)",
        )
        command_base.add_encoding_option(parser)
        parser.add_argument("--json", action="store_true", help="print JSON, for scripts")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.config.options import cache_folder
        from gdelt_scraper.corpus import themes
        from gdelt_scraper.errors import UserError
        from gdelt_scraper.sources.feed.cache import FileCache
        from gdelt_scraper.sources.feed.client import Feed

        if opts.gkg:
            feed = Feed(self.settings["GDELT_BASE_URL"], FileCache(cache_folder(self.settings)))
            counts = themes.themes_of_gkg(opts.gkg, feed, opts.encoding)
        elif opts.db.exists():
            counts = themes.themes_of_corpus(opts.db)
        else:
            raise UserError(f"There is no database at {opts.db}. Name yours, or look in the feed with --gkg latest.")
        words = " ".join(args)
        if opts.json:
            return [json.dumps({"rows": counts.rows, "themes": themes.matching(words, counts)}, indent=2)]
        return themes.describe(words, counts)
