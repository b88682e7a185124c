"""Messages that the user must see at any log level."""

import logging
import os
import sys

from scrapy.settings import BaseSettings
from tqdm import tqdm

from gdelt_scraper.errors import UserError
from gdelt_scraper.extensions import relay

logger = logging.getLogger("gdelt_scraper")


def _logs_json(settings: BaseSettings) -> bool:
    return settings.getbool("GDELT_LOG_JSON") and settings.getbool("LOG_ENABLED")


def say(settings: BaseSettings, lines: list[str]) -> None:
    feed_has_stdout = any(str(uri).startswith("stdout:") for uri in settings.getdict("FEEDS"))
    if settings["LOG_FILE"] or _logs_json(settings):
        logger.info("%s", "\n".join(lines))
    if settings["LOG_FILE"] or not _logs_json(settings):
        try:
            tqdm.write("\n".join(lines), file=sys.stderr if feed_has_stdout else sys.stdout)
            sys.stdout.flush()
        except BrokenPipeError:  # as after `| head`, which is no reason to end a crawl
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(settings: BaseSettings, error: UserError) -> None:
    if settings["LOG_FILE"] or _logs_json(settings):
        logger.error("%s", error)
    if settings.getbool(relay.ERRORS):
        relay.send(error=str(error))
    elif settings["LOG_FILE"] or not _logs_json(settings):
        tqdm.write(f"Error: {error}", file=sys.stderr)
