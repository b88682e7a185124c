"""Reads lists of proxies as vendors give them. A password never becomes part of a message."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from scrapy.settings import BaseSettings

from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.decoding import text_lines
from gdelt_scraper.sources.files import SeedFile

logger = logging.getLogger(__name__)

# A SOCKS proxy always resolves the names, so both of its spellings mean the same.
_SCHEMES = {"http": "http", "socks5": "socks5", "socks5h": "socks5"}
_ADDRESS = r"(?P<host>[\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>\d{1,5})"
_FORMS = [
    re.compile(rf"(?:(?P<user>[^:]+)(?::(?P<password>.*))?@)?{_ADDRESS}/?"),
    re.compile(rf"{_ADDRESS}:(?P<user>[^:]+):(?P<password>.*)"),
]


@dataclass(frozen=True)
class Proxy:
    server: str
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)


def _parse(line: str) -> Proxy:
    has_scheme = re.match(r"(\w+)://(.*)", line)
    scheme = _SCHEMES.get(has_scheme[1].lower() if has_scheme else "http")
    if not scheme:
        raise ValueError("only http:// and socks5:// proxies work (both carry HTTPS too)")
    match = next(filter(None, (form.fullmatch(has_scheme[2] if has_scheme else line) for form in _FORMS)), None)
    if not match or not 0 < int(match["port"]) < 2**16:
        raise ValueError("expected host:port, user:password@host:port or host:port:user:password")
    # Only in a URL is a password percent-encoded.
    user, password = ((unquote if has_scheme else str)(match[part] or "") for part in ("user", "password"))
    return Proxy(f"{scheme}://{match['host']}:{match['port']}", user, password)


def configured_lines(settings: BaseSettings) -> list[str]:
    if path := settings["ROTATING_PROXY_LIST_PATH"]:
        return [line.rstrip("\r\n") for line in text_lines(SeedFile(Path(path).expanduser()))]
    return settings.getlist("ROTATING_PROXY_LIST")


def configured_proxies(settings: BaseSettings) -> list[Proxy]:
    lines, path = configured_lines(settings), settings["ROTATING_PROXY_LIST_PATH"]
    return read_proxies(lines, path or "ROTATING_PROXY_LIST") if path or any(lines) else []


def read_proxies(lines: Iterable[str], name: str) -> list[Proxy]:
    proxies, problems = [], []
    for number, line in enumerate(lines, 1):
        if entry := re.sub(r"(^|\s)#.*", "", line).strip():
            try:
                proxies.append(_parse(entry))
            except ValueError as error:
                problems.append(f"line {number}: {error}")
    if not proxies:
        raise UserError(f"{name} holds no usable proxy ({'; '.join(problems[:3]) or 'it is empty'}). Correct the list.")
    for problem in problems:
        logger.warning("%s, %s. The line is not used.", name, problem)
    return list(dict.fromkeys(proxies))
