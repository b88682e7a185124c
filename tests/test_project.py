"""The docs keep up with the code, and the package works away from the checkout."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from demo import pages
from gdelt_scraper import settings
from gdelt_scraper.config import arguments
from gdelt_scraper.outcomes import Reason, Remedy
from gdelt_scraper.store import database, schema
from tests.harness import QUICK, ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
UNGUARDED_SCRIPT = """
import json, sys
import gdelt_scraper

print("The script starts")
urls, settings, html = json.loads(sys.argv[1])
frame = gdelt_scraper.crawl(urls=urls, settings=settings).to_pandas()
article = gdelt_scraper.extract(html, url="https://post.example/saved-story")
print(gdelt_scraper.__path__[0], len(frame), article.extractor, article.headline)
"""


def doc(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def test_the_docs_name_every_argument_setting_command_and_column(tmp_path):
    assert [name for name in arguments.NAMES if f"`{name}=`" not in doc("arguments")] == []
    assert [name for name in dir(settings) if name.startswith("GDELT_") and f"`{name}`" not in doc("settings")] == []
    manual = "".join(page.read_text() for page in PAGES)
    commands = [path.stem for path in (ROOT / "gdelt_scraper" / "commands").glob("[a-z]*.py")]
    assert [name for name in commands if f"scrapy {name}" not in manual] == []
    with database.opened(tmp_path / "a.db", create=True) as db:
        columns = [column for table in ("urls", "articles", "runs") for column in schema.columns_of(db, table)]
    assert [name for name in columns if f"`{name}`" not in doc("database")] == []


@pytest.mark.parametrize("reason", Reason)
def test_the_docs_say_what_each_reason_leads_to(reason):
    words = {Remedy.RETRY: "again", Remedy.PROXY: "another proxy", Remedy.BROWSER: "browser", Remedy.ARCHIVE: "archive"}
    tried = re.search(rf"^\| `{reason}` \|.*?\|(.*?)\|", doc("reasons"), re.MULTILINE)[1]
    assert tried.strip() == ", ".join(word for remedy, word in words.items() if reason.allows(remedy))


def test_links_in_the_docs_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_wheel_holds_all_that_a_crawl_a_report_and_the_api_need(project, articles):
    source, target = project.folder / "source", project.folder / "installed"
    shutil.copytree(ROOT / "gdelt_scraper", source / "gdelt_scraper")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", target, source], check=True)
    shutil.copytree(ROOT / "demo", target / "demo")
    project.env["PYTHONPATH"] = str(target)
    project.crawl(project.seeds([f"{url},Kenya" for url in articles(2)], "url,country"), "country=KE")
    project.run("report", "r.html")
    assert project.count() == 2
    assert (target / "bin" / "gdelt-scraper").exists()
    assert (target / "gdelt_scraper" / "py.typed").exists()

    (project.folder / "script.py").write_text(UNGUARDED_SCRIPT)
    given = json.dumps([articles(1, name="other"), QUICK, pages.article("saved")])
    script = subprocess.run(
        [sys.executable, "script.py", given], cwd=project.folder, env=project.env, capture_output=True, text=True
    )
    assert script.returncode == 0, script.stderr
    assert script.stdout.count("The script starts") == 1
    assert script.stdout.splitlines()[-1] == f"{target / 'gdelt_scraper'} 3 model {pages.headline('saved')}"
