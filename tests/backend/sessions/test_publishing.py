import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from keykin.access.grants import block_phrases, create_token
from keykin.ads.store.ads import read_ads
from keykin.app import create_app
from keykin.sessions.store.log import read_events
from support.markets import SHOES, build_market, store_ads
from support.product import Session


@pytest.fixture
def backend(any_backend):
    build_market(any_backend, methods=["synonyms"])
    return any_backend


@pytest.fixture
def token(backend):
    return create_token(backend.store, "advertiser", "newcomer")


@pytest.fixture
def session(client, token):
    return Session(client, token)


def keywords(answer):
    return [suggestion["keyword"] for suggestion in answer["suggestions"]]


def test_rounds_are_numbered_and_explained(session):
    first, second = session.round("Running Shoes"), session.round("running shoes", "trainers")
    assert (first["iteration"], second["iteration"]) == (1, 2)
    assert [suggestion["rank"] for suggestion in first["suggestions"]] == [1, 2, 3, 4, 5, 6]
    assert second["suggestions"][0]["reason"] == "similar to 2 of your keywords, used by 6 advertisers"
    assert "anunciantes" in session.round("trainers", language="pt")["suggestions"][0]["reason"]


def test_an_empty_round_says_what_to_try(session):
    answer = session.round("qzxvwk")
    assert answer["suggestions"] == []
    assert "more common word" in answer["reason"]


def test_a_repeated_round_id_gets_the_same_round(session):
    first = session.round("trainers", id="one")
    assert session.round("orange", id="one") == first
    assert session.round("trainers", id="two")["iteration"] == 2


