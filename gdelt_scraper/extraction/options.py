"""What the user can set about extraction."""

from dataclasses import dataclass

MODEL = "model"
EXTRACTOR_NAMES = (MODEL, "trafilatura", "newspaper3k")


@dataclass(frozen=True)
class Options:
    min_length: int = 300
    extractors: tuple[str, ...] = EXTRACTOR_NAMES
