"""`README.md` and `methods.md`, in which the user's words stay text."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable

import jinja2

from gdelt_scraper import __version__
from gdelt_scraper.advice import count_of
from gdelt_scraper.corpus.package.private import public_words
from gdelt_scraper.corpus.package.rebuild import Rebuild
from gdelt_scraper.corpus.report.methods import Methods
from gdelt_scraper.corpus.web_page import source_of
from gdelt_scraper.extraction.options import MODEL

# An underscore within a word is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+-]")


def _as_text(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(public_words(words).split()))


def _as_code(words: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", words)), default=0) + 1)
    gap = " " * ("`" in words)
    return f"{fence}{gap}{' '.join(public_words(words).split())}{gap}{fence}"


def methods_text(methods: Methods) -> str:
    blocks = ["# Methods", *map(_as_text, methods.paragraphs)]
    (everything, stored), *filters = methods.filters
    rows = [(everything, stored), *((_as_code(words).replace("|", r"\|"), left) for words, left in filters)]
    blocks.append("\n".join(["| filter | articles left |", "|---|--:|", *(f"| {a} | {b:,} |" for a, b in rows)]))
    if methods.references:
        blocks += ["## References", *map(_as_text, methods.references)]
    return "\n\n".join(blocks) + "\n"


def readme_text(rebuild: Rebuild, counts: Counter[str], selection: str, files: Iterable[tuple[str, str]]) -> str:
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["articles"] = lambda count: count_of(count, "article")
    return environment.from_string(source_of("package/readme.txt")).render(
        version=__version__,
        model=rebuild.versions[MODEL],
        pins=[
            f"{name}=={version}" for name, version in rebuild.versions.items() if name != MODEL and " " not in version
        ],
        uses_browser=rebuild.uses_browser,
        crawls=[shlex.join(rebuild.words_of(crawl)) for crawl in rebuild.crawls],
        ways=rebuild.unusual_ways(),
        counts=counts,
        selection=selection and _as_code(selection),
        files=files,
    )
