"""How long a page says that its story is."""

import re

from gdelt_scraper.extraction.page.blocks import Block
from gdelt_scraper.extraction.page.document import Document

_COUNT_META = re.compile(r"word[-_]?count$")
_COUNT_IN_SCRIPT = re.compile(rb"""ord_?[cC]ount\\?["']?: ?\\?["']?(\d{1,6})\b""")
_DURATION = re.compile(r"PT(\d{1,3})M")
_MINUTES = re.compile(r"(?<![\d:.])(\d\d?)\W{0,2}(?:min|мин|хв|perc|dakika|dk\b|menit|phút|λεπτ|دق|דק|分|분)")
_READING = re.compile(
    r"read|\bles|lect[uo]|lettura|leitura|lees|l[äæ]s|luku|czyt|čten|čita|citi|olvas|okuma|baca|đọc|чтен|чита|ανάγνωσ"
    r"|قراء|קריאה|[读讀読읽]"
)
_LONGEST_LINE = 100


def words_in_markup(document: Document) -> int | None:
    metas = (values[0] for name, values in document.metas.items() if _COUNT_META.search(name))
    counts = (str(count) for count in (document.article.get("wordCount"), *metas))
    return next((int(count) for count in counts if count.isdecimal() and len(count) < 7 and int(count)), None)


def words_in_script(document: Document) -> int | None:
    """Where there are several counts, some are of other stories."""
    counts = set(map(int, _COUNT_IN_SCRIPT.findall(document.page.body)))
    return counts.pop() if len(counts) == 1 else None


def reading_minutes(document: Document, lines: list[Block]) -> int | None:
    """`lines` are those by the headline."""
    if declared := _DURATION.match(str(document.article.get("timeRequired"))):
        return int(declared[1])
    labels = [f"{document.meta(f'twitter:label{n}')} {document.meta(f'twitter:data{n}')}" for n in (1, 2)]
    shown = [line.text for line in lines if line.length <= _LONGEST_LINE and not line.is_link]
    for text in map(str.lower, labels + shown):
        if (minutes := _MINUTES.search(text)) and _READING.search(text):
            return int(minutes[1])
    return None
