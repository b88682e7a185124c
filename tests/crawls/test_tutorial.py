"""Runs the tutorial's own commands and Python on the made-up newsroom."""

import csv
import doctest
import re
import shlex

from demo import ngrams
from demo.newsroom import open_newsroom
from tests.corpus.report.made_up import words as words_of
from tests.harness import QUICK, ROOT

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
TUTORIALS_PORT = "45077"


def write_events(path, web):
    rows = []
    for number, (url, _, day, _, tone) in enumerate(open_newsroom(web)):
        for code in ("010", "043") if number % 4 == 0 else ("020",):
            rows.append([1001 + len(rows), code, tone, f"{day:%Y%m%d}120000", url])
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["GLOBALEVENTID", "EventCode", "AvgTone", "DATEADDED", "SOURCEURL"], *rows])


def write_marks(project):
    """In place of the person at the sheet."""
    first, *others = sorted(project.texts(), key=lambda url: not url.endswith("/story-0") or "harbour" not in url)[:40]
    lines = ["url,mark", f"{first},cut", *(f"{url},whole" for url in others)]
    (project.folder / "marks.csv").write_text("\n".join(lines))


def run_tutorial(project, web):
    """Each command, with what it printed."""
    write_events(project.folder / "events.csv", web)
    for line in re.findall(r"^\$ gdelt-scraper (.*)", TUTORIAL, re.MULTILINE):
        words = shlex.split(line.replace(TUTORIALS_PORT, str(web.port)))
        if words[0] == "crawl":
            words += [f"-s{name}={value}" for name, value in (QUICK | {"GDELT_BROWSER_ENABLED": True}).items()]
            words.append(f"-sGDELT_NGRAMS_URL={web.url(ngrams.FOLDER)}")
        if "--marks" in words:
            write_marks(project)
        yield line, project.run(*words).out


def test_the_tutorial_leads_to_a_joined_audited_and_verified_data_set(project, plain_web, chromium, monkeypatch):
    for line, output in run_tutorial(project, plain_web):
        if line.startswith(("audit --marks", "export", "package", "verify")):
            assert f"{line}\n{output.replace(f'{project.folder}/', '')}" in TUTORIAL
        if line.startswith("report"):
            report = words_of((project.folder / "coverage.html").read_text(encoding="utf-8"))
            quoted = re.search(r"^> URLs from.*?\n\n", TUTORIAL, re.MULTILINE | re.DOTALL)[0]
            assert " ".join(quoted.replace(">", "").split()) in report, report[:1500]
        if "ngrams=" in line:
            assert "held 14 of 14 lost URLs, and 14 gave an article" in output
    with (project.folder / "corpus.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["EventCode"] for row in rows} == {"010", "020", "043"}
    assert all(re.search("barriers|dredging", row["headline"] + row["full_text"]) for row in rows)
    assert not any("night market" in row["full_text"] for row in rows)

    monkeypatch.chdir(project.folder)
    (python,) = re.findall(r"```pycon\n(.*?)```", TUTORIAL, re.DOTALL)
    assert doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(python, {}, "tutorial", None, 0)) == (0, 3)
