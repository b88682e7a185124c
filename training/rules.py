"""Switches each rule of extraction off in turn, and prints the pages that it helps and harms.

A rule is a named function in `verdict/`, `body/` or `metadata/` whose return type has a neutral answer: None, False,
nothing found, or its first argument unchanged. Switched off, it gives that answer.
"""

import argparse
import importlib
import inspect
import math
import pkgutil
import random
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import CodeType, FrameType, FunctionType

from gdelt_scraper.extraction.body.features import find_candidates
from gdelt_scraper.extraction.body.outline import Outline
from gdelt_scraper.extraction.extract import Reading, judge
from gdelt_scraper.extraction.learned.models import shipped_models
from gdelt_scraper.extraction.metadata.read import read_metadata
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.items import Article, Finding, Part
from training.pages import Sample, read_set
from training.scores import scores_of

_PACKAGES = ("verdict", "body", "metadata")
# By the return type.
_NEUTRAL_ANSWERS = {
    r".* \| None|typing\.Optional.*": "None",
    "bool": "False",
    r"list\[.*": "[]",
    ".*Iterator.*": "iter(())",
}
# A page's score must move by this much to count.
_LEAST_CHANGE = 0.01
_PAGES_NAMED = 4


@dataclass(eq=False)
class Rule:
    name: str
    function: FunctionType
    # As source code.
    neutral_answer: str
    helps: list[str] = field(default_factory=list)
    harms: list[str] = field(default_factory=list)
    # Pages that cannot be read at all without it.
    needs: list[str] = field(default_factory=list)

    @property
    def worth(self) -> int:
        return len(self.helps) + len(self.needs) - len(self.harms)

    @contextmanager
    def switched_off(self) -> Iterator[None]:
        """Its code is replaced, since tables and other modules hold the function itself."""
        original = self.function.__code__
        self.function.__code__ = self._neutral_code
        try:
            yield
        finally:
            self.function.__code__ = original

    @cached_property
    def _neutral_code(self) -> CodeType:
        code: CodeType = eval(f"lambda *args, **kwargs: {self.neutral_answer}").__code__
        return code


def find_rules() -> list[Rule]:
    rules = []
    for name, function in _functions():
        kind = _type_name(function.__annotations__.get("return"))
        first = _type_name(function.__annotations__.get(next(iter(inspect.signature(function).parameters), "")))
        answer = next((code for pattern, code in _NEUTRAL_ANSWERS.items() if re.fullmatch(pattern, kind)), None)
        if kind == first and kind.startswith(("str", "list")):
            answer = "args[0]"
        if answer and not function.__closure__:
            rules.append(Rule(name, function, answer))
    return rules


def _type_name(annotation: object) -> str:
    return annotation.__name__ if isinstance(annotation, type) else str(annotation)


def _functions() -> Iterator[tuple[str, FunctionType]]:
    for package in _PACKAGES:
        for found in pkgutil.iter_modules(importlib.import_module(f"gdelt_scraper.extraction.{package}").__path__):
            module = importlib.import_module(f"gdelt_scraper.extraction.{package}.{found.name}")
            own = [value for value in vars(module).values() if getattr(value, "__module__", "") == module.__name__]
            members = [member for value in own if isinstance(value, type) for member in vars(value).values()]
            for value in dict.fromkeys(
                value for value in own + members if callable(value) or hasattr(value, "__get__")
            ):
                function = getattr(value, "fget", None) or getattr(value, "func", value)
                if isinstance(function, FunctionType) and not function.__name__.startswith("__"):
                    yield f"{package}.{found.name}.{function.__qualname__}", function


