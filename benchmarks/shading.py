"""Checks an audit sheet's shading against the stored texts, in both directions, as a browser shows it."""

import argparse
import csv
import json
import shutil
import sqlite3
import sys
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import sync_playwright

from benchmarks.measure import ROOT, SCRAPY, checkout_at, run

# It goes by the colour behind each piece of text, and not by how the sheet meant to shade it.
READ_ARTICLE = """() => {
  const page = document.getElementById("page").contentDocument;
  const isShaded = (element) => element && element !== page.body &&
    (getComputedStyle(element).backgroundColor !== "rgba(0, 0, 0, 0)" || isShaded(element.parentElement));
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT), shaded = [];
  while (walker.nextNode()) {
    const { parentElement, data } = walker.currentNode;
    if (parentElement.checkVisibility() && isShaded(parentElement)) shaded.push(data);
  }
  const texts = (selector) => Array.from(document.querySelectorAll(selector), (node) => node.textContent).join(" ");
  return [texts("#about").split(" · ")[0], shaded.join(""), texts("#text"), texts("#text .unplaced"), texts("#note")];
}"""
NEXT_ARTICLE = """() => new Promise((loaded) => {
  document.getElementById("page").addEventListener("load", () => loaded(), { once: true });
  document.getElementById("next").click();
})"""


class Shown(NamedTuple):
    url: str
    shaded: str
    text: str
    unplaced: str
    note: str


def import_pages(pages: Path, folder: Path, checkout: Path) -> Path:
    """A page's URL is made up, unless `gold.jsonl` in the folder gives one for the `id` that is its file's name."""
    answers = pages / "gold.jsonl"
    records = map(json.loads, answers.read_bytes().splitlines()) if answers.exists() else ()
    urls = {record["id"]: record["url"] for record in records}
    with (folder / "pages.csv").open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerow(["url", "path"])
        for number, file in enumerate(sorted(pages.rglob("*.html*"))):
            url = urls.get(file.name.partition(".html")[0], f"https://site-{number}.example/news/story")
            csv.writer(table).writerow([url, file.relative_to(pages)])
    run([*SCRAPY, "import", "pages.csv", str(pages)], folder, checkout=checkout)
    return folder / "articles.db"


def articles_in(sheet: Path, count: int, chromium: str | None) -> Iterator[Shown]:
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        tab = browser.new_page()
        tab.goto(sheet.as_uri(), timeout=300_000)
        for _ in range(count):
            yield Shown(*tab.evaluate(READ_ARTICLE))
            tab.evaluate(NEXT_ARTICLE)


def visible(text: str) -> str:
    return "".join(one for one in text if not one.isspace() and unicodedata.category(one) not in ("Cc", "Cf"))


def letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def fault_in(shown: Shown, stored: str) -> str | None:
    """Without a note, the shaded text must be the stored one: each visible character once, and in order.

    With a note, it must have the letters of all that the sheet does not show as unplaced, and no others.
    """
    if shown.note:
        placed, shaded = letters(stored) - letters(shown.unplaced), letters(shown.shaded)
        unshaded, extra = (placed - shaded).total(), (shaded - placed).total()
    elif visible(shown.shaded) == visible(stored):
        unshaded = extra = 0
    else:
        wanted, found = visible(stored), visible(shown.shaded)
        # In runs of characters, since single ones would take minutes to align.
        runs = [[text[at : at + 8] for at in range(len(text))] for text in (wanted, found)]
        same = sum(match.size for match in SequenceMatcher(None, *runs).get_matching_blocks())
        unshaded, extra = len(wanted) - same, len(found) - same
    if shown.text != stored:
        return "the sheet shows another text than the stored one"
    if unshaded or extra:
        return f"about {unshaded:,} stored characters are not shaded, and {extra:,} shaded ones are not stored"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of real pages, as .html or .html.gz; or a corpus's database")
    parser.add_argument("--checkout", type=checkout_at, default=ROOT, help="another checkout, to check its sheet")
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="the browser, if not Playwright's own")
    options = parser.parse_args()
    pages, counts = options.pages.absolute(), Counter[str]()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        database = import_pages(pages, folder, options.checkout) if pages.is_dir() else pages
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
            texts = dict(db.execute("SELECT url, full_text FROM articles"))
        run(
            [*SCRAPY, "audit", "sheet.html", f"--db={database}", f"--n={len(texts)}"], folder, checkout=options.checkout
        )
        for shown in articles_in(folder / "sheet.html", len(texts), options.chromium):
            fault = fault_in(shown, texts.pop(shown.url))
            counts["wrong" if fault else "with a note" if shown.note else "exact"] += 1
            if fault or shown.note:
                print(f"{shown.url}: {f'WRONG: {fault}' if fault else shown.note}")
    kinds = ", ".join(f"{counts[kind]} {kind}" for kind in ("exact", "with a note", "wrong"))
    print(f"{counts.total()} articles: {kinds}")
    return 1 if counts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
