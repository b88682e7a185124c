"""Prints scores that are cross-validated by publisher, then trains on all the pages and writes the models."""

import argparse
import gc
import random
from pathlib import Path
from urllib.parse import urlsplit

from gdelt_scraper.extraction import learned
from gdelt_scraper.extraction.extract import extract
from gdelt_scraper.extraction.learned import FILE_NAME
from gdelt_scraper.extraction.learned.models import Models
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Article, Page, Part
from training.changes import TRAINED, UNSEEN
from training.fit import Example, example_of, fit
from training.made_up import changed_pages, made_up_pages
from training.pages import FOLDS, WALLS, Sample, read_set
from training.scores import Scored, table, table_of_changes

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
    samples += list(changed_pages(samples, seed))
    return [example_of(sample, url) for sample, url in zip(samples, urls_for(samples, seed), strict=True)]


def article_in(page: Page, models: Models) -> Article | None:
    verdict = extract(page, Options(), models)
    # Only a story's first page was saved, and the answer is that page's.
    verdict = verdict.article if isinstance(verdict, Part) else verdict
    return verdict if isinstance(verdict, Article) else None


def score(tested: list[Example], examples: list[Example], fold: int, seed: int) -> tuple[Scored, Models]:
    """Each page goes through the whole extraction, with models that have seen nothing of its publisher."""
    publishers = {one.sample.publisher for one in tested}
    models = fit([one for one in examples if one.sample.fold != fold and one.sample.publisher not in publishers], seed)
    return [(one.sample, article_in(one.reading.document.page, models)) for one in tested], models


def in_other_markup(samples: list[Sample], models: Models, seed: int) -> dict[str, Scored]:
    draw = random.Random(seed)
    pages = [(sample, page) for sample in samples if (page := sample.cut_up())]
    results = {}
    for name, change in (TRAINED | {f"{name} (not trained on)": change for name, change in UNSEEN.items()}).items():
        copies = (sample.with_source(change(page, draw)) for sample, page in pages)
        results[name] = [(copy, article_in(copy.as_page(), models)) for copy in copies]
    return results


def print_scores(examples: list[Example], seed: int, of_all_folds: bool) -> None:
    real = [one for one in examples if not one.sample.is_made_up]
    results, models = score([one for one in real if one.sample.is_held_back], examples, 0, seed)
    print("The publishers that are held back from all tuning:", *table(results), sep="\n")
    changed = in_other_markup([sample for sample, _ in results], models, seed)
    print("\nThe same pages in other markup:", *table_of_changes(results, changed), sep="\n")
    if of_all_folds:
        for fold in range(1, FOLDS):
            tested = [one for one in real if one.sample.fold == fold and not one.sample.is_held_back]
            results += score(tested, examples, fold, seed)[0]
        print("\nAll publishers, each scored by models that were trained without it:", *table(results), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders that each hold gold.jsonl and pages/")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=Path(learned.__file__).with_name(FILE_NAME))
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--no-scores", action="store_true", help="only train, which takes a fifth of the time")
    only.add_argument("--held-back", action="store_true", help="only score the held-back publishers, and write nothing")
    options = parser.parse_args()

    gc.disable()  # nearly all that is made here lives to the end
    examples = examples_for([sample for folder in options.sets for sample in read_set(folder)], options.seed)
    if not options.no_scores:
        print_scores(examples, options.seed, of_all_folds=not options.held_back)
    if options.held_back:
        return
    # The rules about teasers are measured on these, with the package's own models.
    examples = [one for one in examples if not (one.sample.set_name == WALLS and one.sample.is_held_back)]
    options.output.write_bytes(fit(examples, options.seed).packed())
    print(f"\nWrote {options.output} ({options.output.stat().st_size / 1000:.0f} KB)")


if __name__ == "__main__":
    main()
