"""Simulated advertisers choose from real lists, and a real build learns from the log."""

import json
import math
import random
import time
import uuid
from datetime import date, timedelta

import pytest
from click.testing import CliRunner

from keykin.ads.store.ads import changing
from keykin.ads.store.performance import Figures, save_performance
from keykin.ads.store.queries import SearchTerm
from keykin.core.cache import Cache
from keykin.core.records import Ad, Token
from keykin.core.store.database import packed
from keykin.ops.commands.build import build_command
from keykin.sessions import publishing
from keykin.sessions.learning import build, logged_choices
from keykin.sessions.store import log
from keykin.sessions.store.experiments import Experiment, add_experiment
from keykin.suggest.blend.taste import traits_of, words_of
from keykin.suggest.build import build_model
from keykin.suggest.corpus import gather
from keykin.suggest.methods import BuildOptions
from keykin.suggest.model import Learning
from keykin.suggest.suggester import Suggester, built_suggester, suggest
from keykin.suggest.types import Request

TRADES = ["roof repair", "guitar lessons", "wedding photographer", "running shoes", "carpet cleaning", "dog grooming"]
TRADES += ["payroll software", "family lawyer", "office furniture", "car insurance", "boat tours", "teeth whitening"]
UNSEEN_TRADES = ["window cleaning", "piano lessons", "tax accountant", "leather boots", "garden design", "wine tours"]
PRICE_WORDS = {"cost", "price", "prices", "pricing", "quote", "quotes", "rates", "cheap", "affordable"}


def rebuild(backend):
    return build(backend, methods=["synonyms", "blend"])


def lists(backend, trades):
    return {trade: suggest(backend, Request([trade], limit=30), "newcomer").suggestions for trade in trades}


def is_about_price(keyword):
    return not PRICE_WORDS.isdisjoint(keyword.split())


class Thrifty:
    """Agrees with the first ranker in part, likes prices, dislikes "best", and has whims that no trait explains."""

    def __init__(self, backend):
        found = lists(backend, TRADES + UNSEEN_TRADES)
        self.merit = {row.keyword: math.log(row.score / 0.1) for rows in found.values() for row in rows}

    def __call__(self, keyword):
        taste = 2.5 * is_about_price(keyword) - ("best" in keyword.split())
        whim = random.Random(keyword).gauss(0, 0.5)
        return 1 / (1 + math.exp(2 - 0.5 * self.merit.get(keyword, -2) - taste - whim))


def noticed(rank):
    return rank**-0.4


def accepts_in_first_ten(backend, wants):
    found = lists(backend, UNSEEN_TRADES).values()
    return sum(noticed(row.rank) * wants(row.keyword) for rows in found for row in rows[:10])


def simulate(backend, count, wants, who=lambda number: f"shop-{number % 100}", tells_seen=True, **about_session):
    """Write sessions into the log in one transaction, and give the accepts. People scroll to a random depth."""
    chance, shown, model = random.Random(count), lists(backend, TRADES), built_suggester(backend).info.version
    sessions, rounds, events = [], [], []
    with backend.store.traffic.write() as connection:
        first = len(connection.execute(log.sessions.select()).all()) + 1
        for key in range(first, first + count):
            trade, now = chance.choice(TRADES), time.time()
            rows = shown[trade]
            sessions.append(
                {"key": key, "id": str(key), "code": "", "advertiser": who(key), "method": "blend", "test": False}
                | {"opened": now, "initial_keywords": trade, **about_session}
            )
            rounds.append(
                {"session": key, "iteration": 1, "trigger": "requested", "time": now, "shown": len(rows)}
                | {"keywords": trade, "suggestions": packed([row.keyword for row in rows]), "model": model}
                | {"sources": packed([row.source for row in rows])}
            )
            seen = rows[: chance.choice([6, 10, 10, 20, 30])]
            done = [("accepted", row) for row in seen if chance.random() < noticed(row.rank) * wants(row.keyword)]
            done += [("dismissed", row) for row in seen if chance.random() < 0.03 * noticed(row.rank)]
            events += [
                {"session": key, "id": str(number), "type": kind, "keyword": row.keyword, "iteration": 1}
                | {"rank": row.rank, "mismatch": False, "time": now}
                for number, (kind, row) in enumerate(done + [("seen", seen[-1])] * tells_seen)
            ]
        for table, new in (log.sessions, sessions), (log.rounds, rounds), (log.events, events):
            connection.execute(table.insert(), new)
    return {(who(event["session"]), event["keyword"]) for event in events if event["type"] == "accepted"}


@pytest.fixture
def built(backend):
    assert rebuild(backend).learning == Learning("too little use", 0, 0)
    return backend


def test_a_planted_taste_raises_accepts_by_a_quarter_and_lasts(built):
    wants = Thrifty(built)
    before = accepts_in_first_ten(built, wants)
    simulate(built, 2000, wants)
    learned = rebuild(built).learning
    assert learned.outcome == "kept"
    assert learned.foretold > learned.foretold_without
    assert accepts_in_first_ten(built, wants) >= 1.25 * before

    # Lists that already suit the taste show little of it, and must not make the next build forget it.
    with built.store.traffic.write() as connection:
        connection.execute(log.sessions.update().values(opened=0))
    simulate(built, 600, wants)
    assert rebuild(built).taste["modifier: cost"] > 0.8 * learned.taste["modifier: cost"]
    assert accepts_in_first_ten(built, wants) >= 1.25 * before


