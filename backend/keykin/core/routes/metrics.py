"""Counters that a host's workers share through a mapped file, so that none depends on Redis."""

import mmap
import os
import time
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from keykin.core.backend import Backend
from keykin.core.errors import AllowanceError

OUTCOMES = OK, REFUSED, FAILED = range(3)
_OUTCOME_NAMES = "ok", "refused", "failed"
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
# A route's counters: one for each outcome, its total microseconds, then one for each bucket and one beyond.
_MICROSECONDS = len(OUTCOMES)
_FIRST_BUCKET = _MICROSECONDS + 1
_COUNT = _FIRST_BUCKET + len(_BUCKETS) + 1


def shared_counters(path: Path, count: int) -> "memoryview[int]":
    """Workers do not lock them: now and then two increments count as one."""
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        # Written out, not sparse: touching a page that a full disk cannot back would kill the worker.
        if (size := os.fstat(descriptor).st_size) < 8 * count:
            os.pwrite(descriptor, bytes(8 * count - size), size)
        return memoryview(mmap.mmap(descriptor, 8 * count)).cast("q")
    finally:
        os.close(descriptor)


class RateLimit:
    """Each token's requests in the minute that began with its first."""

    _SLOTS = 16_384

    def __init__(self, backend: Backend) -> None:
        self._limit = backend.settings.rate_limit
        self._counters = shared_counters(backend.settings.home / "rate.counters", 3 * self._SLOTS)

    def wait(self, token_key: int) -> int:
        """Count a request. The seconds to wait if it is one too many, else 0."""
        counters, now = self._counters, int(time.time())
        holder = 3 * (token_key % self._SLOTS)
        began, used = holder + 1, holder + 2
        if counters[holder] != token_key or not 0 <= now - counters[began] < 60:
            counters[holder], counters[began], counters[used] = token_key, now, 0
        counters[used] += 1
        return counters[began] + 60 - now if counters[used] > self._limit else 0


Allowance = Literal["rounds", "work", "keywords", "pages"]


class Allowances:
    """The bytes that each advertiser has stored through this host since midnight UTC.

    Each kind is counted apart, so that asking for too many rounds never keeps an ad from being saved.
    """

    _SLOTS, _DAY = 32_768, 86_400

    def __init__(self, backend: Backend) -> None:
        self._is_on, log = bool(backend.settings.rate_limit), backend.settings.daily_log_mb
        self._limits: dict[Allowance, tuple[int, str]] = {
            "rounds": (log, "rounds and look-ups to the log"),
            "work": (log, "sessions, events and publishes to the log"),
            "keywords": (2, "new keywords and text to their ads"),
            "pages": (5, "fetched pages to their documents"),
        }
        self._counters = shared_counters(backend.settings.home / "allowances.counters", 2 * self._SLOTS)

    def spend(self, advertiser: str, kind: Allowance, size: int) -> None:
        """Count these bytes, unless they are more than is left."""
        megabytes, what = self._limits[kind]
        if self._is_on and size and self._counters[self._place(advertiser, kind)] + size > megabytes * 1_000_000:
            message = f"An advertiser may add {megabytes} MB of {what} in a day. The count starts again at 00:00 UTC."
            raise AllowanceError(message, self._DAY - int(time.time()) % self._DAY)
        self.count(advertiser, kind, size)

    def count(self, advertiser: str, kind: Allowance, size: int) -> None:
        """For what is stored already."""
        self._counters[self._place(advertiser, kind)] += size

    def _place(self, advertiser: str, kind: Allowance) -> int:
        """Two that fall on one slot start each other's count again, so neither is refused for the other's use."""
        key = zlib.crc32(f"{kind} {int(time.time()) // self._DAY} {advertiser}".encode())
        holder = 2 * (key % self._SLOTS)
        if self._counters[holder] != key:
            self._counters[holder], self._counters[holder + 1] = key, 0
        return holder + 1


class Metrics:
    def __init__(self, backend: Backend, routes: list[str]) -> None:
        # Named after its layout, so that a release with other routes starts a file of its own.
        file = backend.settings.home / f"metrics-{zlib.crc32(repr((routes, _BUCKETS)).encode()):08x}.counters"
        counters = shared_counters(file, _COUNT * len(routes))
        self._routes = {route: counters[_COUNT * index : _COUNT * (index + 1)] for index, route in enumerate(routes)}

    def count(self, route: str, outcome: int, seconds: float) -> None:
        counters = self._routes[route]
        counters[outcome] += 1
        counters[_MICROSECONDS] += int(seconds * 1e6)
        counters[_FIRST_BUCKET + bisect_left(_BUCKETS, seconds)] += 1

    def exposition(self, gauges: dict[str, float]) -> Iterator[str]:
        yield "# TYPE keykin_requests_total counter"
        for route, counters in self._routes.items():
            for outcome, name in enumerate(_OUTCOME_NAMES):
                yield f'keykin_requests_total{{route="{route}",outcome="{name}"}} {counters[outcome]}'
        yield "# TYPE keykin_request_seconds histogram"
        for route, counters in self._routes.items():
            so_far = 0
            for bound, count in zip([*_BUCKETS, "+Inf"], counters[_FIRST_BUCKET:], strict=True):
                so_far += count
                yield f'keykin_request_seconds_bucket{{route="{route}",le="{bound}"}} {so_far}'
            yield f'keykin_request_seconds_sum{{route="{route}"}} {counters[_MICROSECONDS] / 1e6}'
            yield f'keykin_request_seconds_count{{route="{route}"}} {so_far}'
        for name, value in gauges.items():
            yield f"# TYPE keykin_{name} gauge"
            yield f"keykin_{name} {value}"
