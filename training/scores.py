"""Scores extraction against the answers. Text goes by four-word shingles, as in Zyte's article extraction benchmark."""

import html
import re
import unicodedata
from collections import Counter
from statistics import fmean
from typing import Any

from gdelt_scraper.items import Article
from training.pages import WALLS, Sample

Scored = list[tuple[Sample, Article | None]]
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
# A text is right if its precision and recall both reach the first, and is spoiled if either falls by the second.
_RIGHT, _SPOILING_FALL = 0.9, 0.1
_NAMES = ("stored", "text F1", "right", "headline", "date", "authors")


def table(results: Scored) -> list[str]:
    """A page that was not stored scores 0."""
    walls = [pair for pair in results if pair[0].set_name == WALLS]
    results = [pair for pair in results if pair[0].set_name != WALLS]
    by_set: dict[str, Scored] = {}
    for sample, article in results:
        if sample.is_article:
            by_set.setdefault(sample.set_name, []).append((sample, article))
    rows = {f"{name} ({len(pairs)})": scores_of(pairs) for name, pairs in by_set.items()}
    rows["mean of the sets"] = {name: _mean([row.get(name) for row in rows.values()]) for name in _NAMES}
    lines = [" " * 20 + "".join(f"{name:>10}" for name in _NAMES)]
    for title, row in rows.items():
        lines.append(f"{title:20}" + "".join(f"{row[n]:10.3f}" if n in row else " " * 10 for n in _NAMES))
    for title, is_shop in (("no article", False), ("shops' pages", True)):
        stored = [bool(article) for sample, article in results if not sample.is_article and sample.is_shop == is_shop]
        lines += _share(title, stored, "stored")
    lines += _share("texts", [_is_right(s.answers, article) for s, article in results if "text" in s.answers], "right")
    labelled = [(s.answers["language"], one.language) for s, one in results if one and "language" in s.answers]
    return lines + _share("languages", [right != found for right, found in labelled], "wrong") + _walls(walls)


def _walls(results: Scored) -> list[str]:
    def is_flagged(article: Article | None) -> bool:
        return article is not None and bool(article.flags)

    teasers = [article for sample, article in results if sample.is_teaser]
    whole = [article for sample, article in results if sample.is_article]
    others = [article for sample, article in results if not (sample.is_article or sample.is_teaser)]
    return [
        *_share("teasers", [bool(one) for one in teasers], "stored"),
        *_share("teasers", [bool(one) and not is_flagged(one) for one in teasers], "stored with no flag"),
        *_share("their whole look-alikes", [not one for one in whole], "refused"),
        *_share("their whole look-alikes", list(map(is_flagged, whole)), "flagged"),
        *_share("other walls", [bool(one) for one in others], "stored"),
    ]


def table_of_changes(originals: Scored, changed: dict[str, Scored]) -> list[str]:
    """Only pages that were stored before the change can be spoiled by it."""
    before = {sample.answers["id"]: article for sample, article in originals}
    lines = []
    for name, results in changed.items():
        pairs = [(sample.answers, before[sample.answers["id"]], article) for sample, article in results]
        lines += _share(name, [is_spoiled(answers, old, new) for answers, old, new in pairs if old], "spoiled")
    return lines


def is_spoiled(answers: dict[str, Any], before: Article, after: Article | None) -> bool:
    old, new = text_score(answers, before.full_text), text_score(answers, after.full_text if after else "")
    return any((was or 0) - (now or 0) > _SPOILING_FALL for was, now in zip(old, new, strict=True))


def _is_right(answers: dict[str, Any], article: Article | None) -> bool:
    return article is not None and all((score or 0) >= _RIGHT for score in text_score(answers, article.full_text))


def _share(title: str, hits: list[bool], what: str) -> list[str]:
    return [f"{title}: {sum(hits)} of {len(hits)} {what} ({fmean(hits):.1%})"] if hits else []


def text_score(answers: dict[str, Any], text: str) -> tuple[float | None, float]:
    """Precision (None for no text) and recall. What only `text_max` has is optional."""
    least, most = _shingles(answers["text"]), _shingles(answers.get("text_max", answers["text"]))
    found, needed = _shingles(text), least & most
    precision = (found & (least | most)).total() / found.total() if found else None
    return precision, (found & needed).total() / (needed.total() or 1)


def scores_of(pairs: Scored) -> dict[str, float]:
    """Leaves out a figure for which the set has no answers."""

    def mean_where(field: str, score: Any) -> float | None:
        scores = [score(s.answers[field], article) if article else 0 for s, article in pairs if field in s.answers]
        return fmean(scores) if scores else None

    rights = [_is_right(sample.answers, article) for sample, article in pairs if "text" in sample.answers]
    figures = {
        "right": fmean(rights) if rights else None,
        "stored": fmean(bool(article) for _, article in pairs),
        "text F1": _text_f1([(sample.answers, article.full_text if article else "") for sample, article in pairs]),
        "headline": mean_where("headline", lambda right, article: _letters(right) == _letters(article.headline)),
        "date": mean_where("published", lambda right, article: right[:10] == (article.publish_date or "")[:10]),
        "authors": mean_where("authors", lambda right, article: _names_f1(right, article.authors)),
    }
    return {name: figure for name, figure in figures.items() if figure is not None}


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
    """In Chinese, Japanese and Thai each character counts as a word."""
    words = re.findall(r"\w+", _UNSPACED.sub(r" \g<0> ", text))
    starts = range(max(len(words) - 3, 1)) if words else ()
    return Counter(tuple(words[start : start + 4]) for start in starts)


def _letters(text: str | None) -> str:
    return re.sub(r"\W", "", unicodedata.normalize("NFKC", html.unescape(text or "")).casefold())


def _mean(values: list[Any]) -> float:
    return fmean([value for value in values if value is not None] or [0])
