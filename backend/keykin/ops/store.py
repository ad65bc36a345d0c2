"""Work that spans every table: copying one store over another, and erasing an advertiser."""

import secrets
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import sqlalchemy as sa

import keykin
from keykin.access.store import choices, digest_of, logins, passes, tokens
from keykin.ads.store.ads import ads
from keykin.ads.store.documents import documents, scrub_index
from keykin.ads.store.queries import queries
from keykin.core.store.database import CATALOGUE, TRAFFIC, Database, Store, insert
from keykin.sessions.store.log import sessions

# Who was erased, as a salted digest of the name. A backup that lacks a row is older than that erasure.
erasures = sa.Table(
    "erasures", TRAFFIC, sa.Column("salt", sa.Text, primary_key=True), sa.Column("digest", sa.Text, nullable=False)
)

# Each module declares its own tables, and none may be missed here.
for _file in sorted(Path(keykin.__file__).parent.glob("*/store*")):
    for _module in sorted(_file.glob("[a-z]*.py")) if _file.is_dir() else [_file]:
        import_module(".".join(_module.relative_to(_file.parents[2]).with_suffix("").parts))


# Never copied, or a restore would bring back a login that was signed out, or a used invitation.
_SIGN_INS = (logins, passes)
# A server trusts a token for this long after it last read it.
_TRUSTED_SECONDS = 1

# Which of a traffic table's rows to copy.
Selection = Callable[[sa.Table], sa.ColumnElement[bool]]


def is_empty(store: Store) -> bool:
    for database, tables in _parts(store):
        with database.read() as connection:
            if any(connection.execute(table.select().limit(1)).first() for table in tables.sorted_tables):
                return False
    return True


def copy_store(source: Store, target: Store, selection: Selection = lambda _table: sa.true()) -> None:
    """Make `target` hold what `source` does, on either database. Readers see the old state until the end.

    What was withdrawn in `target` stays so: revoked tokens, the record of erasures, and sharing that was turned off.
    """
    with source.traffic.read() as traffic, source.catalogue.read() as catalogue:
        # The traffic snapshot comes first: an ad that it calls merged is then sure to be in the catalogue's.
        traffic.execute(sessions.select().limit(1))
        with target.catalogue.write(alone=True) as new_catalogue:
            _copy_tables(CATALOGUE, catalogue, new_catalogue, lambda _table: sa.true())
            with target.traffic.write(alone=True) as new_traffic:
                if not target.traffic.file:
                    # Or a token revoked in the meantime would be missed.
                    new_traffic.exec_driver_sql("LOCK TABLE tokens, erasures, choices IN EXCLUSIVE MODE")
                withdrawn = {
                    tokens.c.digest: tokens.select().where(tokens.c.revoked.is_not(None)),
                    erasures.c.salt: erasures.select(),
                    choices.c.name: choices.select().where(~choices.c.chosen),
                }
                kept = {identity: new_traffic.execute(query).all() for identity, query in withdrawn.items()}
                _copy_tables(TRAFFIC, traffic, new_traffic, selection)
                for identity, rows in kept.items():
                    for row in rows:
                        _put_back(new_traffic, identity, row._asdict())


def erase_advertiser(store: Store, advertiser: str) -> dict[str, int]:
    """Delete the advertiser's rows from every table, and count them by table. If cut short, it can be run again."""
    with store.reserve.released():
        # Tokens stay, revoked and nameless, so that restoring a backup cannot revive them.
        own_tokens = tokens.update().where(tokens.c.advertiser == advertiser)
        with store.traffic.write() as connection:
            _overwrite_deleted(connection)
            revoked = connection.execute(own_tokens.values(advertiser="", revoked=time.time())).rowcount
        if revoked:
            time.sleep(_TRUSTED_SECONDS)
        erased = _delete_owned(store, advertiser) | ({"tokens": revoked} if revoked else {})
        if erased:
            salt = secrets.token_hex(16)
            with store.traffic.write() as connection:
                connection.execute(erasures.insert(), {"salt": salt, "digest": digest_of(salt + advertiser)})
        scrub_index(store)
        for database, _ in _parts(store):
            database.give_back_space()
    return erased


def repeat_erasures(live: Store, saved: Store) -> int:
    """Delete from `saved` the advertisers who were erased in `live` after it was written, and count them."""
    with live.traffic.read() as now, saved.traffic.read() as then:
        later = set(now.execute(erasures.select())) - set(then.execute(erasures.select()))
    names: set[str] = set()
    for database, tables in _parts(saved) if later else ():
        with database.read() as connection:
            for table in tables.sorted_tables:
                if "advertiser" in table.c:
                    names.update(connection.scalars(sa.select(table.c.advertiser).distinct()))
    erased = [name for name in names if any(digest_of(salt + name) == digest for salt, digest in later)]
    for name in erased:
        with saved.traffic.write() as connection:
            connection.execute(tokens.update().filter_by(advertiser=name).values(advertiser="", revoked=time.time()))
        _delete_owned(saved, name)
    return len(erased)


def _parts(store: Store) -> list[tuple[Database, sa.MetaData]]:
    """Traffic first: a publish that waits there could otherwise bring an erased ad back into the catalogue."""
    return [(store.traffic, TRAFFIC), (store.catalogue, CATALOGUE)]


def _copy_tables(tables: sa.MetaData, source: sa.Connection, target: sa.Connection, selection: Selection) -> None:
    for table in reversed(tables.sorted_tables):
        target.execute(table.delete())
    for table in tables.sorted_tables:
        query = table.select().where(sa.false() if table in _SIGN_INS else selection(table))
        for rows in source.execute(query.execution_options(yield_per=5000)).partitions():
            target.execute(table.insert(), [row._asdict() for row in rows])
        numbered = table.autoincrement_column
        if numbered is not None and target.dialect.name == "postgresql":
            sequence = sa.func.pg_get_serial_sequence(table.name, numbered.name)
            highest = sa.func.greatest(sa.func.max(numbered), sa.select(sa.func.nextval(sequence)).scalar_subquery())
            target.execute(sa.select(sa.func.setval(sequence, highest)))


def _put_back(connection: sa.Connection, identity: sa.Column[str], row: dict[str, object]) -> None:
    """A token keeps its number, unless the backup gave that to another."""
    table = identity.table
    connection.execute(table.delete().where(identity == row[identity.name]))
    statement = insert(connection.dialect, table).on_conflict_do_nothing().returning(identity)
    if not connection.execute(statement, row).first():
        connection.execute(table.insert(), {name: value for name, value in row.items() if name != "key"})


def _delete_owned(store: Store, advertiser: str) -> dict[str, int]:
    own_sessions = sa.select(sessions.c.key).where(sessions.c.advertiser == advertiser)
    erased = {}
    for database, tables in _parts(store):
        # Sessions go last, as they say whose the rest of the log is.
        for table in sorted(tables.sorted_tables, key=lambda table: table is sessions):
            if "advertiser" in table.c:
                is_own = table.c.advertiser == advertiser
            elif "session" in table.c:
                is_own = table.c.session.in_(own_sessions)
            else:
                continue
            if count := database.in_steps(partial(_delete_some, table, is_own)):
                erased[table.name] = count
    return erased


def _delete_some(
    table: sa.Table, condition: sa.ColumnElement[bool], connection: sa.Connection, size: int, _done: int
) -> int:
    _overwrite_deleted(connection)
    some = sa.select(*table.primary_key).where(condition).limit(size)
    return connection.execute(table.delete().where(sa.tuple_(*table.primary_key).in_(some))).rowcount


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
