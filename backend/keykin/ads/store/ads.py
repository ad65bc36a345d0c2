"""The ads that builds mine, whether imported or published."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import Any, NamedTuple

import sqlalchemy as sa

from keykin.ads.store import publications
from keykin.ads.upload_files import AdGroup
from keykin.core.records import Ad, AdChange, Campaign
from keykin.core.store.bulk import batches, select_by_keys, upsert_rows
from keykin.core.store.database import CATALOGUE, RowKey, Store, as_json, from_json, packed, unpacked

ad_groups = sa.Table(
    "ad_groups",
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
    # The names of the negative lists that it uses.
    sa.Column("lists", sa.Text, nullable=False),
    sa.Column("platform", sa.Text, nullable=False),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
)

# Shared lists, and under the name ACCOUNT_LIST the negatives of the whole account.
ACCOUNT_LIST = ""
negative_lists = sa.Table(
    "negative_lists",
    CATALOGUE,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("negatives", sa.Text, nullable=False),
)

# The negatives of an ad or a campaign that were stored before match types were, and that no file has marked since.
unmarked_negatives = sa.Table(
    "unmarked_negatives",
    CATALOGUE,
    *(sa.Column(name, sa.Text, primary_key=True) for name in ("advertiser", "level", "name")),
    sa.Column("negatives", sa.Text, nullable=False),
)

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
    sa.Column("status", sa.Text, nullable=False),
    # JSON objects by keyword, or empty.
    sa.Column("match_types", sa.Text, nullable=False),
    sa.Column("statuses", sa.Text, nullable=False),
    sa.UniqueConstraint("advertiser", "id"),
)

_FIELDS = [ads.c[name] for name in Ad.__struct_fields__ if name != "campaign"]

# For callers that pass a transaction on and write no SQL.
Connection = sa.Connection


class AdGroups(dict[str, AdGroup]):
    """One advertiser's, by ad id. An ad that no table has placed is placed by its id."""

    def __missing__(self, ad: str) -> AdGroup:
        return AdGroup.from_id(ad)


def stored_ad_groups(connection: sa.Connection, advertiser: str) -> AdGroups:
    rows = connection.execute(ad_groups.select().filter_by(advertiser=advertiser))
    return AdGroups({ad: AdGroup(*ad_group) for _, ad, *ad_group in rows})


def save_ad_groups(connection: sa.Connection, advertiser: str, by_ad: Mapping[str, AdGroup]) -> None:
    upsert_rows(connection, ad_groups, ((advertiser, ad, *ad_group) for ad, ad_group in by_ad.items()))


class StoredCampaign(NamedTuple):
    campaign: Campaign
    negatives: list[str]
    lists: list[str]


def stored_campaigns(connection: sa.Connection, advertiser: str | None) -> dict[str, dict[str, StoredCampaign]]:
    """By advertiser and name."""
    query = campaigns.select().filter_by(advertiser=advertiser) if advertiser else campaigns.select()
    found: dict[str, dict[str, StoredCampaign]] = defaultdict(dict)
    for owner, name, negatives, lists, *about in connection.execute(query):
        found[owner][name] = StoredCampaign(Campaign(name, *about), unpacked(negatives), unpacked(lists))
    return found


def stored_lists(connection: sa.Connection, advertiser: str | None) -> dict[str, dict[str, list[str]]]:
    """The negatives of each list, by advertiser and name."""
    query = negative_lists.select().filter_by(advertiser=advertiser) if advertiser else negative_lists.select()
    found: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for owner, name, negatives in connection.execute(query):
        found[owner][name] = unpacked(negatives)
    return found


def save_campaigns(connection: sa.Connection, advertiser: str, stored: Iterable[StoredCampaign]) -> None:
    rows = (
        (advertiser, one.name, packed(negatives), packed(lists), one.platform, one.type, one.status)
        for one, negatives, lists in stored
    )
    upsert_rows(connection, campaigns, rows)


def campaign_names(connection: sa.Connection, advertiser: str) -> Iterable[str]:
    return connection.scalars(sa.select(campaigns.c.name).filter_by(advertiser=advertiser)).all()


def stored_unmarked(connection: sa.Connection, advertiser: str) -> dict[tuple[str, str], set[str]]:
    """By level ("ad" or "campaign") and name."""
    rows = connection.execute(unmarked_negatives.select().filter_by(advertiser=advertiser))
    return {(level, name): set(unpacked(negatives)) for _, level, name, negatives in rows}


def save_unmarked(connection: sa.Connection, advertiser: str, level: str, name: str, negatives: set[str]) -> None:
    upsert_rows(connection, unmarked_negatives, [(advertiser, level, name, packed(sorted(negatives)))])


def save_list(connection: sa.Connection, advertiser: str, name: str, negatives: list[str]) -> None:
    upsert_rows(connection, negative_lists, [(advertiser, name, packed(negatives))])


@contextmanager
def changing(store: Store) -> Iterator[sa.Connection]:
    """One all-or-nothing change to the catalogue, which already holds every ad published so far."""
    merge_published(store)
    with store.catalogue.write(alone=True) as connection:
        if store.catalogue.file:
            # With SQLite's 2 MB, a large import would write each index page many times.
            connection.exec_driver_sql("PRAGMA cache_size = -64000")
        yield connection


