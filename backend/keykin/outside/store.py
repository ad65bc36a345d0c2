"""Look-ups under way, and what they brought. In the database, so that all workers see them, with or without Redis."""

import time
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from keykin.core.store.database import TRAFFIC, Store, insert

_KEPT_SECONDS = 24 * 3600

lookups = sa.Table(
    "lookups",
    TRAFFIC,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    # When it may be started again: its outcome is stale by then, or the worker that claimed it is gone.
    sa.Column("due", sa.Double, nullable=False, index=True),
    sa.Column("outcome", sa.LargeBinary),
)


class Stored(NamedTuple):
    due: float
    outcome: bytes | None


def read_lookups(store: Store, advertiser: str, ids: Sequence[str]) -> dict[str, Stored]:
    if not ids:
        return {}
    values = {f"id{number}": each for number, each in enumerate(ids)} | {"advertiser": advertiser}
    rows = store.traffic.direct.run(_read_sql(store.traffic.engine.dialect, len(ids)), values)
    return {each: Stored(due, outcome) for each, due, outcome in rows}


def claim_lookup(store: Store, advertiser: str, lookup_id: str, seconds: float, meanwhile: bytes | None) -> bool:
    """Whether this caller is the one to run it. `meanwhile` is the outcome that stands until it has."""
    now = time.time()
    values = {"advertiser": advertiser, "id": lookup_id, "due": now + seconds, "outcome": meanwhile, "now": now}
    return bool(store.traffic.direct.run(_claim_sql(store.traffic.engine.dialect), values, writes=True))


def finish_lookup(store: Store, advertiser: str, lookup_id: str, outcome: bytes, seconds: float) -> bool:
    """False if the advertiser was erased in the meantime."""
    now = time.time()
    claimed = lookups.update().filter_by(advertiser=advertiser, id=lookup_id)
    with store.traffic.write() as connection:
        connection.execute(lookups.delete().where(lookups.c.due < now - _KEPT_SECONDS))
        return bool(connection.execute(claimed.values(due=now + seconds, outcome=outcome)).rowcount)


@cache
def _read_sql(dialect: sa.Dialect, count: int) -> str:
    wanted = lookups.c.id.in_([sa.bindparam(f"id{number}") for number in range(count)])
    query = sa.select(*lookups.c["id", "due", "outcome"]).where(lookups.c.advertiser == sa.bindparam("advertiser"))
    return str(query.where(wanted).compile(dialect=dialect))


@cache
def _claim_sql(dialect: sa.Dialect) -> str:
    statement = insert(dialect, lookups)
    statement = statement.on_conflict_do_update(
        index_elements=["advertiser", "id"],
        set_={name: statement.excluded[name] for name in ("due", "outcome")},
        where=lookups.c.due <= sa.bindparam("now"),
    )
    return str(statement.returning(lookups.c.id).compile(dialect=dialect))
