from datetime import date, timedelta

import pytest
import redis

from keykin.ads.store.ads import changing
from keykin.ads.store.performance import Figures, save_performance
from keykin.core.errors import KeykinError
from keykin.rewrite.rare import editor_rows, find_rare, rewrite_all
from keykin.rewrite.rewriter import Rewriter
from keykin.rewrite.store import list_proposals
from support.markets import build_market, store_ads
from support.search_service import Reply, search_service, searxng_reply, shop_pages, store_documents

SEATGEEK = "buy www.seatgeek.com show ticket"


def ad(ad_id, *keywords, advertiser="acme", **more):
    return {"id": ad_id, "advertiser": advertiser, "keywords": list(keywords), **more}


def test_rare_means_no_impressions_in_90_days_and_no_place(backend):
    store_documents(backend, shop_pages(count=1))
    store_ads(backend, [ad("a", "kt-17gl", "ag115-9", "mw-23dg", "fp28-ci", "plumber london", SEATGEEK)])
    rows = [
        ("acme", "kt-17gl", 80, 4),
        ("acme", "ag115-9", 100, 4),
        ("acme", "mw-23dg", 1, 0),
        ("rival", "fp28-ci", 1, 9),
    ]
    with changing(backend.store) as connection:
        for advertiser, keyword, age, impressions in rows:
            day = date.today() - timedelta(age)
            save_performance(connection, [Figures(advertiser, "a", keyword, day, day, impressions, 0, None)])
    rare = find_rare(backend, "acme")
    assert list(rare.ads) == ["ag115-9", "mw-23dg", "fp28-ci", SEATGEEK]
    assert (rare.has_performance, rare.naming_places, rare.unmeasured) == (True, 1, 0)
    assert "not rare" in backend.part(Rewriter).offer("kt-17gl", "acme", only_if_rare=True, review=False).reason


def test_without_performance_data_ads_decide(backend):
    others = [ad("x", "kt-1700", "teapot", advertiser=name) for name in ("one", "two")]
    own = [ad(name, "gifts for tea lovers", "kt-1700" if name == "a" else f"kt-17{name}") for name in "abc"]
    build_market(backend, [*others, *own, ad("d", "power tools")], methods=["synonyms"])
    rare = find_rare(backend, "acme")
    assert (list(rare.ads), rare.has_performance) == (["kt-17b", "kt-17c"], False)
    with pytest.raises(KeykinError, match="--as"):
        find_rare(backend, "default")


def test_an_interrupted_run_goes_on_where_it_stopped(backend, redis_url, monkeypatch):
    def interrupt(_done):
        raise KeyboardInterrupt

    keywords = ["35fcread20bk", "kt-17gl"]
    replies = searxng_reply(shop_pages()), searxng_reply(shop_pages("KT-17GL", "Electric Kettle")), Reply(b"", 403)
    with search_service(*replies) as server:
        for name, value in {"PROVIDER": "searxng", "URL": server.url, "RATE": "100"}.items():
            monkeypatch.setenv(f"KEYKIN_SEARCH_{name}", value)
        with pytest.raises(KeyboardInterrupt):
            rewrite_all(backend, keywords, "acme", "adaptive", interrupt)
        with redis.Redis.from_url(redis_url) as client:
            client.delete(*client.keys("rewrite:*"))
        rewrite_all(backend, keywords, "acme", "adaptive", lambda _done: None)
    assert [request.query["q"] for request in server.received] == keywords
    assert [(proposal.rewrite, proposal.source) for proposal in list_proposals(backend.store)] == [
        ("memory card reader", "bulk"),
        ("electric kettle", "bulk"),
    ]


def test_an_ad_gets_a_rewrite_once_unless_it_has_or_excludes_it(backend):
    store_documents(backend, shop_pages("KT-17GL", "Electric Kettle", 2) + shop_pages("XK-18GL", "Electric Kettle", 2))
    ads = [
        ad("Home / Both", "kt-17gl", "xk-18gl"),
        ad("Home / Has", "kt-17gl", "electric kettle"),
        ad("Home / Excludes", "xk-18gl", negatives=["electric"]),
    ]
    store_ads(backend, ads)
    rare = find_rare(backend, "acme")
    answers = rewrite_all(backend, list(rare.ads), "acme", "adaptive", lambda _done: None)
    _header, *rows = editor_rows(backend, "acme", rare, answers)
    assert [row[:3] for row in rows] == [["Home", "Both", "electric kettle"]]
