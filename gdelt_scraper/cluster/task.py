"""What a worker runs: an ordinary crawl of one batch, in a process of its own and on the worker's own disk."""

import json
import pickle
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Worker, get_worker

from gdelt_scraper.api.parent import Child
from gdelt_scraper.cluster import extension, heartbeat, parcels
from gdelt_scraper.cluster.messages import Batch, BatchResult, Report
from gdelt_scraper.cluster.versions import difference, versions_here
from gdelt_scraper.errors import UserError
from gdelt_scraper.extensions import relay
from gdelt_scraper.ingest import batches
from gdelt_scraper.store import database
from gdelt_scraper.store.kept import pages

_DATABASE = "batch.db"
_SECONDS_FOR_RENDERS = 60
_RETIRED_TOO_SOON = "had finished no URL when its worker retired. Give the workers a longer --lifetime."


def crawl_batch(batch: Batch) -> BatchResult:
    worker = get_worker()
    key = str(worker.get_current_task())
    result = _run(batch, worker, on_pause=lambda: parcels.announce_if_retiring(worker, key))
    if not parcels.is_retiring(worker):
        return result
    result = replace(result, is_parcel=True)
    if not result.ended_urls:
        # Its URLs count as begun, or workers that always retire this soon would be sent them for ever.
        urls = frozenset(row["url"] for row in batch.urls)
        report = replace(result.report, unfinished=urls, why_unfinished=_RETIRED_TOO_SOON)
        result = replace(result, report=report, was_paused=False)
    parcels.send(worker, key, result)
    return result


def _run(batch: Batch, worker: Worker, on_pause: Callable[[], None]) -> BatchResult:
    # The worker may have been started again since the command saw it, at the same address.
    if problem := difference(batch.run_settings.versions, versions_here()):
        return BatchResult(worker.address, Report(error=problem))
    listener = heartbeat.HeartbeatListener(
        worker, batch.run_settings.heartbeat_key, batch.instructions.heartbeat_timeout
    )
    if not listener.wait_for_command():
        return BatchResult(worker.address, Report(), was_paused=True)
    try:
        with TemporaryDirectory(dir=worker.local_directory, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            was_paused, error = _crawl(_prepare(batch, folder), folder, listener, on_pause)
            return _read_result(folder, worker.address, was_paused, error)
    except (OSError, UserError) as error:
        return BatchResult(worker.address, Report(error=str(error)))


def _prepare(batch: Batch, folder: Path) -> str:
    """Returns the request for the crawl's process."""
    with database.opened(folder / _DATABASE, create=True) as db:
        batches.lay_out(db, batch.urls)
    (folder / extension.INSTRUCTIONS_FILE).write_bytes(pickle.dumps(batch.instructions))
    heartbeat.beat_in(folder)
    longest_delay = max(pace.delay for pace in batch.instructions.paces.values())
    overtime = batch.run_settings.tries * (batch.run_settings.timeout + longest_delay) + _SECONDS_FOR_RENDERS
    settings = batch.run_settings.settings | {
        extension.FOLDER: str(folder),
        relay.ERRORS: True,
        "LOG_LEVEL": "WARNING",
        "CLOSESPIDER_TIMEOUT": batch.instructions.seconds + overtime,
    }
    if batch.run_settings.site_rules is not None:
        (rules := folder / "rules.toml").write_bytes(batch.run_settings.site_rules)
        settings["GDELT_SITE_RULES"] = str(rules)
    return json.dumps({"arguments": {"db": str(folder / _DATABASE)}, "settings": settings})


def _crawl(
    request: str, folder: Path, listener: heartbeat.HeartbeatListener, on_pause: Callable[[], None]
) -> tuple[bool, str | None]:
    """Whether it had to be paused, and its error. If this worker dies, the crawl sees its input end, and stops."""
    child = Child()
    try:
        child.tell(request)
        while child.is_running and listener.hears_command():
            heartbeat.beat_in(folder)
            time.sleep(heartbeat.BEAT_SECONDS)
        was_paused = child.is_running
        child.let_go()
        on_pause()
        child.follow()
    finally:
        child.kill()
    return was_paused, child.error()


def _read_result(folder: Path, worker: str, was_paused: bool, error: str | None) -> BatchResult:
    """The rows of a crawl that broke are dropped, since some of its failures may be this machine's."""
    if not (folder / extension.REPORT_FILE).exists():
        report = Report(error=None if was_paused else error or "The crawl ended before it had begun.")
        return BatchResult(worker, report, was_paused=was_paused)
    report = pickle.loads((folder / extension.REPORT_FILE).read_bytes())
    if report.error and not report.has_no_network:
        return BatchResult(worker, report)
    with database.read_only(folder / _DATABASE) as db:
        tables = batches.gather(db)
    files = {path.name: path.read_bytes() for path in pages.folder_for(folder / _DATABASE, None).glob("*.warc.gz")}
    return BatchResult(worker, report, tables, files, was_paused)
