"""Each list of suggestions as it was shown."""

import time
import zlib
from collections.abc import Collection
from functools import cache

import sqlalchemy as sa

from keykin.records import Trigger
from keykin.store.database import TRAFFIC, Store, insert, packed, unpacked
from keykin.store.sessions import Session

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
)


def add_round(
    store: Store,
    session: Session,
    round_id: str | None,
    trigger: Trigger,
    keywords: list[str],
    suggestions: list[str],
    answer: bytes | None,
) -> int | None:
    """The new round's iteration, or None if another request took that number or this id first."""
    values = {
        "session": session.key,
        "id": round_id,
        "trigger": trigger,
        "time": time.time(),
        "shown": len(suggestions),
        "keywords": packed(keywords),
        "suggestions": packed(suggestions),
        "answer": answer and zlib.compress(answer, 1),
    }
    rows = store.traffic.direct.run(_insert_sql(store.traffic.engine.dialect), values, writes=True)
    return rows[0][0] if rows else None


def find_round(store: Store, session: Session, round_id: str) -> tuple[int, bytes] | None:
    """The iteration and answer of the round with this id."""
    query = sa.select(rounds.c.iteration, rounds.c.answer).filter_by(session=session.key, id=round_id)
    with store.traffic.read() as connection:
        row = connection.execute(query).first()
    return row and (row.iteration, zlib.decompress(row.answer))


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
