"""What each publishing session finally saved, and which of the editor's additions no file has shown yet."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
import sqlalchemy as sa

from keykin.ads.upload_files import Change
from keykin.core.records import AdChange
from keykin.core.store.database import TRAFFIC, Store, as_json, from_json, insert, packed, unpacked

publications = sa.Table(
    "publications",
    TRAFFIC,
    sa.Column("session", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("ad", sa.Text, nullable=False, index=True),
    sa.Column("title", sa.Text),
    sa.Column("description", sa.Text),
    sa.Column("url", sa.Text),
    sa.Column("keywords", sa.Text, nullable=False),
    sa.Column("negatives", sa.Text),
    sa.Column("confirmed", sa.Boolean, nullable=False),
    sa.Column("partial", sa.Boolean, nullable=False),
    sa.Column("time", sa.Double, nullable=False),
    # True once the ads table has it, or never will: test traffic is not mined.
    sa.Column("merged", sa.Boolean, nullable=False, index=True),
    sa.Column("match_types", sa.Text, nullable=False),
)

# The log's own table, which says whose each session is.
sessions = sa.table("sessions", sa.column("key"), sa.column("advertiser"))
# The workspace's own table. `saved` marks an addition that is in the stored ad only because the editor put it there.
basket = sa.table("basket", *map(sa.column, ("advertiser", "id", "ad", "change")), sa.column("saved", sa.Boolean))

Version = tuple[int, float]
# Given an ad's publishes that the ads table has yet to take in, and the new one. It refuses that by raising.
Admit = Callable[[list[AdChange], AdChange], None]


def save_publication(store: Store, session: int, ad: AdChange, admit: Admit, *, confirmed: bool, test: bool) -> None:
    """The session's last publish stands. An exact repeat changes nothing, so it cannot undo a later import."""
    of_ad = (publications.c.ad == ad.id) & (publications.c.session == sessions.c.key)
    of_ad &= sessions.c.advertiser == ad.advertiser
    waiting = publications.select().where(of_ad, publications.c.merged.is_not(True)).order_by(publications.c.time)
    with store.traffic.write(alone=True) as connection:
        if earlier := connection.execute(publications.select().filter_by(session=session, ad=ad.id)).first():
            ad = _following(_change(earlier, ad.advertiser), ad)
        admit([_change(row, ad.advertiser) for row in connection.execute(waiting)], ad)
        content = {
            "ad": ad.id,
            "title": ad.title,
            "description": ad.description,
            "url": ad.url,
            "keywords": packed(ad.keywords or []),
            "negatives": None if ad.negatives is None else packed(ad.negatives),
            "confirmed": confirmed,
            "partial": ad.adds_only,
            "match_types": as_json(ad.match_types),
        }
        # An ad's publishes apply in the order of their times, and a clock can step back.
        latest = connection.scalar(sa.select(sa.func.max(publications.c.time)).where(of_ad)) or 0
        row = content | {"time": max(time.time(), latest + 0.001), "merged": test}
        statement = insert(connection.dialect, publications).values(session=session, **row)
        differs = sa.or_(*(publications.c[name].is_distinct_from(statement.excluded[name]) for name in content))
        connection.execute(statement.on_conflict_do_update(index_elements=["session"], set_=row, where=differs))


def unmerged(store: Store) -> dict[Version, AdChange]:
    """The published ads that the ads table has yet to take in, oldest first."""
    query = (
        sa.select(publications, sessions.c.advertiser)
        .join(sessions, sessions.c.key == publications.c.session)
        .where(publications.c.merged == sa.false())
        .order_by(publications.c.time)
    )
    with store.traffic.read() as connection:
        return {(row.session, row.time): _change(row, row.advertiser) for row in connection.execute(query)}


def mark_merged(store: Store, versions: Iterable[Version]) -> None:
    same = (publications.c.session == sa.bindparam("key")) & (publications.c.time == sa.bindparam("at"))
    if rows := [{"key": key, "at": at} for key, at in versions]:
        with store.traffic.write() as connection:
            connection.execute(publications.update().where(same).values(merged=True), rows)


def unconfirmed_additions(store: Store) -> dict[tuple[str, str], dict[str, Change]]:
    """By advertiser and ad, and then by their ids in the basket."""
    found: dict[tuple[str, str], dict[str, Change]] = defaultdict(dict)
    with store.traffic.read() as connection:
        for advertiser, key, ad, change, _ in connection.execute(sa.select(basket).where(basket.c.saved)):
            found[advertiser, ad][key] = msgspec.json.decode(change, type=Change)
    return dict(found)


def confirm_additions(store: Store, shown: Iterable[tuple[str, str]]) -> None:
    """Each is an advertiser and an id in the basket."""
    same = (basket.c.advertiser == sa.bindparam("owner")) & (basket.c.id == sa.bindparam("key"))
    if rows := [{"owner": owner, "key": key} for owner, key in shown]:
        with store.traffic.write() as connection:
            connection.execute(basket.update().where(same).values(saved=False), rows)


def _change(row: sa.Row[*tuple[Any, ...]], advertiser: str) -> AdChange:
    return AdChange(
        id=row.ad,
        advertiser=advertiser,
        keywords=unpacked(row.keywords),
        title=row.title,
        description=row.description,
        url=row.url,
        negatives=None if row.negatives is None else unpacked(row.negatives),
        adds_only=row.partial,
        match_types=from_json(row.match_types),
    )


def _following(earlier: AdChange, later: AdChange) -> AdChange:
    """A session has one row, and the ads table may not have taken in the earlier publish yet."""
    keywords, negatives = later.keywords, later.negatives
    if later.adds_only:
        keywords, negatives = _both(earlier.keywords, keywords), _both(earlier.negatives, negatives)
    elif negatives is None and not earlier.adds_only:
        negatives = earlier.negatives
    return AdChange(
        id=later.id,
        advertiser=later.advertiser,
        keywords=keywords,
        title=earlier.title if later.title is None else later.title,
        description=earlier.description if later.description is None else later.description,
        url=earlier.url if later.url is None else later.url,
        negatives=negatives,
        adds_only=later.adds_only,
        match_types=(earlier.match_types or {}) | (later.match_types or {}),
    )


def _both(earlier: list[str] | None, later: list[str] | None) -> list[str] | None:
    return list(dict.fromkeys(earlier + (later or []))) if earlier else later
