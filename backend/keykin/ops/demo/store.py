"""Write made-up publishing sessions straight into the log."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from keykin.ads.store.publications import publications
from keykin.core.records import EventType, Trigger
from keykin.core.store.bulk import upsert_rows
from keykin.core.store.database import Store, packed
from keykin.sessions.store.log import events, rounds, sessions, short_code

_SECONDS_A_ROUND = 30


class SimulatedSession(NamedTuple):
    id: str
    advertiser: str
    method: str
    opened: float
    # Each round's trigger, keywords and suggestions.
    rounds: Sequence[tuple[Trigger, list[str], list[str]]]
    # Each event's type, keyword, iteration and rank, and the rare keyword if it is about a rewrite.
    events: Sequence[tuple[EventType, str, int, int | None, str | None]]
    published: list[str] | None


def add_sessions(store: Store, experiment: str, made_up: Sequence[SimulatedSession]) -> None:
    """Each ad takes its session's id, and is marked as merged so that no build mines it."""
    openings = [
        {"id": session.id, "code": short_code(session.id), "advertiser": session.advertiser, "method": session.method}
        | {"experiment": experiment, "test": False, "opened": session.opened, "initial_keywords": ""}
        for session in made_up
    ]
    with store.traffic.write() as connection:
        added = connection.execute(sessions.insert().returning(sessions.c.id, sessions.c.key), openings)
        keys: dict[str, int] = dict(iter(added))
        keyed = [(keys[session.id], session) for session in made_up]
        upsert_rows(connection, rounds, chain.from_iterable(_rounds(*pair) for pair in keyed))
        upsert_rows(connection, events, chain.from_iterable(_events(*pair) for pair in keyed), key=["session", "id"])
        upsert_rows(connection, publications, chain.from_iterable(_publication(*pair) for pair in keyed))


def _rounds(key: int, session: SimulatedSession) -> Iterable[Sequence[object]]:
    for iteration, (trigger, keywords, shown) in enumerate(session.rounds, 1):
        time = session.opened + _SECONDS_A_ROUND * iteration
        yield key, iteration, None, trigger, time, len(shown), packed(keywords), packed(shown), *[None] * 5


def _events(key: int, session: SimulatedSession) -> Iterable[Sequence[object]]:
    for number, (kind, keyword, iteration, rank, original) in enumerate(session.events):
        time = session.opened + _SECONDS_A_ROUND * (iteration + (number + 1) / (len(session.events) + 1))
        yield key, str(number), kind, keyword, iteration, rank, original and "rewrite", original, False, time


def _publication(key: int, session: SimulatedSession) -> Iterable[Sequence[object]]:
    if session.published is not None:
        time = session.opened + _SECONDS_A_ROUND * (len(session.rounds) + 1)
        yield key, session.id, None, None, None, packed(session.published), None, True, False, time, True, ""
