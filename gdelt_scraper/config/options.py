"""Scrapy's settings, checked and typed."""

import logging
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

import platformdirs
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from gdelt_scraper import settings as defaults
from gdelt_scraper.config.arguments import parse_domain, parse_site
from gdelt_scraper.config.delays import ARCHIVE, Delays
from gdelt_scraper.config.site_rules import read_site_rules
from gdelt_scraper.errors import UserError
from gdelt_scraper.extraction.options import EXTRACTOR_NAMES, Options
from gdelt_scraper.extraction.versions import extractor_versions
from gdelt_scraper.urls import locate, site_of, without_credentials

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Two requests a capture (the redirect, then the page) stays at 80% of the archive's 600 a minute.
_ARCHIVE_DELAY_SECONDS = 0.25
DEFAULT_DELAY_SECONDS = 3
_RECORDED = """DOWNLOAD_DELAY DOWNLOAD_TIMEOUT CONCURRENT_REQUESTS RETRY_TIMES ROBOTSTXT_OBEY
    GDELT_BROWSER_ENABLED GDELT_KEEP_PAGES GDELT_ARCHIVE_URL GDELT_BASE_URL GDELT_NGRAMS_URL"""
_SWITCHES = "ROBOTSTXT_OBEY RETRY_ENABLED COOKIES_ENABLED DOWNLOAD_VERIFY_CERTIFICATES GDELT_LOGIN_PAGE_CHECK"
OTHER_CLOSESPIDER_LIMITS = [
    f"CLOSESPIDER_{name}" for name in ("ITEMCOUNT", "PAGECOUNT", "ERRORCOUNT", "TIMEOUT_NO_ITEM", "PAGECOUNT_NO_ITEM")
]


@dataclass(frozen=True)
class Policy:
    """The settings that decide what happens to a URL next."""

    retries: int = 2
    redirects: int = 10
    # How many other proxies a URL may try.
    proxies: int = 5
    has_browser: bool = True
    paywalled: frozenset[str] = frozenset()
    archive_url: str = defaults.GDELT_ARCHIVE_URL


@dataclass(frozen=True)
class Config:
    delays: Delays
    concurrency: int
    timeout: float
    policy: Policy
    extraction: Options
    keep_pages: bool
    warc_dir: str | None


def _read(getter: Callable[[str], T], name: str, expected: str) -> T:
    try:
        return getter(name)
    except (ValueError, TypeError, AttributeError) as error:
        raise UserError(f"The setting {name} is not understood. It must be {expected}.") from error


def _seconds(value: object) -> float:
    seconds = float(str(value))
    if not (math.isfinite(seconds) and seconds >= 0):
        raise ValueError(value)
    return seconds


