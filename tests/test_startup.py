"""A command that only reads starts quickly, since it loads nothing that is for crawling or extracting."""

import subprocess
import sys

import pytest

from tests import corpora

SLOW_TO_LOAD = {
    *("curl_cffi", "playwright", "httpx", "tldextract", "requests", "numpy", "trafilatura", "newspaper"),
    *("bs4", "pandas", "pyarrow", "openpyxl", "dask", "fastapi", "redis", "gdelt_scraper.spiders", "gdelt_scraper.run"),
}


@pytest.mark.parametrize(
    "command", ["status", f"why {corpora.url_of(1)}", "export a.csv", "search the", "report a.html"]
)
def test_a_command_that_only_reads_loads_no_slow_library(project, command):
    corpora.make(project.db, [1])
    words = [sys.executable, "-X", "importtime", "-m", "gdelt_scraper", *command.split()]
    result = subprocess.run(words, cwd=project.folder, env=project.env, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "gdelt_scraper.store.database" in loaded
    assert loaded & SLOW_TO_LOAD == set()
