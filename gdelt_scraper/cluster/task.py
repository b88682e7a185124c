"""What a worker runs: an ordinary crawl of one batch, in a process of its own and on the worker's own disk."""

import json
import pickle
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import get_worker

from gdelt_scraper.api.parent import Child
from gdelt_scraper.cluster import handover, pulse
from gdelt_scraper.cluster.lease import BEAT_SECONDS, Tenancy
from gdelt_scraper.cluster.messages import Batch, Harvest, Report
from gdelt_scraper.cluster.versions import difference, versions_here
from gdelt_scraper.errors import UserError
from gdelt_scraper.extensions import relay
from gdelt_scraper.ingest import batches
from gdelt_scraper.store import database
from gdelt_scraper.store.kept import pages

_DATABASE = "batch.db"
_SECONDS_FOR_RENDERS = 60


def crawl_batch(batch: Batch) -> Harvest:
    worker = get_worker()
    # Dask may replay a task on a worker that the command has turned down, or not yet seen.
    if problem := difference(batch.orders.versions, versions_here()):
        return Harvest(worker.address, Report(error=problem))
    tenancy = Tenancy(worker, batch.orders.lease)
    if not tenancy.begins():
        return Harvest(worker.address, Report(), was_paused=True)
    try:
        with TemporaryDirectory(dir=worker.local_directory, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            was_paused, error = _crawl(_prepare(batch, folder), folder, tenancy)
            return _harvest(folder, worker.address, was_paused, error)
    except (OSError, UserError) as error:
        return Harvest(worker.address, Report(error=str(error)))


def _prepare(batch: Batch, folder: Path) -> str:
    """Returns the request for the crawl's process."""
    with database.opened(folder / _DATABASE, create=True) as db:
        batches.lay_out(db, {"urls": batch.urls})
    (folder / handover.BRIEF_FILE).write_bytes(pickle.dumps(batch.brief))
    pulse.beat(folder)
    longest_delay = max(pace.delay for pace in batch.brief.paces.values())
    overtime = batch.orders.tries * (batch.orders.timeout + longest_delay) + _SECONDS_FOR_RENDERS
    settings = batch.orders.settings | {
        handover.FOLDER: str(folder),
        relay.ERRORS: True,
        "LOG_LEVEL": "WARNING",
        "CLOSESPIDER_TIMEOUT": batch.brief.seconds + overtime,
    }
    if batch.orders.site_rules is not None:
        (rules := folder / "rules.toml").write_bytes(batch.orders.site_rules)
        settings["GDELT_SITE_RULES"] = str(rules)
    return json.dumps({"arguments": {"db": str(folder / _DATABASE)}, "settings": settings})


def _crawl(request: str, folder: Path, tenancy: Tenancy) -> tuple[bool, str | None]:
    """Whether it had to be paused, and its error. If this worker dies, the crawl sees its input end, and stops."""
    child = Child()
    try:
        child.tell(request)
        while child.is_running and tenancy.holds():
            pulse.beat(folder)
            time.sleep(BEAT_SECONDS)
        was_paused = child.is_running
        child.let_go()
        child.follow()
    finally:
        child.kill()
    return was_paused, child.error()


def _harvest(folder: Path, worker: str, was_paused: bool, error: str | None) -> Harvest:
    """The rows of a crawl that broke are dropped, since some of its failures may be this machine's."""
    if not (folder / handover.REPORT_FILE).exists():
        report = Report(error=None if was_paused else error or "The crawl ended before it had begun.")
        return Harvest(worker, report, was_paused=was_paused)
    report = pickle.loads((folder / handover.REPORT_FILE).read_bytes())
    if report.error and not report.has_no_network:
        return Harvest(worker, report)
    with database.read_only(folder / _DATABASE) as db:
        tables = batches.gather(db)
    files = {path.name: path.read_bytes() for path in pages.folder_for(folder / _DATABASE, None).glob("*.warc.gz")}
    return Harvest(worker, report, tables, files, was_paused)