def read_ads(store: Store, advertiser: str | None = None) -> Iterator[Ad]:
    """Every ad, or one advertiser's, in order of arrival, with its campaign and all the negatives that apply to it."""
    merge_published(store)
    with store.catalogue.read() as connection:
        by_owner, lists = stored_campaigns(connection, advertiser), stored_lists(connection, advertiser)
        groups = {owner: stored_ad_groups(connection, owner) for owner in by_owner}
        for ad in stored_ads(connection, advertiser):
            own_lists = lists.get(ad.advertiser, {})
            more = own_lists.get(ACCOUNT_LIST, [])
            if ad.advertiser in groups and (
                found := by_owner[ad.advertiser].get(groups[ad.advertiser][ad.id].campaign)
            ):
                ad.campaign = found.campaign if found.campaign != Campaign(found.campaign.name) else None
                more = [*found.negatives, *(text for name in found.lists for text in own_lists.get(name, ())), *more]
            if more:
                ad.negatives = list(dict.fromkeys(ad.negatives + more))
            yield ad


def stored_ads(connection: sa.Connection, advertiser: str | None) -> Iterator[Ad]:
    """With their own negatives only."""
    query = sa.select(*_FIELDS).order_by(ads.c.key).execution_options(yield_per=2000)
    return _records(connection.execute(query.where(ads.c.advertiser == advertiser) if advertiser else query))


def own_negatives(store: Store, advertiser: str, ad_id: str) -> list[str]:
    with store.catalogue.read() as connection:
        return unpacked(connection.scalar(sa.select(ads.c.negatives).filter_by(advertiser=advertiser, id=ad_id)) or "")


def foreseen_ad(store: Store, waiting: list[AdChange], change: AdChange) -> tuple[Ad, Ad]:
    """The ad as it will stand before and after a change, once the changes that are waiting have been made."""
    with store.catalogue.read() as connection:
        before = _stored(connection, [change]).get((change.advertiser, change.id), Ad(change.id, change.advertiser, []))
    for earlier in waiting:
        _apply(earlier, before)
    _apply(change, after := copy(before))
    return before, after


def stored_ids(connection: sa.Connection, advertiser: str) -> Iterable[str]:
    return connection.scalars(sa.select(ads.c.id).filter_by(advertiser=advertiser)).all()


def save_ads(connection: sa.Connection, changes: Iterable[AdChange]) -> int:
    """Apply the changes in order, and count them. Each replaces, or adds to, only the fields that it carries."""
    count = 0
    for batch in batches(changes):
        found = _stored(connection, batch)
        for change in batch:
            key = change.advertiser, change.id
            _apply(change, found.get(key) or found.setdefault(key, Ad(change.id, change.advertiser, [])))
        upsert_rows(connection, ads, map(_row, found.values()), key=["advertiser", "id"])
        count += len(batch)
    return count


def merge_published(store: Store) -> None:
    """Publishing writes only to the traffic part, so that it never waits for an import. Catch up with it."""
    if publications.unmerged(store):
        with store.catalogue.write(alone=True) as connection:
            waiting = publications.unmerged(store)
            save_ads(connection, waiting.values())
        publications.mark_merged(store, waiting)


def _stored(connection: sa.Connection, changes: list[AdChange]) -> dict[tuple[str, str], Ad]:
    wanted = dict.fromkeys((change.advertiser, change.id) for change in changes)
    rows = select_by_keys(connection, _FIELDS, [ads.c.advertiser, ads.c.id], wanted)
    return {(ad.advertiser, ad.id): ad for ad in _records(rows)}


def _apply(change: AdChange, ad: Ad) -> None:
    ad.title = ad.title if change.title is None else change.title
    ad.description = ad.description if change.description is None else change.description
    ad.url = ad.url if change.url is None else change.url
    if change.keywords is not None:
        ad.keywords = list(dict.fromkeys(ad.keywords + change.keywords if change.adds_only else change.keywords))
    if change.negatives is not None or change.dropped_negatives:
        stored = ad.negatives if change.adds_only or change.negatives is None else []
        ad.negatives = changed_negatives(stored, change.negatives or [], change.dropped_negatives or [])
    ad.status = change.status or ad.status
    types, statuses = change.match_types or {}, change.statuses or {}
    if change.adds_only and ad.match_types:
        types, statuses = dict(types), dict(statuses)
        for text in types.keys() & ad.match_types.keys():
            others = set(ad.match_types[text]).difference(types[text])
            if others and statuses.get(text, "enabled") != "enabled" and text not in ad.statuses:
                # It is still enabled under a match type that this file leaves out.
                types[text] = [] if statuses.pop(text) == "removed" else types[text]
            types[text] = sorted({*types[text], *others})
    if types or statuses or ad.match_types or ad.statuses:
        types, statuses, kept = ad.match_types | types, ad.statuses | statuses, set(ad.keywords)
        ad.match_types = types if kept.issuperset(types) else {text: types[text] for text in types if text in kept}
        ad.statuses = {text: status for text, status in statuses.items() if status != "enabled" and text in kept}


def changed_negatives(stored: list[str], added: list[str], dropped: list[str]) -> list[str]:
    gone = set(dropped).difference(added)
    return [text for text in dict.fromkeys(stored + added) if text not in gone]


def _records(rows: Iterable[sa.Row[*tuple[Any, ...]]]) -> Iterator[Ad]:
    for ad_id, advertiser, keywords, title, description, url, negatives, status, matches, statuses in rows:
        about = status, from_json(matches), from_json(statuses)
        yield Ad(ad_id, advertiser, unpacked(keywords), title, description, url, unpacked(negatives), *about)


def _row(ad: Ad) -> tuple[str, ...]:
    about = ad.status, as_json(ad.match_types), as_json(ad.statuses)
    return ad.advertiser, ad.id, ad.title, ad.description, ad.url, packed(ad.keywords), packed(ad.negatives), *about


def count_ads_with_keywords(store: Store, advertiser: str | None = None) -> int:
    query = sa.select(sa.func.count()).select_from(ads).where(ads.c.keywords != "")
    with store.catalogue.read() as connection:
        return connection.execute(query.filter_by(advertiser=advertiser) if advertiser else query).scalar_one()
