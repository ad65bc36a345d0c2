"""Connections and transactions, the same on SQLite and PostgreSQL."""

import fcntl
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from keykin.errors import KeykinError, UnavailableError
from keykin.settings import Settings
from keykin.store.direct import DirectConnections
from keykin.store.upgrade import is_current, upgrade

# Ads, performance data, queries and documents: written rarely, in transactions that can last minutes.
CATALOGUE = sa.MetaData()
# Tokens, publishing sessions, rounds and events: written all the time, in transactions that must not wait.
TRAFFIC = sa.MetaData()

# SQLite numbers rows itself only in a column that is declared exactly INTEGER.
RowKey = sa.BigInteger().with_variant(sa.Integer, "sqlite")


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

    def close(self) -> None:
        self.direct.close()
        self.engine.dispose()

    @contextmanager
    def _giving_back_log_space(self) -> Iterator[None]:
        """SQLite's log keeps an import's size, even after a rollback. One that filled the disk would leave it full."""
        try:
            yield
        finally:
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
            raise UnavailableError(f"The database cannot be used: {str(error.orig).strip()}.") from error

    def _configure_sqlite(self, connection: sqlite3.Connection, _record: object) -> None:
        assert self.file
        connection.isolation_level = None
        if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            # SQLite does not wait for a busy file here, so two first uses must take turns.
            with self.file.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA journal_size_limit = 67108864")


class Store:
    """SQLite allows one writer a file, so the parts are two files there: an import never holds up a round."""

    def __init__(self, settings: Settings) -> None:
        home = settings.open_home()
        server = _server_url(settings.database_url) if settings.database_url else None

        def url(part: str) -> sa.URL:
            return server or sa.URL.create("sqlite", database=str(home / f"{part}.db"))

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
