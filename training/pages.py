"""Saved pages with their right answers."""

import gzip
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gdelt_scraper.extraction.page.decoding import decode
from gdelt_scraper.items import Page
from gdelt_scraper.urls import site_of, stable_hash
from training.changes import CutPage, cut_up

FOLDS = 5
# The set of teasers, and of whole articles that look like them.
WALLS = "walls"


@dataclass(frozen=True)
class Sample:
    set_name: str
    answers: dict[str, Any]
    html: bytes
    is_made_up: bool = False

    @property
    def publisher(self) -> str:
        return site_of(self.answers["url"])

    @property
    def fold(self) -> int:
        """All of a publisher's pages fall in one fold, or the models would be scored on templates that they know."""
        return stable_hash(self.publisher) % FOLDS

    @property
    def is_held_back(self) -> bool:
        """From all tuning. Real teasers are so few that it takes two folds of them to give a figure."""
        return self.fold == 0 or (self.fold == 1 and self.set_name == WALLS)

    @property
    def is_teaser(self) -> bool:
        return self.answers.get("kind") == "paywall"

    @property
    def is_article(self) -> bool:
        return "kind" not in self.answers

    @property
    def is_shop(self) -> bool:
        return self.answers.get("kind") in ("product", "collection")

    def cut_up(self) -> CutPage | None:
        return cut_up(decode(self.as_page()), self.answers["text"]) if "text" in self.answers else None

    def with_source(self, html: str) -> "Sample":
        return replace(self, html=html.encode(errors="ignore"), is_made_up=True)

    def as_page(self, url: str | None = None) -> Page:
        """Many pages were saved as UTF-8, whatever they declare."""
        is_utf8 = self.html.decode(errors="replace").encode() == self.html
        url = url or self.answers["url"]
        return Page(url, url, self.html, "text/html; charset=utf-8" if is_utf8 else "text/html")


def read_set(folder: Path) -> list[Sample]:
    with (folder / "gold.jsonl").open(encoding="utf-8") as lines:
        answers = [json.loads(line) for line in lines]
    pages = (gzip.decompress((folder / "pages" / f"{answer['id']}.html.gz").read_bytes()) for answer in answers)
    return [Sample(folder.name, answer, html) for answer, html in zip(answers, pages, strict=True)]
