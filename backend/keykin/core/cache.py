"""Redis as a cache and nothing more: whatever goes wrong with it is a miss."""

import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Literal

from keykin.core.errors import KeykinError, UnavailableError

TIMEOUT_SECONDS = 0.1
REST_SECONDS = 2.0

Command = tuple[str | bytes | int, ...]

_CLAIM_SECONDS = 30  # A worker that dies holding a claim holds up the others no longer than this.
_POLL_SECONDS = 0.02
_MOST_WAITERS = 7  # Each holds one of a worker's threads, which rounds need too.

Compute = Callable[[], tuple[bytes, int]]


class Cache:
    """Safe to share between threads. With no URL it holds nothing."""

    def __init__(self, url: str | None) -> None:
        self._idle: list[Any] = []
        self._resting_until = 0.0
        self._pool = None
        if url:
            import hiredis
            import redis

            try:
                self._pool = redis.ConnectionPool.from_url(
                    url, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS, protocol=2
                )
            except ValueError as error:
                raise KeykinError(f"KEYKIN_REDIS_URL is not valid: {error}.") from error
            self._pack: Callable[[Any], bytes] = hiredis.pack_command
            self._failures = (redis.RedisError, OSError)

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        replies = self._send([("MGET", *keys)]) if keys else None
        if not replies:
            return [None] * len(keys)
        return [
            value[4:] if value and value[:4] == _seal(key, value[4:]) else None
            for key, value in zip(keys, replies[0], strict=True)
        ]

    def set_many(self, values: Mapping[str, bytes], seconds: int) -> None:
        if values:
            self._send([("SET", key, _seal(key, value) + value, "EX", seconds) for key, value in values.items()])

    def claim(self, key: str, seconds: int) -> bool:
        """Whether this caller is the first to ask within `seconds`. Without Redis, everyone is."""
        return self._send([("SET", key, 1, "NX", "EX", seconds)]) != [None]

    def release(self, key: str) -> None:
        self._send([("DEL", key)])

    def state(self) -> Literal["ok", "down", "off"]:
        if self._pool is None:
            return "off"
        return "ok" if self._send([("PING",)]) else "down"

    def close(self) -> None:
        while self._idle:
            self._idle.pop().disconnect()

    def _send(self, commands: list[Command]) -> list[Any] | None:
        """The replies, or None. After a failure Redis is left alone briefly, so a hung one costs one time-out."""
        if self._pool is None or time.monotonic() < self._resting_until:
            return None
        # Bare connections: the client's own pooling and retries cost more than the round trip itself.
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._pool.connection_class(**self._pool.connection_kwargs)
        try:
            connection.send_packed_command([b"".join(map(self._pack, commands))], check_health=False)
            replies = [connection.read_response() for _ in commands]
        except self._failures:
            self._resting_until = time.monotonic() + REST_SECONDS
            connection.disconnect()
            self._idle = []
            return None
        self._idle.append(connection)
        return replies


def _seal(key: str, value: bytes) -> bytes:
    """A checksum over key and value, so that garbage or another key's value reads as a miss."""
    return zlib.crc32(value, zlib.crc32(key.encode())).to_bytes(4)


class SingleFlight:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._flights: dict[str, Future[bytes]] = {}
        self._waiters = threading.Semaphore(_MOST_WAITERS)

    def get(self, key: str, compute: Compute) -> bytes:
        """`compute` gives the value and the seconds to keep it. If it raises, nothing is kept."""
        if cached := self._cache.get_many([key])[0]:
            return cached
        own: Future[bytes] = Future()
        with self._lock:
            flight = self._flights.setdefault(key, own)
        if flight is not own:
            with self._waiting():
                return flight.result()
        try:
            own.set_result(self._among_workers(key, compute))
        except BaseException as error:
            own.set_exception(error)
        finally:
            del self._flights[key]
        return own.result()

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        if not self._waiters.acquire(blocking=False):
            raise UnavailableError("Too many requests are waiting for an answer that is being worked out.")
        try:
            yield
        finally:
            self._waiters.release()

    def _among_workers(self, key: str, compute: Compute) -> bytes:
        claim = f"{key}:claim"
        while not self._cache.claim(claim, _CLAIM_SECONDS):
            with self._waiting():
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
