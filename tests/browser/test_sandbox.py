"""Chromium runs in its sandbox wherever that starts."""

import json
import subprocess

import pytest

from demo import pages
from tests.harness import QUICK

WARNING = "sandbox does not start"


def crawl_with(project, web, chromium, before_start="", **options):
    """Returns what the crawl said, and for each start of the browser whether it was in the sandbox."""
    program, starts = project.folder / "browser.sh", project.folder / "starts"
    program.write_text(f'#!/bin/sh\necho "$*" >> "{starts}"\n{before_start}\nexec "{chromium}" "$@"\n')
    program.chmod(0o755)
    options |= json.loads(QUICK["PLAYWRIGHT_LAUNCH_OPTIONS"]) | {"executable_path": str(program)}
    urls = [web.add(f"app{n}.example/a", pages.filled_by_script(n)) for n in range(2)]
    result = project.crawl(
        project.seeds(urls), GDELT_BROWSER_ENABLED=True, PLAYWRIGHT_LAUNCH_OPTIONS=json.dumps(options), RETRY_TIMES=0
    )
    return result.err, ["--no-sandbox" not in line for line in starts.read_text().splitlines()]


def in_the_sandbox(command):
    return f'case "$*" in *--no-sandbox*) ;; *) {command} ;; esac'


def test_the_sandbox_is_used_where_it_starts(project, web, chromium):
    trial = [chromium, "--headless", f"--user-data-dir={project.folder / 'trial'}", "--dump-dom", "about:blank"]
    if subprocess.run([*trial, "--host-resolver-rules=MAP * ~NOTFOUND"], capture_output=True, timeout=60).returncode:
        pytest.skip("Chromium's sandbox does not start for this user")
    said, starts = crawl_with(project, web, chromium)
    assert (project.count(), starts) == (2, [True])
    assert WARNING not in said


@pytest.mark.parametrize(
    "fault", ["exit 1", 'set -- "$@" --no-sandbox --renderer-cmd-prefix=false'], ids=["no start", "no page"]
)
def test_a_sandbox_that_fails_costs_no_url_and_is_named_once(project, web, chromium, fault):
    said, starts = crawl_with(project, web, chromium, in_the_sandbox(fault))
    assert (project.count(), starts) == (2, [True, False])
    assert said.count(WARNING) == 1


def test_a_user_can_insist_on_the_sandbox(project, web, chromium):
    said, starts = crawl_with(project, web, chromium, in_the_sandbox("exit 1"), chromium_sandbox=True)
    assert (project.count(), set(starts)) == (0, {True})
    assert "No browser could be started" in said
