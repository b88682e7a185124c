"""What travels between the user's machine and a task. Dask prints a task's arguments, so these show nothing."""

from dataclasses import dataclass, field

from gdelt_scraper.frontier.record import SiteRecord
from gdelt_scraper.ingest.batches import Rows


@dataclass(frozen=True)
class Pace:
    """What one task learnt of a site, for the next. Times are spans, since the machines' clocks may differ."""

    delay: float
    wait: float = 0
    refusals: int = 0
    record: SiteRecord = field(default_factory=SiteRecord)


@dataclass(frozen=True, repr=False)
class RunSettings:
    """The same for all of a run's tasks."""

    heartbeat_key: str
    versions: dict[str, str]
    settings: dict[str, object]
    site_rules: bytes | None
    # These say how long a URL may still need if it is begun as its batch's time ends.
    tries: int
    timeout: float


@dataclass(frozen=True)
class Instructions:
    """What a task's crawl is told, beside its rows and settings."""

    # For how long it may begin URLs.
    seconds: float
    paces: dict[str, Pace]
    # A URL of each of a few sites that have answered, to tell dead sites from a worker with no network.
    witnesses: dict[str, str]
    heartbeat_timeout: float


@dataclass(frozen=True, repr=False)
class Batch:
    run_settings: RunSettings
    instructions: Instructions
    urls: Rows


@dataclass(frozen=True)
class Report:
    """What a task's crawl tells, beside its rows."""

    paces: dict[str, Pace] = field(default_factory=dict)
    witnesses: dict[str, str] = field(default_factory=dict)
    # URLs that were visited, and came to no outcome.
    unfinished: frozenset[str] = frozenset()
    # As the end of the sentence "The last batch ...".
    why_unfinished: str = "ran out of time. A longer --batch-seconds may help."
    warnings: tuple[str, ...] = ()
    error: str | None = None
    has_no_network: bool = False
    # The fewest visits at once that its connection bore, if that was slow.
    fewest_visits: int | None = None


@dataclass(frozen=True, repr=False)
class BatchResult:
    """What a task sends back."""

    worker: str
    report: Report
    tables: dict[str, Rows] = field(default_factory=dict)
    warc_files: dict[str, bytes] = field(default_factory=dict)
    was_paused: bool = False
    # Its worker was retiring, so it was also sent as a parcel.
    is_parcel: bool = False

    @property
    def ended_urls(self) -> set[str]:
        return {row["url"] for row in self.tables.get("urls", ()) if row["status"] != "pending"}
