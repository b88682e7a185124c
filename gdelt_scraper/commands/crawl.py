"""Scrapy's `crawl`, with our log lines and an exit status that tells the truth."""

import argparse
import asyncio
import gc

from scrapy.commands import ScrapyHelpFormatter, crawl
from scrapy.exceptions import UsageError

from gdelt_scraper.advice import program
from gdelt_scraper.command_base import name_the_program, print_any_letter, set_up_crawl_log
from gdelt_scraper.config.unknown_settings import warn_of_unknown_settings
from gdelt_scraper.errors import UserError


class _HelpFormatter(ScrapyHelpFormatter, argparse.RawDescriptionHelpFormatter):
    """Keeps each argument on a line of its own."""


class Command(crawl.Command):
    def short_desc(self) -> str:
        return "Fetch the articles of a list of URLs, or resume a crawl"

    def long_desc(self) -> str:
        from gdelt_scraper.config.arguments import HELP

        arguments = "\n".join(f"  {name + '=':<12} {meaning}" for name, meaning in HELP.items())
        return (
            "Fetch the articles of a list of URLs, as in: crawl gdelt -a csv=export.csv\n"
            "With no csv= or gkg=, the crawl in the database is resumed.\n\n"
            f"Give each of these arguments as -a NAME=VALUE:\n{arguments}"
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.formatter_class = _HelpFormatter
        name_the_program(parser)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        print_any_letter()
        opts.typed_arguments = opts.spargs
        super().process_options(args, opts)
        assert self.settings is not None
        set_up_crawl_log(self.settings)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from gdelt_scraper.config.arguments import warn_of_repeats
        from gdelt_scraper.config.options import read_config
        from gdelt_scraper.extensions.console import complain

        if len(args) != 1:
            raise UsageError
        assert self.crawler_process and self.settings is not None
        warn_of_unknown_settings(self.settings)
        warn_of_repeats(opts.typed_arguments)
        try:
            read_config(self.settings)  # Scrapy's own parts would meet a bad value first, with a traceback
            if args[0] not in self.crawler_process.spider_loader.list():
                raise UserError(f"There is no spider named {args[0]!r}. Run: {program()} crawl gdelt")
            crawler = self._create_crawler(args[0])
            task = self.crawler_process.crawl(crawler, **opts.spargs)
            gc.freeze()  # the collector would otherwise walk all the loaded modules, again and again
            self.crawler_process.start()
            if isinstance(task, asyncio.Task) and task.done():
                task.result()
        except UserError as error:
            complain(self.settings, error)
            self.exitcode = 1
        else:
            self.exitcode = int(bool(getattr(crawler.spider, "error", None)))
