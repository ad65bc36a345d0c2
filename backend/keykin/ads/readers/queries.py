"""Queries and their counts from a table."""

from collections import defaultdict

from keykin.ads.readers.cells import read_keyword, read_volume, storable
from keykin.ads.readers.tables import Table
from keykin.core.records import MAX_NAME

# By advertiser (None for the public), then by query.
Logs = dict[str | None, dict[str, int]]


def read_queries(table: Table, advertiser: str | None) -> Logs:
    count_field = table.first_of("count", "volume", "impressions", "clicks", "interactions")
    if chosen := [name for name in ("count", "volume") if name in table.options.columns]:
        count_field = chosen[0]
    if not count_field:
        table.note("has no count column, so each row counts once. To name one: --column count=NAME.")
    logs: Logs = defaultdict(dict)
    estimates = has_estimates(table)
    fields = "advertiser" if advertiser else "", table.first_of("query", "keyword", "keywords"), count_field
    for line, (owner, typed, written) in table.rows(*fields):
        # Keyword Planner puts its sums for each country and device on rows with no keyword.
        if not typed and estimates:
            continue
        query = read_keyword(typed)
        if isinstance(query, str):
            table.skip(line, query.replace("keyword", "query"), repr(typed))
            continue
        try:
            searches = read_volume(written) if count_field else 1
        except ValueError:
            table.skip(line, "its count is not a whole number", repr(written))
        else:
            add(logs[storable(owner, MAX_NAME) or advertiser], query.text, searches, estimates)
    return logs


def has_estimates(table: Table) -> bool:
    return table.has("volume") and not table.has("count")


def add(log: dict[str, int], query: str, searches: int, estimate: bool) -> None:
    """Searches that were counted add up. Two estimates of one volume do not."""
    earlier = log.get(query, 0)
    log[query] = max(earlier, searches) if estimate else earlier + searches
