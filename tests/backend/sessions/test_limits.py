"""What one advertiser may store, and that publishes add up within the limits and in their true order."""

import time
import uuid
from contextlib import closing

import pytest

from keykin.access.grants import create_token
from keykin.ads.store.ads import read_ads
from keykin.app import create_app
from keykin.core.backend import Backend
from keykin.core.records import MAX_KEYWORDS
from keykin.core.settings import Settings
from keykin.core.store.database import upgrade
from keykin.sessions import publishing
from keykin.sessions.store import log
from support.markets import build_market
from support.product import Session


def session_of(backend, advertiser="acme"):
    return Session(create_app(backend).test_client(), create_token(backend.store, "advertiser", advertiser))


def numbered(count, name="word", length=0):
    return [f"{name} {number}".ljust(length, "x") for number in range(count)]


def events(kind, keywords):
    return [{"id": str(uuid.uuid4()), "type": kind, "keyword": keyword, "iteration": 0} for keyword in keywords]


def refusal(response):
    return response.status_code, response.json["detail"]


@pytest.fixture
def frugal(tmp_path):
    """With a megabyte of log a day."""
    with closing(Backend(Settings(home=tmp_path / "home", daily_log_mb=1))) as backend:
        build_market(backend, methods=["synonyms"])
        yield backend


@pytest.mark.parametrize("step", ["rounds", "publish"])
def test_a_request_with_more_text_than_any_ad_is_refused(frugal, step):
    response = session_of(frugal).post(step, keywords=numbered(4000, length=200), negatives=numbered(4000, length=200))
    assert refusal(response) == (422, "The keywords of one request may take 1.5 MB in all.")


def test_rounds_past_the_days_allowance_wait_for_tomorrow_and_stop_nothing_else(frugal, monkeypatch):
    session, large = session_of(frugal), numbered(4000, length=100)
    session.round(*large), session.round(*large)
    refused = session.post("rounds", keywords=large)
    assert refused.status_code == 429
    assert "1 MB of rounds" in refused.json["detail"]
    assert session.publish(*large)
    assert session.log("typed", "trainers")
    assert session_of(frugal, "other").round(*large)
    tomorrow = time.time() + int(refused.headers["Retry-After"])
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert session.round(*large)["iteration"] == 3


def test_events_and_publishes_past_the_allowance_get_the_status_that_the_outbox_retries(frugal):
    session = session_of(frugal)
    statuses = [session.post("events", events=events("typed", numbered(1000, length=200))).status_code for _ in "123"]
    assert statuses == [200, 200, 429]
    assert session.post("publish", keywords=numbered(2000, length=100)).status_code == 429


def test_only_keywords_that_are_new_to_an_ad_count_towards_what_builds_must_read(backend):
    large = numbered(8000, length=100)
    for ad in "first", "first", "first", "second":
        session_of(backend).publish(*large, id=ad)
    status, detail = refusal(session_of(backend).post("publish", keywords=large, id="third"))
    assert (status, "2 MB of new keywords" in detail) == (429, True)
    assert [ad.id for ad in read_ads(backend.store)] == ["first", "second"]


def test_a_session_has_a_last_round_and_a_last_event_and_can_still_be_published(any_backend, monkeypatch):
    monkeypatch.setattr(publishing, "MAX_ROUNDS", 2)
    monkeypatch.setattr(log, "MAX_EVENTS", 3)
    build_market(any_backend, methods=["synonyms"])
    session, batch = session_of(any_backend), events("typed", "abc")
    session.round("trainers"), session.round("trainers")
    assert "may have 2 rounds" in session.post("rounds", keywords=[]).json["detail"]
    assert [session.post("events", events=batch).json["stored"] for _ in range(2)] == [3, 0]
    assert "may have 3 events" in session.post("events", events=events("typed", "d")).json["detail"]
    assert len(list(log.read_events(any_backend.store))) == 3
    assert session.publish("trainers")


def test_a_round_takes_the_latest_choices_from_a_tally_and_reads_no_event(any_backend, monkeypatch):
    monkeypatch.setattr(log, "MOST_REMEMBERED", 3)
    session = session_of(any_backend)
    session.post("events", events=events("dismissed", "abcde") + events("accepted", "xy"))
    session.post("events", events=events("restored", "d") + events("removed", "x") + events("seen", "e"))
    with any_backend.store.traffic.write() as connection:
        connection.execute(log.events.delete())
    found = log.find_session(any_backend.store, session.id)
    assert (found.dismissed, found.accepted) == (["c", "e"], ["y"])


def test_an_upgrade_tallies_the_events_that_were_stored_before(any_backend):
    session = session_of(any_backend)
    session.post("events", events=events("dismissed", "ab") + events("accepted", "x") + events("restored", "a"))
    with any_backend.store.traffic.write() as connection:
        tallied = connection.execute(log.tallies.select()).all()
        for dropped in "TABLE tallies", "INDEX ix_rounds_id", "INDEX ix_publications_ad":
            connection.exec_driver_sql(f"DROP {dropped}")
        connection.exec_driver_sql("UPDATE traffic_version SET version_num = '0009'")
        upgrade(connection, "traffic", "0010")
        assert connection.execute(log.tallies.select()).all() == tallied == [(1, 4, "b", "x")]


@pytest.mark.parametrize("field", ["keywords", "negatives"])
@pytest.mark.parametrize("earlier", ["in the session", "waiting", "merged"])
def test_partial_publishes_cannot_add_up_to_more_than_an_ad_may_have(backend, earlier, field):
    first, ad = session_of(backend), {"id": "ad", "partial": True, "keywords": []}
    assert first.post("publish", **ad | {field: numbered(MAX_KEYWORDS - 1)}).status_code == 200
    if earlier == "merged":
        list(read_ads(backend.store))
    later = first if earlier == "in the session" else session_of(backend)
    too_many = f"An ad may have 25,000 {field}, and this would leave it with 25,001."
    assert refusal(later.post("publish", **ad | {field: ["one", "two"]})) == (422, too_many)
    assert later.post("publish", **ad | {field: ["one", "word 0"]}).status_code == 200
    assert [len(getattr(ad, field)) for ad in read_ads(backend.store)] == [MAX_KEYWORDS]


def test_the_later_publish_wins_after_the_clock_steps_back(any_backend, monkeypatch):
    later, earlier = session_of(any_backend), session_of(any_backend)
    earlier.publish("old", id="ad")
    an_hour_ago = time.time() - 3600
    monkeypatch.setattr(time, "time", lambda: an_hour_ago)
    later.publish("new", id="ad")
    assert [ad.keywords for ad in read_ads(any_backend.store)] == [["new"]]
