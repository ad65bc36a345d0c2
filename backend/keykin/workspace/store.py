"""The basket, jobs and their files, and what the workspace reads from the catalogue."""

import time
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import msgspec
import sqlalchemy as sa

from keykin.ads.store.ads import ads
from keykin.ads.store.performance import WHOLE_AD, performance
from keykin.ads.store.queries import search_terms
from keykin.ads.upload_files import Change
from keykin.core.errors import UnavailableError
from keykin.core.records import Ad
from keykin.core.store.bulk import batches, upsert_rows
from keykin.core.store.database import CATALOGUE, TRAFFIC, Store, from_json, insert, unpacked

basket = sa.Table(
    "basket",
    TRAFFIC,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("ad", sa.Text, nullable=False),
    sa.Column("change", sa.Text, nullable=False),
    sa.Column("saved", sa.Boolean, nullable=False),
    sa.Column("added", sa.Double, nullable=False),
    sa.Column("batch", sa.BigInteger),
)

# An advertiser's latest job of each kind.
jobs = sa.Table(
    "jobs",
    TRAFFIC,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("request", sa.Text, nullable=False),
    sa.Column("step", sa.Text, nullable=False),
    sa.Column("done", sa.Double, nullable=False),
    sa.Column("touched", sa.Double, nullable=False),
    sa.Column("result", sa.Text),
)

