"""Keeping the log small: dropping the stored answers of old rounds, and taking old sessions out."""

import time
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from keykin.ads.store.publications import publications
from keykin.core.store.bulk import batches
from keykin.core.store.database import TRAFFIC, Store
from keykin.sessions.store.experiments import experiments
from keykin.sessions.store.log import events, rounds, sessions

# A retry comes within seconds. The week is for support staff, whose replay shows an answer's reasons.
ANSWER_SECONDS = 7 * 86_400
_SESSIONS_A_SCAN = 500

_Keys = sa.Row[*tuple[Any, ...]]


def prune(store: Store) -> None:
    """Drop what only a retry needs. The lists, their sources and every event stay, for the measures and learning."""
    is_stale = rounds.c.id.is_not(None) & (rounds.c.time < time.time() - ANSWER_SECONDS)
    one_round = (rounds.c.session == sa.bindparam("of")) & (rounds.c.iteration == sa.bindparam("at"))
    take = rounds.delete().where(one_round).returning(rounds)

    def forget(connection: sa.Connection, some: list[_Keys]) -> None:
        # Written anew, because SQLite cannot give back the gap that a shortened row leaves in its page.
        taken = [row for of, at in some for row in connection.execute(take, {"of": of, "at": at}).all()]
        if taken:
            connection.execute(rounds.insert(), [row._asdict() | {"id": None, "answer": None} for row in taken])

    with store.traffic.read() as connection:
        first, last = connection.execute(sa.select(sa.func.min(sessions.c.key), sa.func.max(sessions.c.key))).one()
    for start in range(first, last + 1, _SESSIONS_A_SCAN) if first else ():
        in_range = rounds.c.session.between(start, start + _SESSIONS_A_SCAN - 1)
        with store.traffic.read() as connection:
            stale = list(connection.execute(sa.select(*rounds.primary_key).where(in_range, is_stale)))
        _work_through(store, stale, forget)
    store.traffic.give_back_space()


class OldLog:
    """The sessions in which nothing has happened since `before`. An experiment goes whole or not at all."""

    def __init__(self, store: Store, before: float) -> None:
        self._store = store
        self._is_idle = sa.and_(
            sessions.c.opened < before,
            ~_has(rounds, rounds.c.time >= before),
            ~_has(events, events.c.time >= before),
            ~_has(publications, publications.c.time >= before),
        )
        active = sa.select(sessions.c.experiment).where(sessions.c.experiment.is_not(None), ~self._is_idle)
        over = sa.select(experiments.c.name).where(experiments.c.stopped < before)
        with store.traffic.read() as connection:
            self._experiments = list(connection.scalars(sa.except_(over, active)))
        in_none = sessions.c.experiment.is_(None)
        self._is_old = self._is_idle & (in_none | sessions.c.experiment.in_(self._experiments))
        self._copied: list[_Keys] = []

    def count(self, opened_since: float = 0) -> int:
        query = sa.select(sa.func.count()).select_from(sessions).where(self._is_old, sessions.c.opened >= opened_since)
        with self._store.traffic.read() as connection:
            return connection.execute(query).scalar_one()

    def rows_of(self, table: sa.Table) -> sa.ColumnElement[bool]:
        """Which rows of a traffic table belong in the archive."""
        old = sa.select(sessions.c.key).where(self._is_old).correlate(None)
        if table is experiments:
            return experiments.c.name.in_(self._experiments)
        if table is sessions:
            return self._is_old
        return table.c.session.in_(old) if "session" in table.c else sa.false()

    def note_copied(self, copy: Store) -> None:
        with copy.traffic.read() as connection:
            self._copied = list(connection.execute(_SIZES))

    def remove_copied(self) -> int:
        """Except a session that has changed since the copy: a panel may send its events weeks late."""

        def remove(connection: sa.Connection, some: list[_Keys]) -> None:
            for copied in batches(some):
                still_idle = _SIZES.where(sessions.c.key.in_([row.key for row in copied]), self._is_idle)
                keys = [row.key for row in set(connection.execute(still_idle)) & set(copied)]
                for table in TRAFFIC.sorted_tables:
                    if "session" in table.c:
                        connection.execute(table.delete().where(table.c.session.in_(keys)))
                connection.execute(sessions.delete().where(sessions.c.key.in_(keys)))

        _work_through(self._store, self._copied, remove)
        return len(self._copied)


_SIZES = sa.select(sessions.c.key, sa.select(sa.func.count()).where(events.c.session == sessions.c.key).label("events"))


def _has(table: sa.Table, condition: sa.ColumnElement[bool]) -> sa.Exists:
    return sa.exists().where(table.c.session == sessions.c.key, condition).correlate(sessions)


def _work_through(store: Store, rows: list[_Keys], work: Callable[[sa.Connection, list[_Keys]], None]) -> None:
    def step(connection: sa.Connection, size: int, done: int) -> int:
        if some := rows[done : done + size]:
            work(connection, some)
        return len(some)

    if rows:
        store.traffic.in_steps(step)
