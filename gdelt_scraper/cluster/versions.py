"""What must be the same on every machine, for the record of a run to be true of all its articles."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import gdelt_scraper
from gdelt_scraper.extraction.options import Options
from gdelt_scraper.extraction.versions import extractor_versions

_HASH_DIGITS = 12


def versions_here() -> dict[str, str]:
    """The code is hashed, since two checkouts may differ under one version number."""
    sources = sorted(Path(gdelt_scraper.__file__).parent.rglob("*.py"), key=Path.as_posix)
    code = hashlib.sha256("".join(path.read_text(encoding="utf-8") for path in sources).encode()).hexdigest()
    extractors = extractor_versions(Options())
    ours = f"{gdelt_scraper.__version__} (code {code[:_HASH_DIGITS]})"
    return {"gdelt-scraper": ours, **extractors}


def difference(ours: Mapping[str, str], theirs: object) -> str | None:
    """`theirs` is what `versions_here` gave on the other machine, or the error that it raised."""
    fix = "Install the same checkout and requirements there."
    if not isinstance(theirs, Mapping):
        return f"It has another version of gdelt-scraper, or none ({theirs!r}). {fix}"
    for name, version in ours.items():
        if theirs.get(name) != version:
            return f"It has another version of {name}, {theirs.get(name)}, where this machine has {version}. {fix}"
    return None