class Trial:
    """One page, parsed once and read as often as needed."""

    def __init__(self, sample: Sample, rules: list[Rule]) -> None:
        self.sample, self.reading = sample, Reading(sample.as_page())
        with _answering(rules) as self.in_metadata:
            read_metadata(self.reading.document, self.reading.layout)
        with _answering(rules) as self.in_outline:
            _outline_again(self.reading)
        with _answering(rules) as self.in_body:
            self.body = self.reading.body(shipped_models(), Options())
        with _answering(rules) as self.in_verdict:
            self.finding = judge(self.reading, *self.body, Options())
        self.rules = self.in_metadata | self.in_outline | self.in_body | self.in_verdict

    def gain_from(self, rule: Rule) -> float:
        """Only the steps that the rule can change are taken again."""
        reading, body, finding = copy(self.reading), self.body, self.finding
        with rule.switched_off():
            if rule in self.in_metadata:
                reading.metadata = read_metadata(reading.document, reading.layout)
            if rule in self.in_outline:
                _outline_again(reading)
            is_changed = reading.metadata != self.reading.metadata
            if is_changed or rule in self.in_outline or rule in self.in_body:
                body = reading.body(shipped_models(), Options())
            if is_changed or body != self.body or rule in self.in_verdict:
                finding = judge(reading, *body, Options())
        return 0.0 if finding == self.finding else self._score(self.finding) - self._score(finding)

    def _score(self, finding: Finding) -> float:
        finding = finding.article if isinstance(finding, Part) else finding
        if not isinstance(finding, Article):
            return 0.0
        # A flag halves both the harm of storing a wall and the good of storing an article.
        stored = 0.5 if finding.flags else 1.0
        if not self.sample.is_article:
            return -stored
        has_language = finding.language == self.sample.answers.get("language", "")
        return stored + has_language + sum(scores_of([(self.sample, finding)]).values())


def _outline_again(reading: Reading) -> None:
    reading.outline = Outline(reading.document, reading.layout)
    reading.candidates = find_candidates(reading.document, reading.outline)


@contextmanager
def _answering(rules: list[Rule]) -> Iterator[set[Rule]]:
    """Collects the rules that give some other answer than their neutral one. No other can matter to the page."""
    by_code, found = {id(rule.function.__code__): rule for rule in rules}, set[Rule]()

    def watch(frame: FrameType, event: str, answer: object) -> None:
        if event == "return" and (rule := by_code.get(id(frame.f_code))):
            is_neutral = answer is None or (rule.neutral_answer in ("False", "[]") and not answer)
            if not is_neutral:
                found.add(rule)

    sys.setprofile(watch)
    try:
        yield found
    finally:
        sys.setprofile(None)


def try_rules(rules: list[Rule], samples: list[Sample], enough: float) -> None:
    for sample in samples:
        trial = Trial(sample, [rule for rule in rules if rule.worth < enough])
        for rule in trial.rules:
            try:
                gain = trial.gain_from(rule)
            except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
                rule.needs.append(sample.answers["id"])
            else:
                if abs(gain) >= _LEAST_CHANGE:
                    (rule.helps if gain > 0 else rule.harms).append(sample.answers["id"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.rules", description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders that each hold gold.jsonl and pages/")
    parser.add_argument("--only", default="", help="a regular expression for the rules' names, such as ^verdict")
    parser.add_argument("--enough", type=int, default=math.inf, help="stop trying a rule once it gains this many pages")
    options = parser.parse_args()

    rules = [rule for rule in find_rules() if re.search(options.only, rule.name)]
    samples = [one for folder in options.sets for one in read_set(folder) if not one.is_held_back]
    random.Random(1).shuffle(samples)
    try_rules(rules, samples, options.enough)
    print(f"{len(rules)} rules on {len(samples)} pages, the least useful first")
    for rule in sorted(rules, key=lambda rule: rule.worth):
        groups = {"helps": rule.helps, "harms": rule.harms, "is needed to read": rule.needs}
        counts = [f"{verb} {len(ids)} ({' '.join(ids[:_PAGES_NAMED])})" for verb, ids in groups.items() if ids]
        print(f"{rule.name}: {', '.join(counts) or 'changes nothing'}")


if __name__ == "__main__":
    main()
