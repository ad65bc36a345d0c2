"""What the workspace keeps, and what it needs to know of the catalogue."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from keykin.core.errors import UnavailableError
from keykin.core.store.database import CATALOGUE, Store

_BUILD_LOCK = zlib.crc32(b"build")


def has_data_to_build(store: Store) -> bool:
    tables = map(sa.table, ("ads", "queries", "search_terms", "estimates"))
    with store.catalogue.read() as connection:
        return bool(connection.scalar(sa.select(sa.or_(*(sa.exists().select_from(table) for table in tables)))))


def count_catalogue_writes(store: Store) -> int:
    """PostgreSQL's own count, so that no import has to keep one. Only a change in it means anything."""
    query = sa.text(
        "SELECT coalesce(sum(n_tup_ins + n_tup_upd + n_tup_del), 0) "
        "FROM pg_stat_user_tables WHERE relname = ANY(:names)"
    )
    with store.catalogue.read() as connection:
        return int(connection.execute(query, {"names": list(CATALOGUE.tables)}).scalar_one())


@contextmanager
def turn_to_build(store: Store) -> Iterator[bool]:
    """Whether no other host is building. PostgreSQL holds the lock until its connection ends, however that comes."""
    if store.catalogue.file:
        yield True
        return
    try:
        connection = store.catalogue.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        connection.detach()
        with connection:
            yield bool(connection.scalar(sa.select(sa.func.pg_try_advisory_lock(_BUILD_LOCK))))
    except sa.exc.DBAPIError as error:
        raise UnavailableError(f"The database cannot be used: {str(error.orig).strip()}.") from error
