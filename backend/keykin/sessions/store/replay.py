"""Reading publishing sessions back, for support staff."""

from typing import NamedTuple

import sqlalchemy as sa

from keykin.ads.store.publications import publications
from keykin.core.records import Match
from keykin.core.store.database import Store, from_json, unpacked
from keykin.sessions.store.log import Event, events, rounds, sessions

# For the review queue, which asks which rewrites were offered.
_ABOUT_REWRITE = events.c.original.is_not(None)
sa.Index("events_of_rewrites", events.c.original, sqlite_where=_ABOUT_REWRITE, postgresql_where=_ABOUT_REWRITE)


class Summary(NamedTuple):
    key: int
    id: str
    code: str
    advertiser: str
    method: str
    experiment: str | None
    test: bool
    opened: float
    rounds: int
    accepts: int
    published: bool


class StoredRound(NamedTuple):
    iteration: int
    id: str | None
    trigger: str
    time: float
    request: str | None
    model: str | None
    keywords: list[str]
    suggestions: list[str]


class StoredPublication(NamedTuple):
    ad: str
    title: str | None
    description: str | None
    url: str | None
    confirmed: bool
    partial: bool
    time: float
    keywords: list[str]
    negatives: list[str]
    match_types: dict[str, list[Match]]


_SUMMARIES = sa.select(
    *sessions.c[Summary._fields[:8]],
    sa.select(sa.func.count()).where(rounds.c.session == sessions.c.key).scalar_subquery(),
    sa.select(sa.func.count()).where(events.c.session == sessions.c.key, events.c.type == "accepted").scalar_subquery(),
    sa.exists().where(publications.c.session == sessions.c.key),
).order_by(sessions.c.key.desc())


def find_summaries(store: Store, limit: int, offset: int = 0, **any_of: str) -> list[Summary]:
    """The newest sessions, or those in which any one of the named columns has its value."""
    matches = [sessions.c[column] == value for column, value in any_of.items()]
    query = _SUMMARIES.where(sa.or_(*matches)) if matches else _SUMMARIES
    with store.traffic.read() as connection:
        return [Summary(*row) for row in connection.execute(query.limit(limit).offset(offset))]


def read_initial_keywords(store: Store, session: int) -> list[str]:
    with store.traffic.read() as connection:
        return unpacked(connection.scalar(sa.select(sessions.c.initial_keywords).filter_by(key=session)) or "")


def read_rounds(store: Store, session: int, first: int, last: int) -> list[StoredRound]:
    query = sa.select(*rounds.c[StoredRound._fields]).filter_by(session=session).order_by(rounds.c.iteration)
    with store.traffic.read() as connection:
        rows = connection.execute(query.where(rounds.c.iteration.between(first, last)))
        return [StoredRound._make((*row[:-2], unpacked(row.keywords), unpacked(row.suggestions))) for row in rows]


def read_session_events(store: Store, session: int) -> list[Event]:
    query = sa.select(*events.c[Event.__struct_fields__]).filter_by(session=session).order_by(events.c.key)
    with store.traffic.read() as connection:
        return [Event(*row) for row in connection.execute(query)]


def read_publication(store: Store, session: int) -> StoredPublication | None:
    query = sa.select(*publications.c[StoredPublication._fields]).filter_by(session=session)
    with store.traffic.read() as connection:
        row = connection.execute(query).first()
    if row is None:
        return None
    lists = unpacked(row.keywords), unpacked(row.negatives or ""), from_json(row.match_types)
    return StoredPublication._make((*row[:-3], *lists))


def find_other_saves(store: Store, session: Summary, ad: str, limit: int) -> list[Summary]:
    """The newest other sessions that published this ad."""
    saved_it = sa.select(publications.c.session).where(publications.c.ad == ad, publications.c.session != session.key)
    query = _SUMMARIES.filter_by(advertiser=session.advertiser, test=session.test).where(sessions.c.key.in_(saved_it))
    with store.traffic.read() as connection:
        return [Summary(*row) for row in connection.execute(query.limit(limit))]
