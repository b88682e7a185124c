"""Log lines: short, free of passwords, with a correlation id for each URL, and JSON on request."""

import json
import logging
import re
import sys
from datetime import UTC, datetime
from typing import Any

from scrapy import Request, Spider
from scrapy.logformatter import LogFormatter, LogFormatterResult
from scrapy.settings import BaseSettings
from tqdm import tqdm

from gdelt_scraper.net.requests import visit_of
from gdelt_scraper.urls import correlation_id, without_credentials

_CORRELATION_ID = re.compile(r"\[([0-9a-f]{10})\] ")
# Loggers that talk at length, and the least level that is worth reading without LOG_LEVEL=DEBUG.
_TALKATIVE = {
    **dict.fromkeys(("scrapy", "scrapy_fake_useragent", "rotating_proxies"), logging.WARNING),
    **dict.fromkeys(("scrapy-playwright", "scrapy.core.downloader.handlers.http11"), logging.ERROR),
}
_NEVER_OF_USE = ("httpx", "httpcore", "filelock", "charset_normalizer", "protego", "asyncio", "tldextract")


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_credentials(super().format(record))


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = without_credentials(record.getMessage())
        line = {"time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")}
        line |= {"level": record.levelname, "logger": record.name, "message": message}
        if match := _CORRELATION_ID.match(message):
            line |= {"correlation_id": match[1], "message": message[match.end() :]}
        if record.exc_info:
            line["traceback"] = without_credentials(self.formatException(record.exc_info))
        return json.dumps(line | getattr(record, "details", {}), ensure_ascii=False, default=str)


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            tqdm.write(self.format(record), file=sys.stderr)
        except Exception:
            self.handleError(record)


def install_handler(settings: BaseSettings) -> None:
    """Takes the place of Scrapy's root handler, and heeds the same settings."""
    settings.set("LOG_INSTALL_ROOT_HANDLER", False, "cmdline")
    handler: logging.Handler = _AboveTheBar() if settings.getbool("LOG_ENABLED") else logging.NullHandler()
    if settings["LOG_FILE"]:
        mode = "a" if settings.getbool("LOG_FILE_APPEND") else "w"
        handler = logging.FileHandler(settings["LOG_FILE"], mode, settings["LOG_ENCODING"])
    formatter = _Json if settings.getbool("GDELT_LOG_JSON") else _Text
    handler.setFormatter(formatter(settings["LOG_FORMAT"], settings["LOG_DATEFORMAT"]))
    level = settings["LOG_LEVEL"]
    handler.setLevel(level.upper() if isinstance(level, str) else level)
    if handler.level > logging.DEBUG:
        handler.addFilter(_is_worth_reading)
    logging.root.addHandler(handler)
    logging.root.setLevel(handler.level)
    for name in _NEVER_OF_USE:
        logging.getLogger(name).setLevel(logging.WARNING)


def _is_worth_reading(record: logging.LogRecord) -> bool:
    if record.name == "scrapy.crawler" and str(record.msg).startswith("Received"):  # the answer to Ctrl-C
        return True
    return record.levelno >= _TALKATIVE.get(record.name, _TALKATIVE.get(record.name.partition(".")[0], 0))


def _line(level: int, url: str, message: str) -> LogFormatterResult:
    arguments = {"id": correlation_id(url), "url": url, "message": message}
    return {"level": level, "msg": "[%(id)s] %(url)s: %(message)s", "args": arguments}


class UrlLogFormatter(LogFormatter):
    """Scrapy's lines about requests and items, under the seed's correlation id and without the text."""

    def crawled(self, request: Request, response: Any, spider: Spider) -> LogFormatterResult:
        visit = visit_of(request)
        return _line(logging.DEBUG, visit.url if visit else request.url, f"HTTP {response.status} from {request.url}")

    def scraped(self, item: Any, response: Any, spider: Spider) -> LogFormatterResult:
        return _line(logging.DEBUG, _url_of(item, response), "stored")

    def dropped(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> LogFormatterResult:
        level = super().dropped(item, exception, response, spider)["level"]
        return _line(level, _url_of(item, response), str(exception))

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> LogFormatterResult:
        return _line(logging.ERROR, _url_of(item, response), f"a pipeline failed: {exception!r}")


def _url_of(item: object, response: object) -> str:
    request = getattr(response, "request", None)
    visit = visit_of(request) if request else None
    return visit.url if visit else str(getattr(item, "url", ""))
