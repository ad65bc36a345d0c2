"""Web search services. Each is two functions: build the request, and read the reply."""

import html
import re
from collections.abc import Callable
from typing import NamedTuple

import httpx
import msgspec

from keykin.errors import KeykinError
from keykin.rewrite.documents import TOP_RESULTS, Document
from keykin.rewrite.settings import RewriteSettings

_BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"
_BRAVE_MOST_WORDS = 50
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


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
