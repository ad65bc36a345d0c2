"""The ads that builds mine, whether imported or published."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

import sqlalchemy as sa

from keykin.records import DEFAULT_ADVERTISER, Ad, AdChange
from keykin.store import publications
from keykin.store.database import CATALOGUE, RowKey, Store, insert, packed, unpacked

ads = sa.Table(
    "ads",
    CATALOGUE,
    sa.Column("key", RowKey, primary_key=True),
    sa.Column("advertiser", sa.Text, nullable=False),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("description", sa.Text, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("keywords", sa.Text, nullable=False),
    sa.Column("negatives", sa.Text, nullable=False),
    sa.UniqueConstraint("advertiser", "id"),
)

_FIELDS = [ads.c[name] for name in Ad.__struct_fields__]
_BATCH = 2000


@contextmanager
def changing(store: Store) -> Iterator[sa.Connection]:
    """One all-or-nothing change to the catalogue, which already holds every ad published so far."""
    _merge_published(store)
    with store.catalogue.write(alone=True) as connection:
        yield connection


def read_ads(store: Store, advertiser: str | None = None) -> Iterator[Ad]:
    """Every ad, or one advertiser's, in the order in which they first arrived."""
    _merge_published(store)
    query = sa.select(*_FIELDS).order_by(ads.c.key).execution_options(yield_per=_BATCH)
    with store.catalogue.read() as connection:
        yield from _records(connection.execute(query.where(ads.c.advertiser == advertiser) if advertiser else query))


def save_ads(connection: sa.Connection, changes: Iterable[AdChange]) -> None:
    """Apply the changes in order. Each replaces, or adds to, only the fields that it carries."""
    upsert = insert(connection.dialect, ads)
    upsert = upsert.on_conflict_do_update(
        index_elements=["advertiser", "id"], set_={field.name: upsert.excluded[field.name] for field in _FIELDS[2:]}
    )
    remaining = iter(changes)
    while batch := list(islice(remaining, _BATCH)):
        found = _stored(connection, batch)
        for change in batch:
            ad = found.setdefault((change.advertiser, change.id), Ad(change.id, change.advertiser, []))
            _apply(change, ad)
        connection.execute(upsert, [_row(ad) for ad in found.values()])


def has_named_advertisers(store: Store) -> bool:
    with store.catalogue.read() as connection:
        return bool(connection.scalar(sa.select(sa.exists().where(ads.c.advertiser != DEFAULT_ADVERTISER))))


def _merge_published(store: Store) -> None:
    """Publishing writes only to the traffic part, so that it never waits for an import. Catch up with it."""
    if publications.unmerged(store):
        with store.catalogue.write(alone=True) as connection:
            waiting = publications.unmerged(store)
            save_ads(connection, waiting.values())
        publications.mark_merged(store, waiting)


def _stored(connection: sa.Connection, changes: list[AdChange]) -> dict[tuple[str, str], Ad]:
    wanted = [(change.advertiser, change.id) for change in changes]
    pairs = sa.values(sa.column("advertiser", sa.Text), sa.column("id", sa.Text)).data(wanted).cte("wanted")
    query = sa.select(*_FIELDS).join(pairs, (ads.c.advertiser == pairs.c.advertiser) & (ads.c.id == pairs.c.id))
    return {(ad.advertiser, ad.id): ad for ad in _records(connection.execute(query))}


def _apply(change: AdChange, ad: Ad) -> None:
    for name in "title", "description", "url":
        if (text := getattr(change, name)) is not None:
            setattr(ad, name, text)
    for name in "keywords", "negatives":
        if (keywords := getattr(change, name)) is not None:
            setattr(ad, name, list(dict.fromkeys(getattr(ad, name) + keywords if change.adds_only else keywords)))


def _records(rows: Iterable[sa.Row[*tuple[str, ...]]]) -> Iterator[Ad]:
    for ad_id, advertiser, keywords, title, description, url, negatives in rows:
        yield Ad(ad_id, advertiser, unpacked(keywords), title, description, url, unpacked(negatives))


def _row(ad: Ad) -> dict[str, str]:
    row = {name: getattr(ad, name) for name in Ad.__struct_fields__}
    return row | {"keywords": packed(ad.keywords), "negatives": packed(ad.negatives)}
