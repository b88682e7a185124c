"""A hint names the command as the user typed it."""

import html
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from gdelt_scraper.outcomes import Failure, Reason
from gdelt_scraper.store import database
from tests import corpora
from tests.harness import ROOT

BIN = Path(sys.executable).parent
PYTHON = Path(sys.executable).name
SCRIPT = f"#!{sys.executable}\nfrom gdelt_scraper.__main__ import main\nmain()\n"
ASKS_FOR_STORIES = "import gdelt_scraper; gdelt_scraper.Corpus('articles.db').to_pandas(one_per_story=True)"


@pytest.fixture
def shell(project):
    corpora.make(project.db, [1])
    (project.folder / "scrapy.cfg").write_bytes((ROOT / "scrapy.cfg").read_bytes())
    for folder in ("bin", "my tools"):
        (script := project.folder / folder / "gdelt-scraper").parent.mkdir()
        script.write_text(SCRIPT)
        script.chmod(0o755)
    env = project.env | {"PATH": os.pathsep.join(map(str, [project.folder / "bin", BIN]))}
    return lambda line: subprocess.run(line, shell=True, cwd=project.folder, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("typed", ["scrapy", "gdelt-scraper", f"{PYTHON} -m gdelt_scraper", "'my tools/gdelt-scraper'"])
def test_a_hint_starts_as_the_command_did(shell, typed):
    assert f"`{typed} stories`" in shell(f"{typed} export a.csv --one-per-story").stderr


def test_the_usage_line_starts_as_the_command_did(shell):
    said = shell("gdelt-scraper why").stderr
    assert "gdelt-scraper why [options] URL" in said
    assert "scrapy" not in said


def test_a_hint_from_python_works_in_a_shell(shell):
    asking = shlex.join([PYTHON, "-c", ASKS_FOR_STORIES])
    (hint,) = re.findall(r"UserError: .*`(.* stories)`", shell(asking).stderr)
    assert [shell(line).returncode for line in (hint, asking)] == [0, 0]


@pytest.mark.parametrize("typed", ["scrapy", "'my tools/gdelt-scraper'"])
def test_the_commands_in_a_report_run_as_printed(project, shell, plain_web, typed):
    (path := project.folder / "Ann's data" / "flood.db").parent.mkdir()
    corpora.make(path, [1])
    with database.opened(path) as db:
        corpora.store(db, plain_web.url("127.0.0.1/a"), Failure(Reason.TOO_SHORT, "12 characters"))
    shell(f"{typed} report a.html --db \"Ann's data/flood.db\" --match 'the OR a'")
    page = (project.folder / "a.html").read_text()
    audit, retry = (html.unescape(code) for code in re.findall("<code>([^<]* (?:audit|crawl) [^<]*)", page))
    assert shell(audit).returncode == 0
    assert "the OR a" in html.unescape((project.folder / "sheet.html").read_text())
    assert shell(retry).returncode == 0
    with database.read_only(path) as db:
        assert db.execute("SELECT count(*) FROM urls WHERE reason = 'too_short'").fetchone()[0] == 0


def test_no_message_spells_out_the_program():
    package = ROOT / "gdelt_scraper"
    commands = "|".join(path.stem for path in package.glob("commands/*.py"))
    hint = re.compile(rf"scrapy ({commands}|{{)")
    sources = [*package.rglob("*.py"), *package.rglob("*.html")]
    lines = [line.strip() for path in sources for line in path.read_text(encoding="utf-8").splitlines()]
    assert [line for line in lines if hint.search(line) and not line.startswith(("from ", "#", '"""'))] == []
