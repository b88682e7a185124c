import argparse
import json
from collections.abc import Iterable

from scrapy.exceptions import UsageError

from gdelt_scraper import command_base

_KINDS = ("identical", "changed", "missing", "not_sampled", "differing")


class Command(command_base.CorpusCommand):
    """Count a manifest's texts that are identical, changed or missing in this database"""

    operands = "MANIFEST"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        command_base.add_encoding_option(parser)
        parser.add_argument("--json", action="store_true", help="print the counts as JSON")
        parser.add_argument(
            "--list",
            action="append",
            default=[],
            nargs="?",
            const="differing",
            metavar="KIND",
            help=f"list these URLs too: {', '.join(_KINDS)} (the default, which is changed and missing)",
        )

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        for place, kind in enumerate(opts.list):
            if kind not in _KINDS:
                if args:
                    raise UsageError(f"--list takes one of {', '.join(_KINDS)}, not {kind}")
                args, opts.list[place] = [kind], "differing"  # as in `verify --list manifest.csv`
        super().run(args, opts)

    def lines(self, args: list[str], opts: argparse.Namespace) -> Iterable[str]:
        from gdelt_scraper.corpus.export.verify import Comparison, verify

        kinds = [kind for asked in opts.list for kind in {"differing": ["changed", "missing"]}.get(asked, [asked])]
        listed: dict[str, list[str]] = {kind: [] for kind in kinds}
        counts = dict.fromkeys(map(str, Comparison), 0)
        for url, comparison in verify(opts.db, args[0], opts.encoding):
            counts[comparison] += 1
            if comparison in listed:
                listed[comparison].append(url)
        if not counts[Comparison.NOT_SAMPLED]:
            del counts[Comparison.NOT_SAMPLED]
        if opts.json:
            yield json.dumps({**counts, "urls": listed} if listed else counts, indent=2)
            return
        for kind, urls in listed.items():
            yield from (f"{kind}  {url}" for url in urls)
        yield ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
