"""The Python API in a real Jupyter kernel."""

import json

import nbformat
import psutil
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient

import gdelt_scraper
from demo import pages
from tests.harness import QUICK, ROOT, children, is_gone, wait_until


@pytest.fixture
def kernel(project):
    manager = KernelManager(connection_file=str(project.folder / "kernel.json"))
    manager.start_kernel(cwd=project.folder, env=project.env | {"IPYTHONDIR": str(project.folder / "ipython")})
    yield manager
    manager.shutdown_kernel(now=True)


def test_the_example_notebook_crawls_twice(project, kernel, web, articles):
    urls = [*articles(5, sites=2), web.add("wall.example/story", pages.teaser(1))]
    project.seeds(urls)
    notebook = nbformat.read(ROOT / "examples" / "crawl.ipynb", as_version=4)
    [parameters] = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    parameters.source = f"TABLE, SETTINGS = 'seeds.csv', {QUICK | {'GDELT_DOMAIN_DELAYS': {'site0.example': 0.1}}!r}"
    client = NotebookClient(notebook, km=kernel, timeout=180)
    client.execute()
    client.kc.stop_channels()

    outputs = [cell.outputs for cell in notebook.cells if "gdelt_scraper.crawl(" in cell.source]
    pilot, rest = ("".join(output.text for output in cell) for cell in outputs)
    for printed in (pilot, rest):
        assert "Plan: 3 URLs" in printed and "0/3 [0 articles" in printed and "this run stored" in printed
    assert pages.headline("site0")[:20] in notebook.cells[-2].outputs[0].data["text/html"]
    assert notebook.cells[-1].outputs[0].data["text/plain"] == "{'paywall': 1}"
    assert sorted(project.texts()) == sorted(urls[:5])
    assert gdelt_scraper.Corpus(project.db).status() == json.loads(project.run("status", "--json").out)


def test_an_interrupt_pauses_a_crawl_and_so_does_the_death_of_its_kernel(project, kernel, articles):
    settings = QUICK | {"DOWNLOAD_DELAY": 0.5, "GDELT_API_TOKEN": "our-secret"}
    code = f"import gdelt_scraper; gdelt_scraper.crawl({articles(200)!r}, settings={settings!r})"
    client = kernel.client()
    client.start_channels()
    client.wait_for_ready(timeout=90)
    process = psutil.Process(kernel.provisioner.pid)

    # As under asyncio.run, a handler is in place that would put the interrupt off.
    client.execute(f"import signal; signal.signal(signal.SIGINT, lambda *_: None); {code}", stop_on_error=False)
    wait_until(project.count)
    crawl = children(process)
    assert crawl and not any("our-secret" in " ".join(child.cmdline()) for child in crawl)
    kernel.interrupt_kernel()
    while (reply := client.get_shell_msg(timeout=90))["msg_type"] != "execute_reply":
        pass
    assert reply["content"]["ename"] == "KeyboardInterrupt"
    assert project.sql("SELECT ending FROM runs") == [("paused",)]
    wait_until(lambda: all(map(is_gone, crawl)))

    stored = project.count()
    client.execute(code)
    wait_until(lambda: project.count() > stored)
    crawl = children(process)
    client.stop_channels()
    process.kill()
    wait_until(lambda: all(map(is_gone, crawl)))
    assert project.sql("SELECT ending FROM runs") == [("paused",), ("paused",)]
    assert set(project.endings().values()) == {"success", "pending"}
