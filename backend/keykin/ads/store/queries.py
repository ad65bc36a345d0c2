"""Search queries and how often each was searched for."""

from collections.abc import Iterable

import sqlalchemy as sa

from keykin.core.records import PUBLIC, Query
from keykin.core.store.bulk import upsert_rows
from keykin.core.store.database import CATALOGUE, Store

queries = sa.Table(
    "queries",
    CATALOGUE,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("text", sa.Text, primary_key=True),
    sa.Column("searches", sa.BigInteger, nullable=False),
    sqlite_with_rowid=False,
)


def save_queries(connection: sa.Connection, counts: Iterable[tuple[str, int]], advertiser: str | None) -> None:
    """Set the count of each normalised text in an advertiser's log, or (None) in the public one."""
    upsert_rows(connection, queries, ((advertiser or PUBLIC, text, searches) for text, searches in sorted(counts)))


def read_queries(store: Store) -> list[Query]:
    with store.catalogue.read() as connection:
        rows = connection.execute(queries.select().order_by(*queries.primary_key))
        return [Query(text, searches, advertiser or None) for advertiser, text, searches in rows]
