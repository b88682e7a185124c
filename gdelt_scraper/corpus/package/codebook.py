"""`datapackage.json`, a Frictionless data package. No column gets into a package unless it is described here."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gdelt_scraper.corpus.export import fingerprint
from gdelt_scraper.corpus.package.folder import DESCRIPTOR, id_of, sha256_of
from gdelt_scraper.outcomes import Via
from gdelt_scraper.store import flags

MANIFEST, EXCLUSIONS = "manifest.csv", "exclusions.csv"
MOST_WORDS_IN_TAG = 6

_FLAG = f"({'|'.join(flags.MEANINGS)})"
_FLAGS = "; ".join(f"{name}: {meaning}" for name, meaning in flags.MEANINGS.items())
_NAMES = "The distinct {} that GDELT found, split by semicolons. Empty if it found none, or the seed had none."


def _column(kind: str, description: str, **constraints: object) -> dict[str, Any]:
    return {"type": kind, "description": description} | ({"constraints": constraints} if constraints else {})


MANIFEST_COLUMNS = {
    "article_id": _column(
        "integer", "The article's number in the authors' database. A rebuild numbers its own.", required=True
    ),
    "url": _column("string", "The URL as the seed gave it. Join two corpora on this column.", required=True),
    "source": _column("string", "The source that the seed names, or else the URL's host without www."),
    "site": _column("string", "The URL's registered domain."),
    "headline": _column("string", "The page's headline, or the seed's title for ngrams. Empty if none was found."),
    "authors": _column("array", "The authors' names, as a JSON array, which is empty if none was found."),
    "publish_date": _column(
        "string",
        "The date that the page gives, or else the seed's, in ISO 8601. It is text, since it may be a year, a month, "
        "a day or a time with its offset from UTC. Empty if neither gives one.",
    ),
    "date_source": _column("string", "Where publish_date came from. Empty if unknown.", enum=["page", "seed"]),
    "word_count": _column("integer", "The number of words, estimated for Chinese, Japanese and Thai.", minimum=0),
    "language": _column("string", "The text's language, as an ISO 639-1 code. Empty if unknown."),
    "story_id": _column("integer", "Shared by copies of one story. Empty if the article was not grouped."),
    "tone": _column("number", "The seed's first tone score. GDELT's runs from -100 to 100. Empty if it had none."),
    "gdelt_tone": _column("string", "All the seed's tone scores, split by commas. Empty if it had none."),
    "gdelt_themes": _column("string", "The seed's distinct themes, split by semicolons. Empty if it had none."),
    "seen_at": _column("string", "The seed's date, in ISO 8601, often when GDELT saw the URL. Empty if it had none."),
    "final_url": _column("string", "Where the URL led. Empty if that was not recorded."),
    "fetched_via": _column(
        "string",
        "How the text came. http: from the site; browser: from the site, rendered in Chromium; archive: from a web "
        "archive; import: from a page saved earlier; ngrams: rebuilt from GDELT's Web NGrams. Empty if not recorded.",
        enum=list(Via),
    ),
    "captured_at": _column("datetime", "When the site served this copy. Empty if that was not recorded."),
    "extraction_ts": _column("datetime", "When the text was extracted. Empty if that was not recorded."),
    "text_hash": _column(
        "string",
        "The SHA-256 of the text in UTF-8, after Unicode's NFKC, case folding and one space between words.",
        required=True,
        pattern="[0-9a-f]{64}",
    ),
    "run_id": _column("integer", "The crawl that first stored the article. Empty if none did, or none was recorded."),
    "publish_day": _column("date", "The day of publish_date in the publisher's time zone. Empty if it names no day."),
    "flags": _column(
        "string",
        f"Reasons for doubt, split by semicolons. Empty if there is none. {_FLAGS}.",
        pattern=f"{_FLAG}(;{_FLAG})*",
    ),
    "section": _column("string", "The site's name for the section, or several split by semicolons. Empty if none."),
    "tags": _column("array", f"The page's tags of up to {MOST_WORDS_IN_TAG} words, as a JSON array, perhaps empty."),
    "canonical_url": _column("string", "The address that the page calls its own. Empty if it declares none."),
    "outlet": _column("string", "The URL's host without www., m., amp. and their like."),
    "outlet_country": _column(
        "string", "The outlet's country, as an ISO 3166 code. NA is Namibia. Empty if unknown.", pattern="[A-Z]{2}"
    ),
    "seed_language": _column("string", "The language that the seed gives, as an ISO 639-1 code. Empty if none."),
    "gdelt_persons": _column("string", _NAMES.format("persons")),
    "gdelt_organisations": _column("string", _NAMES.format("organisations")),
    "gdelt_places": _column("string", _NAMES.format("places")),
    "sample_weight": _column(
        "number",
        "How many of the authors' URLs this one stands for. Empty unless it was drawn for a sample.",
        minimum=1,
    ),
    "text_fingerprint": _column(
        "string",
        "A version, the text's length and a MinHash of its pairs of words. It shows whether another text is nearly "
        "the same, and no text can be recovered from it.",
        required=True,
        pattern=fingerprint.PATTERN,
    ),
    "seed_title": _column("string", "The title that the seed gives. Empty if it had none."),
    "sample_group": _column("string", "The stratum that the URL was in when a sample was drawn. Empty if in none."),
}
EXCLUSION_COLUMNS = {
    "url": _column("string", "The URL, as the seed gave it.", required=True),
    "why": _column("string", "The authors' grounds, in their own words."),
}
PART_COLUMNS = {name: MANIFEST_COLUMNS[name] for name in ("url", "seen_at")}

_CONVENTIONS = (
    "A seed is the row of the authors' input, such as one of GDELT's tables, that gave a URL. An empty cell is a "
    "missing value. A text that a spreadsheet would run as a formula has an apostrophe in front."
)
_MEDIA_TYPES = {".csv": "text/csv", ".json": "application/json", ".toml": "application/toml"}
_DIALECT = {"delimiter": ",", "quoteChar": '"', "doubleQuote": True, "skipInitialSpace": False}


def write_descriptor(folder: Path, resources: Mapping[str, str], facts: Mapping[str, object]) -> None:
    """`resources` describes each file of data. The prose has no hash here, so that its authors may edit it."""
    descriptor = {
        "name": "news-corpus",
        "title": "A corpus of news articles, without their texts",
        "description": _CONVENTIONS,
        **facts,
        "resources": [_resource(folder / name, description) for name, description in resources.items()],
    }
    text = json.dumps({"id": id_of(folder, descriptor), **descriptor}, indent=2, ensure_ascii=False)
    (folder / DESCRIPTOR).write_text(f"{text}\n", encoding="utf-8")


def _resource(path: Path, description: str) -> dict[str, object]:
    resource: dict[str, object] = {
        "name": path.stem,
        "path": path.name,
        "description": description,
        "format": path.suffix[1:],
        "mediatype": _MEDIA_TYPES[path.suffix],
        "encoding": "utf-8",
        "bytes": path.stat().st_size,
        "hash": f"sha256:{sha256_of(path)}",
    }
    if path.suffix != ".csv":
        return resource
    columns = {MANIFEST: MANIFEST_COLUMNS, EXCLUSIONS: EXCLUSION_COLUMNS}.get(path.name, PART_COLUMNS)
    schema = {"fields": [{"name": name, **column} for name, column in columns.items()], "missingValues": [""]}
    return resource | {"profile": "tabular-data-resource", "dialect": _DIALECT, "schema": schema}
