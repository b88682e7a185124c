"""The rows of the report's bar charts. Each but that of themes has every URL or article once, so it adds up."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from gdelt_scraper.advice import count_of, percent
from gdelt_scraper.corpus.report.exact import KeptAndLost
from gdelt_scraper.corpus.report.groups import COUNTRY, DATE, LANGUAGE, SITE, THEME, TONE, TONES, Grouping
from gdelt_scraper.corpus.report.losses import Losses
from gdelt_scraper.corpus.report.periods import gap_between
from gdelt_scraper.corpus.report.texts import LENGTHS, Texts
from gdelt_scraper.corpus.report.wording import share_lost
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store.samples import UNKNOWN

_MOST_BARS = 12
_WAYS = {
    Via.HTTP.value: "From the site",
    Via.BROWSER.value: "From the site, in a browser",
    Via.ARCHIVE.value: "From the Wayback Machine",
    Via.IMPORT.value: "Imported",
    Via.NGRAMS.value: "Rebuilt from Web NGrams",
}


@dataclass(frozen=True)
class Bar:
    label: str
    figure: str
    # None for a row that pools many or lacks the value, whose bar would dwarf the others.
    urls: KeptAndLost | None


@dataclass(frozen=True)
class Chart:
    title: str
    bars: list[Bar]
    note: str = ""

    @property
    def longest(self) -> int:
        return max(bar.urls.total for bar in self.bars if bar.urls)


def loss_charts(losses: Losses) -> Iterator[Chart]:
    """For each grouping of which the seeds say anything."""
    known = {grouping: groups for grouping, groups in losses.groups.items() if groups.keys() - {UNKNOWN}}
    if DATE in known:
        yield Chart("By the seed's date", list(_over_time(known[DATE])))
    for grouping, title in ((SITE, "By site"), (COUNTRY, "By the outlet's country")):
        if grouping in known:
            yield Chart(title, _largest(grouping, known[grouping], _MOST_BARS))
    if LANGUAGE in known:
        yield Chart("By the seed's language", _largest(LANGUAGE, known[LANGUAGE], len(known[LANGUAGE])))
    if TONE in known:
        yield Chart("By tone", [_bar(name, known[TONE][name]) for name in (*TONES, UNKNOWN) if name in known[TONE]])
    if THEME in known:
        yield Chart(
            "By theme", _largest(THEME, known[THEME], _MOST_BARS), "A URL can have many themes, so rows overlap."
        )


def _bar(label: str, urls: KeptAndLost) -> Bar:
    return Bar(label, share_lost(urls), None if label == UNKNOWN else urls)


def _over_time(periods: dict[str, KeptAndLost]) -> Iterator[Bar]:
    for period, following in pairwise([*periods, UNKNOWN]):
        yield _bar(period, periods[period])
        if gap := gap_between(period, following):
            yield Bar(gap, "none kept or lost", None)


def _largest(grouping: Grouping, groups: dict[str, KeptAndLost], most: int) -> list[Bar]:
    names = sorted(groups.keys() - {UNKNOWN}, key=lambda name: (-groups[name].total, name))
    bars = [_bar(grouping.label(name), groups[name]) for name in names[:most]]
    if rest := [groups[name] for name in names[most:]]:
        label = count_of(len(rest), f"other {grouping.noun}", f"other {grouping.plural}")
        bars.append(Bar(label, "not shown" if grouping is THEME else share_lost(sum(rest, KeptAndLost())), None))
    if UNKNOWN in groups:
        bars.append(_bar(UNKNOWN, groups[UNKNOWN]))
    return bars


def text_charts(texts: Texts) -> list[Chart]:
    def chart(title: str, counts: Counter[str], order: Iterable[str], label: Callable[[str], str] = str) -> Chart:
        figures = {name: f"{counts[name]:,} ({percent(counts[name] / texts.total)})" for name in order}
        return Chart(title, [Bar(label(name), figure, KeptAndLost(counts[name])) for name, figure in figures.items()])

    return [
        chart("Where the text came from", texts.vias, dict(texts.vias.most_common()), lambda via: _WAYS.get(via, via)),
        chart("Length in words", texts.lengths, dict.fromkeys([*LENGTHS, *texts.lengths])),
        chart("Language of the text", texts.languages, dict(texts.languages.most_common()), LANGUAGE.label),
    ]
