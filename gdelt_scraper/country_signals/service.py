"""A country's signals from the newest slot or, when that cannot be had, from the last good one."""

import logging
import threading
import time
from datetime import UTC, datetime
from itertools import chain

from gdelt_scraper.country_signals.cache import PREFIX, SignalCache
from gdelt_scraper.country_signals.summary import Picture, Signals, summarise
from gdelt_scraper.errors import UserError
from gdelt_scraper.sources.countries import Country
from gdelt_scraper.sources.feed.client import Feed
from gdelt_scraper.sources.feed.listing import BadDownloadError, FeedDownError, Listing, MissingSlotError
from gdelt_scraper.sources.feed.slots import STEP, Slot
from gdelt_scraper.sources.gkg.records import read_records

logger = logging.getLogger(__name__)

_LAST_GOOD = f"{PREFIX}slot:last-good"
# Once a new slot is due, the feed is asked at most this often.
_ASK_EVERY_SECONDS = 1


def _key(country: str, slot: Slot) -> str:
    return f"{PREFIX}signals:{country}:{slot.stamp}"


class SignalService:
    """With `patient`, a failing feed is retried when there is no earlier answer to give."""

    def __init__(self, feed: Feed, cache: SignalCache, *, patient: bool = False) -> None:
        self.feed, self.cache, self.patient = feed, cache, patient
        # Concurrent requests wait here for the first, and then find its work in the cache.
        self._lock = threading.Lock()
        self._slot: Slot | None = None
        self._problem: str | None = None
        self._asked_at = float("-inf")
        self._bad_slots: dict[Slot, str] = {}

    def signals(self, country: Country) -> Signals:
        with self._lock:
            slot = self._current_slot()
            found = self._cached(country.code, slot)
            if found is None:
                found = self._read(Listing(slot), patient=False).get(country.code) or Picture().as_signals()
            about = {"country": country.code, "name": country.name, "timestamp": slot.stamp}
            about["slot"] = slot.time.strftime("%Y-%m-%dT%H:%M:%SZ")
            return {**about, "stale": bool(self._problem), "stale_because": self._problem, **found}

    def health(self) -> dict[str, object]:
        try:
            feed = {"ok": True, "newest_slot": self.feed.latest(patient=False).slot.stamp}
        except FeedDownError as error:
            feed = {"ok": False, "error": str(error)}
        cache, breaker = self.cache.health(), self.feed.breaker
        return {
            "status": "ok" if feed["ok"] and cache["ok"] else "degraded",
            "feed": feed,
            "breaker": {"state": breaker.current_state, "failures": breaker.fail_counter},
            "cache": cache | {"files": len(self.feed.cache.files())},
            "disk": {"free_bytes": self.feed.cache.free_bytes()},
        }

    def clear(self) -> dict[str, int]:
        with self._lock:
            self._slot, self._asked_at, self._bad_slots = None, float("-inf"), {}
            return {"entries_removed": self.cache.clear(), "files_removed": self.feed.cache.clear()}

    def _current_slot(self) -> Slot:
        is_newest = self._slot and not self._problem and datetime.now(UTC) < self._slot.time + STEP
        if not is_newest and time.monotonic() - self._asked_at >= _ASK_EVERY_SECONDS:
            stamp = self.cache.get(_LAST_GOOD)
            self._slot = Slot.at(stamp) if stamp else self._slot
            try:
                self._slot, self._problem = self._newest_good_slot(patient=self.patient and not self._slot)
                self.cache.set({_LAST_GOOD: self._slot.stamp})
            except FeedDownError as error:
                self._problem = str(error)
            self._asked_at = time.monotonic()
        if not self._slot:
            raise FeedDownError(self._problem)
        return self._slot

    def _newest_good_slot(self, patient: bool) -> tuple[Slot, str | None]:
        """The slot, and what was wrong with the newest if it is another."""
        problem = None
        for listing in self.feed.latest(patient=patient).and_earlier():
            fault = self._bad_slots.get(listing.slot)
            try:
                if not fault and self.cache.get(f"{PREFIX}slot:{listing.slot.stamp}") is None:
                    self._read(listing, patient)
            except FeedDownError as error:
                if not isinstance(error.__cause__, MissingSlotError):
                    raise
                fault = str(error)
            except BadDownloadError as error:
                fault = str(error)
            except UserError as error:
                logger.error("%s", error)
                fault = self._bad_slots[listing.slot] = str(error)
            if not fault:
                return listing.slot, problem
            problem = problem or fault
        raise FeedDownError(problem)

    def _cached(self, country: str, slot: Slot) -> Signals | None:
        countries = self.cache.get(f"{PREFIX}slot:{slot.stamp}")
        found: Signals | None = self.cache.get(_key(country, slot))
        return Picture().as_signals() if countries is not None and country not in countries else found

    def _read(self, listing: Listing, patient: bool) -> dict[str, Signals]:
        slot = listing.slot
        with self.feed.cache.holding(slot.file_name):
            try:
                files = self.feed.fetch(listing, patient=patient)
            except MissingSlotError as error:
                raise FeedDownError(f"The feed does not have {slot.file_name}. Try again later.") from error
            if not files:
                raise UserError(f"The feed's {slot.file_name} is empty. Try again later.")
            by_country = summarise(chain.from_iterable(map(read_records, files)))
        entries = {_key(country, slot): signals for country, signals in by_country.items()}
        self.cache.set({**entries, f"{PREFIX}slot:{slot.stamp}": list(by_country)})
        return by_country
