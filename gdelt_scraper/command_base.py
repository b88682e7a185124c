"""What our commands have in common. It lives outside `commands/`, where Scrapy would list it as one."""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from gdelt_scraper.advice import fit_for_terminal, program
from gdelt_scraper.config.unknown_settings import warn_of_unknown_settings
from gdelt_scraper.errors import UserError

if TYPE_CHECKING:
    from gdelt_scraper.country_signals.service import SignalService
    from gdelt_scraper.store.reading import Selection

logger = logging.getLogger(__name__)


class Base(ScrapyCommand):
    requires_project = True
    requires_crawler_process = False
    settings: Settings
    # What follows the command's name in its usage line; `...` allows several, and brackets none.
    operands = ""

    def syntax(self) -> str:
        return f"[options] {self.operands}"

    def short_desc(self) -> str:
        return self.__doc__ or ""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        name_the_program(parser)

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        """Does the work, and returns what to print."""
        raise NotImplementedError

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        gc.freeze()  # the collector would otherwise walk all the loaded modules, again and again
        print_any_letter()
        if unknown := [arg for arg in args if arg.startswith("--") or arg == "-a"]:
            raise UsageError(f"unknown option {unknown[0]}")
        fewest = 0 if self.operands.startswith("[") else bool(self.operands)
        most = len(args) if self.operands.endswith("...") else bool(self.operands)
        if not fewest <= len(args) <= most:
            raise UsageError(f"expected {self.operands or 'only options'}, got {' '.join(args) or 'nothing'}")
        logging.basicConfig(format="%(levelname)s: %(message)s")
        if (level := self.settings["LOG_LEVEL"].upper()) not in logging.getLevelNamesMapping():
            raise UsageError(f"unknown log level {level}")
        logging.getLogger("gdelt_scraper").setLevel(level)
        warn_of_unknown_settings(self.settings)
        try:
            for line in self.lines(args, opts):
                print(fit_for_terminal(line), flush=True)
        except UserError as error:
            print(f"Error: {error}", file=sys.stderr)
            self.exitcode = 1
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            self.exitcode = 130


class CorpusCommand(Base):
    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--db", type=as_path, default="articles.db", help="the database (default: articles.db)")


class _LastCounts(argparse.Action):
    """A script may override its own default, so a repeated option is no error. It is noted for a warning."""

    def __call__(self, parser: argparse.ArgumentParser, opts: argparse.Namespace, value: object, *_: object) -> None:
        if getattr(opts, self.dest) not in (None, value):
            opts.overridden = {**opts.overridden, self.option_strings[0]: value}
        setattr(opts, self.dest, value)


class SelectingCommand(CorpusCommand):
    """A command that works on the articles which its options select."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        from gdelt_scraper.config.selection import FILTERS, Takes

        super().add_options(parser)
        parser.set_defaults(overridden={})
        for one in FILTERS.values():
            if one.takes is Takes.NOTHING:
                parser.add_argument(one.option, action="store_true", help=one.help)
            elif one.takes is Takes.A_LIST:
                parser.add_argument(one.option, action="append", default=[], metavar=one.metavar, help=one.help)
            else:
                parser.add_argument(one.option, action=_LastCounts, metavar=one.metavar, help=one.help)

    def selection(self, opts: argparse.Namespace) -> "Selection":
        from gdelt_scraper.config.selection import parse_selection

        for option, value in opts.overridden.items():
            logger.warning("%s is given more than once, and only the last counts: %s", option, value)
        return parse_selection(vars(opts), as_options=True)


class FeedCommand(Base):
    def service(self, *, patient: bool) -> "SignalService":
        from gdelt_scraper.config.options import cache_folder
        from gdelt_scraper.country_signals.cache import SignalCache
        from gdelt_scraper.country_signals.service import SignalService
        from gdelt_scraper.sources.feed.cache import FileCache
        from gdelt_scraper.sources.feed.client import Feed

        folder = cache_folder(self.settings)
        cache = SignalCache(folder / "signals", self.settings["GDELT_REDIS_URL"])
        return SignalService(Feed(self.settings["GDELT_BASE_URL"], FileCache(folder)), cache, patient=patient)


def name_the_program(parser: argparse.ArgumentParser) -> None:
    """Scrapy's usage line says `scrapy`, whatever the user typed."""
    parser.prog, parser.usage = program(), "%(prog)s" + (parser.usage or "").removeprefix("scrapy")


def print_any_letter() -> None:
    """On Windows, output that goes to a file or a pipe has a code page that lacks most of the world's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def set_up_crawl_log(settings: Settings) -> None:
    from gdelt_scraper.extensions.logs import install_handler

    try:
        install_handler(settings)
    except (ValueError, OSError) as error:
        problem = f"cannot set up the log: {error}. Check the LOG_ settings and GDELT_LOG_JSON."
        raise SystemExit(f"Error: {problem}") from error


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of a table that is not UTF-8, such as gbk")


def as_path(text: str) -> Path:
    return Path(text).expanduser().absolute()
