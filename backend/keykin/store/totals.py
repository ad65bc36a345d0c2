"""How much the database holds."""

import sqlalchemy as sa

from keykin.store.ads import ads
from keykin.store.database import Store
from keykin.store.documents import documents
from keykin.store.queries import queries
from keykin.store.sessions import sessions


def count_rows(store: Store) -> dict[str, int]:
    """By table name."""
    counts = {}
    for database, tables in (store.catalogue, [ads, queries, documents]), (store.traffic, [sessions]):
        with database.read() as connection:
            for table in tables:
                counts[table.name] = connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()
    return counts
