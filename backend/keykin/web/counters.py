"""Counters that all workers of a host share through a mapped file, so that none depends on Redis."""

import mmap
import os
import time
from pathlib import Path

from keykin.services.backend import Backend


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
