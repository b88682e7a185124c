import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Find the articles that hold all these words and "quoted phrases", best first"""

    operands = "WORDS..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--limit", type=int, default=10, help="how many to show (default: 10)")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.store.search import search

        # Among several operands, the shell has taken the quotes off a phrase.
        words = " ".join(f'"{arg}"' if len(args) > 1 and " " in arg and '"' not in arg else arg for arg in args)
        hits = search(opts.db, words, opts.limit)
        for hit in hits:
            yield hit.headline or "(no headline)"
            yield f"  {hit.url}"
            yield f"  {str(hit.publish_date or 'no date')[:10]}, article {hit.article_id}"
            yield f"  {' '.join(hit.snippet.split())}\n"
        if not hits:
            yield "No article matches."
