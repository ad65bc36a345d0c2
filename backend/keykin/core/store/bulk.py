"""Read and write many rows at the driver's speed."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

import sqlalchemy as sa

from keykin.core.store.database import insert

Item = TypeVar("Item")

_ROWS_A_STATEMENT = 50


def batches(items: Iterable[Item], size: int = 2000) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def select_by_keys(
    connection: sa.Connection,
    columns: Sequence[sa.ColumnElement[Any]],
    key: Sequence[sa.ColumnElement[Any]],
    wanted: Collection[Sequence[str]],
) -> Iterable[sa.Row[*tuple[Any, ...]]]:
    """The rows that have one of a batch of text keys of several columns, found through the key's index."""
    # SQLite scans the table for `(a, b) IN (VALUES ...)`, and SQLAlchemy takes long to compile a long VALUES.
    mark = "?" if connection.dialect.name == "sqlite" else "%s"
    values = ", ".join([f"({', '.join([mark] * len(key))})"] * len(wanted))
    same = " AND ".join(f"{column} = wanted.column{number}" for number, column in enumerate(key, 1))
    table = str(key[0]).partition(".")[0]
    sql = f"SELECT {', '.join(map(str, columns))} FROM (VALUES {values}) AS wanted CROSS JOIN {table} WHERE {same}"
    return connection.exec_driver_sql(sql, tuple(chain.from_iterable(wanted)))


def upsert_rows(
    connection: sa.Connection, table: sa.Table, rows: Iterable[Sequence[object]], key: Sequence[str] = ()
) -> None:
    """Add rows, replacing those with the same `key` (by default the primary one).

    A row has the driver's own values for the table's columns in order, without one that the database numbers.
    """
    sql = _upsert_sql(connection.dialect, table, tuple(key))
    for batch in batches(rows):
        # SQLite takes many rows in one statement faster. PostgreSQL refuses one that has a key twice.
        if connection.dialect.name == "sqlite" and len(batch) % _ROWS_A_STATEMENT == 0:
            row = f"({', '.join('?' * len(batch[0]))})"
            many = [tuple(chain.from_iterable(part)) for part in batches(batch, _ROWS_A_STATEMENT)]
            connection.exec_driver_sql(sql.replace(row, ", ".join([row] * _ROWS_A_STATEMENT)), many)
        else:
            connection.exec_driver_sql(sql, batch)


def delete_rows(connection: sa.Connection, table: sa.Table, keys: Iterable[Sequence[object]]) -> None:
    """By the driver's own values for the primary key."""
    mark = "?" if connection.dialect.name == "sqlite" else "%s"
    same = " AND ".join(f"{column.name} = {mark}" for column in table.primary_key)
    for batch in batches(keys):
        connection.exec_driver_sql(f"DELETE FROM {table.name} WHERE {same}", batch)


@lru_cache(64)
def _upsert_sql(dialect: sa.Dialect, table: sa.Table, key: tuple[str, ...]) -> str:
    names = [column.name for column in table.columns if column is not table.autoincrement_column]
    key = key or tuple(column.name for column in table.primary_key)
    statement = insert(dialect, table).inline()
    statement = statement.on_conflict_do_update(
        index_elements=key, set_={name: statement.excluded[name] for name in names if name not in key}
    )
    # SQLAlchemy's handling of each row's parameters costs several times the write itself.
    positional = type(dialect)(paramstyle=("qmark" if dialect.name == "sqlite" else "format"))  # type: ignore[call-arg]
    return str(statement.compile(dialect=positional, column_keys=names))
