"""The cache of signals: Redis if there is one and it answers, else a file. Reading an entry renews it."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import diskcache
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from gdelt_scraper.errors import UserError

logger = logging.getLogger(__name__)

KEPT_SECONDS = 24 * 3600
PREFIX = "gdelt:"
_REDIS_TIMEOUT_SECONDS = 0.5
# After a failure Redis is left alone for this long, so that answers stay quick.
_REDIS_REST_SECONDS = 15


class SignalCache:
    def __init__(self, folder: Path, redis_url: str | None = None) -> None:
        try:
            self._embedded = diskcache.Cache(folder)
        except OSError as error:
            raise UserError(f"Cannot write to the cache: {error}. Set GDELT_CACHE_DIR.") from error
        self._redis = _connect(redis_url) if redis_url else None
        self._redis_rests_until = 0.0

    def get(self, key: str) -> Any:
        text = None
        with self._try_redis() as client:
            text = client.getex(key, ex=KEPT_SECONDS) if client else None
        if text is None and self._embedded.touch(key, KEPT_SECONDS):
            text = self._embedded.get(key)
        return None if text is None else json.loads(text)

    def set(self, entries: dict[str, Any]) -> None:
        with self._try_redis() as client:
            if client:
                with client.pipeline() as batch:
                    for key, value in entries.items():
                        batch.set(key, json.dumps(value), ex=KEPT_SECONDS)
                    batch.execute()
                return
        with self._embedded.transact():
            for key, value in entries.items():
                self._embedded.set(key, json.dumps(value), KEPT_SECONDS)

    def clear(self) -> int:
        count = int(self._embedded.clear())
        with self._try_redis() as client:
            for kind in ("signals", "slot") if client else ():
                count += sum(client.delete(key) for key in client.scan_iter(f"{PREFIX}{kind}:*"))
        return count

    def health(self) -> dict[str, object]:
        with self._try_redis() as client:
            if client and client.ping():
                return {"backend": "redis", "ok": True}
        return {"backend": "embedded", "ok": self._redis is None} | ({"redis": "down"} if self._redis else {})

    @contextmanager
    def _try_redis(self) -> Iterator[Any]:
        try:
            yield self._redis if time.monotonic() >= self._redis_rests_until else None
        except redis.RedisError as error:
            logger.warning(
                "Redis failed (%s), so the cache on this machine's disk is used instead", type(error).__name__
            )
            self._redis_rests_until = time.monotonic() + _REDIS_REST_SECONDS


def _connect(url: str) -> redis.Redis:
    timeouts = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), _REDIS_TIMEOUT_SECONDS)
    try:
        return redis.Redis.from_url(url, retry=Retry(NoBackoff(), 1), **timeouts)
    except ValueError:
        raise UserError("GDELT_REDIS_URL is not understood. Write it like redis://localhost:6379/0.") from None
