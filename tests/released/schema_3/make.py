"""Made the corpus in this folder and `answers.json`, which must never change: they stand for what users have.

python -m tests.released.schema_3.make CHECKOUT    # a checkout of commit d9572e9
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from demo import pages
from tests.harness import Project
from tests.released.make import CRAWLED, HEADER, PENDING, SEED, copy_corpus, sites

FOLDER = Path(__file__).parent
LONG, OFFER, QUIZ = "http://long.example/news/strike", "http://daily.example/offer", "http://daily.example/quiz"
WALL_PAGE = pages.page(pages.headline("wall"), f"<h1>{pages.headline('wall')}</h1>{pages.as_html(pages.story('wall'))}")
SAVED = "http://saved.example/news/harbour"
MARKS = {"http://daily.example/flood": "whole", "http://daily.example/moved": "cut", LONG: "whole", OFFER: "no article"}


def _page_of_long(number, pager):
    title, text = pages.headline("long"), pages.as_html(pages.story(f"long {number}", 3))
    main = f"<article><h1>{title}</h1>{text}</article><div><p>Page {number} of 2</p>{pager}</div>"
    return pages.page(title, main, pages.markup(title, datePublished="2024-03-01"))


MORE_CRAWLED = {
    "long.example/news/strike": _page_of_long(1, '1 <a href="?page=2">2</a>'),
    "daily.example/offer": pages.article("offer"),
    **{f"wall.example/news/item-{name}": WALL_PAGE for name in "abcde"},
}
MORE_PENDING = {"daily.example/quiz": pages.article("quiz"), "wall.example/news/item-f": WALL_PAGE}
MORE = MORE_CRAWLED | MORE_PENDING | {"long.example/news/strike?page=2": _page_of_long(2, f'<a href="{LONG}">1</a> 2')}

# Commands that only read. The answer is what each prints or, for `export` and `report`, the file that it writes.
QUESTIONS = {
    "status": ["status", "--json"],
    "all.jsonl": ["export", "all.jsonl", "--include-lost"],
    "stories.csv": ["export", "stories.csv", "--one-per-story", "--no-text"],
    "topic.csv": ["export", "topic.csv", "--match", "ferry NOT dredging", "--no-text"],
    "search a word": ["search", "council", "--json"],
    "search a phrase": ["search", f'"{pages.headline("bridge")}"', "--json"],
    "why archived": ["why", "gone.example/bridge"],
    "why a wall": ["why", "wall.example/news/item-a"],
    "why excluded": ["why", OFFER],
    "report.html": ["report", "report.html"],
}

# One process for all the commands, since starting one takes longer than any of them.
_ASK = """
import contextlib, io, json, pathlib, sys
from scrapy.cmdline import execute

answers = {}
for name, words in json.loads(sys.argv[1]).items():
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            execute(["scrapy", *words, "--db", sys.argv[2]])
        except SystemExit as end:
            assert not end.code, words
    answers[name] = pathlib.Path(name).read_text("utf-8-sig") if name in words[1:] else printed.getvalue()
print(json.dumps(answers))
"""


def ask(project, questions, db="articles.db", prefix=()):
    command = [*prefix, sys.executable, "-c", _ASK, json.dumps(questions), db]
    env = project.env | {"SCRAPY_SETTINGS_MODULE": "gdelt_scraper.settings"}
    result = subprocess.run(command, cwd=project.folder, env=env, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def _audit(project):
    project.run("audit", "sheet.html")
    sheet = re.search(r"\d+ of \d+ articles, seed 1 #\w+", (project.folder / "sheet.html").read_text())[0]
    hashes = dict(project.sql("SELECT url, text_hash FROM articles"))
    with (project.folder / "marks.csv").open("w", newline="") as file:
        rows = [(url, mark, f"t{hashes[url][:16]}", sheet) for url, mark in MARKS.items()]
        csv.writer(file).writerows([("url", "mark", "text_id", "sheet"), *rows])
    return project.run("audit", "--marks", "marks.csv").out


def make(checkout):
    def seeds(places):
        return project.seeds([f"http://{place},{SEED}" for place in places], HEADER)

    with tempfile.TemporaryDirectory() as folder, sites(project := Project(Path(folder)), MORE) as (_, settings):
        project.env["PYTHONPATH"] = checkout
        project.crawl(seeds(CRAWLED | MORE_CRAWLED), "archive=yes", GDELT_BROWSER_ENABLED=True, **settings)
        project.crawl(seeds(PENDING | MORE_PENDING), "limit=0", **settings)
        saved = pages.article("harbour").replace("</head>", f'<link rel="canonical" href="{SAVED}"></head>')
        (project.folder / "saved.html").write_text(saved)
        project.run("import", "saved.html")
        project.run("stories")
        audit = _audit(project)
        before = ask(project, {"all.jsonl": QUESTIONS["all.jsonl"]})["all.jsonl"]
        (offer,) = (line for line in before.splitlines() if json.loads(line)["url"] == OFFER)
        project.run("exclude", OFFER, QUIZ, "--why", "not news")
        answers = ask(project, QUESTIONS) | {"audit": audit, "excluded article": offer}
        del answers["report.html"]  # its wording is free, and the audit's figures stand for it
        text = json.dumps(answers, indent=1).replace(f"{project.folder}/", "")
        (FOLDER / "answers.json").write_text(text + "\n")
        copy_corpus(project.folder, FOLDER)


if __name__ == "__main__":
    make(sys.argv[1])
