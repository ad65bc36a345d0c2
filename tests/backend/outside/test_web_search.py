from contextlib import ExitStack, closing

import pytest

from keykin.core.cache import Cache
from keykin.core.errors import KeykinError, UnavailableError
from keykin.core.records import Document
from keykin.core.settings import RewriteSettings
from keykin.outside import client
from keykin.outside.web_search import WebSearch
from support.search_service import Reply, brave_reply, search_service, searxng_reply, shop_pages

PAGES = shop_pages(count=24)
SUSPENDED = Reply({"results": [], "unresponsive_engines": [["duckduckgo", "timeout"]]})


@pytest.fixture
def connect(monkeypatch):
    monkeypatch.setattr(client, "_PAUSES", (0.01, 0.04))
    with ExitStack() as stack:

        def start(provider, *replies, redis_url=None, server=None, **settings):
            server = server or stack.enter_context(search_service(*replies))
            settings = {"search_url": server.url, "search_key": "made-up-key", "search_rate": 100} | settings
            cache = stack.enter_context(closing(Cache(redis_url)))
            search = WebSearch(RewriteSettings(search_provider=provider, **settings), cache)
            return stack.enter_context(closing(search)), server

        yield start


def test_searxng_is_paged_up_to_twenty_distinct_results(connect):
    search, server = connect("searxng", searxng_reply(PAGES[:12]), searxng_reply(PAGES[10:]))
    assert search.search("35fcread20bk") == PAGES[:20]
    assert [(request.path, request.query) for request in server.received] == [
        ("/search", {"q": "35fcread20bk", "format": "json", "pageno": page}) for page in "12"
    ]


def test_a_dead_engine_does_not_spoil_the_results_of_the_others(connect):
    partial = searxng_reply(PAGES[:3])
    partial.body["unresponsive_engines"] = SUSPENDED.body["unresponsive_engines"]
    search, _ = connect("searxng", partial, SUSPENDED)
    assert search.search("35fcread20bk") == PAGES[:3]


def test_no_results_beside_a_suspended_engine_is_nothing_found(connect):
    search, server = connect("searxng", SUSPENDED, searxng_reply(PAGES))
    assert search.search("zzqx-1") == []
    assert search.search("35fcread20bk") == PAGES[:20]
    assert [request.headers["User-Agent"][:7] for request in server.received] == ["Keykin/"] * 2


@pytest.mark.parametrize("keyword", ["!", "!! - :", '"<?"'])
def test_a_keyword_without_words_is_not_sent(connect, keyword):
    search, server = connect("searxng", Reply(b"", 400))
    assert search.search(keyword) == []
    assert not server.received


def test_searxng_commands_in_a_keyword_stay_text(connect):
    search, server = connect("searxng", searxng_reply([]))
    search.search("!!g !images :fr <3 -kettle site:example.com a&format=csv")
    assert server.received[0].query["q"] == "g images fr 3 kettle site example.com a&format=csv"
    assert server.received[0].query["format"] == "json"


def test_brave_is_asked_for_the_keyword_as_it_is(connect):
    search, server = connect("brave", brave_reply([Document("u", "<strong>AB-1</strong> kettle", "Tea &amp; more")]))
    assert search.search("ab-1") == [Document("u", "AB-1 kettle", "Tea & more")]
    (request,) = server.received
    assert request.headers["X-Subscription-Token"] == "made-up-key"
    off = dict.fromkeys(["spellcheck", "text_decorations", "operators"], "false")
    assert request.query == {"q": "ab-1", "count": "20", **off}


def test_brave_without_web_results_has_found_nothing(connect):
    search, _ = connect("brave", Reply({"type": "search", "web": None}))
    assert search.search("ab-1") == []


def test_a_short_limit_is_waited_out(connect):
    limited = Reply({}, 429, {"X-RateLimit-Reset": "1, 1419704", "X-RateLimit-Remaining": "0, 900"})
    search, server = connect("brave", limited, Reply({}, 503), brave_reply(PAGES[:1]))
    assert search.search("ab-1") == PAGES[:1]
    assert server.received[1].time - server.received[0].time >= 1


@pytest.mark.parametrize(
    ("provider", "reply", "message", "attempts"),
    [
        ("searxng", Reply(b"Forbidden", 403), "search.formats", 1),
        ("searxng", Reply(b"", 400), "HTTP 400", 1),
        ("searxng", Reply(b"<html>"), "not its JSON", 1),
        ("searxng", Reply(b"", 302, {"Location": "/elsewhere"}), "HTTP 302", 1),
        ("searxng", Reply(b" " * (6 << 20)), "over 5 MB", 1),
        ("brave", Reply({}, 422), "KEYKIN_SEARCH_KEY", 1),
        ("brave", Reply({}, 500), "HTTP 500", 3),
    ],
)
def test_a_failure_that_a_keyword_can_cause_is_named_and_spares_the_next(connect, provider, reply, message, attempts):
    good = searxng_reply(PAGES) if provider == "searxng" else brave_reply(PAGES)
    search, _ = connect(provider, *[reply] * attempts, good)
    with pytest.raises(UnavailableError, match=message):
        search.search("ab-1")
    assert search.search("ab-2") == PAGES[:20]


@pytest.mark.parametrize(
    ("provider", "reply", "message", "attempts"),
    [
        ("searxng", Reply(b"", 429), "limiter.toml", 3),
        ("searxng", Reply(b"", 503), "HTTP 503", 3),
        ("brave", Reply({}, 429, {"X-RateLimit-Reset": "1, 1419704", "X-RateLimit-Remaining": "1, 0"}), "429", 1),
    ],
)
def test_an_outage_is_named_and_the_service_is_then_left_alone(connect, provider, reply, message, attempts):
    search, server = connect(provider, reply)
    for keyword in "ab-1", "ab-2":
        with pytest.raises(UnavailableError, match=message):
            search.search(keyword)
    assert len(server.received) == attempts


def test_a_slow_service_times_out(connect):
    search, _ = connect("brave", brave_reply(PAGES, delay=0.5), search_timeout=0.05)
    with pytest.raises(UnavailableError, match="no answer within"):
        search.search("ab-1")


def test_workers_share_the_rate_limit(connect, redis_url):
    first, server = connect("brave", brave_reply([]), redis_url=redis_url, search_rate=1)
    second, _ = connect("brave", server=server, redis_url=redis_url, search_rate=1)
    first.search("ab-1")
    second.search("ab-2")
    assert server.received[1].time - server.received[0].time > 0.7


@pytest.mark.parametrize(("provider", "missing"), [("searxng", "KEYKIN_SEARCH_URL"), ("brave", "KEYKIN_SEARCH_KEY")])
def test_a_missing_setting_is_named(provider, missing):
    with pytest.raises(KeykinError, match=missing):
        WebSearch(RewriteSettings(search_provider=provider), Cache(None))
