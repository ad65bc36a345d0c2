"""How much the database holds, and whose."""

import sqlalchemy as sa

from keykin.records import DEFAULT_ADVERTISER
from keykin.store.ads import ads
from keykin.store.database import Store
from keykin.store.documents import documents
from keykin.store.queries import PUBLIC, queries
from keykin.store.sessions import sessions


def count_rows(store: Store) -> dict[str, int]:
    """By table name."""
    counts = {}
    for database, tables in (store.catalogue, [ads, queries, documents]), (store.traffic, [sessions]):
        with database.read() as connection:
            for table in tables:
                counts[table.name] = connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()
    return counts


def count_ads_with_keywords(store: Store, advertiser: str | None = None) -> int:
    query = sa.select(sa.func.count()).select_from(ads).where(ads.c.keywords != "")
    with store.catalogue.read() as connection:
        return connection.execute(query.filter_by(advertiser=advertiser) if advertiser else query).scalar_one()


def has_named_advertisers(store: Store) -> bool:
    """Whether any ad, query or document belongs to someone other than `default`."""
    named = [
        sa.exists().where(table.c.advertiser.not_in([DEFAULT_ADVERTISER, PUBLIC]))
        for table in (ads, queries, documents)
    ]
    with store.catalogue.read() as connection:
        return bool(connection.scalar(sa.select(sa.or_(*named))))
