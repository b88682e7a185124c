"""Prints scores that are cross-validated by publisher, then trains on all the pages and writes the models."""

import argparse
import gc
import random
from pathlib import Path
from urllib.parse import urlsplit

from gdelt_scraper.extraction import learned
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.learned import FILE_NAME
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Article, Part
from training.fit import Example, example_of, fit
from training.made_up import made_up_pages
from training.pages import FOLDS, Sample, read_set
from training.scores import Scored, table

_SHARE_AT_FOREIGN_PATHS = 0.3
_MADE_UP_PER_REAL = 0.5


def urls_for(samples: list[Sample], seed: int) -> list[str]:
    """Most saved non-articles sit at some other site's path, so a share of the articles must too."""
    draw, urls = random.Random(seed), []
    paths = [urlsplit(one.answers["url"]).path for one in samples if not one.is_article and not one.is_shop]
    for one in samples:
        own = urlsplit(one.answers["url"])
        is_moved = one.is_article and paths and draw.random() < _SHARE_AT_FOREIGN_PATHS
        urls.append(own._replace(path=draw.choice(paths), query="").geturl() if is_moved else one.answers["url"])
    return urls


def examples_for(samples: list[Sample], seed: int) -> list[Example]:
    samples = [*samples, *made_up_pages(samples, round(len(samples) * _MADE_UP_PER_REAL), seed)]
    return [example_of(sample, url) for sample, url in zip(samples, urls_for(samples, seed), strict=True)]


def cross_validate(examples: list[Example], seed: int) -> Scored:
    """Each page goes through the whole extraction, with models that have seen nothing of its publisher."""
    results: Scored = []
    for fold in range(FOLDS):
        models = fit([one for one in examples if one.sample.fold != fold], seed)
        for one in examples:
            if one.sample.fold == fold and not one.sample.is_made_up:
                verdict = extract(one.reading.document.page, Options(), models)
                # Only a story's first page was saved, and the answer is that page's.
                verdict = verdict.article if isinstance(verdict, Part) else verdict
                results.append((one.sample, verdict if isinstance(verdict, Article) else None))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders that each hold gold.jsonl and pages/")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=Path(learned.__file__).with_name(FILE_NAME))
    parser.add_argument("--no-scores", action="store_true", help="only train, which takes a fifth of the time")
    options = parser.parse_args()

    gc.disable()  # nearly all that is made here lives to the end
    examples = examples_for([sample for folder in options.sets for sample in read_set(folder)], options.seed)
    if not options.no_scores:
        results = cross_validate(examples, options.seed)
        print("All publishers, each scored by models that were trained without it:", *table(results), sep="\n")
        held_back = [(sample, article) for sample, article in results if sample.fold == 0]
        print("\nThe first fold alone, which is held back from all tuning:", *table(held_back), sep="\n")
    options.output.write_bytes(fit(examples, options.seed).packed())
    print(f"\nWrote {options.output} ({options.output.stat().st_size / 1000:.0f} KB)")


if __name__ == "__main__":
    main()
