"""The Python API in a real Jupyter kernel."""

import json

import nbformat
import psutil
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient

import gdelt_scraper
from tests.harness import QUICK, ROOT, children, is_gone, wait_until


@pytest.fixture
def kernel(project):
    manager = KernelManager(connection_file=str(project.folder / "kernel.json"))
    manager.start_kernel(cwd=project.folder, env=project.env | {"IPYTHONDIR": str(project.folder / "ipython")})
    yield manager
    manager.shutdown_kernel(now=True)


def test_the_example_notebook_does_a_whole_study(project, kernel):
    notebook = nbformat.read(ROOT / "examples" / "crawl.ipynb", as_version=4)
    next(cell for cell in notebook.cells if cell.cell_type == "code").source += "\nfolder = Path.cwd()"
    again = "corpus.sample(15, by='outlet')\ngdelt_scraper.crawl(db=corpus, settings=settings)"
    notebook.cells += map(
        nbformat.v4.new_code_cell, [again, "corpus.to_pandas(join=seeds);", "print(shares.to_json())"]
    )
    client = NotebookClient(notebook, km=kernel, timeout=300)
    client.execute()
    client.kc.stop_channels()

    *_, figure, repeated, warned, shares = (cell.get("outputs") for cell in notebook.cells)
    printed = "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))
    assert "Sample: 131 of 1,406 URLs" in printed and "0/131 [0 articles" in printed
    assert "image/png" in figure[-1].data
    assert "this run stored 0 articles" in "".join(output.get("text", "") for output in repeated)
    assert "there is no article" in warned[0].text
    totals = project.sql("SELECT outlet_country, round(sum(sample_weight)) FROM urls GROUP BY 1")
    assert totals == [("DE", 304), ("IN", 650), ("KE", 452)]
    share = "total(sample_weight * (instr(full_text, 'drought') > 0)) / total(sample_weight)"
    expected = dict(project.sql(f"SELECT outlet_country, {share} FROM articles GROUP BY 1"))
    assert json.loads(shares[0].text)["Weighted"] == pytest.approx(expected)
    assert not any("sponsored" in text for text in project.texts().values())
    assert "random sample" in (project.folder / "coverage.html").read_text()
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
