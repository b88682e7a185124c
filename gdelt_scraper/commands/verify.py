import argparse
import json
import logging
from collections import Counter
from collections.abc import Iterable

from scrapy.exceptions import UsageError

from gdelt_scraper import command_base
from gdelt_scraper.advice import count_of

logger = logging.getLogger(__name__)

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

        kinds = [kind for asked in opts.list for kind in {"differing": ["changed", "missing"]}.get(asked, [asked])]
        listed: dict[str, list[str]] = {kind: [] for kind in kinds}
        found: Counter[str] = Counter()
        has_fingerprints, untold = False, 0
        for text in verify(opts.db, args[0], opts.encoding):
            has_fingerprints |= text.has_fingerprint
            untold += text.comparison == "changed" and not text.has_fingerprint
            for kind in [str(text.comparison)] + ["nearly_same"] * text.is_nearly_same:
                found[kind] += 1
                if kind in listed:
                    listed[kind].append(text.url)
        # A manifest of an earlier release gets the output that programs of that time expect, so this is no part of it.
        if untold:
            cause = "the manifest has no text_fingerprint that we can read"
            logger.warning("Cannot tell how much differs in %s: %s.", count_of(untold, "changed text"), cause)
        counts = {kind: found[kind] for kind in _COUNTS if found[kind] or kind != "not_sampled"}
        if opts.json:
            near = {"nearly_same": None if untold else found["nearly_same"]} if has_fingerprints else {}
            yield json.dumps(counts | near | ({"urls": listed} if listed else {}), indent=2)
            return
        for kind, urls in listed.items():
            yield from (f"{kind}  {url}" for url in urls)
        if compared := found["changed"] - untold:
            texts = count_of(compared, "changed text") + " that could be compared" * bool(untold)
            yield f"Nearly the same: {found['nearly_same']:,} of {texts}"
        yield ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
