"""Saved pages with their right answers."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gdelt_scraper.items import Page
from gdelt_scraper.urls import site_of, stable_hash

FOLDS = 5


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
    def is_article(self) -> bool:
        return "kind" not in self.answers

    @property
    def is_shop(self) -> bool:
        return self.answers.get("kind") in ("product", "collection")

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
