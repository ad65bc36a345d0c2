"""The one HTTP client: every exchange is bounded in time and size, and every service is asked politely."""

import re
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from importlib.metadata import version
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, Literal, TypeVar

import httpx
import msgspec

from keykin.core.cache import Cache
from keykin.core.errors import UnavailableError

AGENT = "Keykin"
MOST_BYTES = 5 << 20

_HEADERS = {"User-Agent": f"{AGENT}/{version('keykin')}", "Accept-Encoding": "gzip"}
_PAUSES = (0.25, 1.0)  # Before the second and the third attempt.
_LONGEST_WAIT = 10.0
_REST_SECONDS = 10.0
_LONGEST_REST = 3600.0
_MOST_AT_ONCE = 6  # Well below a worker's threads, so that a slow service cannot hold up rounds.
# What no keyword can cause. Any other status fails one request and leaves the service open to the next.
_OUTAGES = (401, 429, 502, 503, 504)

_GLOBAL_IPV6, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Python counts these as global: protocol assignments, tunnels into IPv4, and Azure's host agent.
_NOT_PUBLIC = [ip_network(text) for text in ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "168.63.129.16/32")]

Found = TypeVar("Found")
Address = IPv4Address | IPv6Address


class ExchangeError(UnavailableError):
    def __init__(
        self,
        kind: Literal["slow", "unreachable", "large", "garbled", "status", "not_public"],
        cause: str,
        status: int = 0,
        wait: float = 0.0,
    ) -> None:
        super().__init__(cause)
        self.kind, self.status, self.wait = kind, status, wait


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address) and address not in _GLOBAL_IPV6:
        return address in _NAT64 and is_public(IPv4Address(address.packed[-4:]))
    return address.is_global and not address.is_multicast and not any(address in network for network in _NOT_PUBLIC)


def may_fetch(host: str, addresses: Iterable[Address], allowed: Sequence[str]) -> bool:
    """Whether the operator names this host, or each of its addresses is public or in a network that they name."""
    networks = []
    for entry in allowed:
        with suppress(ValueError):
            networks.append(ip_network(entry, strict=False))
    return host.lower().rstrip(".") in allowed or all(
        is_public(address) or any(address in network for network in networks) for address in addresses
    )


def exchange_with_stranger(url: httpx.URL, accept: str, seconds: float, allowed: Sequence[str]) -> httpx.Response:
    """GET an address that a user gave. It connects to the very address that was checked, and never through a proxy."""
    deadline = time.monotonic() + seconds
    host = url.raw_host.decode()
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise ExchangeError("unreachable", f"{host} was not found.") from error
    addresses = list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
    if not may_fetch(host, addresses, allowed):
        raise ExchangeError("not_public", f"To fetch it all the same, add {host} to KEYKIN_FETCH_ALLOW.")
    headers = {"Host": url.netloc.decode(), "Accept": accept}
    while True:
        pinned = url.copy_with(host=str(addresses.pop(0)), userinfo=b"")
        request = httpx.Request("GET", pinned, headers=headers, extensions={"sni_hostname": host})
        try:
            return exchange(request, deadline - time.monotonic(), by_proxy=False)
        except ExchangeError as error:
            if error.kind != "unreachable" or not addresses:
                raise


def exchange(request: httpx.Request, seconds: float, *, by_proxy: bool = True) -> httpx.Response:
    """One request and its whole reply within `seconds`. It follows no redirect and keeps no cookie."""
    deadline = time.monotonic() + seconds
    too_slow = ExchangeError("slow", f"no answer within {seconds:g} seconds.")
    if seconds <= 0:
        raise too_slow
    with ExitStack() as stack:

        def hang_up_in_time(event: str, about: dict[str, Any]) -> None:
            # httpx times each read alone, so a reply that trickles would never time out.
            if event.endswith("connect_tcp.complete"):
                line = stack.enter_context(about["return_value"].get_extra_info("socket").dup())
                timer = threading.Timer(deadline - time.monotonic(), _hang_up, [line])
                stack.callback(timer.cancel)
                timer.start()

        request.headers.update(_HEADERS)
        request.extensions |= {"timeout": httpx.Timeout(seconds).as_dict(), "trace": hang_up_in_time}
        client = stack.enter_context(httpx.Client(verify=_certificates(), trust_env=by_proxy))
        try:
            response = client.send(request, stream=True)
            stack.callback(response.close)
            body = _body(response)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            if isinstance(error, httpx.TimeoutException) or time.monotonic() >= deadline:
                raise too_slow from error
            raise ExchangeError("unreachable", f"the connection failed ({error}).") from error
    if time.monotonic() >= deadline:
        raise too_slow
    return httpx.Response(response.status_code, headers=response.headers, content=body)


