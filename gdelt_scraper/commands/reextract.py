import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base
from gdelt_scraper.errors import UserError


class Command(command_base.CorpusCommand):
    """Extract the kept pages again, with no network"""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--site", action="append", default=[], help="only these sites, split by commas")
        parser.add_argument("--dry-run", action="store_true", help="show what would change, and change nothing")
        parser.add_argument("--remove", action="store_true", help="remove the articles whose pages are now refused")

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.config.options import read_extraction
        from gdelt_scraper.config.selection import parse_sites, refuse_empty
        from gdelt_scraper.ingest.kept.reextract import reextract
        from gdelt_scraper.ingest.kept.revision import ADDED, UNCHANGED, UPDATED

        options, folder = read_extraction(self.settings), self.settings["GDELT_WARC_DIR"]
        refuse_empty("--site", opts.site)
        sites = parse_sites("--site ", opts.site)
        changes = reextract(opts.db, options, folder, dry_run=opts.dry_run, remove=opts.remove, sites=sites)
        if opts.dry_run:
            yield from _preview("update", changes.examples[UPDATED], changes.counts[UPDATED])
            yield from _preview("add", changes.examples[ADDED], changes.counts[ADDED])
        for url, (article_id, failure) in changes.failing.items():
            yield f"Now fails: article {article_id}, {url}: {failure.reason} ({failure.evidence})"
        for url, failure in changes.unjudged:
            yield f"Not judged, so left unchanged: {url}: {failure.reason} ({failure.evidence})"
        fate = "" if not changes.failing else " and are removed" if opts.remove else " and are kept (see --remove)"
        counts = ", ".join(f"{changes.counts[kind]:,} {kind}" for kind in (UPDATED, ADDED, UNCHANGED))
        yield f"{'Dry run, nothing is changed: ' * opts.dry_run}{counts}, {len(changes.failing):,} now fail{fate}"
        if changes.unreadable:
            files = ", ".join(map(str, sorted(changes.unreadable)[:3]))
            raise UserError(
                f"Some kept pages are missing or damaged, in {files}. Put them back, or set GDELT_WARC_DIR."
            )


def _preview(verb: str, examples: dict[str, list[str]], count: int) -> Iterable[str]:
    for url, lines in examples.items():
        yield f"Would {verb}: {url}"
        yield from (f"  {line}" for line in lines)
    if count > len(examples):
        yield f"Would {verb}: {count - len(examples):,} more"
