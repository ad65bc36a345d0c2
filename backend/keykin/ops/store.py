"""Work that spans every table: copying one store over another, and erasing an advertiser."""

import time
from importlib import import_module
from pathlib import Path

import sqlalchemy as sa

import keykin
from keykin.access.store import tokens
from keykin.ads.store.ads import ads
from keykin.ads.store.documents import documents, scrub_index
from keykin.ads.store.queries import queries
from keykin.core.store.database import CATALOGUE, TRAFFIC, Store
from keykin.sessions.store.log import sessions

# Each module declares its own tables, and none may be missed here.
for _file in sorted(Path(keykin.__file__).parent.glob("*/store*")):
    for _module in sorted(_file.glob("[a-z]*.py")) if _file.is_dir() else [_file]:
        import_module(".".join(_module.relative_to(_file.parents[2]).with_suffix("").parts))


def is_empty(store: Store) -> bool:
    for database, tables in (store.catalogue, CATALOGUE), (store.traffic, TRAFFIC):
        with database.read() as connection:
            if any(connection.execute(table.select().limit(1)).first() for table in tables.sorted_tables):
                return False
    return True


def copy_store(source: Store, target: Store) -> None:
    """Make `target` hold what `source` does, on either database. Readers see the old state until the end."""
    with source.traffic.read() as traffic, source.catalogue.read() as catalogue:
        # The traffic snapshot comes first: an ad that it calls merged is then sure to be in the catalogue's.
        traffic.execute(sessions.select().limit(1))
        with target.catalogue.write(alone=True) as new_catalogue:
            _copy_tables(CATALOGUE, catalogue, new_catalogue)
            with target.traffic.write(alone=True) as new_traffic:
                revoked = new_traffic.execute(tokens.select().where(tokens.c.revoked.is_not(None))).all()
                _copy_tables(TRAFFIC, traffic, new_traffic)
                # Going back in time must not let a revoked token in again.
                for token in revoked:
                    new_traffic.execute(tokens.update().filter_by(digest=token.digest).values(revoked=token.revoked))


def erase_advertiser(store: Store, advertiser: str) -> dict[str, int]:
    """Delete the advertiser's rows from every table, and count them by table."""
    erased: dict[str, int] = {}
    with store.catalogue.write(alone=True) as catalogue:
        with store.traffic.write() as traffic:
            _overwrite_deleted(traffic)
            own_sessions = sa.select(sessions.c.key).where(sessions.c.advertiser == advertiser)
            for table in TRAFFIC.sorted_tables:
                if "session" in table.c:
                    own_rows = table.delete().where(table.c.session.in_(own_sessions))
                    erased[table.name] = traffic.execute(own_rows).rowcount
            # Tokens stay, revoked and nameless, so that restoring a backup cannot revive them.
            own_tokens = tokens.update().where(tokens.c.advertiser == advertiser)
            revoked = traffic.execute(own_tokens.values(advertiser="", revoked=time.time())).rowcount
            erased |= _delete_owned(TRAFFIC, traffic, advertiser) | {"tokens": revoked}
        _overwrite_deleted(catalogue)
        erased |= _delete_owned(CATALOGUE, catalogue, advertiser)
        scrub_index(catalogue)
    for database in store.catalogue, store.traffic:
        if database.file:
            database.direct.run("PRAGMA wal_checkpoint(TRUNCATE)", {})
    return {name: count for name, count in erased.items() if count}


def _copy_tables(tables: sa.MetaData, source: sa.Connection, target: sa.Connection) -> None:
    for table in reversed(tables.sorted_tables):
        target.execute(table.delete())
    for table in tables.sorted_tables:
        for rows in source.execute(table.select().execution_options(yield_per=5000)).partitions():
            target.execute(table.insert(), [row._asdict() for row in rows])
        numbered = table.autoincrement_column
        if numbered is not None and target.dialect.name == "postgresql":
            sequence = sa.func.pg_get_serial_sequence(table.name, numbered.name)
            highest = sa.func.greatest(sa.func.max(numbered), sa.select(sa.func.nextval(sequence)).scalar_subquery())
            target.execute(sa.select(sa.func.setval(sequence, highest)))


def _delete_owned(tables: sa.MetaData, connection: sa.Connection, advertiser: str) -> dict[str, int]:
    return {
        table.name: connection.execute(table.delete().where(table.c.advertiser == advertiser)).rowcount
        for table in tables.sorted_tables
        if "advertiser" in table.c
    }


def _overwrite_deleted(connection: sa.Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")


def count_rows(store: Store) -> dict[str, int]:
    """By table name."""
    counts = {}
    for database, tables in (store.catalogue, [ads, queries, documents]), (store.traffic, [sessions]):
        with database.read() as connection:
            for table in tables:
                counts[table.name] = connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()
    return counts
