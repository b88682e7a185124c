import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Give copies of one story the same story_id, and show the most copied"""

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.advice import count_of
        from gdelt_scraper.corpus.stories import find_stories

        found = find_stories(opts.db)
        yield f"{count_of(found.articles, 'article')}; distinct stories: {found.stories:,}"
        for story in found.most_copied:
            where = f"{story['copies']:>7,} copies on {count_of(story['sites'], 'site')}"
            yield f"{where}, story {story['story_id']}: {story['headline'] or story['url']}"
