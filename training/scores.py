"""Scores extraction against the answers. Text goes by four-word shingles, as in Zyte's article extraction benchmark."""

import html
import re
import unicodedata
from collections import Counter
from statistics import fmean
from typing import Any

from gdelt_scraper.items import Article
from training.pages import Sample

Scored = list[tuple[Sample, Article | None]]
_NAMES = ("stored", "text F1", "headline", "date", "authors")


def table(results: Scored) -> list[str]:
    """A page that was not stored scores 0."""
    by_set: dict[str, Scored] = {}
    for sample, article in results:
        if sample.is_article:
            by_set.setdefault(sample.set_name, []).append((sample, article))
    rows = {f"{name} ({len(pairs)})": _scores(pairs) for name, pairs in by_set.items()}
    rows["mean of the sets"] = {name: _mean([row.get(name) for row in rows.values()]) for name in _NAMES}
    lines = [" " * 20 + "".join(f"{name:>10}" for name in _NAMES)]
    lines += [f"{title:20}" + "".join(f"{row.get(n, 0):10.3f}" for n in _NAMES) for title, row in rows.items()]
    for title, is_shop in (("no article", False), ("shops' pages", True)):
        stored = [bool(article) for sample, article in results if not sample.is_article and sample.is_shop == is_shop]
        lines += [f"{title}: {sum(stored)} of {len(stored)} stored ({fmean(stored):.1%})"] if stored else []
    return lines


def text_score(answers: dict[str, Any], text: str) -> tuple[float | None, float]:
    """Precision (None for no text) and recall. What only `text_max` has is optional."""
    least, most = _shingles(answers["text"]), _shingles(answers.get("text_max", answers["text"]))
    found, needed = _shingles(text), least & most
    precision = (found & (least | most)).total() / found.total() if found else None
    return precision, (found & needed).total() / (needed.total() or 1)


def _scores(pairs: Scored) -> dict[str, float]:
    def mean_where(field: str, score: Any) -> float:
        return _mean([score(s.answers[field], article) if article else 0 for s, article in pairs if field in s.answers])

    return {
        "stored": fmean(bool(article) for _, article in pairs),
        "text F1": _text_f1([(sample.answers, article.full_text if article else "") for sample, article in pairs]),
        "headline": mean_where("headline", lambda right, article: _letters(right) == _letters(article.headline)),
        "date": mean_where("published", lambda right, article: right[:10] == (article.publish_date or "")[:10]),
        "authors": mean_where("authors", lambda right, article: _names_f1(right, article.authors)),
    }


def _text_f1(texts: list[tuple[dict[str, Any], str]]) -> float:
    if whole := [text_score(answers, text) for answers, text in texts if "text" in answers]:
        precision, recall = (_mean(list(values)) for values in zip(*whole, strict=True))
        return 2 * precision * recall / (precision + recall or 1)
    found = errors = 0
    for answers, text in texts:
        letters = _letters(text)
        hits = sum(_letters(passage) in letters for passage in answers.get("has", []))
        strays = sum(_letters(passage) in letters for passage in answers.get("lacks", []) if _letters(passage))
        found, errors = found + hits, errors + len(answers.get("has", [])) - hits + strays
    return 2 * found / (2 * found + errors or 1)


def _names_f1(right: list[str], found: list[str]) -> float:
    wanted, given = (set(map(_letters, names)) - {""} for names in (right, found))
    return 2 * len(wanted & given) / (len(wanted) + len(given) or 1)


def _shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    starts = range(max(len(words) - 3, 1)) if words else ()
    return Counter(tuple(words[start : start + 4]) for start in starts)


def _letters(text: str | None) -> str:
    return re.sub(r"\W", "", unicodedata.normalize("NFKC", html.unescape(text or "")).casefold())


def _mean(values: list[Any]) -> float:
    return fmean([value for value in values if value is not None] or [0])
