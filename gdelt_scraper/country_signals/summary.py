"""One pass over a GKG file gives every country's picture."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from gdelt_scraper.sources.gkg.records import Flag, Place, Record

Signals = dict[str, Any]

_TOP = 10
_SAMPLE_SIZE = 5
_WHOLE_COUNTRY = 1


@dataclass
class Picture:
    """The articles that mention a place in one country."""

    urls: list[str] = field(default_factory=list)
    tones: list[float] = field(default_factory=list)
    themes: Counter[str] = field(default_factory=Counter)
    places: Counter[str] = field(default_factory=Counter)
    counts: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def as_signals(self) -> Signals:
        tones = self.tones
        counts = sorted(self.counts.items(), key=lambda entry: -len(entry[1]))[:_TOP]
        return {
            "articles": len(self.urls),
            "tone": {"mean": round(fmean(tones), 3), "min": min(tones), "max": max(tones)} if tones else None,
            "themes": [{"name": name, "articles": n} for name, n in self.themes.most_common(_TOP)],
            "places": [{"name": name, "articles": n} for name, n in self.places.most_common(_TOP)],
            # Many articles report the same number, so a sum would mislead.
            "counts": [{"type": kind, "articles": len(numbers), "largest": max(numbers)} for kind, numbers in counts],
            "sample_urls": self.urls[:: max(len(self.urls) // _SAMPLE_SIZE, 1)][:_SAMPLE_SIZE],
        }


def summarise(records: Iterable[Record]) -> dict[str, Signals]:
    pictures: defaultdict[str, Picture] = defaultdict(Picture)
    seen = set()
    for record in records:
        if (url := record.url) and url not in seen:
            seen.add(url)
            _add(record, url, pictures)
    return {country: picture.as_signals() for country, picture in pictures.items()}


def _add(record: Record, url: str, pictures: defaultdict[str, Picture]) -> None:
    places: defaultdict[str, list[Place]] = defaultdict(list)
    for place in record.places:
        places[place.country].append(place)
    themes, counts = list(dict.fromkeys(theme.name for theme in record.themes)), record.counts
    tones = [] if Flag.BAD_TONE in record.flags else [record.tone.tone]
    for country in filter(None, places):
        picture = pictures[country]
        picture.urls.append(url)
        picture.tones += tones
        picture.themes.update(themes)
        picture.places.update(list(dict.fromkeys(p.name for p in places[country] if p.kind != _WHOLE_COUNTRY)))
        own = sorted((count for count in counts if count.country == country), key=lambda count: count.number)
        for kind, largest in {count.kind: count.number for count in own}.items():
            picture.counts[kind].append(largest)


def describe(signals: Signals) -> list[str]:
    stale = f" (STALE: {signals['stale_because']})" if signals["stale"] else ""
    lines = [f"{signals['name']} (FIPS {signals['country']}), slot {signals['slot']}{stale}"]
    lines.append(f"Articles: {signals['articles']:,}")
    if signals["tone"]:
        lines.append("Tone: mean {mean:.2f}, from {min:.2f} to {max:.2f}".format(**signals["tone"]))
    sections = {
        "Themes": ["{articles:>7,}  {name}".format(**theme) for theme in signals["themes"]],
        "Places": ["{articles:>7,}  {name}".format(**place) for place in signals["places"]],
        "Counts": ["{articles:>7,}  {type}, at most {largest:,}".format(**count) for count in signals["counts"]],
        "Sample": [f"  {url}" for url in signals["sample_urls"]],
    }
    return lines + [line for title, rows in sections.items() if rows for line in (f"{title}:", *rows)]
