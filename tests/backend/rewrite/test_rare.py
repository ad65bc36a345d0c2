from datetime import date, timedelta

import pytest
import redis

from keykin.ads.store.account import Account
from keykin.ads.store.ads import changing
from keykin.ads.store.performance import Figures, save_performance
from keykin.core.errors import KeykinError
from keykin.rewrite.rare import Batch, export_rewrites, find_rare, rewrite_all
from keykin.rewrite.rewriter import Rewriter
from keykin.rewrite.store import list_proposals
from support.accounts import store_campaign, store_keyword_figures, store_terms
from support.markets import build_market, store_ads
from support.search_service import Reply, search_service, searxng_reply, shop_pages, store_documents

SEATGEEK = "buy www.seatgeek.com show ticket"


def ad(ad_id, *keywords, advertiser="acme", **more):
    return {"id": ad_id, "advertiser": advertiser, "keywords": list(keywords), **more}


def test_rare_means_no_impressions_in_90_days(backend):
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
    rare = find_rare(backend, Account(backend.store, "acme"))
    assert list(rare.ads) == ["ag115-9", "mw-23dg", "fp28-ci", "plumber london", SEATGEEK]
    assert rare.unmeasured == 0
    assert "not rare" in backend.part(Rewriter).offer("kt-17gl", "acme", only_if_rare=True).reason


def test_without_performance_data_ads_decide(backend):
    others = [ad("x", "kt-1700", "teapot", f"{name} cup", advertiser=name) for name in ("one", "two")]
    own = [ad(name, "gifts for tea lovers", "kt-1700" if name == "a" else f"kt-17{name}") for name in "abc"]
    build_market(backend, [*others, *own, ad("d", "power tools")], methods=["synonyms"])
    rare = find_rare(backend, Account(backend.store, "acme"))
    assert (list(rare.ads), rare.unmeasured) == (["kt-17b", "kt-17c"], 2)
    with pytest.raises(KeykinError, match="--as"):
        find_rare(backend, Account(backend.store, "default"))


def test_an_interrupted_run_goes_on_where_it_stopped(backend, redis_url, monkeypatch):
    def interrupt(_done):
        raise KeyboardInterrupt

    keywords = ["35fcread20bk", "kt-17gl"]
    replies = searxng_reply(shop_pages()), searxng_reply(shop_pages("KT-17GL", "Electric Kettle")), Reply(b"", 403)
    with search_service(*replies) as server:
        for name, value in {"PROVIDER": "searxng", "URL": server.url, "RATE": "100"}.items():
            monkeypatch.setenv(f"KEYKIN_SEARCH_{name}", value)
        with pytest.raises(KeyboardInterrupt):
            rewrite_all(backend, Account(backend.store, "acme"), keywords, "adaptive", interrupt, Batch())
        with redis.Redis.from_url(redis_url) as client:
            client.delete(*client.keys("rewrite:*"))
        rewrite_all(backend, Account(backend.store, "acme"), keywords, "adaptive", lambda _done: None, Batch())
    assert [request.query["q"] for request in server.received] == keywords
    assert [(proposal.rewrite, proposal.source) for proposal in list_proposals(backend.store)] == [
        ("memory card reader", "bulk"),
        ("electric kettle", "bulk"),
    ]


def test_a_keyword_with_impressions_as_a_search_term_is_not_rare_nor_is_a_paused_one(backend):
    own = ad("a", "emdr therapy for teens", "kt-17gl", "mw-23dg", statuses={"mw-23dg": "paused"})
    store_ads(backend, [own, ad("b", "fp28-ci", status="paused")])
    store_keyword_figures(backend, ("a", "emdr therapy for teens", 0, 0))
    store_terms(backend, ("b", "emdr therapy for teens", 101, 0), period=(date(2021, 1, 1), date(2021, 1, 31)))
    assert list(find_rare(backend, Account(backend.store, "acme")).ads) == ["kt-17gl"]


def exported(backend, ads, platform="google"):
    store_documents(backend, shop_pages("KT-17GL", "Electric Kettle", 2) + shop_pages("XK-18GL", "Electric Kettle", 2))
    store_ads(backend, ads)
    account = Account(backend.store, "acme")
    rare = find_rare(backend, account)
    answers = rewrite_all(backend, account, list(rare.ads), "adaptive", lambda _done: None, Batch())
    changes = export_rewrites(backend, account, rare, answers, platform)
    return [(change.ad_group.as_id(), change.keyword) for change in changes]


def test_a_rewrite_goes_to_one_group_where_it_can_serve(backend):
    store_campaign(backend, "Ended", status="removed")
    store_campaign(backend, "Bing", platform="microsoft")
    store_campaign(backend, "Feed", type="shopping")
    ads = [
        *(ad(f"{campaign} / Kettles", "kt-17gl") for campaign in ("Ended", "Bing")),
        ad("Feed / Kettles", "xk-18gl"),
        ad("Home / Excludes", "kt-17gl", negatives=["kettle electric"]),
        ad("Home / Takes", "kt-17gl", "xk-18gl", negatives=["[kettle]", '"kettle electric"']),
    ]
    store_keyword_figures(backend, ("Home / Takes", "kt-17gl", 0, 0))
    assert exported(backend, ads) == [("Home / Takes", "electric kettle")]


def test_a_rewrite_that_the_account_has_is_not_exported(backend):
    assert exported(backend, [ad("Home / Parts", "kt-17gl"), ad("Home / Has", "electric kettles")]) == []
