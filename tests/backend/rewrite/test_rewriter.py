from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import redis

from keykin.access.store import block
from keykin.core.backend import Backend
from keykin.core.errors import NotFoundError, UnavailableError
from keykin.core.records import Document
from keykin.core.settings import RewriteSettings, Settings
from keykin.ops.store import erase_advertiser
from keykin.rewrite.rewriter import ANSWER_SECONDS, NO_ANSWER_SECONDS, Rewriter
from keykin.rewrite.store import add_proposal, count_grades, grade_proposal, list_proposals
from support.markets import build_market
from support.search_service import Reply, brave_reply, search_service, searxng_reply, shop_pages, store_documents

CODE, NAME = "35fcread20bk", "memory card reader"
DISHWASHER = Document("1", "Halvenna DW60-448SS Integrated Dishwasher")


def phrases(answer):
    return [rewrite.keyword for rewrite in answer.rewrites]


def on_the_web(backend, provider, server):
    settings = RewriteSettings(search_provider=provider, search_url=server.url, search_key="made-up", search_rate=100)
    return closing(Rewriter(backend, settings))


@pytest.fixture
def cached(redis_url):
    """The rewrites that this test has put in Redis, with their seconds to live."""
    with redis.Redis.from_url(redis_url) as client:
        before = set(client.keys("rewrite:*"))
        yield lambda: {client.get(key): client.ttl(key) for key in set(client.keys("rewrite:*")) - before}


def test_private_documents_stay_private_cached_or_not(backend):
    rewriter = backend.part(Rewriter)
    unseen = rewriter.trace(CODE, "rival")
    store_documents(backend, shop_pages(), "acme")
    assert phrases(rewriter.rewrite(CODE, "acme")) == [NAME]
    assert rewriter.rewrite(CODE, "rival") == unseen.answer
    assert rewriter.trace(CODE, "rival") == unseen


def test_answers_expire_and_an_import_retires_them(backend, cached):
    rewriter = backend.part(Rewriter)
    store_documents(backend, [DISHWASHER])
    assert rewriter.rewrite(CODE, "acme").reason
    store_documents(backend, shop_pages())
    assert phrases(rewriter.rewrite(f"[{CODE.upper()}]", "acme")) == [NAME]
    assert sorted(cached().values()) == pytest.approx([NO_ANSWER_SECONDS, ANSWER_SECONDS], abs=30)


def test_the_method_and_the_settings_are_in_the_cache_key(backend):
    store_documents(backend, shop_pages(count=2))
    assert backend.part(Rewriter).rewrite(CODE, "acme").rewrites
    assert not backend.part(Rewriter).rewrite(CODE, "acme", "paper").rewrites
    with pytest.raises(UnavailableError, match="encoder"):
        Rewriter(backend, RewriteSettings(rewrite_encoder=str(backend.settings.home))).rewrite(CODE, "acme")


def test_only_shared_keywords_change_the_wording(backend):
    store_documents(backend, [DISHWASHER])
    rewriter = backend.part(Rewriter)
    before = rewriter.rewrite("dw60-448ss", "acme")
    assert phrases(before) == ["integrated dishwasher", "dishwasher"]

    ads = [
        {"id": str(number), "advertiser": "rival", "keywords": ["dishwasher", f"oven {number}"]}
        for number in range(200)
    ]
    build_market(backend, ads, methods=["synonyms"])
    assert rewriter.rewrite("dw60-448ss", "acme") == before
    shops = [{"id": "1", "advertiser": f"shop-{n}", "keywords": ["dishwasher", f"hob {n}"]} for n in range(200)]
    build_market(backend, shops, methods=["synonyms"])
    assert phrases(rewriter.rewrite("dw60-448ss", "acme"))[0] == "dishwasher"


