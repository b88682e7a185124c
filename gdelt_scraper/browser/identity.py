"""Makes the browser say of itself what the plain request said."""

from typing import Any

from scrapy import Request

from gdelt_scraper.net.requests import imitation_for

# For each platform of the client hints: `navigator.platform`, and a version of the system.
_SYSTEMS = {
    "Windows": ("Win32", "10.0.0"),
    "macOS": ("MacIntel", "14.6.1"),
    "Android": ("Linux armv81", "14.0.0"),
}
_OTHER_SYSTEM = ("Linux x86_64", "")


def identity_for(request: Request) -> dict[str, Any]:
    """The arguments of Chromium's `Emulation.setUserAgentOverride`. With no metadata it sends no client hints."""
    imitation = imitation_for(request)
    agent = (request.headers.get("User-Agent") or b"").decode("latin-1")
    identity: dict[str, Any] = {"userAgent": agent}
    if "Accept-Language" not in request.headers:  # the user's own goes as a header, with its weights
        identity["acceptLanguage"] = "en-US,en" if imitation else "en"
    if not imitation:
        return identity
    identity["platform"], system_version = _SYSTEMS.get(imitation.platform, _OTHER_SYSTEM)
    if imitation.brands:
        full_versions = [{"brand": brand, "version": f"{version}.0.0.0"} for brand, version in imitation.brands]
        identity["userAgentMetadata"] = {
            "brands": [{"brand": brand, "version": version} for brand, version in imitation.brands],
            "fullVersionList": full_versions,
            "fullVersion": f"{dict(imitation.brands)['Chromium']}.0.0.0",
            "platform": imitation.platform,
            "platformVersion": system_version,
            "architecture": "" if imitation.is_mobile else "x86",
            "bitness": "" if imitation.is_mobile else "64",
            "model": "",
            "mobile": imitation.is_mobile,
        }
    return identity
