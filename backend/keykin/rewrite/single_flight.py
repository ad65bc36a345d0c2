"""Make simultaneous callers, in any thread or worker, share one computation and its cached result."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from keykin.cache import Cache

_CLAIM_SECONDS = 30  # A worker that dies holding a claim holds up the others no longer than this.
_POLL_SECONDS = 0.02

Compute = Callable[[], tuple[bytes, int]]


class SingleFlight:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._flights: dict[str, Future[bytes]] = {}

    def get(self, key: str, compute: Compute) -> bytes:
        """`compute` gives the value and the seconds to keep it. If it raises, nothing is kept."""
        if cached := self._cache.get_many([key])[0]:
            return cached
        own: Future[bytes] = Future()
        with self._lock:
            flight = self._flights.setdefault(key, own)
        if flight is own:
            try:
                own.set_result(self._among_workers(key, compute))
            except BaseException as error:
                own.set_exception(error)
            finally:
                del self._flights[key]
        return flight.result()

    def _among_workers(self, key: str, compute: Compute) -> bytes:
        claim = f"{key}:claim"
        while not self._cache.claim(claim, _CLAIM_SECONDS):
            time.sleep(_POLL_SECONDS)
            if cached := self._cache.get_many([key])[0]:
                return cached
        try:
            # The last holder may have finished since this caller looked.
            if cached := self._cache.get_many([key])[0]:
                return cached
            value, seconds = compute()
            self._cache.set_many({key: value}, seconds)
            return value
        finally:
            self._cache.release(claim)
