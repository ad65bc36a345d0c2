"""What people type: a search engine's completions of a keyword, and SearXNG's related searches."""

from urllib.parse import quote

import httpx
import msgspec

from keykin.core.cache import Cache
from keykin.core.settings import SEARCH_TERMS, Settings
from keykin.outside.client import Service
from keykin.outside.web_search import SEARXNG_HINTS, as_query, plain, searxng_request


class _OpenSearchReply(msgspec.Struct, array_like=True):
    query: object
    completions: list[str]


class _SearxngReply(msgspec.Struct):
    suggestions: list[str]


class Completions:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._template = settings.completions_url or ""
        self._service = Service(
            "the completion service", "KEYKIN_COMPLETIONS_URL", {}, cache, settings.search_rate, settings.search_timeout
        )

    def of(self, keyword: str) -> list[str]:
        if not (query := as_query(keyword)):
            return []
        request = httpx.Request("GET", self._template.replace(SEARCH_TERMS, quote(query, safe="")))
        # `text`, since some engines answer in the character set of the asker's country.
        return self._service.ask(
            request, lambda reply: list(map(plain, msgspec.json.decode(reply.text, type=_OpenSearchReply).completions))
        )


class RelatedSearches:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._instance = settings.related_url or ""
        self._service = Service(
            "SearXNG", "KEYKIN_RELATED_URL", SEARXNG_HINTS, cache, settings.search_rate, settings.search_timeout
        )

    def of(self, keyword: str) -> list[str]:
        if not as_query(keyword):
            return []
        return self._service.ask(
            searxng_request(self._instance, keyword),
            lambda reply: list(map(plain, msgspec.json.decode(reply.content, type=_SearxngReply).suggestions)),
        )
