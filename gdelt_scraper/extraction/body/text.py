"""An article's text, as one extractor found it."""

from dataclasses import dataclass, field
from functools import cached_property

from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.text import count_words, fair_length


@dataclass
class Body:
    paragraphs: list[str]
    extractor: str
    # The same paragraphs as blocks, where they were found on the page.
    blocks: list[Block] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return "\n\n".join(self.paragraphs)

    @cached_property
    def word_count(self) -> int:
        return count_words(self.text)

    @cached_property
    def length(self) -> int:
        return sum(map(fair_length, self.paragraphs))
