"""Loading modules without Python's garbage collector, whose walks over them take a quarter of a short command."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_modules() -> Iterator[None]:
    """What exists by the end of the block stays for good, so the collector never walks it, not even at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
