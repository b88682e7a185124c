"""What to try for each reason, and wording that the summary, the status and the report share."""

import re
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from gdelt_scraper.outcomes import Reason, Remedy, reasons_for

MOST_NAMED = 3
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
ARCHIVE_ARGUMENT = "-a archive=yes"
_NGRAMS = "-a ngrams=yes"
_PROXIES = "-s ROTATING_PROXY_LIST_PATH=proxies.txt"
# For each reason: what happened, what a second try would do, and its arguments.
_FIXES = {
    Reason.TIMEOUT: ("timed out", "To allow more time", "-a retry=timeout -s DOWNLOAD_TIMEOUT=60"),
    Reason.HTTP_ERROR: ("met a server error", "To try again later", "-a retry=http_error"),
    Reason.RATE_LIMITED: ("met a request to slow down", "To go slower", "-a retry=rate_limited -s DOWNLOAD_DELAY=15"),
    Reason.BLOCKED: ("met a refusal", "To try through proxies", f"-a retry=blocked {_PROXIES}"),
    Reason.CONSENT_WALL: ("showed a consent page", "To try from another region", f"-a retry=consent_wall {_PROXIES}"),
    Reason.TOO_SHORT: ("had little text", "To accept short news", "-a retry=too_short -s GDELT_MIN_TEXT_LENGTH=150"),
    Reason.INTERNAL_ERROR: ("met an error in the crawler itself", "To try again", "-a retry=internal_error"),
}


def program() -> str:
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
    needs_folder = not (on_path and Path(on_path).parent == Path(path).parent)
    return shlex.join([path if needs_folder else name, *rest])


def fit_for_terminal(line: str) -> str:
    """A page's text must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", line)


def count_of(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """With one decimal, or with as many more as keep it from rounding to none or to all."""
    texts = (f"{share:.{decimals}%}" for decimals in range(1, 12))
    return next((text for text in texts if share in (0, 1) or float(text[:-1]) not in (0, 100)), f"{share:.1%}")


def listed(names: Iterable[str], last_joint: str = "and") -> str:
    *first, last = names
    return f"{', '.join(first)} {last_joint} {last}" if first else last


def some_of(names: Iterable[str]) -> str:
    names = list(names)
    rest = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + rest


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.0f} s"


def recovery_arguments(reason: str) -> str | None:
    """The arguments of the crawl that may recover URLs with this reason."""
    if reason in _FIXES:
        return _FIXES[Reason(reason)][-1]
    return ARCHIVE_ARGUMENT if reason in reasons_for(Remedy.ARCHIVE) else None


def advice(
    reasons: Counter[str], pending: int, unasked_of_archive: Counter[str], command: str, *, may_rebuild: bool
) -> list[str]:
    """For each kind of URL that is left, what happened and how to run `command` again."""
    steps = [f"This run left {count_of(pending, 'URL')} pending. To go on, run {command}."] if pending else []
    refused = {name: count for name, count in unasked_of_archive.items() if name not in reasons_for(Remedy.ARCHIVE)}
    if gone := unasked_of_archive.total() - sum(refused.values()):
        urls = count_of(gone, "URL")
        steps.append(f"{urls} may be in the Wayback Machine. To look there, run {command} with {ARCHIVE_ARGUMENT}")
    if refused:
        urls, arguments = count_of(sum(refused.values()), "URL"), ",".join([ARCHIVE_ARGUMENT, *sorted(refused)])
        steps.append(
            f"{urls} that a site would not show may be in the Wayback Machine. "
            f"To look there, run {command} with {arguments}"
        )
    if may_rebuild:
        steps.append(f"Pages that are gone may be in GDELT's Web NGrams. To look there, run {command} with {_NGRAMS}")
    for reason, (what, aim, arguments) in _FIXES.items():
        if reasons[reason]:
            steps.append(f"{count_of(reasons[reason], 'URL')} {what}. {aim}, run {command} with {arguments}")
    return steps
