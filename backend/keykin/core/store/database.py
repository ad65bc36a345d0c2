"""Connections and transactions, the same on SQLite and PostgreSQL."""

import fcntl
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from keykin.core.errors import KeykinError, UnavailableError
from keykin.core.settings import Reserve, Settings

# Ads, performance data, queries and documents: written rarely, in transactions that can last minutes.
CATALOGUE = sa.MetaData()
# Tokens, publishing sessions, rounds and events: written all the time, in transactions that must not wait.
TRAFFIC = sa.MetaData()

# SQLite numbers rows itself only in a column that is declared exactly INTEGER.
RowKey = sa.BigInteger().with_variant(sa.Integer, "sqlite")

MIGRATIONS = Path(__file__).parent / "migrations"

_STEP_SECONDS = 0.05
_LARGEST_STEP = 8192
_INCREMENTAL = 2


class DiskFullError(UnavailableError):
    """A smaller write may still fit."""


class Database:
    """One of the store's two parts, migrated to this release when it is opened."""

    def __init__(self, part: str, url: sa.URL, wait_seconds: int) -> None:
        self.part = part
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        if self.file:
            self.engine = sa.create_engine(
                url, paramstyle="named", max_overflow=-1, hide_parameters=True, connect_args={"timeout": wait_seconds}
            )
            sa.event.listen(self.engine, "connect", self._configure_sqlite)
        else:
            self.engine = sa.create_engine(
                url, pool_pre_ping=True, max_overflow=-1, hide_parameters=True, connect_args={"connect_timeout": 5}
            )
        self.direct = DirectConnections(self.engine, self.file)
        try:
            with self.read() as connection:
                current = is_current(connection, part)
            if not current:
                with self.write(alone=True) as connection:
                    upgrade(connection, part)
                self.give_back_space()
        except KeykinError:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """A transaction that sees one consistent state and blocks nobody."""
        with self._connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, *, alone: bool = False) -> Iterator[sa.Connection]:
        """A transaction, on disk when the block ends. `alone` waits for others that asked to be alone."""
        around = self.direct.write_turn() if self.part == "traffic" else self._giving_back_log_space()
        with around, self._connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif alone:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(zlib.crc32(self.part.encode()))))
            yield connection
            connection.commit()

    def in_steps(self, step: Callable[[sa.Connection, int, int], int]) -> int:
        """Run `step(connection, size, done)` in one transaction after another until it counts 0. Gives the sum.

        The size follows the time that a step takes and the room on the disk, so that no round waits long, and
        deleting never needs as much room as it frees.
        """
        total, size = 0, 64
        while True:
            started = time.monotonic()
            try:
                with self.write(alone=True) as connection:
                    count = step(connection, size, total)
            except DiskFullError:
                if size == 1:
                    raise
                self._empty_log()
                size = max(size // 4, 1)
                continue
            if not count:
                return total
            total += count
            size = min(2 * size, _LARGEST_STEP) if time.monotonic() - started < _STEP_SECONDS else max(size // 2, 1)

    def give_back_space(self) -> None:
        """Shrink SQLite's file by what was deleted. PostgreSQL vacuums by itself."""
        if not self.file:
            return
        with self.read() as connection:
            can_shrink = connection.exec_driver_sql("PRAGMA auto_vacuum").scalar() == _INCREMENTAL
        if can_shrink:
            self.in_steps(_shrink)
        else:
            # A file from the first release must be rewritten once. Without room for that, its free pages are reused.
            with suppress(UnavailableError), self.direct.write_turn(), self._connect() as connection:
                connection.exec_driver_sql("PRAGMA auto_vacuum = INCREMENTAL")
                connection.exec_driver_sql("VACUUM")
        self._empty_log()

    def close(self) -> None:
        self.direct.close()
        self.engine.dispose()

    @contextmanager
    def _giving_back_log_space(self) -> Iterator[None]:
        """SQLite's log keeps an import's size, even after a rollback. One that filled the disk would leave it full."""
        try:
            yield
        finally:
            self._empty_log()

    def _empty_log(self) -> None:
        if self.file:
            with suppress(sqlite3.Error), closing(sqlite3.connect(self.file, timeout=1)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.DatabaseError as error:
            if isinstance(error, sa.exc.IntegrityError | sa.exc.ProgrammingError):
                raise
            is_full = getattr(error.orig, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")
            kind = DiskFullError if is_full else UnavailableError
            raise kind(f"The database cannot be used: {str(error.orig).strip()}.") from error

    def _configure_sqlite(self, connection: sqlite3.Connection, _record: object) -> None:
        assert self.file
        connection.isolation_level = None
        if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            # SQLite does not wait for a busy file here, so two first uses must take turns.
            with self.file.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
                connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA journal_size_limit = 67108864")


def _shrink(connection: sa.Connection, pages: int, _done: int) -> int:
    free: int = connection.exec_driver_sql("PRAGMA freelist_count").scalar_one()
    # A page a call: the driver stops a statement at its first row, if that has no columns.
    for _ in range(min(free, pages)):
        connection.exec_driver_sql("PRAGMA incremental_vacuum(1)")
    return min(free, pages)


class Store:
    """SQLite allows one writer a file, so the parts are two files there: an import never holds up a round."""

    def __init__(self, settings: Settings) -> None:
        home = settings.open_home()
        server = _server_url(settings.database_url) if settings.database_url else None

        def url(part: str) -> sa.URL:
            return server or sa.URL.create("sqlite", database=str(home / f"{part}.db"))

        self.reserve = Reserve(None if server else home / "reserve")
        # Even reading takes a little room.
        with self.reserve.released(only_if_full=True):
            self.catalogue = Database("catalogue", url("catalogue"), wait_seconds=900)
            try:
                self.traffic = Database("traffic", url("traffic"), wait_seconds=30)
            except KeykinError:
                self.catalogue.close()
                raise

    def close(self) -> None:
        self.catalogue.close()
        self.traffic.close()


def insert(dialect: sa.Dialect, table: sa.Table) -> Any:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    if dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def packed(keywords: list[str]) -> str:
    """Keywords as one column. A normalised keyword holds no line break."""
    return "\n".join(keywords)


def unpacked(column: str) -> list[str]:
    return column.split("\n") if column else []


def as_json(by_keyword: Mapping[str, object] | None) -> str:
    """As one column, which is empty for most rows."""
    return msgspec.json.encode(by_keyword).decode() if by_keyword else ""


def from_json(column: str) -> Any:
    return msgspec.json.decode(column) if column else {}


def _server_url(text: str) -> sa.URL:
    if not text.startswith(("postgresql:", "postgres:", "postgresql+psycopg:")):
        raise KeykinError("KEYKIN_DATABASE_URL must start with postgresql://. Leave it unset for SQLite in the home.")
    try:
        import psycopg  # noqa: F401

        return sa.make_url(text).set(drivername="postgresql+psycopg")
    except ImportError as error:
        raise KeykinError("PostgreSQL needs the postgres extra: pip install '.[postgres]' in the checkout.") from error
    except (sa.exc.ArgumentError, ValueError) as error:
        raise KeykinError("KEYKIN_DATABASE_URL is not a valid URL.") from error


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
            # Each checkpoint waits for the disk twice, and by default one would follow every 150 rounds or so.
            connection.execute("PRAGMA wal_autocheckpoint = 8000")
        else:
            connection.autocommit = True
        return _Line(connection, self._open_lock())

    def _open_lock(self) -> int | None:
        return os.open(self._file.with_suffix(".lock"), os.O_CREAT | os.O_RDWR, 0o600) if self._file else None


def revisions(part: str) -> list[str]:
    """A migration's file name starts with its revision: `0001_ads.py`."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / part).glob("[0-9]*.py"))


def is_current(connection: sa.Connection, part: str) -> bool:
    if not sa.inspect(connection).has_table(f"{part}_version"):
        return False
    found = connection.exec_driver_sql(f"SELECT version_num FROM {part}_version").scalar()
    known = revisions(part)
    if found not in known:
        raise KeykinError(
            f"This database was written by a newer release of Keykin ({part} format {found}; this release reads up "
            f"to {known[-1]}). Upgrade Keykin. Nothing was changed."
        )
    return bool(found == known[-1])


def upgrade(connection: sa.Connection, part: str, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "version_table": f"{part}_version"})
    config.set_main_option("path_separator", "newline")
    for option, folder in ("script_location", MIGRATIONS), ("version_locations", MIGRATIONS / part):
        config.set_main_option(option, str(folder).replace("%", "%%"))
    command.upgrade(config, revision)