def test_a_rewrite_graded_bad_is_no_longer_offered(any_backend):
    store, rewriter = any_backend.store, any_backend.part(Rewriter)
    store_documents(any_backend, [DISHWASHER])
    for _ in range(2):
        offered = rewriter.offer("dw60-448ss", "acme", only_if_rare=True).rewrites[0]
        add_proposal(store, "acme", "dw60-448ss", offered, "panel")
    (proposal,) = list_proposals(store, graded=False)
    assert (proposal.advertiser, proposal.rewrite, proposal.source) == ("acme", "integrated dishwasher", "panel")

    grade_proposal(store, proposal.id, "bad")
    assert phrases(rewriter.rewrite("dw60-448ss", "rival")) == ["dishwasher"]
    assert rewriter.trace("dw60-448ss", "acme").steps[-1].removed == ["integrated dishwasher"]
    assert count_grades(store) == {"bad": 1, "fair": 0, "good": 0, "excellent": 0, "not_sure": 0}
    assert list_proposals(store, graded=False) == []

    erase_advertiser(store, "acme")
    with pytest.raises(NotFoundError):
        grade_proposal(store, proposal.id, "good")


def test_the_block_list_applies(backend):
    store_documents(backend, [DISHWASHER])
    block(backend.store, ["dishwasher"])
    assert "blocked" in backend.part(Rewriter).rewrite("dw60-448ss", "acme").reason


@pytest.mark.parametrize("with_redis", [True, False])
def test_simultaneous_requests_make_one_search(tmp_path, redis_url, with_redis):
    with (
        closing(Backend(Settings(home=tmp_path, redis_url=redis_url if with_redis else None))) as backend,
        search_service(searxng_reply(shop_pages(), delay=0.3)) as server,
        on_the_web(backend, "searxng", server) as worker,
        on_the_web(backend, "searxng", server) as other_worker,
        ThreadPoolExecutor(8) as threads,
    ):
        workers = [worker, other_worker if with_redis else worker] * 4
        answers = list(threads.map(lambda rewriter: rewriter.rewrite(CODE, "acme"), workers))
    assert [phrases(answer) for answer in answers] == [[NAME]] * 8
    assert answers[0].rewrites[0].snippet
    assert len(server.received) == 1


def test_an_outage_is_never_cached(backend, cached):
    with search_service(Reply(b"", 403), searxng_reply(shop_pages())) as server:
        with on_the_web(backend, "searxng", server) as rewriter, pytest.raises(UnavailableError):
            rewriter.rewrite(CODE, "acme")
        assert not cached()
        with on_the_web(backend, "searxng", server) as rewriter:
            assert phrases(rewriter.rewrite(CODE, "acme")) == [NAME]


def test_braves_text_is_neither_shown_nor_stored(backend, cached):
    with search_service(brave_reply(shop_pages())) as server, on_the_web(backend, "brave", server) as rewriter:
        answer = rewriter.offer(CODE, "acme", only_if_rare=True)
        add_proposal(backend.store, "acme", CODE, answer.rewrites[0], "panel")
        shown = rewriter.trace(CODE, "acme").results
    assert phrases(answer) == [NAME]
    assert cached()
    assert "Velmorix" not in repr([answer, shown, cached(), list_proposals(backend.store)])


def test_the_web_hears_only_what_the_documents_cannot_answer(backend):
    store_documents(backend, [DISHWASHER])
    with search_service(searxng_reply([])) as server, on_the_web(backend, "searxng", server) as rewriter:
        for keyword in "dw60-448ss", "running shoes", "plumber london", "-zz-1234", "zz-9999":
            rewriter.offer(keyword, "acme", only_if_rare=True)
    assert [request.query["q"] for request in server.received] == ["zz-9999"]


@pytest.mark.parametrize("method", ["adaptive", "paper"])
@pytest.mark.parametrize("written", ["coffee \ufb01lter", "ｃｏｆｆｅｅ filter", "cof\u00adfee filter"])
def test_a_rewrite_is_a_normalised_keyword_however_the_shop_wrote_it(backend, method, written):
    store_documents(backend, [Document(str(shop), f"QX-4410 | {written}") for shop in range(10)])
    assert "coffee filter" in phrases(backend.part(Rewriter).rewrite("qx-4410", "acme", method))


def test_a_trade_mark_sign_is_no_part_of_a_word(backend):
    store_documents(backend, [Document("1", "Halvenna DW60-448SS™ Integrated Dishwasher™")])
    assert phrases(backend.part(Rewriter).rewrite("dw60-448ss", "acme"))[0] == "integrated dishwasher"
