"""Publishing sessions, each list as it was shown, and what the advertiser did with each keyword."""

import base64
import hashlib
import time
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import msgspec
import pyzstd
import sqlalchemy as sa

from keykin.core.errors import KeykinError
from keykin.core.records import EventType, Trigger
from keykin.core.store.bulk import upsert_rows
from keykin.core.store.database import TRAFFIC, RowKey, Store, insert, packed, unpacked

MAX_ROUNDS, MAX_EVENTS = 10_000, 100_000
# Of a session's dismissed keywords, and of its accepted ones, a round takes the latest into account.
MOST_REMEMBERED = 2000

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
_HAS_ID = rounds.c.id.is_not(None)
sa.Index("ix_rounds_id", *rounds.c["session", "id"], unique=True, sqlite_where=_HAS_ID, postgresql_where=_HAS_ID)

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

# What a session's events come to so far, so that a round need not read them.
tallies = sa.Table(
    "tallies",
    TRAFFIC,
    sa.Column("session", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("events", sa.Integer, nullable=False),
    sa.Column("dismissed", sa.Text, nullable=False),
    sa.Column("accepted", sa.Text, nullable=False),
)


class Session(NamedTuple):
    key: int
    advertiser: str
    method: str
    test: bool
    rounds: int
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
    # From `compressed`.
    answer: bytes | None = None
    request: str | None = None
    model: str | None = None
    sources: list[str] | None = None
    awaited: list[str] | None = None


# One for all threads: it takes its own lock, and its tables stay in the processor's cache.
_COMPRESSOR = pyzstd.ZstdCompressor(-1)


def compressed(answer: bytes) -> bytes:
    return _COMPRESSOR.compress(answer, _COMPRESSOR.FLUSH_FRAME)


def _decompressed(stored: bytes) -> bytes:
    """The first release used zlib, whose header begins with "x"."""
    return zlib.decompress(stored) if stored.startswith(b"x") else pyzstd.decompress(stored)


def add_round(store: Store, session: Session, new: Round) -> int | None:
    """The new round's iteration, or None if another request took that number or this id first."""
    values = new._asdict() | {
        "session": session.key,
        "iteration": session.rounds + 1,
        "time": time.time(),
        "shown": len(new.suggestions),
        "keywords": packed(new.keywords),
        "suggestions": packed(new.suggestions),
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
    return row and (row.iteration, _decompressed(row.answer))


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
    statement = insert(dialect, rounds).on_conflict_do_nothing()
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
    by_id: dict[str, Event] = {}
    for event in new:
        by_id.setdefault(event.id, event)
    with store.traffic.write() as connection:
        # Writing the tally first makes a session's batches take turns.
        start = insert(connection.dialect, tallies).values(session=session.key, events=0, dismissed="", accepted="")
        start = start.on_conflict_do_update(index_elements=["session"], set_={"events": tallies.c.events})
        tally = connection.execute(start.returning(tallies)).one()

        repeats = sa.select(events.c.id).where(events.c.session == session.key, events.c.id.in_(by_id))
        stored = set(connection.scalars(repeats))
        added = [event for event in by_id.values() if event.id not in stored]
        if added and tally.events + len(added) > MAX_EVENTS:
            raise KeykinError(f"A publishing session may have {MAX_EVENTS:,} events. It can still be published.")
        rows = ((session.key, *msgspec.structs.astuple(event)) for event in added)
        upsert_rows(connection, events, rows, key=["session", "id"])

        before = [(kind, keyword) for kind in ("dismissed", "accepted") for keyword in unpacked(getattr(tally, kind))]
        so_far = [*before, *((event.type, event.keyword) for event in added)]
        lists = {kind: packed(standing(kind, so_far)[-MOST_REMEMBERED:]) for kind in ("dismissed", "accepted")}
        count = tally.events + len(added)
        connection.execute(tallies.update().filter_by(session=session.key).values(events=count, **lists))
        return len(added)


def standing(wanted: str, in_order: Iterable[tuple[str, str]]) -> list[str]:
    """From the type and keyword of each event, the keywords whose last choice was of this type."""
    last = {keyword: kind for kind, keyword in in_order if kind not in _NOT_CHOICES}
    return [keyword for keyword, kind in last.items() if kind == wanted]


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
    key, advertiser, method, test, last_iteration, dismissed, accepted = rows[0]
    return Session(key, advertiser, method, bool(test), last_iteration or 0, unpacked(dismissed), unpacked(accepted))


@cache
def _session_sql(dialect: sa.Dialect) -> str:
    about = sessions.c["key", "advertiser", "method", "test"]
    last_iteration = sa.select(sa.func.max(rounds.c.iteration)).filter_by(session=sessions.c.key).scalar_subquery()
    query = (
        sa.select(*about, last_iteration, *tallies.c["dismissed", "accepted"])
        .outerjoin_from(sessions, tallies, tallies.c.session == sessions.c.key)
        .where(sessions.c.id == sa.bindparam("session"))
    )
    return str(query.compile(dialect=dialect))
