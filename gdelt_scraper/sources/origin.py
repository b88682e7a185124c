"""What a paper must say of a seed file: its hash, and the filters and dates of its seeds."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from gdelt_scraper.items import Seed
from gdelt_scraper.sources.files import naming_errors

# The hash runs beside the reading, and must wait for the interpreter after each chunk. So chunks are large.
_CHUNK_BYTES = 2**23
_FILTERS = ("country", "outlet_country", "theme", "title", "domain", "since", "until", "shard")


def filters_in(arguments: Mapping[str, object]) -> dict[str, object]:
    return {name: arguments[name] for name in _FILTERS if arguments.get(name)}


def sha256_of(path: Path) -> str:
    """Of the file as it lies on the disk, zipped or not, so that `sha256sum` gives the same."""
    digest, chunk = hashlib.sha256(), memoryview(bytearray(_CHUNK_BYTES))
    with naming_errors(path), path.open("rb", buffering=0) as stream:
        while size := stream.readinto(chunk):
            digest.update(chunk[:size])
    return digest.hexdigest()


@dataclass
class DateSpan:
    first: str | None = None
    last: str | None = None

    def watching(self, seeds: Iterable[Seed]) -> Iterator[Seed]:
        for seed in seeds:
            if date := seed.publish_date:
                self.first, self.last = min(date, self.first or date), max(date, self.last or date)
            yield seed
