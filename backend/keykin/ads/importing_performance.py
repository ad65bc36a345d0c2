"""Import performance data, so that nothing counts twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any

from keykin.ads.importing_ads import open_directory
from keykin.ads.readers.days import Period
from keykin.ads.readers.performance import PerformanceTable, Sums
from keykin.ads.readers.summary import OverlapError, Summary
from keykin.ads.readers.tables import Table
from keykin.ads.store.ads import Connection
from keykin.ads.store.performance import WHOLE_AD, Scope, clear_periods, partly_overlapped, save_performance


def save_reports(
    connection: Connection, tables: Iterable[Table], summary: Summary, period: Period | None, replace: bool
) -> None:
    """Each file replaces, for the ads that it carries, the stored periods that its own contains.

    With `replace` it also drops those that it overlaps in part, which otherwise refuse it.
    """
    reports: dict[tuple[str, Period], Sums] = {}
    directory = cache(partial(open_directory, connection))
    for table in tables:
        for owner, days, sums in PerformanceTable(table, directory).reports(period):
            _merge(reports, (owner, days), sums, summary)
    directory.cache_clear()
    _drop_contained(reports)
    for (owner, days), sums in reports.items():
        _make_room(connection, owner, days, sums, replace, summary)
        save_performance(connection, _figures(owner, days, sums), days)
    impressions = sum(row[0] for sums in reports.values() for row in sums.values())
    clicks = sum(row[1] for sums in reports.values() for row in sums.values())
    summary.matched = sum(map(len, reports.values()))
    summary.counts |= {"impressions": impressions, "clicks": clicks, "unmatched": len(summary.unmatched)}
    if periods := sorted({days for _, days in reports}):
        summary.note(f"Period: {', '.join(map(str, periods[:12]))}{', ...' * (len(periods) > 12)}.")
    if summary.unmatched:
        summary.note(
            "Rows match only ads that Keykin has: import the ads first.", "Use the same --advertiser for both."
        )


def _merge(reports: dict[tuple[str, Period], Sums], key: tuple[str, Period], sums: Sums, summary: Summary) -> None:
    """Files or sheets of one period are parts of one report, and a row that two of them have is the same row."""
    report = reports.setdefault(key, sums)
    if report is not sums:
        if repeated := len(report.keys() & sums.keys()):
            summary.note(f"{repeated:,} rows for {key[1]} stand in two files or sheets. The later ones count.")
        report.update(sums)


def _drop_contained(reports: dict[tuple[str, Period], Sums]) -> None:
    """A file whose period contains another's speaks for its ads, in whichever order the two were named."""
    periods = defaultdict(list)
    for owner, days in reports:
        periods[owner].append(days)
    for owner, known in periods.items():
        for outer in known:
            inside = [days for days in known if days != outer and outer.contains(days)]
            covered = {(ad, keyword == WHOLE_AD) for ad, keyword, _ in reports[owner, outer]} if inside else set()
            for inner in inside:
                rows = reports[owner, inner].items()
                reports[owner, inner] = {key: row for key, row in rows if (key[0], key[1] == WHOLE_AD) not in covered}


def _make_room(connection: Connection, owner: str, days: Period, sums: Sums, replace: bool, summary: Summary) -> None:
    replaced = 0
    for whole_ads in False, True:
        ads = {ad for ad, keyword, _ in sums if (keyword == WHOLE_AD) == whole_ads}
        scope = Scope(owner, sorted(ads), whole_ads, *days)
        if not replace and (overlap := partly_overlapped(connection, scope)):
            raise OverlapError(
                f'The period {days} partly overlaps one that the ad "{overlap.ad}" of {owner} already has '
                f"({Period(overlap.first_day, overlap.last_day)}), so some days would count twice. Import a period "
                "that contains it or lies outside it.",
                "Or add --replace to drop the earlier rows that touch its days.",
            )
        replaced += clear_periods(connection, scope)
    if replaced:
        summary.note(f"Replaced {replaced:,} earlier rows of {owner}'s ads for {days}.")


def _figures(owner: str, days: Period, sums: Sums) -> Iterator[tuple[Any, ...]]:
    first, last = days
    for (ad, keyword, day), counts in sums.items():
        yield owner, ad, keyword, day or first, day or last, *counts
