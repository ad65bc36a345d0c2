"""Single statements straight on the driver, for those that run in every round or rewrite.

SQLAlchemy still writes the SQL, once. Running it through a `Connection` would cost more than the round itself.
"""

import fcntl
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from keykin.errors import UnavailableError


class _Line(NamedTuple):
    connection: Any
    lock: int | None


class DirectConnections:
    def __init__(self, engine: sa.Engine, file: Path | None) -> None:
        self._engine = engine
        self._file = file
        self._idle: list[_Line] = []

    def run(self, sql: str, values: Mapping[str, object], *, writes: bool = False) -> list[Any]:
        """The statement's rows. A write is committed on return: it outlives a crash, though not a power cut."""
        line = None
        try:
            line = self._take()
            if writes and line.lock:
                fcntl.flock(line.lock, fcntl.LOCK_EX)
                try:
                    rows: list[Any] = line.connection.execute(sql, values).fetchall()
                finally:
                    fcntl.flock(line.lock, fcntl.LOCK_UN)
            else:
                rows = line.connection.execute(sql, values).fetchall()
        except (sa.exc.DBAPIError, self._engine.dialect.loaded_dbapi.Error) as error:
            # The other idle connections are probably as dead as this one.
            if line:
                self._idle.append(line)
            self.close()
            raise UnavailableError(f"The database cannot be used: {getattr(error, 'orig', error)}") from error
        self._idle.append(line)
        return rows

    @contextmanager
    def write_turn(self) -> Iterator[None]:
        """Queue for SQLite's one writer. Its own waiting polls with growing sleeps, which starves some writers."""
        lock = self._open_lock()
        try:
            if lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        finally:
            if lock:
                os.close(lock)

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection, lock in idle:
            connection.close()
            if lock:
                os.close(lock)

    def _take(self) -> _Line:
        try:
            return self._idle.pop()
        except IndexError:
            pooled = self._engine.raw_connection()
        connection: Any = pooled.driver_connection
        pooled.detach()
        if self._file:
            connection.execute("PRAGMA synchronous = NORMAL")
        else:
            connection.autocommit = True
        return _Line(connection, self._open_lock())

    def _open_lock(self) -> int | None:
        return os.open(self._file.with_suffix(".lock"), os.O_CREAT | os.O_RDWR, 0o600) if self._file else None