def test_simultaneous_rounds_get_each_iteration_once(backend, session):
    app = create_app(backend)

    def iteration(number):
        body = {"keywords": ["trainers"], "id": str(number // 2)}
        return app.test_client().post(f"{session.path}/rounds", json=body, headers=session.headers).json["iteration"]

    with ThreadPoolExecutor(8) as pool:
        iterations = list(pool.map(iteration, range(40)))
    assert iterations[::2] == iterations[1::2]
    assert sorted(iterations[::2]) == list(range(1, 21))


def test_every_filter_comes_before_the_ranks(backend, client, token):
    block_phrases(backend.store, ["Shop"])
    session = Session(client, token)
    session.log("dismissed", "sneakers")
    answer = session.round("running shoes", "-trail", negatives=['"jogging shoes"'], rules={"max_length": 8})
    assert [(row["keyword"], row["rank"]) for row in answer["suggestions"]] == [("trainers", 1)]
    session.log("restored", "sneakers")
    assert set(keywords(session.round("running shoes"))) == set(SHOES) - {"running shoes", "shoe shop"}


def test_events_are_stored_once(backend, session):
    assert session.log("typed", "[Running Shoes]", id="a") == {"stored": 1}
    assert session.log("typed", "other", id="a") == {"stored": 0}
    assert [(row.type, row.keyword, row.iteration, row.rank) for row in read_events(backend.store)] == [
        ("typed", "running shoes", 0, None)
    ]


def test_an_accept_is_checked_against_its_round(backend, session):
    shown = keywords(session.round("trainers"))
    session.log("accepted", shown[1], 1, 2)
    session.log("accepted", shown[1], 1, 1)
    session.log("accepted", shown[1], 2, 2)
    assert [row.mismatch for row in read_events(backend.store)] == [False, True, True]


def test_a_batch_with_a_bad_event_stores_nothing(backend, session):
    events = [{"id": text, "type": "typed", "keyword": text, "iteration": 0} for text in ("fine", "[]")]
    refused = session.post("events", events=events)
    assert (refused.status_code, refused.content_type) == (422, "application/problem+json")
    assert "is empty" in refused.json["detail"]
    assert list(read_events(backend.store)) == []


def test_published_ads_are_mined_by_the_next_build(backend, client, session):
    session.publish("kayak", "canoe", "Paddle", "-free", id="boats", title="Boats")
    session.publish("kayak", "canoe", "Paddle", "-free", id="boats", title="Boats")
    [ad] = read_ads(backend.store, "newcomer")
    assert (ad.id, ad.title, ad.keywords, ad.negatives) == ("boats", "Boats", ["kayak", "canoe", "paddle"], ["free"])
    build_market(backend, [], methods=["synonyms"])
    assert set(keywords(session.round("kayak"))) == {"canoe", "paddle"}


def test_a_marked_negative_leaves_the_ads_other_negatives(backend, session):
    store_ads(backend, [{"id": "boats", "advertiser": "newcomer", "keywords": ["raft"], "negatives": ["toy"]}])
    session.publish("kayak", "-free", id="boats")
    assert [ad.negatives for ad in read_ads(backend.store, "newcomer")] == [["toy", "free"]]


@pytest.mark.parametrize("body", [{"keywords": ["trainers"], "id": "same"}, {"keywords": 1}])
@pytest.mark.parametrize("signed_in", [True, False])
def test_the_fast_lane_answers_as_the_flask_route_does(client, session, body, signed_in):
    # Only the usual, lower-case spelling of a session's id takes the fast lane.
    fast, ordinary = (
        client.post(f"/v1/sessions/{spelling}/rounds", json=body, headers=session.headers if signed_in else {})
        for spelling in (session.id, session.id.upper())
    )
    assert (fast.status, fast.headers, fast.data) == (ordinary.status, ordinary.headers, ordinary.data)


def test_a_partial_publish_removes_nothing(backend, client, token):
    Session(client, token).publish("kayak", id="boats", title="Boats")
    later = Session(client, token)
    later.publish("canoe", id="boats", partial=True)
    later.publish("raft", id="boats", partial=True)
    [ad] = read_ads(backend.store, "newcomer")
    assert (ad.title, ad.keywords) == ("Boats", ["kayak", "canoe", "raft"])


def test_a_second_publish_keeps_what_only_the_first_carried(backend, session):
    session.publish("kayak", "-free", id="boats", title="Boats", partial=True)
    session.publish("canoe", "-toy", id="boats", partial=True)
    session.publish("raft", id="boats", partial=True)
    [ad] = read_ads(backend.store, "newcomer")
    assert (ad.title, ad.keywords, ad.negatives) == ("Boats", ["kayak", "canoe", "raft"], ["free", "toy"])


def test_a_whole_publish_replaces_only_the_fields_that_it_carries(backend, session):
    session.publish("kayak", id="boats", title="Boats", description="Light", negatives=["free"])
    session.publish("canoe", id="boats", description="")
    [ad] = read_ads(backend.store, "newcomer")
    assert (ad.title, ad.description, ad.keywords, ad.negatives) == ("Boats", "", ["canoe"], ["free"])


def test_offering_a_rewrite_does_not_undo_a_dismissal(session):
    session.log("dismissed", "sneakers")
    session.log("offered", "sneakers", source="rewrite", original="qx-4410")
    assert set(keywords(session.round("running shoes"))) == set(SHOES) - {"running shoes", "sneakers"}


def test_only_staff_choose_or_see_the_method_and_their_ads_are_not_mined(backend, client, token):
    assert "method" not in Session(client, token, method="legacy").opened
    staff = Session(client, create_token(backend.store, "support", "newcomer"), method="synonyms")
    assert (staff.opened["method"], staff.opened["test"]) == ("synonyms", True)
    staff.publish("kayak")
    assert list(read_ads(backend.store, "newcomer")) == []


@pytest.mark.parametrize(("role", "advertiser"), [("advertiser", "rival"), ("support", "newcomer")])
def test_anothers_session_looks_like_none(backend, client, session, role, advertiser):
    headers = {"Authorization": f"Bearer {create_token(backend.store, role, advertiser)}"}
    body = {"keywords": ["kayak"], "events": []}
    unknown = client.post(f"/v1/sessions/{uuid.uuid4()}/rounds", json=body, headers=headers)
    assert unknown.status_code == 404
    assert client.put(session.path, json=body, headers=headers).json == unknown.json
    for step in "rounds", "events", "publish":
        assert client.post(f"{session.path}/{step}", json=body, headers=headers).json == unknown.json


def test_a_published_ads_id_is_trimmed_and_never_blank(backend, client):
    session = Session(client, create_token(backend.store, "advertiser", "acme"))
    assert session.post("publish", id=" \t\u00a0", keywords=["a"]).status_code == 422
    assert session.publish("a", id=" Spring / Shoes\n")["id"] == "Spring / Shoes"
    assert [ad.id for ad in read_ads(backend.store, "acme")] == ["Spring / Shoes"]