@pytest.mark.parametrize("tells_seen", [True, False])
def test_random_clicks_that_favour_the_top_change_nothing(built, tells_seen):
    before = lists(built, UNSEEN_TRADES)
    simulate(built, 2000, lambda _: 0.15, tells_seen=tells_seen)
    assert rebuild(built).learning.outcome == "no better"
    assert lists(built, UNSEEN_TRADES) == before


def test_one_busy_advertiser_cannot_impose_a_taste(built):
    simulate(built, 200, Thrifty(built), who=lambda number: f"shop-{number % 20}")
    simulate(built, 1000, lambda keyword: 0 if is_about_price(keyword) else 0.4, who=lambda _: "busy")
    assert rebuild(built).taste["modifier: cost"] > 0.3


def test_the_command_says_what_came_of_use(built):
    def said():
        return CliRunner().invoke(build_command, env={"KEYKIN_HOME": str(built.settings.home)}).stdout

    assert "Nothing was learned from use yet" in said()
    simulate(built, 100, lambda _: 0.15)
    assert "did not keep the result" in said()
    simulate(built, 400, Thrifty(built))
    assert "of 100 advertisers, and kept the result" in said()


def test_staff_simulated_traffic_other_methods_and_a_lone_advertiser_teach_nothing(built):
    add_experiment(built.store, Experiment("made up", "", {"blend": 1}, False, 0, 1, simulated=True))
    wants = Thrifty(built)
    for about_session in {"test": True}, {"experiment": "made up"}, {"method": "legacy"}:
        simulate(built, 60, wants, **about_session)
    assert rebuild(built).learning == Learning("too little use", 0, 0)
    simulate(built, 100, wants, who=lambda _: "alone")
    learned = rebuild(built).learning
    assert (learned.outcome, learned.advertisers) == ("too little use", 1)


def test_later_clicks_teach_but_earlier_ones_do_not(built):
    accepted = simulate(built, 500, lambda _: 0.2)

    def taste_after_report(day):
        rows = [Figures(who, "ad", text, day, day, 200, 5 * is_about_price(text)) for who, text in accepted]
        with changing(built.store) as connection:
            save_performance(connection, rows)
        return rebuild(built).taste

    assert taste_after_report(date.today() - timedelta(3)) == {}
    assert taste_after_report(date.today() + timedelta(1))["modifier: cost"] > 0.5


def test_what_each_event_says(any_backend):
    token, session = Token(1, "advertiser", "acme", 0, None, None), str(uuid.uuid4())
    publishing.open_session(any_backend, token, session, publishing.Opening())
    answer = publishing.next_round(any_backend, token, session, publishing.RoundRequest(keywords=["roof repair"]))
    texts = [row["keyword"] for row in json.loads(bytes(answer))["suggestions"]]
    assert len(texts) > 7
    done = [("accepted", 2), ("dismissed", 1), ("accepted", 3), ("removed", 3), ("dismissed", 4), ("restored", 4)]
    reports = [(kind, texts[rank - 1], 1, rank) for kind, rank in [*done, ("seen", 6)]]
    reports += [("typed", text, 1) for text in (texts[4], "free slate roof repair survey", "pizza")]
    reports += [("accepted", "never shown", 1, 9)]
    events = [publishing.EventReport(str(number), *report) for number, report in enumerate(reports)]
    publishing.log_events(any_backend, token, session, events)

    choices = logged_choices(any_backend.store, BuildOptions())
    shown = {(choice.better.rank, choice.worse.rank) for choice in choices if not choice.is_typed}
    assert shown == {(taken, other) for taken in (2, 5) for other in (1, 3, 4, 6)} | {(3, 1), (4, 1), (6, 1)}
    typed = [choice for choice in choices if choice.is_typed]
    assert sorted(choice.worse.rank for choice in typed) == [3, 4, 6]
    assert all("modifier: free" in choice.better.traits for choice in typed)


def test_traits_spell_no_word_but_public_modifiers():
    assert traits_of("low cost zorblat repairs near me", "frames", words_of(["zorblat repair"])) == (
        *("source: frames", "modifier: cheap", "modifier: near me"),
        *("words: 5", "kept words: 2", "new words: 3"),
    )


def test_own_converting_terms_lead_whatever_the_taste():
    term = SearchTerm("acme", "roofs", "roof repair after hail", date.min, date.max, 100, 9, 20, 2)
    model = build_model(
        gather([Ad("roofs", "acme", ["roof repair"])], (), [term]), BuildOptions(), ["synonyms", "blend"]
    )
    model.info.learning = Learning("kept", 50, 2, taste={"modifier: cost": 50, "source: results": -50, "words: 4": -50})
    rows = Suggester(model, Cache(None), 2).suggest("blend", Request(["roof repair"]), "acme").suggestions
    assert rows[0].keyword == term.text
    assert is_about_price(rows[1].keyword)
