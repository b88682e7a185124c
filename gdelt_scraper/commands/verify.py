import argparse
import json
from collections import Counter
from collections.abc import Iterable

from scrapy.exceptions import UsageError

from gdelt_scraper import command_base

_COUNTS = ("identical", "changed", "missing", "not_sampled")
_KINDS = (*_COUNTS, "nearly_same", "differing")


class Command(command_base.CorpusCommand):
    """Count a manifest's texts that are identical, changed (and nearly the same) or missing in this database"""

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
        from gdelt_scraper.corpus.export.verify import verify
        from gdelt_scraper.corpus.export.wording import nearly_same

        kinds = [kind for asked in opts.list for kind in {"differing": ["changed", "missing"]}.get(asked, [asked])]
        listed: dict[str, list[str]] = {kind: [] for kind in kinds}
        found: Counter[str] = Counter()
        for url, comparison in verify(opts.db, args[0], opts.encoding):
            for kind in map(str, comparison.counts_as):
                found[kind] += 1
                if kind in listed:
                    listed[kind].append(url)
        counts = {kind: found[kind] for kind in _COUNTS if found[kind] or kind != "not_sampled"}
        changed, near, unknown = found["changed"], found["nearly_same"], found["no_fingerprint"]
        if opts.json:
            more = {"nearly_same": None if unknown else near} | ({"urls": listed} if listed else {})
            yield json.dumps(counts | more, indent=2)
            return
        for kind, urls in listed.items():
            yield from (f"{kind}  {url}" for url in urls)
        yield from nearly_same(changed, near, unknown)
        yield ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
