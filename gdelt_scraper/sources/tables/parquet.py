"""Reads the rows of a Parquet file."""

from collections.abc import Iterator, Sequence
from typing import Any

from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.decoding import text_of
from gdelt_scraper.sources.files import SeedFile

_ROWS_PER_BATCH = 2000


def parquet_rows(file: SeedFile) -> Iterator[Sequence[Any]]:
    """The first row is the header."""
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise UserError(f"Reading {file} needs pyarrow. Install it: pip install pyarrow") from error
    with file.open() as stream:
        try:
            table = pyarrow.parquet.ParquetFile(stream)
            yield table.schema_arrow.names
            for batch in table.iter_batches(_ROWS_PER_BATCH):
                yield from zip(*(map(_value, column.to_pylist()) for column in batch.columns), strict=True)
        except (pyarrow.ArrowException, ValueError) as error:
            raise UserError(f"Cannot read {file} as Parquet: {str(error).rstrip('.')}. Export it again.") from error


def _value(cell: object) -> object:
    if isinstance(cell, bytes):
        return text_of(cell)
    return None if cell != cell else cell  # only NaN differs from itself
