"""Import queries, search terms and estimates, so that nothing counts twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any

from keykin.ads.importing_ads import open_directory
from keykin.ads.readers.days import ALL_TIME, Period
from keykin.ads.readers.groups import Directory, Reference
from keykin.ads.readers.performance import Sums, add_counts
from keykin.ads.readers.queries import (
    Item,
    Logs,
    SearchTermTable,
    State,
    has_estimates,
    has_search_terms,
    read_estimates,
    read_log,
)
from keykin.ads.readers.summary import Summary
from keykin.ads.readers.tables import Table
from keykin.ads.store import queries as store
from keykin.ads.store.ads import Connection
from keykin.ads.store.queries import Estimate
from keykin.ads.upload_files import AdGroup
from keykin.core.records import MIN_PUBLIC_SEARCHES, PUBLIC


def save_queries(connection: Connection, tables: Iterable[Table], summary: Summary, period: Period | None) -> None:
    """The counts of logs, and of reports with no period, add up, and replace those that the same queries had."""
    directory = cache(partial(open_directory, connection))
    logs: list[Logs] = []
    reports: list[tuple[str, Period, Sums]] = []
    states: dict[tuple[str, str, str], State] = {}
    estimates: dict[tuple[str, str], Estimate] = {}
    for table in tables:
        if has_search_terms(table):
            read = SearchTermTable(table, directory)
            table.reading.facts.is_used |= _keep_new(table, reports, list(read.reports(period)))
            states |= read.states
        elif has_estimates(table):
            for new in read_estimates(table):
                # Two estimates of one volume do not add up.
                old, table.reading.facts.is_used = estimates.setdefault(new[:2], new), True
                if new.volume is not None and new.volume >= (old.volume or 0):
                    estimates[new[:2]] = new
        elif log := read_log(table):
            table.reading.facts.is_used |= _keep_new(table, logs, [log])

    totals = _added(logs)
    texts: dict[str, set[str]] = defaultdict(set, {owner: set(counts) for owner, counts in totals.items()})
    for owner, counts in totals.items():
        store.save_queries(connection, counts.items(), owner)
    store.save_estimates(connection, estimates.values())
    for owner, text in estimates:
        texts[owner].add(text)
    for owner, days, sums in _in_order(reports):
        _make_room(connection, owner, days, sums, directory(owner), summary)
        store.save_search_terms(connection, _rows(owner, days, sums, states))
        texts[owner].update(text for _, text, _ in sums)
    summary.counts["queries"] = sum(map(len, texts.values()))
    if periods := sorted({days for _, days, _ in reports}):
        summary.note(f"Period of the search terms: {', '.join(map(str, periods[:12]))}{', ...' * (len(periods) > 12)}.")
    if rare := sum(searches < MIN_PUBLIC_SEARCHES for searches in totals.get(PUBLIC, {}).values()):
        summary.note(
            f"{rare:,} of {len(texts[PUBLIC]):,} public queries have fewer than {MIN_PUBLIC_SEARCHES} searches. They "
            "will not be shown, since a rare query may identify who typed it. An advertiser's own log has no minimum."
        )


def _rows(owner: str, days: Period, sums: Sums, states: dict[tuple[str, str, str], State]) -> Iterator[tuple[Any, ...]]:
    first, last = days
    for (ad, text, day), counts in sums.items():
        yield owner, ad, text, day or first, day or last, *counts, states.get((owner, ad, text), "") if states else ""


def _keep_new(table: Table, kept: list[Item], found: list[Item]) -> bool:
    new = [one for one in found if one not in kept] if kept else found
    if found and not new:
        table.note("repeats an earlier table, and counts once.")
    kept += new
    return bool(found)


def _added(logs: list[Logs]) -> Logs:
    totals: Logs = {}
    for log in logs:
        for owner, counts in log.items():
            if (total := totals.setdefault(owner, counts)) is not counts:
                total |= {query: total.get(query, 0) + searches for query, searches in counts.items()}
    return totals


def _in_order(reports: list[tuple[str, Period, Sums]]) -> list[tuple[str, Period, Sums]]:
    """The longest period comes last, and so stands, in whichever order the files were named."""
    undated: dict[str, Sums] = {}
    for owner, days, sums in reports:
        if days == ALL_TIME and (total := undated.setdefault(owner, sums)) is not sums:
            for key, counts in sums.items():
                add_counts(total, key, counts)
    dated = sorted((one for one in reports if one[1] != ALL_TIME), key=lambda one: one[1].last - one[1].first)
    return dated + [(owner, ALL_TIME, sums) for owner, sums in undated.items()]


def _make_room(
    connection: Connection, owner: str, days: Period, sums: Sums, directory: Directory, summary: Summary
) -> None:
    """Drop the earlier rows that count the same searches. A report may be filtered, so other terms stay."""
    if not (stored := store.search_terms_in(connection, owner, *days)):
        return
    ads_of: dict[str, set[str]] = defaultdict(set)
    for ad, text, _ in sums:
        ads_of[text].add(ad)
    by_group: dict[str, set[str]] = defaultdict(set)
    for ad in {ad for ad, _, _ in sums}:
        by_group[AdGroup.from_id(ad).group.lower()].add(ad)

    @cache
    def same_ads(ad: str) -> set[str]:
        """An earlier report may have come before the ads, or without their campaigns."""
        named = AdGroup.from_id(ad)
        namesakes = (one for one in by_group.get(named.group.lower(), ()) if directory.may_be(one, named))
        return {"", ad, directory.match(Reference(owner, ad, named)) or "", *namesakes}

    stale = [row for row in stored if (ads := ads_of.get(row[1])) and not (row[0] and ads.isdisjoint(same_ads(row[0])))]
    store.delete_search_terms(connection, owner, stale)
    if stale:
        summary.note(f"Replaced {len(stale):,} earlier rows of {owner}'s search terms that touch {days}.")