def _is_from_user(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["project"]


def read_config(settings: BaseSettings) -> Config:
    for name in ("DOWNLOAD_TIMEOUT", "DNS_TIMEOUT", "CLOSESPIDER_TIMEOUT"):
        _read(lambda name: _seconds(settings.getfloat(name)), name, "a number of seconds")
    for name in OTHER_CLOSESPIDER_LIMITS:
        _read(settings.getint, name, "a whole number")
    read_page_limit(settings)
    for name in _SWITCHES.split():
        _read(settings.getbool, name, "true or false")
    policy = _policy(settings)
    return Config(
        delays=_delays(settings, site_of(policy.archive_url)),
        concurrency=max(_read(settings.getint, "CONCURRENT_REQUESTS", "a whole number"), 0) or 2**31,
        timeout=settings.getfloat("DOWNLOAD_TIMEOUT"),
        policy=policy,
        extraction=read_extraction(settings),
        keep_pages=_read(settings.getbool, "GDELT_KEEP_PAGES", "true or false"),
        warc_dir=str(Path(folder).expanduser().absolute()) if (folder := settings["GDELT_WARC_DIR"]) else None,
    )


def _policy(settings: BaseSettings) -> Policy:
    retries = _read(settings.getint, "RETRY_TIMES", "a whole number")
    archive_url = str(settings["GDELT_ARCHIVE_URL"]).rstrip("/")
    if "://" not in archive_url or not locate(archive_url):
        raise UserError("The setting GDELT_ARCHIVE_URL is not understood. It must be an http or https URL.")
    return Policy(
        retries=retries if settings.getbool("RETRY_ENABLED") else 0,
        redirects=_read(settings.getint, "REDIRECT_MAX_TIMES", "a whole number"),
        proxies=_read(settings.getint, "ROTATING_PROXY_PAGE_RETRY_TIMES", "a whole number"),
        has_browser=_read(settings.getbool, "GDELT_BROWSER_ENABLED", "true or false"),
        paywalled=read_paywalled(settings),
        archive_url=archive_url,
    )


def read_paywalled(settings: BaseSettings) -> frozenset[str]:
    names = settings.getlist("GDELT_PAYWALLED_DOMAINS")
    return frozenset(parse_domain("GDELT_PAYWALLED_DOMAINS: ", name.strip()) for name in names if name)


def read_extraction(settings: BaseSettings) -> Options:
    names = tuple(name.strip().lower() for name in settings.getlist("GDELT_EXTRACTORS"))
    if not names or not set(names) <= set(EXTRACTOR_NAMES):
        raise UserError(f"The setting GDELT_EXTRACTORS must list one or more of {', '.join(EXTRACTOR_NAMES)}.")
    file = Path(name).expanduser() if (name := settings["GDELT_SITE_RULES"]) else None
    rules = read_site_rules(file) if file else {}
    return Options(_read(settings.getint, "GDELT_MIN_TEXT_LENGTH", "a whole number"), names, rules, file)


def read_page_limit(settings: BaseSettings) -> int:
    """In bytes. The setting's 0 means that there is no limit."""
    return _read(settings.getint, "DOWNLOAD_MAXSIZE", "a whole number of bytes") or 2**62


def extraction_for_record(options: Options) -> dict[str, object]:
    """The rules themselves are recorded, since their file may change."""
    return {
        "GDELT_MIN_TEXT_LENGTH": options.min_length,
        "GDELT_EXTRACTORS": options.extractors,
        "versions": extractor_versions(options),
        "GDELT_SITE_RULES": {domain: asdict(rule) for domain, rule in options.site_rules.items()},
        "site_rules_file": options.rules_file and str(options.rules_file),
    }


def _delays(settings: BaseSettings, archive_site: str) -> Delays:
    default = _read(lambda name: _seconds(settings[name]), "DOWNLOAD_DELAY", "a number of seconds")
    given = _read(
        lambda name: {domain: _seconds(delay) for domain, delay in settings.getdict(name).items()},
        "GDELT_DOMAIN_DELAYS",
        'JSON such as {"example.com": 5}',
    )
    are_ours = given == defaults.GDELT_DOMAIN_DELAYS and not _is_from_user(settings, "GDELT_DOMAIN_DELAYS")
    is_floor = are_ours and (_is_from_user(settings, "DOWNLOAD_DELAY") or default != DEFAULT_DELAY_SECONDS)
    by_site: dict[str, float] = {}
    for domain, delay in given.items():
        site = site_of(host := parse_site("GDELT_DOMAIN_DELAYS: ", domain))
        if site != host:
            logger.warning("GDELT_DOMAIN_DELAYS: the delay for %s applies to its whole site, %s.", host, site)
        by_site[site] = max(delay, by_site.get(site, 0), default * is_floor)
    return Delays(default, {**by_site, ARCHIVE: by_site.get(archive_site, _ARCHIVE_DELAY_SECONDS)})


def cache_folder(settings: BaseSettings) -> Path:
    return Path(settings["GDELT_CACHE_DIR"] or platformdirs.user_cache_dir("gdelt-scraper")).expanduser()


def own_user_agent(settings: BaseSettings) -> str | None:
    is_set = (settings.getpriority("USER_AGENT") or 0) > SETTINGS_PRIORITIES["default"]
    return settings["USER_AGENT"] or None if is_set else None


def settings_for_record(settings: BaseSettings, config: Config) -> dict[str, object]:
    """What a paper's methods section needs. Names are listed, so no secret can slip in."""
    values = {name: settings[name] for name in _RECORDED.split()}
    return {
        **{name: without_credentials(v) if isinstance(v, str) else v for name, v in values.items()},
        "ROBOTSTXT_OBEY": settings.getbool("ROBOTSTXT_OBEY"),
        "GDELT_WARC_DIR": config.warc_dir,
        "GDELT_BROWSER_ENABLED": config.policy.has_browser,
        "GDELT_DOMAIN_DELAYS": {site: d for site, d in config.delays.by_site.items() if site != ARCHIVE},
        **extraction_for_record(config.extraction),
        "USER_AGENT": own_user_agent(settings),
        "proxies": bool(settings["ROTATING_PROXY_LIST"] or settings["ROTATING_PROXY_LIST_PATH"]),
    }
