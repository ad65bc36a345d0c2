"""From Granian's RSGI to the WSGI app. Its own WSGI has no deadline for a body, so a half-sent one holds a thread."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from io import BytesIO
from queue import Empty, SimpleQueue
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

import flask
from granian.rsgi import HTTPProtocol, Scope
from werkzeug.exceptions import ClientDisconnected, RequestTimeout, TooManyRequests

# A body has this long, and a second more for each `_BYTES_A_SECOND` that have come.
BODY_SECONDS, _BYTES_A_SECOND = 10, 5000
# One that takes longer is slow. Few of a worker's threads may wait for those, and fewer for one sender's.
_PROMPT_SECONDS = 0.1
MOST_SLOW, MOST_SLOW_EACH = 24, 8

_SAME_FOR_ALL = {
    "SCRIPT_NAME": "",
    "wsgi.version": (1, 0),
    "wsgi.errors": sys.stderr,
    "wsgi.input_terminated": True,
    "wsgi.multiprocess": True,
    "wsgi.multithread": True,
    "wsgi.run_once": False,
}
_UNPREFIXED = {"content-type": "CONTENT_TYPE", "content-length": "CONTENT_LENGTH"}


def as_rsgi(app: WSGIApplication) -> Callable[[Scope, Any], None]:
    places = _SlowPlaces()

    def answer(scope: Scope, protocol: Any) -> None:
        started: list[Any] = []
        # Granian's blocking wrapper has no time-out either. The protocol inside it takes callbacks.
        with closing(_Body(protocol._inner, scope.headers.get("content-length"), places)) as body:
            parts: Any = app(_environ(scope, body), lambda *status_and_headers: started.extend(status_and_headers))  # type: ignore[arg-type]
        with closing(parts):
            protocol.write_bytes(int(started[0][:3]), started[1], b"".join(parts))

    return answer


def _environ(scope: Scope, body: "_Body") -> WSGIEnvironment:
    host, _, port = scope.server.rpartition(":")
    environ: WSGIEnvironment = _SAME_FOR_ALL | {
        "REQUEST_METHOD": scope.method,
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string,
        "SERVER_NAME": host,
        "SERVER_PORT": port,
        "SERVER_PROTOCOL": f"HTTP/{scope.http_version}",
        "REMOTE_ADDR": scope.client.rpartition(":")[0],
        "wsgi.url_scheme": scope.scheme,
        "wsgi.input": body,
    }
    for name, value in scope.headers.items():
        # `X_Forwarded_Proto` would pass for the header that a proxy sets.
        if "_" not in name:
            key = _UNPREFIXED.get(name) or "HTTP_" + name.upper().replace("-", "_")
            environ[key] = f"{environ[key]}{'; ' if name == 'cookie' else ','}{value}" if key in environ else value
    if scope.authority:
        environ.setdefault("HTTP_HOST", scope.authority)
    return environ


class _SlowPlaces:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._taken: Counter[str | None] = Counter()

    @contextmanager
    def taken(self) -> Iterator[None]:
        """By the advertiser of the request in hand. All who have yet to sign in count as one sender."""
        sender = token.advertiser if (token := flask.g.get("token")) else None
        with self._lock:
            if self._taken[sender] >= MOST_SLOW_EACH or self._taken.total() >= MOST_SLOW:
                limit = f"A worker waits for {MOST_SLOW_EACH} slow bodies from one sender, and {MOST_SLOW} in all."
                raise TooManyRequests(limit, retry_after=2)
            self._taken[sender] += 1
        try:
            yield
        finally:
            with self._lock:
                self._taken -= Counter([sender])


class _Body:
    """Nothing is read until a view asks, which it does once it has accepted the token."""

    def __init__(self, protocol: HTTPProtocol, length: str | None, places: _SlowPlaces) -> None:
        self._protocol, self._length, self._places = protocol, length, places
        self._reader: Any = None
        self._abort: Callable[[], None] | None = None
        # Each piece with whether it is the last, or None if the connection broke.
        self._pieces: SimpleQueue[tuple[bytes, bool] | None] = SimpleQueue()
        self._piece, self._has_ended = BytesIO(), False
        self._waited, self._received = 0.0, 0

    def read(self, size: int = -1) -> bytes:
        """What has come, up to `size` bytes. Nothing once the body has ended or been given up."""
        while not (data := self._piece.read(size)) and not self._has_ended:
            self._has_ended = True
            piece, self._has_ended = self._next_piece()
            self._piece = BytesIO(piece)
        return data

    def close(self) -> None:
        if self._abort:
            self._abort()

    def _next_piece(self) -> tuple[bytes, bool]:
        self._reader, started = self._reader or self._protocol.reader(), time.monotonic()
        self._abort = self._reader.read(lambda *piece: self._pieces.put(piece), partial(self._pieces.put, None))
        try:
            piece = self._pieces.get(timeout=max(0, _PROMPT_SECONDS - self._waited))
        except Empty:
            piece = self._slow_piece()
        self._abort = None
        if piece is None:
            raise ClientDisconnected("The body was cut short.")
        self._waited += time.monotonic() - started
        self._received += len(piece[0])
        # Where the length is known, asking again only to hear of the end would cost two changes of thread.
        return piece[0], piece[1] or str(self._received) == self._length

    def _slow_piece(self) -> tuple[bytes, bool] | None:
        with self._places.taken(), suppress(Empty):
            return self._pieces.get(timeout=max(0, BODY_SECONDS + self._received / _BYTES_A_SECOND - self._waited))
        raise RequestTimeout(f"The body stopped arriving. It has {BODY_SECONDS} seconds, and more if it is large.")
