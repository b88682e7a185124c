"""How often `verify` calls a changed text nearly the same, on the known texts of some sets of pages."""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from gdelt_scraper.corpus.export.fingerprint import are_nearly_same, fingerprint_of
from gdelt_scraper.text import UNSPACED
from gdelt_scraper.urls import site_of

# A word, or one letter of a script without spaces, with the space after it.
_WORD = re.compile(rf"(?:{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\S)+)\s*")


def changed_texts(text: str, draw: random.Random) -> Iterator[tuple[str, str]]:
    words = _WORD.findall(text)

    def replaced(places: range | list[int]) -> str:
        return "".join(f" new{place} " if place in places else word for place, word in enumerate(words))

    for percent in (1, 5, 10, 25):
        count = max(1, round(len(words) * percent / 100))
        start = draw.randrange(len(words) - count + 1)
        yield f"{percent}% cut from the end", "".join(words[:-count])
        yield f"{percent}% replaced in one passage", replaced(range(start, start + count))
        yield f"{percent}% replaced, word by word all over", replaced(draw.sample(range(len(words)), count))
    for name, share in (("half", 0.5), ("fifth, as in a teaser", 0.2)):
        yield f"the first {name}", "".join(words[: int(len(words) * share)])
    yield "the second half", "".join(words[len(words) // 2 :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders that have a gold.jsonl")
    lines = [line for folder in parser.parse_args().sets for line in (folder / "gold.jsonl").open(encoding="utf-8")]
    sites = {page["text"]: site_of(page["url"]) for page in map(json.loads, lines) if page.get("text")}
    draw, answers, earlier = random.Random(1), defaultdict(list), defaultdict(list)
    for text, site in sites.items():
        others = [("another text of the same site", other) for other in earlier[site]]
        earlier[site].append(text)
        for change, other in [*changed_texts(text, draw), *others]:
            answers[change].append(are_nearly_same(fingerprint_of(text), fingerprint_of(other)))
    for change, near in answers.items():
        print(f"{change}: {sum(near):,} of {len(near):,} ({sum(near) / len(near):.1%})")


if __name__ == "__main__":
    main()
