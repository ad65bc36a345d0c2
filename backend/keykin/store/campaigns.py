"""Which campaign each ad is in, and the negatives that a campaign gives to all of its ads."""

from collections import defaultdict
from collections.abc import Mapping

import sqlalchemy as sa

from keykin.spreadsheets import Place
from keykin.store.bulk import upsert_rows
from keykin.store.database import CATALOGUE, Store, packed, unpacked

places = sa.Table(
    "places",
    CATALOGUE,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("ad", sa.Text, primary_key=True),
    sa.Column("campaign", sa.Text, nullable=False),
    sa.Column("ad_group", sa.Text, nullable=False),
    sa.Column("platform_id", sa.Text, nullable=False),
)

campaigns = sa.Table(
    "campaigns",
    CATALOGUE,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("negatives", sa.Text, nullable=False),
)


class Places(dict[str, Place]):
    """One advertiser's, by ad id. An ad that no table has placed is placed by its id."""

    def __missing__(self, ad: str) -> Place:
        return Place.from_id(ad)


def read_places(store: Store, advertiser: str) -> Places:
    with store.catalogue.read() as connection:
        return stored_places(connection, advertiser)


def stored_places(connection: sa.Connection, advertiser: str) -> Places:
    rows = connection.execute(places.select().filter_by(advertiser=advertiser))
    return Places({ad: Place(*place) for _, ad, *place in rows})


def save_places(connection: sa.Connection, advertiser: str, by_ad: Mapping[str, Place]) -> None:
    upsert_rows(connection, places, ((advertiser, ad, *place) for ad, place in by_ad.items()))


def stored_negatives(connection: sa.Connection, advertiser: str | None) -> dict[str, dict[str, list[str]]]:
    """By advertiser and campaign."""
    query = campaigns.select().filter_by(advertiser=advertiser) if advertiser else campaigns.select()
    found: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for owner, name, negatives in connection.execute(query):
        found[owner][name] = unpacked(negatives)
    return found


def save_negatives(connection: sa.Connection, advertiser: str, by_campaign: Mapping[str, list[str]]) -> None:
    upsert_rows(connection, campaigns, ((advertiser, name, packed(texts)) for name, texts in by_campaign.items()))
