"""Ask a web search service politely: within a rate limit, with time-outs, and backing off when it fails."""

import html
import re
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

import httpx
import msgspec

from keykin.core.cache import Cache
from keykin.core.errors import KeykinError, UnavailableError
from keykin.core.records import TOP_RESULTS, Document
from keykin.core.settings import RewriteSettings

_BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"
_BRAVE_MOST_WORDS = 50
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")

_PAUSES = (0.25, 1.0)  # Before the second and the third attempt.
_LONGEST_WAIT = 10.0
_REST_SECONDS = 10.0
_LONGEST_REST = 3600.0
_MOST_AT_ONCE = 6  # Well below a worker's threads, so that a slow service cannot hold up rounds.
_MOST_BYTES = 5 << 20


class EnginesDownError(Exception):
    """A well-formed reply that reports an outage."""


class Engine(NamedTuple):
    name: str
    request: Callable[[RewriteSettings, str, int], httpx.Request]
    parse: Callable[[bytes], list[Document]]
    pages: int
    may_quote: bool  # Whether its terms let Keykin show and store the text of results.
    refusal_hint: str


class _Hit(msgspec.Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    description: str | None = None

    def document(self) -> Document:
        return Document(self.url or "", _plain(self.title), _plain(self.content or self.description))


class _SearxngReply(msgspec.Struct):
    results: list[_Hit]
    unresponsive_engines: list[object] = []


class _BraveWeb(msgspec.Struct):
    results: list[_Hit] = []


class _BraveReply(msgspec.Struct):
    web: _BraveWeb | None = None


def _searxng_request(settings: RewriteSettings, keyword: str, page: int) -> httpx.Request:
    # SearXNG has no escape for its commands (!bang, :language, <timeout), nor for its engines' operators.
    query = " ".join(word.lstrip("-") for word in re.sub(r'[!:<?"]', " ", keyword).split())
    url = (settings.search_url or "").rstrip("/").removesuffix("/search") + "/search"
    return httpx.Request("GET", url, params={"q": query, "format": "json", "pageno": page})


def _searxng_results(body: bytes) -> list[Document]:
    reply = msgspec.json.decode(body, type=_SearxngReply)
    if reply.unresponsive_engines and not reply.results:
        raise EnginesDownError("its engines do not respond")
    return [hit.document() for hit in reply.results]


def _brave_request(settings: RewriteSettings, keyword: str, _page: int) -> httpx.Request:
    query = " ".join(keyword.split()[:_BRAVE_MOST_WORDS])
    # Spell-checking would alter part numbers.
    switched_off = dict.fromkeys(["spellcheck", "text_decorations", "operators"], "false")
    return httpx.Request(
        "GET",
        settings.search_url or _BRAVE_URL,
        params={"q": query, "count": TOP_RESULTS, **switched_off},
        headers={"X-Subscription-Token": settings.search_key or "", "Accept": "application/json"},
    )


def _brave_results(body: bytes) -> list[Document]:
    web = msgspec.json.decode(body, type=_BraveReply).web
    return [hit.document() for hit in web.results] if web else []


def _plain(markup: str | None) -> str:
    return " ".join(html.unescape(_TAG.sub("", (markup or "")[:2000])).replace("\0", " ").split())


ENGINES = {
    "searxng": Engine(
        "SearXNG", _searxng_request, _searxng_results, 2, True, "Add json to search.formats in its settings.yml."
    ),
    "brave": Engine("Brave", _brave_request, _brave_results, 1, False, "Check KEYKIN_SEARCH_KEY."),
}


def engine_for(settings: RewriteSettings) -> Engine:
    if settings.search_provider == "searxng" and not settings.search_url:
        raise KeykinError("KEYKIN_SEARCH_PROVIDER=searxng needs KEYKIN_SEARCH_URL, the address of your instance.")
    if settings.search_provider == "brave" and not settings.search_key:
        raise KeykinError("KEYKIN_SEARCH_PROVIDER=brave needs KEYKIN_SEARCH_KEY, your API key.")
    try:
        httpx.URL(settings.search_url or _BRAVE_URL)
    except httpx.InvalidURL as error:
        raise KeykinError(f"KEYKIN_SEARCH_URL is not valid: {error}.") from error
    return ENGINES[settings.search_provider or ""]


class _FailedAttemptError(Exception):
    def __init__(self, cause: str, wait: float = 0.0, *, final: bool = False) -> None:
        super().__init__(cause)
        self.wait, self.final = wait, final


class WebSearch:
    """A provider. Safe to share between threads; processes share the rate limit through the cache."""

    def __init__(self, settings: RewriteSettings, cache: Cache) -> None:
        self.engine = engine_for(settings)
        self._settings, self._cache = settings, cache
        self._client = httpx.Client()
        self._places = threading.Semaphore(_MOST_AT_ONCE)
        self._pacing = threading.Lock()
        self._next_turn = 0.0
        self._rest = 0.0, ""  # Until when the service is left alone, and why.

    def search(self, keyword: str) -> list[Document]:
        if not self._places.acquire(blocking=False):
            raise UnavailableError(f"Too many searches are waiting for {self.engine.name}.")
        try:
            found: dict[str, Document] = {}
            for page in range(1, self.engine.pages + 1):
                results = self._fetch(self.engine.request(self._settings, keyword, page), page)
                for result in results:
                    found.setdefault(result.url or result.title, result)
                if not results or len(found) >= TOP_RESULTS:
                    break
            return list(found.values())[:TOP_RESULTS]
        finally:
            self._places.release()

    def relatives(self, keyword: str, results: list[Document]) -> list[Document]:
        return []

    def close(self) -> None:
        self._client.close()

    def _fetch(self, request: httpx.Request, page: int) -> list[Document]:
        until, why = self._rest
        if time.monotonic() < until:
            raise UnavailableError(why)
        pauses = list(_PAUSES)
        while True:
            self._wait_for_turn()
            try:
                return self._attempt(request, page)
            except _FailedAttemptError as failure:
                if failure.final or failure.wait > _LONGEST_WAIT or not pauses:
                    why = f"The search on {self.engine.name} failed: {failure}"
                    self._rest = time.monotonic() + min(max(failure.wait, _REST_SECONDS), _LONGEST_REST), why
                    raise UnavailableError(why) from failure
                time.sleep(max(pauses.pop(0), failure.wait))

    def _attempt(self, request: httpx.Request, page: int) -> list[Document]:
        try:
            return self.engine.parse(self._body(request))
        except EnginesDownError as error:
            # Some engine is nearly always down, so an empty later page means only that the results have run out.
            if page > 1:
                return []
            raise _FailedAttemptError(f"{error}.") from error
        except httpx.TimeoutException as error:
            raise _FailedAttemptError(f"no answer within {self._settings.search_timeout:g} seconds.") from error
        except httpx.HTTPError as error:
            raise _FailedAttemptError(f"the connection failed ({error}).") from error
        except (msgspec.DecodeError, UnicodeError) as error:
            raise _FailedAttemptError("the reply is not its JSON. Check KEYKIN_SEARCH_URL.", final=True) from error

    def _body(self, request: httpx.Request) -> bytes:
        deadline = time.monotonic() + self._settings.search_timeout
        request.extensions["timeout"] = httpx.Timeout(self._settings.search_timeout).as_dict()
        response = self._client.send(request, stream=True)
        try:
            status = response.status_code
            if status == 429 or status >= 500:
                raise _FailedAttemptError(f"HTTP {status}.", _asked_wait(response))
            if status != 200:
                hint = self.engine.refusal_hint if status in (401, 403, 422) else "Check KEYKIN_SEARCH_URL."
                raise _FailedAttemptError(f"HTTP {status}. {hint}", final=True)
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("The reply trickles.")
                if len(body) > _MOST_BYTES:
                    raise _FailedAttemptError(f"the reply is over {_MOST_BYTES >> 20} MB.", final=True)
            return bytes(body)
        finally:
            response.close()

    def _wait_for_turn(self) -> None:
        rate = self._settings.search_rate
        with self._pacing:
            deadline = time.monotonic() + _LONGEST_WAIT
            time.sleep(max(0.0, self._next_turn - time.monotonic()))
            # A turn lasts a second, so no more than `rate` requests start in any second, whichever worker sends them.
            while not any(self._cache.claim(f"search:{self.engine.name}:{turn}", 1) for turn in range(rate)):
                if time.monotonic() > deadline:
                    raise UnavailableError(f"Searches on {self.engine.name} are at KEYKIN_SEARCH_RATE.")
                time.sleep(0.05)
            self._next_turn = time.monotonic() + 1 / rate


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