def _hang_up(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


def _body(response: httpx.Response) -> bytes:
    """Unpacked here, because httpx would unpack a small reply into any size."""
    too_large = ExchangeError("large", f"the reply is over {MOST_BYTES >> 20} MB.")
    received = bytearray()
    for chunk in response.iter_raw():
        received += chunk
        if len(received) > MOST_BYTES:
            raise too_large
    if response.headers.pop("Content-Encoding", "").lower() not in ("gzip", "x-gzip", "deflate", "br", "zstd"):
        return bytes(received)
    try:
        body = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(received, MOST_BYTES + 1)
    except zlib.error as error:
        raise ExchangeError("garbled", "the reply cannot be unpacked.") from error
    if len(body) > MOST_BYTES:
        raise too_large
    return body


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def wait_for_turn(cache: Cache, host: str, rate: int) -> None:
    """A turn lasts a second, so no more than `rate` requests start in any second, whichever worker sends them."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while not any(cache.claim(f"turn:{host}:{turn}", 1) for turn in range(rate)):
        if time.monotonic() > deadline:
            raise ExchangeError("slow", f"Requests to {host} are at their limit of {rate} a second.")
        time.sleep(0.05)


class Service:
    """One that the operator set up. Safe to share between threads; processes share its rate through the cache.

    `setting` names the variable with its address, and `hints` say what to do about a status.
    """

    def __init__(
        self, name: str, setting: str, hints: Mapping[int, str], cache: Cache, rate: int, seconds: float
    ) -> None:
        self._name, self._hints, self._check = name, hints, f"Check {setting}."
        self._cache, self._rate, self._seconds = cache, rate, seconds
        self._places = threading.Semaphore(_MOST_AT_ONCE)
        self._pacing = threading.Lock()
        self._next_turn = 0.0
        self._rest = 0.0, ""  # Until when the service is left alone, and why.

    def ask(self, request: httpx.Request, parse: Callable[[httpx.Response], Found]) -> Found:
        if not self._places.acquire(blocking=False):
            raise UnavailableError(f"Too many requests are waiting for {self._name}.")
        try:
            return self._with_retries(request, parse)
        finally:
            self._places.release()

    def _with_retries(self, request: httpx.Request, parse: Callable[[httpx.Response], Found]) -> Found:
        # A service that may take long has had its chance when the time is up.
        passing = ("unreachable", "slow") if self._seconds <= _LONGEST_WAIT else ("unreachable",)
        pauses = list(_PAUSES)
        while True:
            self._take_turn(request.url.netloc.decode())
            try:
                return self._attempt(request, parse)
            except ExchangeError as error:
                may_pass = error.kind in passing or error.status == 429 or error.status >= 500
                if may_pass and pauses and error.wait <= _LONGEST_WAIT:
                    time.sleep(max(pauses.pop(0), error.wait))
                    continue
                why = f"The request to {self._name} failed: {error}"
                if error.kind in ("unreachable", "slow") or error.status in _OUTAGES:
                    self._rest = time.monotonic() + min(max(error.wait, _REST_SECONDS), _LONGEST_REST), why
                raise ExchangeError(error.kind, why, error.status) from error

    def _attempt(self, request: httpx.Request, parse: Callable[[httpx.Response], Found]) -> Found:
        response = exchange(request, self._seconds)
        if (status := response.status_code) != 200:
            hint = self._hints.get(status, "" if status == 429 or status >= 500 else self._check)
            raise ExchangeError("status", f"HTTP {status}. {hint}".strip(), status, _asked_wait(response))
        try:
            return parse(response)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise ExchangeError("garbled", f"the reply is not its JSON. {self._check}") from error

    def _take_turn(self, host: str) -> None:
        with self._pacing:
            until, why = self._rest
            if time.monotonic() < until:
                raise UnavailableError(why)
            time.sleep(max(0.0, self._next_turn - time.monotonic()))
            wait_for_turn(self._cache, host, self._rate)
            self._next_turn = time.monotonic() + 1 / self._rate


def _asked_wait(response: httpx.Response) -> float:
    """Seconds. Brave gives a pair for its short and its monthly window, and the one that is used up counts."""
    resets, remaining, retry_after = (
        [float(number) for number in re.findall(r"(?:^|, *)(\d+)(?=,|$)", response.headers.get(name, ""))]
        for name in ("X-RateLimit-Reset", "X-RateLimit-Remaining", "Retry-After")
    )
    if response.status_code != 429:
        resets = []
    # A plan with no monthly quota reports its limit as 0, and so nothing remaining.
    unlimited = response.headers.get("X-RateLimit-Limit", "").endswith(" 0")
    used_up = [reset for reset, left in zip(resets, remaining, strict=False) if not left and not unlimited]
    return max([*resets[:1], *used_up, *retry_after], default=0.0)
