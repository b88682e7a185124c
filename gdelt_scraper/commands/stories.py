import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Give copies of one story the same story_id, and show the most copied"""

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.corpus.stories import describe, find_stories

        return describe(find_stories(opts.db))
