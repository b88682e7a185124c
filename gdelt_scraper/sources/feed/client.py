"""The client for GDELT's feed: downloads that are checked, retried, and cut off when the feed is down."""

import logging
import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.request import getproxies

import httpx
import pybreaker
import tenacity

from gdelt_scraper import __version__
from gdelt_scraper.advice import duration
from gdelt_scraper.errors import UserError
from gdelt_scraper.retry_after import seconds_to_wait
from gdelt_scraper.sources.feed.cache import FileCache
from gdelt_scraper.sources.feed.listing import (
    BadAnswerError,
    BadDownloadError,
    FeedDownError,
    Listing,
    MissingSlotError,
    parse_listing,
)
from gdelt_scraper.sources.files import SeedFile, files_in
from gdelt_scraper.sources.gkg.records import MAX_FILE_BYTES
from gdelt_scraper.urls import without_credentials

logger = logging.getLogger(__name__)
T = TypeVar("T")

RETRY_WAITS_SECONDS = (5, 10, 20)
_JITTER = 0.1
# If the feed asks for a longer wait, the download fails at once.
_LONGEST_WAIT_SECONDS = 300
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")


def _variables_set(*names: str) -> str:
    """Their names alone, since a value may hold a password."""
    return " and ".join(name for name, value in sorted(os.environ.items()) if value and name.upper() in names)


def _new_client() -> httpx.Client:
    """httpx reads the environment's proxies and root certificates here, and raises on what it cannot use."""
    headers = {"User-Agent": f"gdelt-scraper/{__version__}"}
    try:
        return httpx.Client(follow_redirects=True, timeout=httpx.Timeout(20, connect=10), headers=headers)
    except ImportError as error:
        socks = [f"{scheme.upper()}_PROXY" for scheme, url in getproxies().items() if url.startswith("socks")]
        where = _variables_set(*socks) or "your system settings"
        problem = f"GDELT's feed cannot go through the SOCKS proxy in {where}"
        raise UserError(f"{problem}. Unset it for this command, or run: pip install 'httpx[socks]'") from error
    except (httpx.InvalidURL, ValueError) as error:
        names_set = _variables_set(*_PROXIES, "NO_PROXY") or "your system settings"
        fix = "Write a proxy as http://host:port, and an IPv6 address in NO_PROXY without brackets, as ::1"
        raise UserError(f"GDELT's feed cannot use the proxy settings in {names_set}. {fix}.") from error
    except OSError as error:
        raise UserError(f"Cannot read the root certificates: {error}. Check SSL_CERT_FILE.") from error


def _what_to_check(error: Exception, setting: str) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "Log in to the network or, if it has a root certificate of its own, name that file in SSL_CERT_FILE"
    if isinstance(error, httpx.TransportError) and (names := _variables_set(*_PROXIES)):
        return f"Check the network, the proxy in {names} and {setting}"
    return f"Check the network and {setting}"


def _wait_asked_for(error: BaseException | None) -> float:
    if not isinstance(error, httpx.HTTPStatusError):
        return 0
    headers = error.response.headers
    return seconds_to_wait(headers.get("Retry-After", ""), headers.get("Date", "")) or 0


def _wait_before_next_try(state: tenacity.RetryCallState) -> float:
    seconds = RETRY_WAITS_SECONDS[min(state.attempt_number, len(RETRY_WAITS_SECONDS)) - 1]
    asked_for = _wait_asked_for(state.outcome.exception() if state.outcome else None)
    return max(seconds * random.uniform(1 - _JITTER, 1 + _JITTER), asked_for)


