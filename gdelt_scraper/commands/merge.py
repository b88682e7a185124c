import argparse
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Join other databases, such as shards, into this one"""

    operands = "FILE..."

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.advice import count_of
        from gdelt_scraper.ingest.merge import merge

        merged = merge(opts.db, [command_base.as_path(arg) for arg in args], self.settings["GDELT_WARC_DIR"])
        urls, articles = count_of(merged.urls, "URL"), count_of(merged.articles, "article")
        files = count_of(merged.files, "WARC file")
        excluded = f", {count_of(merged.exclusions, 'URL')} excluded" if merged.exclusions else ""
        return [f"{opts.db}: {urls} added or updated, {articles} added, {files} copied{excluded}"]
