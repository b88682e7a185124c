import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base
from gdelt_scraper.errors import UserError

_MOST_LISTED = 20


class Command(command_base.CorpusCommand):
    """Extract the kept pages again, with no network"""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--dry-run", action="store_true", help="show what would change, and change nothing")
        parser.add_argument("--remove", action="store_true", help="remove the articles that now fail")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.config.options import read_extraction
        from gdelt_scraper.corpus.reextract import reextract

        options, folder = read_extraction(self.settings), self.settings["GDELT_WARC_DIR"]
        changes = reextract(opts.db, options, folder, dry_run=opts.dry_run, remove=opts.remove)
        for verb, urls in (("update", changes.updated), ("add", changes.added)) if opts.dry_run else ():
            yield from (f"Would {verb}: {url}" for url in urls[:_MOST_LISTED])
            yield from [f"Would {verb}: {len(urls) - _MOST_LISTED:,} more"] * (len(urls) > _MOST_LISTED)
        for article_id, url, failure in changes.failing:
            yield f"Now fails: article {article_id}, {url}: {failure.reason} ({failure.evidence})"
        for url, failure in changes.unjudged:
            yield f"Not judged, so left as it is: {url}: {failure.reason} ({failure.evidence})"
        fate = "" if not changes.failing else " and are removed" if opts.remove else " and are kept (see --remove)"
        counts = f"{len(changes.updated):,} updated, {len(changes.added):,} added, {changes.unchanged:,} unchanged"
        yield f"{'Dry run, nothing is changed: ' * opts.dry_run}{counts}, {len(changes.failing):,} now fail{fate}"
        if changes.unreadable:
            files = ", ".join(map(str, sorted(changes.unreadable)[:3]))
            raise UserError(
                f"Some kept pages are missing or damaged, in {files}. Put them back, or set GDELT_WARC_DIR."
            )
