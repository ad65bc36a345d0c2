"""What people searched for: plain query logs, an account's search terms, and Keyword Planner's estimates."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from keykin.core.records import PUBLIC, Query
from keykin.core.store.bulk import delete_rows, upsert_rows
from keykin.core.store.database import CATALOGUE, Store

queries = sa.Table(
    "queries",
    CATALOGUE,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("text", sa.Text, primary_key=True),
    sa.Column("searches", sa.BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

search_terms = sa.Table(
    "search_terms",
    CATALOGUE,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("ad", sa.Text, primary_key=True),
    sa.Column("text", sa.Text, primary_key=True),
    sa.Column("first_day", sa.Date, primary_key=True),
    sa.Column("last_day", sa.Date, nullable=False),
    sa.Column("impressions", sa.BigInteger, nullable=False),
    sa.Column("clicks", sa.BigInteger, nullable=False),
    sa.Column("cost", sa.Double),
    sa.Column("conversions", sa.Double),
    sa.Column("value", sa.Double),
    sa.Column("currency", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sqlite_with_rowid=False,
)

estimates = sa.Table(
    "estimates",
    CATALOGUE,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("text", sa.Text, primary_key=True),
    sa.Column("first_day", sa.Date, nullable=False),
    sa.Column("last_day", sa.Date, nullable=False),
    sa.Column("volume", sa.BigInteger),
    sa.Column("low_bid", sa.Double),
    sa.Column("high_bid", sa.Double),
    sa.Column("currency", sa.Text, nullable=False),
    sa.Column("competition", sa.Text, nullable=False),
    sqlite_with_rowid=False,
)


# A search term's ad, text and first day.
TermKey = tuple[str, str, date]


class SearchTerm(NamedTuple):
    """What one query brought one ad in one period. `ad` is empty if the report has no ad groups.

    A term's periods in an ad never overlap, so rows can be added up. All time runs from `date.min` to `date.max`.
    """

    advertiser: str
    ad: str
    text: str
    first_day: date
    last_day: date
    impressions: int
    clicks: int
    cost: float | None = None
    conversions: float | None = None
    value: float | None = None
    currency: str = ""
    # Whether the advertiser has made it a keyword or a negative.
    state: Literal["", "added", "excluded"] = ""


class Estimate(NamedTuple):
    """Keyword Planner's figures for the whole market: searches a month, and the bids for the top of the page."""

    advertiser: str
    text: str
    first_day: date
    last_day: date
    volume: int | None
    low_bid: float | None = None
    high_bid: float | None = None
    currency: str = ""
    competition: Literal["", "low", "medium", "high"] = ""


class Outcounted(Query):
    """A query of a log, whose impressions or volume are at least as high as the log's own count."""

    logged: int


def save_search_terms(connection: sa.Connection, rows: Iterable[tuple[Any, ...]]) -> None:
    """Each has the fields of a `SearchTerm`. The caller has cleared their periods."""
    day = cache(date.isoformat)
    upsert_rows(connection, search_terms, ((*row[:3], day(row[3]), day(row[4]), *row[5:]) for row in rows))


def search_terms_in(connection: sa.Connection, advertiser: str, first: date, last: date) -> Sequence[TermKey]:
    """The rows that touch these days."""
    terms = search_terms.c
    query = sa.select(terms.ad, terms.text, terms.first_day).filter_by(advertiser=advertiser)
    return [tuple(row) for row in connection.execute(query.where(terms.first_day <= last, terms.last_day >= first))]


def delete_search_terms(connection: sa.Connection, advertiser: str, keys: Iterable[TermKey]) -> None:
    day = cache(date.isoformat)
    delete_rows(connection, search_terms, ((advertiser, ad, text, day(first)) for ad, text, first in keys))


def save_estimates(connection: sa.Connection, rows: Iterable[Estimate]) -> None:
    upsert_rows(connection, estimates, ((*row[:2], *map(date.isoformat, row[2:4]), *row[4:]) for row in rows))


def read_search_terms(store: Store, advertiser: str | None = None) -> Iterator[SearchTerm]:
    query = search_terms.select().filter_by(advertiser=advertiser) if advertiser else search_terms.select()
    with store.catalogue.read() as connection:
        yield from map(SearchTerm._make, connection.execute(query.execution_options(yield_per=5000)))


def read_estimates(store: Store) -> Iterator[Estimate]:
    with store.catalogue.read() as connection:
        yield from map(Estimate._make, connection.execute(estimates.select().execution_options(yield_per=5000)))


def save_queries(connection: sa.Connection, counts: Iterable[tuple[str, int]], advertiser: str | None) -> None:
    """Set the count of each normalised text in an advertiser's log, or (None) in the public one."""
    upsert_rows(connection, queries, ((advertiser or PUBLIC, text, searches) for text, searches in sorted(counts)))


def read_queries(store: Store) -> list[Query]:
    """Each text in any of the three tables, with the highest of its counts."""
    found: list[Query] = []
    for owner, text, searches, logged, others in _read_counts(store, None):
        if logged and others == searches:
            found.append(query := Outcounted(text, searches, owner or None))
            query.logged = logged
        elif searches is not None:
            found.append(Query(text, searches, owner or None))
    return found


def read_query_counts(store: Store, advertiser: str | None = None) -> Iterator[tuple[str, str, int | None]]:
    """The same by owner and text, with None for those whose count is unknown."""
    return (row[:3] for row in _read_counts(store, advertiser))


def _read_counts(store: Store, advertiser: str | None) -> Iterator[Any]:
    """Owner, text, the highest count, the log's, and the highest of the others."""
    terms, market = search_terms.c, estimates.c
    # Some reports have clicks alone.
    seen = sa.func.sum(sa.case((terms.impressions == 0, terms.clicks), else_=terms.impressions))
    counts = sa.union_all(
        sa.select(queries, sa.true().label("is_log")),
        sa.select(terms.advertiser, terms.text, seen, sa.false()).group_by(terms.advertiser, terms.text),
        sa.select(market.advertiser, market.text, market.volume, sa.false()),
    ).subquery()
    keys = counts.c.advertiser, counts.c.text
    highest = sa.func.max(counts.c.searches)
    maxima = highest, highest.filter(counts.c.is_log), highest.filter(~counts.c.is_log)
    query = sa.select(*keys, *(sa.cast(one, sa.BigInteger) for one in maxima)).group_by(*keys).order_by(*keys)
    with store.catalogue.read() as connection:
        yield from connection.execute(query.where(keys[0] == advertiser) if advertiser else query)
