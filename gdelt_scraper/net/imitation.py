"""Which browser a user agent claims to be, so that the handshake and the other headers can say the same."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import permutations
from typing import get_args

from curl_cffi import BrowserTypeLiteral

# The first that fits counts, since Chrome's agent names Safari too.
_FAMILIES = {"firefox": r"Firefox/(\d+)", "chrome": r"Chrome/(\d+)", "safari": r"Version/(\d+).*Safari/"}
_PLATFORMS = {"Android": "Android", "Windows": "Windows", "Mac OS X": "macOS", "CrOS": "Chrome OS"}


@dataclass(frozen=True)
class Imitation:
    agent: str
    # curl_cffi's name for the handshake and the standing headers.
    target: str
    # What a Chromium says of itself in its client hints. Other browsers send none.
    brands: tuple[tuple[str, str], ...]
    platform: str
    is_mobile: bool

    @property
    def client_hints(self) -> dict[str, str]:
        if not self.brands:
            return {}
        return {
            "sec-ch-ua": ", ".join(f'"{brand}";v="{version}"' for brand, version in self.brands),
            "sec-ch-ua-mobile": "?1" if self.is_mobile else "?0",
            "sec-ch-ua-platform": f'"{self.platform}"',
        }


@cache
def known_releases(family: str) -> dict[int, str]:
    """The desktop releases whose handshake curl_cffi has, oldest first."""
    # Safari 18.4 is named safari184.
    pattern = r"safari(\d\d)\d" if family == "safari" else rf"{family}(\d+)"
    matches = (re.fullmatch(pattern, target) for target in get_args(BrowserTypeLiteral))
    return dict(sorted((int(match[1]), match[0]) for match in matches if match))


@lru_cache(maxsize=256)
def imitation_of(agent: str) -> Imitation | None:
    for family, pattern in _FAMILIES.items():
        if match := re.search(pattern, agent):
            version, releases = int(match[1]), known_releases(family)
            nearest = min(releases, key=lambda release: abs(release - version))
            product = "Microsoft Edge" if "Edg" in agent else "Google Chrome"
            brands = _brands(version, product) if family == "chrome" else ()
            platform = next((name for sign, name in _PLATFORMS.items() if sign in agent), "Linux")
            return Imitation(agent, releases[nearest], brands, platform, "Mobile" in agent)
    return None


def _brands(version: int, product: str) -> tuple[tuple[str, str], ...]:
    """Chromium adds a made-up brand and shuffles the list, both by its major version."""
    marks = " (:-./);=?_"
    made_up = f"Not{marks[version % 11]}A{marks[(version + 1) % 11]}Brand", ("8", "99", "24")[version % 3]
    places = list(permutations(range(3)))[version % 6]
    brands = (made_up, ("Chromium", str(version)), (product, str(version)))
    return tuple(brand for _, brand in sorted(zip(places, brands, strict=True)))
