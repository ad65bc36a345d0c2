"""What advertisers did with each keyword."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec
import sqlalchemy as sa

from keykin.records import EventType
from keykin.store.database import TRAFFIC, RowKey, Store, insert, packed
from keykin.store.sessions import Session, sessions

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
    untouched = (sessions.c.key == session.key) & ~sa.exists().where(events.c.session == session.key)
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
    # An offer is not the advertiser's doing.
    last_word = {keyword: kind for *_, kind, keyword in rows if kind != "offered"}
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
