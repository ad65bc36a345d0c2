"""Impressions, clicks and cost, for each ad, keyword and period."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from keykin.core.store.bulk import batches, upsert_rows
from keykin.core.store.database import CATALOGUE, Store

# The keyword of a row whose platform reports only per ad.
WHOLE_AD = ""
_UNDATED = None, None, None

performance = sa.Table(
    "performance",
    CATALOGUE,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("ad", sa.Text, primary_key=True),
    sa.Column("keyword", sa.Text, primary_key=True),
    # Both days are included. All time runs from `date.min` to `date.max`.
    sa.Column("first_day", sa.Date, primary_key=True),
    sa.Column("last_day", sa.Date, nullable=False),
    sa.Column("impressions", sa.BigInteger, nullable=False),
    sa.Column("clicks", sa.BigInteger, nullable=False),
    sa.Column("cost", sa.Double),
    # The period of the import that brought the row. It is wider than the row's own where a file goes day by day.
    sa.Column("period_from", sa.Date, nullable=False),
    sa.Column("period_to", sa.Date, nullable=False),
    sa.Column("conversions", sa.Double),
    # What the conversions were worth.
    sa.Column("value", sa.Double),
    sa.Column("currency", sa.Text, nullable=False),
    sqlite_with_rowid=False,
)

# Built once, with a `Scope` for parameters: an operator's file runs them for each of thousands of advertisers.
_FIRST, _LAST = sa.bindparam("first_day", type_=sa.Date), sa.bindparam("last_day", type_=sa.Date)
_TOUCHING = sa.and_(
    performance.c.advertiser == sa.bindparam("advertiser"),
    performance.c.ad.in_(sa.bindparam("ads", expanding=True)),
    (performance.c.keyword == WHOLE_AD) == sa.bindparam("whole_ads"),
    performance.c.first_day <= _LAST,
    performance.c.last_day >= _FIRST,
)
_CLEAR = performance.delete().where(_TOUCHING)
_FIND_OVERLAP = (
    sa.select(*performance.c["ad", "period_from", "period_to"])
    .where(_TOUCHING, (performance.c.period_from < _FIRST) | (performance.c.period_to > _LAST))
    .limit(1)
)


class Figures(NamedTuple):
    """One row of the table. An ad's periods never overlap, so rows can be added up."""

    advertiser: str
    ad: str
    keyword: str
    first_day: date
    last_day: date
    impressions: int
    clicks: int
    cost: float | None = None
    conversions: float | None = None
    value: float | None = None
    currency: str = ""


class Totals(NamedTuple):
    advertiser: str
    ad: str
    keyword: str
    impressions: int
    clicks: int
    cost: float | None
    conversions: float | None = None
    value: float | None = None
    currency: str = ""
    # The ends of its ad's reports, and how many days they cover. Unknown if one of them gave no period.
    first_day: date | None = None
    last_day: date | None = None
    days: int | None = None


class Scope(NamedTuple):
    """What an import may replace: these ads' rows by keyword, or else their rows for the whole ad."""

    advertiser: str
    ads: list[str]
    whole_ads: bool
    first_day: date
    last_day: date


class Overlap(NamedTuple):
    ad: str
    first_day: date
    last_day: date


def save_performance(connection: sa.Connection, rows: Iterable[tuple[Any, ...]], period: Sequence[date] = ()) -> None:
    """Add one import's `Figures`. The caller has cleared its period, which by default is each row's own."""
    day, whole = cache(date.isoformat), tuple(map(date.isoformat, period))
    stored = (row[:3] + (own := (day(row[3]), day(row[4]))) + row[5:8] + (whole or own) + row[8:] for row in rows)
    upsert_rows(connection, performance, stored)


def partly_overlapped(connection: sa.Connection, scope: Scope) -> Overlap | None:
    """A stored period that lies partly inside the scope's days and partly outside."""
    for values in _batched(scope):
        if row := connection.execute(_FIND_OVERLAP, values).first():
            return Overlap(*row)
    return None


def clear_periods(connection: sa.Connection, scope: Scope) -> int:
    """Delete the rows that touch the scope's days, and count them."""
    return sum(connection.execute(_CLEAR, values).rowcount for values in _batched(scope))


def read_totals(store: Store, advertiser: str | None = None, since: date = date.min) -> Iterator[Totals]:
    """One sum for each ad and keyword, over the periods that end on or after `since`. No row means no data."""
    columns = performance.c
    keys = columns.advertiser, columns.ad, columns.keyword
    counts = [sa.cast(sa.func.sum(count), sa.BigInteger) for count in (columns.impressions, columns.clicks)]
    amounts = [sa.func.sum(amount) for amount in columns["cost", "conversions", "value"]]
    wanted = [columns.last_day >= since, *([columns.advertiser == advertiser] if advertiser else [])]
    query = sa.select(*keys, *counts, *amounts, sa.func.max(columns.currency)).where(*wanted).group_by(*keys)
    # A keyword has no row in a report in which it was not shown, so its days are those of its ad.
    reports = sa.select(*keys[:2], columns.keyword == WHOLE_AD, columns.period_from, columns.period_to).where(*wanted)
    periods = defaultdict(list)
    with store.catalogue.read() as connection:
        for owner, ad, is_whole, first, last in connection.execute(reports.distinct()):
            periods[owner, ad, is_whole].append((first, last))
        covered = {key: _covered(spans) for key, spans in periods.items()}
        for row in connection.execute(query.execution_options(yield_per=5000)):
            yield Totals._make((*row, *covered.get((row[0], row[1], row[2] == WHOLE_AD), _UNDATED)))


def _covered(periods: list[tuple[date, date]]) -> tuple[Any, ...]:
    days = end = 0
    for first, last in sorted(periods):
        if first == date.min or last == date.max:
            return _UNDATED
        days, end = days + max(last.toordinal() - max(first.toordinal() - 1, end), 0), max(end, last.toordinal())
    return min(periods)[0], date.fromordinal(end), days


def _batched(scope: Scope) -> Iterator[dict[str, object]]:
    return (scope._asdict() | {"ads": ads} for ads in batches(scope.ads))
