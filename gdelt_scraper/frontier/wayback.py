"""The Wayback Machine's URLs and answers."""

import json
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urlencode, urljoin

from gdelt_scraper.sources.dates import iso_date

# Only a real capture has this header, even where it replays a 404 or a redirect.
CAPTURE_HEADER = "Memento-Datetime"
_CAPTURE = re.compile(r"/web/(\d{1,14})(?:[a-z]{2}_)?/(.+)")
_INDEX_PATH = "/cdx/search/cdx?"
_MOST_LISTED = 500
_BEFORE_ANY_CAPTURE = "19960101000000"


def stamp_for(date: str | None) -> str:
    """With no date, the first capture is the likeliest to show the article."""
    digits = re.sub(r"\D", "", date or "")[:14]
    stamp = digits + "00000101000000"[len(digits) :]
    try:
        _moment(stamp)
    except ValueError:
        return _BEFORE_ANY_CAPTURE
    return stamp


def capture_url(archive: str, stamp: str, url: str) -> str:
    """`id_` asks for the original bytes, without the archive's toolbar."""
    return f"{archive}/web/{stamp}id_/{url}"


def split_capture(url: str) -> tuple[str, str] | None:
    """A capture's time stamp and original URL."""
    match = _CAPTURE.search(url)
    return (match[1], re.sub("^(https?):/+", r"\1://", match[2])) if match else None


def redirect_inside(archive: str, current: str, location: str) -> str:
    """Where a redirect leads within the archive. One that a capture replays must not reach the live site."""
    stamp, original = split_capture(current) or (None, current)
    if stamp is None:
        return urljoin(current, location)
    return capture_url(archive, *(split_capture(location) or (stamp, urljoin(original, location))))


def captured_at(header: str, stamp: str) -> str:
    try:
        return parsedate_to_datetime(header).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except ValueError:
        return iso_date(stamp) or stamp


def index_url(archive: str, url: str) -> str:
    query = {"url": url, "output": "json", "fl": "timestamp,original,statuscode", "filter": "statuscode:200"}
    return archive + _INDEX_PATH + urlencode({**query, "limit": _MOST_LISTED})


def good_captures(index: bytes) -> tuple[tuple[str, str], ...]:
    """The time stamp and URL of each good capture in an index answer. Raises ValueError if it is not one."""
    try:
        rows = json.loads(index or b"[]")[1 : _MOST_LISTED + 1]
        return tuple((stamp, url) for stamp, url, status in rows if str(status) == "200" and _moment(stamp))
    except (TypeError, KeyError, RecursionError) as error:
        raise ValueError("not a list of captures") from error


def nearest(captures: list[tuple[str, str]], stamp: str) -> tuple[str, str] | None:
    return min(captures, key=lambda capture: abs(_moment(capture[0]) - _moment(stamp)), default=None)


def _moment(stamp: str) -> datetime:
    return datetime.strptime(stamp, "%Y%m%d%H%M%S")
