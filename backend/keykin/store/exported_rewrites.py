"""The rewrites that were written to files for an ad platform, so that a report can follow them up."""

import time
from collections import defaultdict
from collections.abc import Iterable

import sqlalchemy as sa

from keykin.store.bulk import upsert_rows
from keykin.store.database import TRAFFIC, Store

exported_rewrites = sa.Table(
    "exported_rewrites",
    TRAFFIC,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("ad", sa.Text, primary_key=True),
    sa.Column("rewrite", sa.Text, primary_key=True),
    sa.Column("time", sa.Double, nullable=False),
)


def save_exported(store: Store, advertiser: str, additions: Iterable[tuple[str, str]]) -> None:
    """Each addition is an ad's id and a rewrite that the ad does not have yet."""
    now = time.time()
    with store.traffic.write() as connection:
        upsert_rows(connection, exported_rewrites, ((advertiser, ad, rewrite, now) for ad, rewrite in additions))


def read_exported(store: Store) -> dict[tuple[str, str], list[str]]:
    """The rewrites for each advertiser and ad."""
    by_ad = defaultdict(list)
    with store.traffic.read() as connection:
        for advertiser, ad, rewrite, _ in connection.execute(exported_rewrites.select()):
            by_ad[advertiser, ad].append(rewrite)
    return dict(by_ad)
