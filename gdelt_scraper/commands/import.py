import argparse
import sys
from collections.abc import Iterable

from gdelt_scraper import command_base


class Command(command_base.CorpusCommand):
    """Add pages that you already have: WARC and WACZ files, or folders of saved pages"""

    operands = "FILE..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--only-seeds",
            action="store_true",
            help="import only pages whose URL is in the database and has no article yet",
        )
        command_base.add_encoding_option(parser)

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.config.options import extraction_for_record, read_extraction
        from gdelt_scraper.ingest import last_reading

        warning = last_reading.warning_for(opts.db, extraction_for_record(read_extraction(self.settings)))
        yield from warning
        yield from self._import(args, opts)
        yield from warning

    def _import(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.advice import count_of
        from gdelt_scraper.config.options import read_config, read_page_limit
        from gdelt_scraper.ingest.saved.importer import import_pages
        from gdelt_scraper.ingest.saved.inputs import Inputs

        inputs = Inputs([command_base.as_path(arg) for arg in args], read_page_limit(self.settings), opts.encoding)
        counts = import_pages(opts.db, inputs, read_config(self.settings), only_seeds=opts.only_seeds)
        for problem in inputs.report.warnings():
            print(f"Warning: {problem}", file=sys.stderr)
        reasons = ", ".join(f"{reason} {count:,}" for reason, count in counts.reasons.most_common())
        other_urls = {
            f"lost ({reasons})": counts.reasons.total(),
            "with no saved page": counts.pending,
            "unchanged": counts.unchanged,
            "not among the seeds": counts.passed_over,
        }
        others = "".join(f", {count_of(count, 'URL')} {what}" for what, count in other_urls.items() if count)
        return [f"{opts.db}: {count_of(counts.articles, 'article')} added{others}", inputs.report.summary()]
