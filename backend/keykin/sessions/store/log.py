"""Publishing sessions, each list as it was shown, and what the advertiser did with each keyword."""

import base64
import hashlib
import time
import zlib
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from keykin.core.records import EventType, Trigger
from keykin.core.store.database import TRAFFIC, RowKey, Store, insert, packed, unpacked

_NOT_CHOICES = ("offered", "seen", "sense")

sessions = sa.Table(
    "sessions",
    TRAFFIC,
    sa.Column("key", RowKey, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("code", sa.Text, nullable=False, index=True),
    sa.Column("advertiser", sa.Text, nullable=False),
    sa.Column("method", sa.Text, nullable=False),
    sa.Column("experiment", sa.Text),
    sa.Column("test", sa.Boolean, nullable=False),
    sa.Column("opened", sa.Double, nullable=False),
    sa.Column("initial_keywords", sa.Text, nullable=False),
    sqlite_autoincrement=True,
)

rounds = sa.Table(
    "rounds",
    TRAFFIC,
    sa.Column("session", sa.BigInteger, primary_key=True),
    sa.Column("iteration", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text),
    sa.Column("trigger", sa.Text, nullable=False),
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("shown", sa.Integer, nullable=False),
    sa.Column("keywords", sa.Text, nullable=False),
    sa.Column("suggestions", sa.Text, nullable=False),
    # The whole answer, compressed. Only a round with an id can be asked for again, so only it needs one.
    sa.Column("answer", sa.LargeBinary),
    # The rest of the request as JSON, and the model that answered it.
    sa.Column("request", sa.Text),
    sa.Column("model", sa.Text),
    # Where each suggestion came from, if the method says.
    sa.Column("sources", sa.Text),
    # The look-ups of outside ideas that were still under way.
    sa.Column("awaited", sa.Text),
)

events = sa.Table(
    "events",
    TRAFFIC,
    sa.Column("key", RowKey, primary_key=True),
    sa.Column("session", sa.BigInteger, nullable=False),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("keyword", sa.Text, nullable=False),
    sa.Column("iteration", sa.Integer, nullable=False),
    sa.Column("rank", sa.Integer),
    sa.Column("source", sa.Text),
    sa.Column("original", sa.Text),
    # An accept whose keyword did not stand at that rank in that round. It is kept, but not measured.
    sa.Column("mismatch", sa.Boolean, nullable=False),
    sa.Column("time", sa.Double, nullable=False),
    sa.UniqueConstraint("session", "id"),
)


class Session(NamedTuple):
    key: int
    advertiser: str
    method: str
    test: bool
    dismissed: list[str]
    accepted: list[str]


def short_code(session_id: str) -> str:
    """Eight characters that an advertiser can read out to support."""
    code = base64.b32encode(hashlib.sha256(session_id.encode()).digest()[:5]).decode()
    return f"{code[:4]}-{code[4:]}"


def add_session(
    store: Store, session_id: str, advertiser: str, method: str, experiment: str | None, keywords: list[str], test: bool
) -> None:
    """Does nothing if the session exists, so its first method stands."""
    row = {
        "id": session_id,
        "code": short_code(session_id),
        "advertiser": advertiser,
        "method": method,
        "experiment": experiment,
        "test": test,
        "opened": time.time(),
        "initial_keywords": packed(keywords),
    }
    with store.traffic.write() as connection:
        connection.execute(insert(connection.dialect, sessions).on_conflict_do_nothing(), row)


class Round(NamedTuple):
    id: str | None
    trigger: Trigger
    keywords: list[str]
    suggestions: list[str]
    answer: bytes | None = None
    request: str | None = None
    model: str | None = None
    sources: list[str] | None = None
    awaited: list[str] | None = None


def add_round(store: Store, session: Session, new: Round) -> int | None:
    """The new round's iteration, or None if another request took that number or this id first."""
    values = new._asdict() | {
        "session": session.key,
        "time": time.time(),
        "shown": len(new.suggestions),
        "keywords": packed(new.keywords),
        "suggestions": packed(new.suggestions),
        "answer": new.answer and zlib.compress(new.answer, 1),
        "sources": packed(new.sources) if new.sources else None,
        "awaited": packed(new.awaited) if new.awaited else None,
    }
    rows = store.traffic.direct.run(_insert_sql(store.traffic.engine.dialect), values, writes=True)
    return rows[0][0] if rows else None


def find_round(store: Store, session: Session, round_id: str) -> tuple[int, bytes] | None:
    """The iteration and answer of the round with this id."""
    query = sa.select(rounds.c.iteration, rounds.c.answer).filter_by(session=session.key, id=round_id)
    with store.traffic.read() as connection:
        row = connection.execute(query).first()
    return row and (row.iteration, zlib.decompress(row.answer))


def last_round(store: Store, session: Session) -> tuple[int, list[str], str | None]:
    """Its iteration, the look-ups that it went without, and its request. Iteration 0 before the first."""
    query = sa.select(*rounds.c["iteration", "awaited", "request"]).filter_by(session=session.key)
    with store.traffic.read() as connection:
        row = connection.execute(query.order_by(rounds.c.iteration.desc()).limit(1)).first()
    return (row.iteration, unpacked(row.awaited), row.request) if row else (0, [], None)


def shown_in(store: Store, session: Session, iterations: Collection[int]) -> dict[int, list[str]]:
    query = sa.select(rounds.c.iteration, rounds.c.suggestions).filter_by(session=session.key)
    with store.traffic.read() as connection:
        rows = connection.execute(query.where(rounds.c.iteration.in_(iterations)))
        return {iteration: unpacked(suggestions) for iteration, suggestions in rows}


@cache
def _insert_sql(dialect: sa.Dialect) -> str:
    """Numbering and inserting in one statement keeps iterations gapless across workers and hosts."""
    given = {column.name: sa.bindparam(column.name, type_=column.type) for column in rounds.c}
    earlier = rounds.alias("earlier")
    in_session = earlier.c.session == given["session"]
    last = sa.select(sa.func.max(earlier.c.iteration)).where(in_session).scalar_subquery()
    iteration = sa.func.coalesce(last, sa.literal_column("0")) + sa.literal_column("1")
    is_new = given["id"].is_(None) | ~sa.exists().where(in_session, earlier.c.id == given["id"])
    row = sa.select(*(iteration if name == "iteration" else value for name, value in given.items())).where(is_new)
    statement = insert(dialect, rounds).from_select(list(given), row).on_conflict_do_nothing()
    return str(statement.returning(rounds.c.iteration).compile(dialect=dialect))


class Event(msgspec.Struct):
    id: str
    type: EventType
    keyword: str
    iteration: int
    rank: int | None
    source: str | None
    original: str | None
    mismatch: bool
    time: float


def add_events(store: Store, session: Session, new: list[Event]) -> int:
    """Commit the events whose id is new to the session, and count them."""
    if not new:
        return 0
    with store.traffic.write() as connection:
        statement = insert(connection.dialect, events).on_conflict_do_nothing().returning(events.c.key)
        rows = [msgspec.structs.asdict(event) | {"session": session.key} for event in new]
        return len(connection.execute(statement, rows).all())


def set_initial_keywords(store: Store, session: Session, keywords: list[str]) -> None:
    """An editor may fill in its field late. Once the advertiser has acted, what came before is settled."""
    untouched = (sessions.c.key == session.key) & ~sa.exists().where(
        events.c.session == session.key, events.c.type.not_in(_NOT_CHOICES)
    )
    with store.traffic.write() as connection:
        connection.execute(sessions.update().where(untouched).values(initial_keywords=packed(keywords)))


def read_events(store: Store) -> Iterator[sa.Row[*tuple[Any, ...]]]:
    """Every event with its session's id, advertiser, method, experiment and test flag, in order of arrival."""
    about_session = sessions.c["id", "advertiser", "method", "experiment", "test"]
    about_event = events.c["type", "keyword", "iteration", "rank", "source", "original", "mismatch", "time"]
    query = sa.select(*about_session, *about_event).join(sessions, sessions.c.key == events.c.session)
    with store.traffic.read() as connection:
        yield from connection.execute(query.order_by(events.c.key).execution_options(yield_per=5000))


def find_session(store: Store, session_id: str) -> Session | None:
    """A session, with the keywords that stand dismissed or accepted in it."""
    direct = store.traffic.direct
    rows = direct.run(_session_sql(store.traffic.engine.dialect), {"session": session_id})
    if not rows:
        return None
    last_word = {keyword: kind for *_, kind, keyword in rows if kind not in _NOT_CHOICES}
    key, advertiser, method, test, *_ = rows[0]
    dismissed = [keyword for keyword, kind in last_word.items() if kind == "dismissed"]
    accepted = [keyword for keyword, kind in last_word.items() if kind == "accepted"]
    return Session(key, advertiser, method, bool(test), dismissed, accepted)


@cache
def _session_sql(dialect: sa.Dialect) -> str:
    query = (
        sa.select(*sessions.c["key", "advertiser", "method", "test"], events.c.type, events.c.keyword)
        .outerjoin(events, events.c.session == sessions.c.key)
        .where(sessions.c.id == sa.bindparam("session"))
        .order_by(events.c.key)
    )
    return str(query.compile(dialect=dialect))
