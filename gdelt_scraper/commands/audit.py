import argparse
import logging
import shlex
from collections.abc import Iterable

from scrapy.exceptions import UsageError

from gdelt_scraper import command_base
from gdelt_scraper.advice import program

logger = logging.getLogger(__name__)


class Command(command_base.SelectingCommand):
    """Write a sheet for checking a sample of texts, or record its marks"""

    operands = "[FILE.html]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--n", type=int, default=100, help="how many articles to sample (default: 100)")
        parser.add_argument("--seed", type=int, default=1, help="another number draws another sample (default: 1)")
        parser.add_argument(
            "--marks", action="append", type=command_base.as_path, metavar="FILE", help="record the saved marks"
        )
        command_base.add_encoding_option(parser)

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        if bool(args) == bool(opts.marks):
            raise UsageError("give either FILE.html, to write a sheet, or --marks FILE, to record its marks")
        if opts.marks and self.selection(opts).has_filters:
            logger.warning("Filters choose the articles of a new sheet. They do not apply to --marks.")
        return self._record(opts) if opts.marks else self._write(args[0], opts)

    def _write(self, name: str, opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.advice import count_of
        from gdelt_scraper.config.arguments import DEFAULT_DB
        from gdelt_scraper.corpus.audit.sheet import write_sheet

        output = command_base.as_path(name)
        sample = write_sheet(opts.db, output, self.selection(opts), opts.n, opts.seed, self.settings["GDELT_WARC_DIR"])
        yield f"Audit sheet of {len(sample.urls):,} of {count_of(sample.population, 'article')}: {output}"
        db = "" if opts.db == command_base.as_path(DEFAULT_DB) else f" --db {shlex.quote(str(opts.db))}"
        yield f"Mark them in a browser and save, then run: {program()} audit --marks marks.csv{db}"

    def _record(self, opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.advice import count_of
        from gdelt_scraper.corpus.audit.marks import record_marks

        audits = record_marks(opts.db, *opts.marks, encoding=opts.encoding)
        if not audits:
            yield "All of this audit's marks are removed, so it no longer gives an error rate."
        for audit in audits:
            yield f"{count_of(audit.total, 'mark')} recorded: {audit.tally}"
            yield f"Error rate: {audit.rate}"
            yield from audit.caveats
