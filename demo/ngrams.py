"""A stand-in for GDELT's Web NGrams, built from what GDELT and its users say of the files."""

import gzip
import json
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from demo.web import Reply, Web

FOLDER = "127.0.0.1/gdeltv3/webngrams/"
Fields = dict[str, Any]


def records_of(
    url: str,
    text: str,
    date: str = "2024-03-01T11:46:00Z",
    *,
    spaced: bool = True,
    window: int = 7,
    wraps: bool = False,
) -> list[Fields]:
    """In the order of the text. With `wraps`, the text's end and a slash stand before its start."""
    units = re.findall(r"\S+" if spaced else r".[\u0300-\u036f\u0e31\u0e34-\u0e3a\u0e47-\u0e4e]*", text)
    lead = [*units[-window:], "/"] if wraps else []
    row, join = lead + units, " ".join if spaced else "".join
    shared = {"date": date, "lang": "en", "type": 1 if spaced else 2}
    return [
        shared
        | {"ngram": row[at], "pos": 10 * (10 * (at - len(lead)) // len(units))}
        | {"pre": join(row[max(at - window, 0) : at]), "post": join(row[at + 1 : at + window + 1]), "url": url}
        for at in range(len(lead), len(row))
        if row[at] != " "
    ]


def file_of(records: Iterable[Fields]) -> bytes:
    return gzip.compress("".join(f"{json.dumps(record)}\n" for record in records).encode(), 1)


def place_of(minute: datetime) -> str:
    return f"{FOLDER}{minute:%Y%m%d%H%M}00.webngrams.json.gz"


def publish(web: Web, seen_at: datetime, texts: dict[str, str]) -> None:
    """Serves the texts of these URLs in a file from just before the time that their seeds have."""
    minute = seen_at - timedelta(minutes=14)
    records = (
        record for url, text in texts.items() for record in records_of(url, text, f"{minute:%Y-%m-%dT%H:%M}:00Z")
    )
    web.add(place_of(minute), Reply(file_of(records), content_type="application/gzip"))