class Feed:
    def __init__(
        self,
        base_url: str,
        cache: FileCache,
        sleep: Callable[[float], None] = time.sleep,
        setting: str = "GDELT_BASE_URL",
    ) -> None:
        self.setting = setting
        self.base_url = base_url.rstrip("/") + "/"
        self.cache = cache
        self.sleep = sleep
        self.breaker = pybreaker.CircuitBreaker(
            fail_max=5,
            reset_timeout=300,
            success_threshold=2,
            exclude=[MissingSlotError],
            throw_new_error_on_trip=False,
        )
        self.client = _new_client()

    def latest(self, translated: bool = False, *, patient: bool = True) -> Listing:
        return self._attempt(partial(self._read_listing, translated), patient)

    def fetch(self, listing: Listing, *, patient: bool = True) -> list[SeedFile]:
        """The slot's files, from the cache or the feed. An empty slot has none.

        Call it and read them inside `cache.holding`, or another download's trimming may remove them.
        """
        path = self.cache.folder / listing.slot.file_name
        if not self._is_cached(listing, path):
            self._attempt_file(partial(self._download, listing), patient)
        return [file for file in files_in(path) if file.declared_size()] if path.stat().st_size else []

    def fetch_ahead(self, listing: Listing) -> None:
        """One try at getting the file into the cache, which several threads may make at once.

        Retries and the breaker are left to `fetch`, or one short fault would count once for each thread.
        """
        if not self._is_cached(listing, self.cache.folder / listing.slot.file_name):
            with suppress(httpx.HTTPError, httpx.InvalidURL, BadAnswerError, OSError):
                self._download(listing)

    def stream(self, name: str, read: Callable[[Iterator[bytes]], T]) -> T:
        """What `read` makes of a file that is not kept. It is called afresh for each try."""

        def request() -> T:
            with self._opened(name) as chunks:
                return read(chunks)

        return self._attempt_file(request, patient=True)

    def _attempt_file(self, request: Callable[[], T], patient: bool) -> T:
        try:
            return self._attempt(request, patient)
        except FeedDownError as error:
            if isinstance(error.__cause__, BadAnswerError):
                raise BadDownloadError(f"{error.__cause__}. Try again later.") from error
            raise

    def _attempt(self, request: Callable[[], T], patient: bool) -> T:
        faults = (httpx.HTTPError, BadAnswerError)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda error: isinstance(error, faults) and _wait_asked_for(error) <= _LONGEST_WAIT_SECONDS
            ),
            stop=tenacity.stop_after_attempt(1 + len(RETRY_WAITS_SECONDS) * patient),
            wait=_wait_before_next_try,
            before_sleep=lambda state: logger.warning("The feed failed; next try in %.0f s", state.upcoming_sleep),
            sleep=self.sleep,
            reraise=True,
        )
        try:
            return retrying(self.breaker.call, request)
        except (*faults, pybreaker.CircuitBreakerError, httpx.InvalidURL) as error:
            problem = f"GDELT's feed at {self.base_url} failed: {str(error).partition(chr(10))[0]}."
            advice = f" {_what_to_check(error, self.setting)}, then run the same command again."
            if seconds := _wait_asked_for(error):
                advice = f" It asked us to wait {duration(seconds)}. Run the same command again after that."
            raise FeedDownError(without_credentials(problem) + advice) from error
        except OSError as error:
            raise FeedDownError(f"Cannot write to the cache: {error}. Free space or set GDELT_CACHE_DIR.") from error

    def _read_listing(self, translated: bool) -> Listing:
        name = "lastupdate-translation.txt" if translated else "lastupdate.txt"
        answer = self.client.get(self.base_url + name).raise_for_status()
        return parse_listing(name, answer.content, translated)

    def _download(self, listing: Listing) -> None:
        name = listing.slot.file_name
        with self._opened(name) as chunks, self.cache.writing(name) as stream:
            for chunk in chunks:
                stream.write(chunk)
                if stream.tell() > MAX_FILE_BYTES:
                    raise UserError(f"{name} is refused: it is over the limit of 2 GB for a GKG file.")
            listing.check(stream)

    @contextmanager
    def _opened(self, name: str) -> Iterator[Iterator[bytes]]:
        with self.client.stream("GET", self.base_url + name) as response:
            if response.status_code == httpx.codes.NOT_FOUND:
                raise MissingSlotError(name)
            yield self._chunks(response.raise_for_status())

    def _chunks(self, response: httpx.Response) -> Iterator[bytes]:
        for chunk in response.iter_bytes():
            self.sleep(0)  # lets a crawl that is stopping break off
            yield chunk

    @staticmethod
    def _is_cached(listing: Listing, path: Path) -> bool:
        try:
            with path.open("rb") as stream:
                listing.check(stream)
        except (OSError, BadAnswerError):
            return False
        return True
