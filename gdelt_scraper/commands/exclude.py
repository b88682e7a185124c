import argparse
import shlex
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from gdelt_scraper import command_base
from gdelt_scraper.advice import count_of, program
from gdelt_scraper.errors import UserError

if TYPE_CHECKING:
    from gdelt_scraper.corpus.exclude import Choice

_MOST_LISTED = 20


class Command(command_base.SelectingCommand):
    """Take articles out of the corpus by URL, by a table of URLs or by filters, or put them back"""

    operands = "[URL|TABLE]..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--why", metavar="TEXT", default="", help="the reason, which is kept with each URL")
        parser.add_argument("--undo", action="store_true", help="put back these URLs, or all with the reason in --why")
        parser.add_argument("--dry-run", action="store_true", help="list the URLs, and change nothing")
        command_base.add_encoding_option(parser)

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.corpus.exclude import exclude, twins_left, undo

        choice = self._choose(args, opts)
        lines = list(choice.notes)
        if opts.dry_run:
            lines += [*choice.urls, f"Dry run, nothing is changed: {count_of(len(choice.urls), 'URL')} chosen."]
        elif opts.undo:
            lines += _listed(undo(opts.db, choice.urls), "Put back", "Was not excluded")
        else:
            lines += _listed(exclude(opts.db, choice.urls, opts.why), "Excluded", "Already excluded")
            if choice.urls and not args:
                lines.append(f"To put back all that was excluded for this reason: {_command(opts, '--undo')}")
            if twins := twins_left(opts.db, choice.urls):
                lines.append(f"Not excluded, though it is the same page: {count_of(len(twins), 'other URL')}")
                lines += [f"  {url}" for url in twins[:_MOST_LISTED]]
                lines.append(f"To take {'it' if len(twins) == 1 else 'them'} out too: {_command(opts, *twins)}")
        return lines

    def _choose(self, args: list[str], opts: argparse.Namespace) -> "Choice":
        from gdelt_scraper.config.selection import refuse_empty
        from gdelt_scraper.corpus.exclude import choose_excluded, choose_named, choose_selected

        refuse_empty("--site", opts.site)
        refuse_empty("--outlet-country", opts.outlet_country)
        refuse_empty("--language", opts.language)
        refuse_empty("--via", opts.via)
        selection = self.selection(opts)
        if selection.has_filters and opts.undo:
            raise UserError("Filters do not see excluded articles. Give --undo their URLs, or their reason with --why.")
        if selection.has_filters and args:
            raise UserError("Give either URLs and tables or filters, not both.")
        if selection.has_filters:
            return choose_selected(opts.db, selection)
        if args:
            return choose_named(opts.db, args, opts.encoding)
        if opts.undo and opts.why:
            return choose_excluded(opts.db, opts.why)
        other_way = "their reason with --why" if opts.undo else "a filter such as --site or --match"
        raise UserError(f"Say which articles: give their URLs, a table of URLs, or {other_way}.")


def _listed(done: dict[str, bool], changed: str, unchanged: str) -> Iterator[str]:
    for label, wanted in ((changed, True), (unchanged, False)):
        urls = [url for url in done if done[url] == wanted]
        yield from (f"{label}: {url}" for url in urls[:_MOST_LISTED])
        if len(urls) > _MOST_LISTED:
            yield f"{label}: {len(urls) - _MOST_LISTED:,} more, {len(urls):,} in all"


def _command(opts: argparse.Namespace, *words: str) -> str:
    from gdelt_scraper.config.arguments import DEFAULT_DB

    db = [] if opts.db == command_base.as_path(DEFAULT_DB) else ["--db", str(opts.db)]
    why = [f"--why={opts.why}"] if opts.why.startswith("-") else ["--why", opts.why]
    return f"{program()} {shlex.join(['exclude', *words, *why, *db])}"
