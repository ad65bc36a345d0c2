"""Search the web through SearXNG or Brave."""

import html
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import httpx
import msgspec

from keykin.core.cache import Cache
from keykin.core.errors import KeykinError
from keykin.core.records import TOP_RESULTS, Document
from keykin.core.settings import RewriteSettings
from keykin.outside.client import Service

_BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"
_BRAVE_MOST_WORDS = 50
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")

SEARXNG_HINTS = {
    403: "Add json to search.formats in its settings.yml.",
    429: "Its limiter allows only a few JSON requests an hour. Add this machine's address to "
    "botdetection.ip_lists.pass_ip in its limiter.toml, or set server.limiter to false.",
}


class Engine(NamedTuple):
    name: str
    request: Callable[[RewriteSettings, str, int], httpx.Request]
    parse: Callable[[httpx.Response], list[Document]]
    pages: int
    may_quote: bool  # Whether its terms let Keykin show and store the text of results.
    hints: Mapping[int, str]


class _Hit(msgspec.Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    description: str | None = None

    def document(self) -> Document:
        return Document(self.url or "", plain(self.title), plain(self.content or self.description))


class _SearxngReply(msgspec.Struct):
    """Its `unresponsive_engines` says nothing about this search: it lists a suspended engine for days."""

    results: list[_Hit]


class _BraveWeb(msgspec.Struct):
    results: list[_Hit] = []


class _BraveReply(msgspec.Struct):
    web: _BraveWeb | None = None


def as_query(keyword: str) -> str:
    """SearXNG has no escape for its commands (!bang, :language, <timeout), nor for its engines' operators."""
    return " ".join(filter(None, (word.lstrip("-") for word in re.sub(r'[!:<?"]', " ", keyword).split())))


def searxng_request(instance: str, keyword: str, page: int = 1) -> httpx.Request:
    url = instance.rstrip("/").removesuffix("/search") + "/search"
    return httpx.Request("GET", url, params={"q": as_query(keyword), "format": "json", "pageno": page})


def plain(markup: str | None) -> str:
    return " ".join(html.unescape(_TAG.sub("", (markup or "")[:2000])).replace("\0", " ").split())


def _searxng_request(settings: RewriteSettings, keyword: str, page: int) -> httpx.Request:
    return searxng_request(settings.search_url or "", keyword, page)


def _searxng_results(reply: httpx.Response) -> list[Document]:
    return [hit.document() for hit in msgspec.json.decode(reply.content, type=_SearxngReply).results]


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


def _brave_results(reply: httpx.Response) -> list[Document]:
    web = msgspec.json.decode(reply.content, type=_BraveReply).web
    return [hit.document() for hit in web.results] if web else []


ENGINES = {
    "searxng": Engine("SearXNG", _searxng_request, _searxng_results, 2, True, SEARXNG_HINTS),
    "brave": Engine(
        "Brave", _brave_request, _brave_results, 1, False, dict.fromkeys([401, 403, 422], "Check KEYKIN_SEARCH_KEY.")
    ),
}


def engine_for(settings: RewriteSettings) -> Engine:
    if settings.search_provider == "searxng" and not settings.search_url:
        raise KeykinError("KEYKIN_SEARCH_PROVIDER=searxng needs KEYKIN_SEARCH_URL, the address of your instance.")
    if settings.search_provider == "brave" and not settings.search_key:
        raise KeykinError("KEYKIN_SEARCH_PROVIDER=brave needs KEYKIN_SEARCH_KEY, your API key.")
    return ENGINES[settings.search_provider or ""]


class WebSearch:
    """A provider for rewriting. Safe to share between threads."""

    def __init__(self, settings: RewriteSettings, cache: Cache) -> None:
        self.engine = engine = engine_for(settings)
        self._settings = settings
        self._service = Service(
            engine.name, "KEYKIN_SEARCH_URL", engine.hints, cache, settings.search_rate, settings.search_timeout
        )

    def search(self, keyword: str) -> list[Document]:
        if not any(map(str.isalnum, keyword)):
            return []
        found: dict[str, Document] = {}
        for page in range(1, self.engine.pages + 1):
            results = self._service.ask(self.engine.request(self._settings, keyword, page), self.engine.parse)
            for result in results:
                found.setdefault(result.url or result.title, result)
            if not results or len(found) >= TOP_RESULTS:
                break
        return list(found.values())[:TOP_RESULTS]

    def relatives(self, keyword: str, results: list[Document]) -> list[Document]:
        return []

    def close(self) -> None:
        """No connection outlives its request."""
