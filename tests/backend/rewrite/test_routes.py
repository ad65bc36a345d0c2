import pytest

from keykin.access.grants import create_token
from keykin.core.records import Document
from keykin.rewrite.store import list_proposals
from keykin.suggest.suggester import suggest
from keykin.suggest.types import Request
from support.markets import build_market
from support.product import Session
from support.search_service import shop_pages, store_documents


@pytest.fixture
def post(backend, client):
    store_documents(backend, shop_pages(), "acme")

    def send(body, advertiser="acme", role="advertiser"):
        token = create_token(backend.store, role, advertiser)
        return client.post("/v1/rewrites", json=body, headers={"Authorization": f"Bearer {token}"})

    return send


def test_the_token_decides_whose_documents_are_searched(backend, client, post):
    body = {"keyword": "35FCREAD20BK", "only_if_rare": True}
    assert client.post("/v1/rewrites", json=body).status_code == 401
    assert post(body, "rival").json["rewrites"] == []
    assert post(body, role="support").json["rewrites"]

    (rewrite,) = post(body).json["rewrites"]
    assert (rewrite["keyword"], rewrite["snippet"]) == ("memory card reader", shop_pages()[0].title)


def test_the_queue_gets_the_rewrite_that_the_panel_showed(backend, client, post):
    store_documents(backend, [Document("a", "Hausmark DW60-448SS Integrated Dishwasher")], "acme")
    first, second = (rewrite["keyword"] for rewrite in post({"keyword": "DW60-448SS"}).json["rewrites"])
    own, rival = (Session(client, create_token(backend.store, "advertiser", name)) for name in ("acme", "rival"))
    rival.log("offered", first, source="rewrite", original="dw60-448ss")
    own.log("offered", "never proposed", source="rewrite", original="dw60-448ss")
    assert list_proposals(backend.store) == []
    own.log("offered", second, source="rewrite", original="DW60-448SS")
    assert [proposal.rewrite for proposal in list_proposals(backend.store)] == [second]


@pytest.mark.parametrize("keyword", ["", "[ ]", "a\0b", "x" * 256, "x" * 5000, None])
def test_what_is_no_keyword_is_refused(post, keyword):
    assert post({"keyword": keyword}).status_code == 422


def test_a_missing_encoder_stops_rewrites_and_not_suggestions(backend, post, monkeypatch, caplog):
    monkeypatch.setenv("KEYKIN_REWRITE_ENCODER", str(backend.settings.home))
    build_market(backend, methods=["synonyms"])
    assert post({"keyword": "35fcread20bk"}).status_code == 503
    assert "Cannot load the sentence encoder" in caplog.text
    assert suggest(backend, Request(["trainers"]), "acme").suggestions