# In the database, since any host may get the confirmation; in parts, so that no round waits for a long write.
upload_parts = sa.Table(
    "upload_parts",
    TRAFFIC,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("upload", sa.Text, primary_key=True),
    sa.Column("file", sa.Integer, primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.Column("time", sa.Double, nullable=False),
)

_PART_BYTES = 1 << 20
_BUILD_LOCK = zlib.crc32(b"build")
# A running job touches its row far more often than this.
_SILENT_SECONDS = 45


class Item(msgspec.Struct, gc=False):
    """A change in the basket."""

    id: str
    ad: str
    change: Change
    # Whether the editor has put it in the stored ad, where finding it then says nothing about the platform.
    saved: bool
    added: float
    # When it was downloaded, in milliseconds. That also names its file.
    batch: int | None = None


class Job(NamedTuple):
    advertiser: str
    kind: str
    id: str
    request: str
    step: str
    done: float
    touched: float
    result: str | None

    @property
    def is_running(self) -> bool:
        return self.result is None and time.time() - self.touched < _SILENT_SECONDS


class GroupRow(NamedTuple):
    id: str
    title: str
    status: str
    keywords: str


class GroupResults(NamedTuple):
    impressions: int
    clicks: int
    cost: float | None
    conversions: float | None
    currency: str


def read_basket(store: Store, advertiser: str) -> list[Item]:
    """Newest first."""
    query = sa.select(*basket.c[Item.__struct_fields__]).filter_by(advertiser=advertiser)
    decode = msgspec.json.Decoder(Change).decode
    with store.traffic.read() as connection:
        rows = connection.execute(query.order_by(basket.c.added.desc()))
        return [Item(key, ad, decode(change), *rest) for key, ad, change, *rest in rows]


def count_to_download(store: Store, advertiser: str) -> int:
    query = sa.select(sa.func.count()).select_from(basket).filter_by(advertiser=advertiser, batch=None)
    with store.traffic.read() as connection:
        return connection.execute(query).scalar_one()


def save_items(store: Store, advertiser: str, items: Iterable[Item], removed: Iterable[Item] = ()) -> None:
    rows = [
        (advertiser, item.id, item.ad, msgspec.json.encode(item.change).decode(), item.saved, item.added, item.batch)
        for item in items
    ]
    with store.traffic.write() as connection:
        upsert_rows(connection, basket, rows)
        for ids in batches(item.id for item in removed):
            connection.execute(basket.delete().where(basket.c.advertiser == advertiser, basket.c.id.in_(ids)))


def find_job(store: Store, advertiser: str, kind: str) -> Job | None:
    with store.traffic.read() as connection:
        row = connection.execute(jobs.select().filter_by(advertiser=advertiser, kind=kind)).first()
    return Job(*row) if row else None


def add_job(store: Store, job: Job) -> bool:
    """False if the advertiser's last job of this kind is still running."""
    is_over = jobs.c.result.is_not(None) | (jobs.c.touched < time.time() - _SILENT_SECONDS)
    with store.traffic.write() as connection:
        statement = insert(connection.dialect, jobs).values(job._asdict())
        statement = statement.on_conflict_do_update(index_elements=jobs.primary_key, set_=job._asdict(), where=is_over)
        return connection.execute(statement.returning(jobs.c.id)).first() is not None


def update_job(store: Store, job: Job, **values: object) -> None:
    own = jobs.update().filter_by(advertiser=job.advertiser, kind=job.kind, id=job.id)
    with store.traffic.write() as connection:
        connection.execute(own.values(touched=time.time(), **values))


def remove_job(store: Store, job: Job) -> None:
    with store.traffic.write() as connection:
        connection.execute(jobs.delete().filter_by(advertiser=job.advertiser, kind=job.kind, id=job.id))


def save_file(store: Store, advertiser: str, upload: str, number: int, content: IO[bytes]) -> None:
    for part, piece in enumerate(iter(lambda: content.read(_PART_BYTES), b"")):
        with store.traffic.write() as connection:
            connection.execute(upload_parts.insert().values((advertiser, upload, number, part, piece, time.time())))


def read_file(store: Store, advertiser: str, upload: str, number: int) -> list[bytes]:
    query = sa.select(upload_parts.c.content).filter_by(advertiser=advertiser, upload=upload, file=number)
    with store.traffic.read() as connection:
        return list(connection.scalars(query.order_by(upload_parts.c.part)))


def remove_files(store: Store, advertiser: str, anyone_before: float) -> None:
    unwanted = (upload_parts.c.advertiser == advertiser) | (upload_parts.c.time < anyone_before)
    with store.traffic.write() as connection:
        connection.execute(upload_parts.delete().where(unwanted))


def find_ads(connection: sa.Connection, advertiser: str, ids: Iterable[str]) -> dict[str, Ad]:
    """With their own negatives only."""
    found = {}
    for some in batches(set(ids)):
        for row in connection.execute(ads.select().where(ads.c.advertiser == advertiser, ads.c.id.in_(some))):
            text = row.title, row.description, row.url
            about = row.status, from_json(row.match_types), from_json(row.statuses)
            found[row.id] = Ad(row.id, advertiser, unpacked(row.keywords), *text, unpacked(row.negatives), *about)
    return found


def has_search_terms(connection: sa.Connection, advertiser: str, ad: str) -> bool:
    return bool(connection.scalar(sa.select(search_terms.select().filter_by(advertiser=advertiser, ad=ad).exists())))


def keywords_with_figures(connection: sa.Connection, advertiser: str, ids: Iterable[str]) -> set[tuple[str, str]]:
    query = sa.select(performance.c.ad, performance.c.keyword).distinct().filter_by(advertiser=advertiser)
    rows = (connection.execute(query.where(performance.c.ad.in_(some))) for some in batches(set(ids)))
    return {(ad, keyword) for found in rows for ad, keyword in found}


def read_group_rows(connection: sa.Connection, advertiser: str) -> list[GroupRow]:
    query = sa.select(*ads.c[GroupRow._fields]).filter_by(advertiser=advertiser).where(ads.c.status != "removed")
    return list(map(GroupRow._make, connection.execute(query)))


def read_group_results(
    connection: sa.Connection, advertiser: str, ids: Collection[str] | None = None
) -> dict[str, GroupResults]:
    """Over all imported periods: a group's own figures if it has any, else the sum of its keywords'."""
    columns = performance.c
    sums = [sa.func.sum(column) for column in columns["impressions", "clicks", "cost", "conversions"]]
    query = sa.select(columns.ad, *sums, sa.func.max(columns.currency)).filter_by(advertiser=advertiser)
    query = (query if ids is None else query.where(columns.ad.in_(ids))).group_by(columns.ad)
    found: dict[str, GroupResults] = {}
    for part in columns.keyword != WHOLE_AD, columns.keyword == WHOLE_AD:
        for ad, impressions, clicks, *rest in connection.execute(query.where(part)):
            found[ad] = GroupResults(int(impressions), int(clicks), *rest)
    return found


def account_size(store: Store, advertiser: str) -> str:
    """Differs after nearly any import, and is quick to read."""
    text = sa.func.length(ads.c.keywords) + sa.func.length(ads.c.negatives) + sa.func.length(ads.c.statuses)
    sizes: list[tuple[sa.Table, Any]] = [(ads, sa.func.sum(text))]
    sizes += [(table, sa.func.count()) for table in (performance, search_terms)]
    parts = [sa.select(size).where(table.c.advertiser == advertiser).scalar_subquery() for table, size in sizes]
    with store.catalogue.read() as connection:
        return str(connection.execute(sa.select(*parts)).one())


def has_data_to_build(store: Store) -> bool:
    tables = map(sa.table, ("ads", "queries", "search_terms", "estimates"))
    with store.catalogue.read() as connection:
        return bool(connection.scalar(sa.select(sa.or_(*(sa.exists().select_from(table) for table in tables)))))


def count_catalogue_writes(store: Store) -> int:
    """PostgreSQL's own count, so that no import has to keep one. Only a change in it means anything."""
    query = sa.text(
        "SELECT coalesce(sum(n_tup_ins + n_tup_upd + n_tup_del), 0) "
        "FROM pg_stat_user_tables WHERE relname = ANY(:names)"
    )
    with store.catalogue.read() as connection:
        return int(connection.execute(query, {"names": list(CATALOGUE.tables)}).scalar_one())


@contextmanager
def turn_to_build(store: Store) -> Iterator[bool]:
    """Whether no other host is building. PostgreSQL holds the lock until its connection ends, however that comes."""
    if store.catalogue.file:
        yield True
        return
    try:
        connection = store.catalogue.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        connection.detach()
        with connection:
            yield bool(connection.scalar(sa.select(sa.func.pg_try_advisory_lock(_BUILD_LOCK))))
    except sa.exc.DBAPIError as error:
        raise UnavailableError(f"The database cannot be used: {str(error.orig).strip()}.") from error
