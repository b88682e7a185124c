"""What to try for each reason, and wording that the summary, the status and the report share."""

import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from gdelt_scraper.outcomes import Reason, Remedy, reasons_for

MOST_NAMED = 3
_ARCHIVE = "-a archive=yes"
_FIXES = {
    Reason.TIMEOUT: ("timed out", "-a retry=timeout -s DOWNLOAD_TIMEOUT=60"),
    Reason.HTTP_ERROR: ("met a server error", "-a retry=http_error"),
    Reason.RATE_LIMITED: ("asked for a slower pace", "-a retry=rate_limited -s DOWNLOAD_DELAY=15"),
    Reason.BLOCKED: ("may open to another address", "-a retry=blocked -s ROTATING_PROXY_LIST_PATH=proxies.txt"),
    Reason.CONSENT_WALL: (
        "may open to another region",
        "-a retry=consent_wall -s ROTATING_PROXY_LIST_PATH=proxies.txt",
    ),
    Reason.TOO_SHORT: ("may be briefs", "-a retry=too_short -s GDELT_MIN_TEXT_LENGTH=150"),
    Reason.INTERNAL_ERROR: ("met a fault of ours", "-a retry=internal_error"),
}


def program(*, with_folder: bool = True) -> str:
    """What a hint starts with: the words that started this command or, from Python, words that work in a shell."""
    started = Path(sys.argv[0])
    if started.stem in ("scrapy", "gdelt-scraper"):
        path, rest = sys.argv[0], []
    elif started.parts[-2:] in (("scrapy", "__main__.py"), ("gdelt_scraper", "__main__.py")):
        path, rest = sys.orig_argv[0], ["-m", started.parent.name]
    else:
        path, rest = sys.executable, ["-m", "gdelt_scraper"]
    name = Path(path).name
    on_path = shutil.which(name)
    needs_folder = with_folder and not (on_path and Path(on_path).parent == Path(path).parent)
    return shlex.join([path if needs_folder else name, *rest])


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Iterable[str]) -> str:
    listed = list(names)
    rest = f" and {len(listed) - MOST_NAMED:,} more" if len(listed) > MOST_NAMED else ""
    return ", ".join(listed[:MOST_NAMED]) + rest


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.0f} s"


def recovery_arguments(reason: str) -> str | None:
    """The arguments of the crawl that may recover URLs with this reason."""
    if reason in _FIXES:
        return _FIXES[Reason(reason)][1]
    return _ARCHIVE if reason in reasons_for(Remedy.ARCHIVE) else None


def advice(reasons: Counter[str], pending: int, unasked_of_archive: int) -> list[tuple[str, str]]:
    """Pairs of what is left and how to run the crawl again."""
    steps = [(f"{count_of(pending, 'URL')} still pending", "as it is")] if pending else []
    if unasked_of_archive:
        steps.append((f"{count_of(unasked_of_archive, 'URL')} may be in the Wayback Machine", f"with {_ARCHIVE}"))
    for reason, (what, arguments) in _FIXES.items():
        if reasons[reason]:
            steps.append((f"{count_of(reasons[reason], 'URL')} {what}", f"with {arguments}"))
    return steps
