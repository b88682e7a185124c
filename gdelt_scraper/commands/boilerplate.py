import argparse
import json
from collections.abc import Iterable
from dataclasses import asdict

from gdelt_scraper import command_base
from gdelt_scraper.advice import count_of, program


class Command(command_base.CorpusCommand):
    """List the paragraphs that a site repeats in many different stories, such as pleas and disclaimers"""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--site", action="append", default=[], help="only these domains, split by commas")
        parser.add_argument("--json", action="store_true", help="print the paragraphs and their counts as JSON")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.config.selection import parse_sites
        from gdelt_scraper.corpus.boilerplate.finding import FEWEST_STORIES
        from gdelt_scraper.corpus.boilerplate.listing import list_boilerplate

        found = list_boilerplate(opts.db, parse_sites("--site ", opts.site))
        if opts.json:
            yield json.dumps({"paragraphs": list(map(asdict, found))}, indent=2)
            return
        for one in found:
            yield f"{one.stories:>7,} stories ({one.articles:,} articles) on {one.site}: {' '.join(one.text.split())}"
        if found:
            total = f"{count_of(len(found), 'paragraph')} on {count_of(len({one.site for one in found}), 'site')}"
            yield f"{total}. To leave them out: {program()} export corpus.csv --no-boilerplate"
        else:
            yield f"No paragraph stands in {FEWEST_STORIES} or more different stories of one site."
