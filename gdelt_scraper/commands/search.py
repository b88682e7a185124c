import argparse
import json
from collections.abc import Iterable
from dataclasses import asdict

from gdelt_scraper import command_base


class Command(command_base.SelectingCommand):
    """Find the articles on a topic, best first: words, "phrases", OR, NOT and parentheses"""

    operands = "WORDS..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--limit", type=int, default=10, help="how many to show (default: 10)")
        parser.add_argument("--json", action="store_true", help="print the number of matches and the results as JSON")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.advice import count_of
        from gdelt_scraper.store.search.ranking import search
        from gdelt_scraper.topics.parsing import OPERATOR

        def is_phrase(arg: str) -> bool:
            """Among several operands, the shell has taken the quotes off a phrase."""
            return len(args) > 1 and " " in arg and '"' not in arg and not OPERATOR.search(arg)

        words = " ".join(f'"{arg}"' if is_phrase(arg) else arg for arg in args)
        found = search(opts.db, words, opts.limit, self.selection(opts))
        if opts.json:
            yield json.dumps(asdict(found), indent=2)
            return
        for hit in found.hits:
            yield hit.headline or "(no headline)"
            yield f"  {hit.url}"
            yield f"  {str(hit.publish_date or 'no date')[:10]}, article {hit.article_id}"
            yield f"  {' '.join(hit.snippet.split())}\n"
        if found.total:
            yield f"Showing {len(found.hits):,} of {count_of(found.total, 'matching article')}."
        else:
            yield "No article matches."
