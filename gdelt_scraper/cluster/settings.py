"""The settings as the workers get them: with no path of this machine, and nothing that only this machine needs."""

from pathlib import Path
from uuid import uuid4

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from gdelt_scraper.api.values import as_setting
from gdelt_scraper.cluster.messages import RunSettings
from gdelt_scraper.cluster.versions import versions_here
from gdelt_scraper.config.delays import ARCHIVE
from gdelt_scraper.config.options import OTHER_CLOSESPIDER_LIMITS, Config
from gdelt_scraper.config.proxies import configured_lines, configured_proxies
from gdelt_scraper.errors import UserError

# Settings that stay behind, by the start of their names.
_LOCAL = (
    *("LOG_", "CLOSESPIDER_", "FEED", "JOBDIR", "ROTATING_PROXY_LIST_PATH", "GDELT_SITE_RULES", "GDELT_LOG_JSON"),
    *("GDELT_WARC_DIR", "GDELT_CACHE_DIR", "GDELT_API_TOKEN", "GDELT_REDIS_URL"),
)
_EXTENSION = "gdelt_scraper.cluster.extension.BatchExtension"


def read_time_limit(settings: BaseSettings) -> float:
    """In seconds, with 0 for none. Scrapy's other limits would count in each task apart."""
    for name in OTHER_CLOSESPIDER_LIMITS:
        if settings.getint(name):
            raise UserError(f"The setting {name} does not work on a cluster. Leave it out, or use CLOSESPIDER_TIMEOUT.")
    return settings.getfloat("CLOSESPIDER_TIMEOUT")


def settings_for_workers(settings: BaseSettings, config: Config) -> RunSettings:
    chosen = (str(name) for name in settings if (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["project"])
    sent = {name: as_setting(name, settings[name]) for name in chosen if not name.startswith(_LOCAL)}
    sent |= {
        "EXTENSIONS": as_setting("EXTENSIONS", {**settings.getdict("EXTENSIONS"), _EXTENSION: 0}),
        # As they were worked out here, where it is known which of them the user chose.
        "GDELT_DOMAIN_DELAYS": {site: delay for site, delay in config.delays.by_site.items() if site != ARCHIVE},
        "ROTATING_PROXY_LIST": configured_lines(settings) if configured_proxies(settings) else [],
    }
    rules = Path(file).expanduser().read_bytes() if (file := settings["GDELT_SITE_RULES"]) else None
    tries, timeout = config.policy.retries + 1, settings.getfloat("DOWNLOAD_TIMEOUT")
    return RunSettings(f"gdelt-scraper-{uuid4().hex}", versions_here(), sent, rules, tries, timeout)
