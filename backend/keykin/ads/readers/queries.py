"""What people searched for: a plain log, an account's search terms, or Keyword Planner's estimates."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter
from typing import Any, Literal, TypeVar

from keykin.ads.readers.cells import read_currency, read_keyword, read_volume
from keykin.ads.readers.days import ALL_TIME, title_period
from keykin.ads.readers.groups import GROUP_CELLS, ROW_TYPE, Directory, Mention
from keykin.ads.readers.languages import mentions, which_of, words
from keykin.ads.readers.layouts import SEARCH_TERMS
from keykin.ads.readers.performance import Counts, Report, Row, add_counts, amount_reader
from keykin.ads.readers.summary import UnclearError
from keykin.ads.readers.tables import Table
from keykin.ads.store.queries import Estimate
from keykin.core.records import PUBLIC

# By advertiser, then by query.
Logs = dict[str, dict[str, int]]
State = Literal["", "added", "excluded"]
Item = TypeVar("Item")

# Amazon lists the product pages on which an ad was shown among its search terms. A book's id is its ISBN.
_PRODUCT_ID = re.compile(r"b0[a-z0-9]{8}")
_BOOK_ID = re.compile(r"\d{9}[\dx]")
_HIDDEN = {text for word in words("hidden") for text in (word.lower(), f"({word.lower()})")}
_LABEL = re.compile(r"([^\W\d][^:：]{0,29})[:：]")


def has_estimates(table: Table) -> bool:
    return table.first_of("count", "volume", "min_volume") in ("volume", "min_volume")


def has_search_terms(table: Table) -> bool:
    """Of a public report only the counts are kept."""
    is_own = table.reading.owners.advertiser != PUBLIC
    return is_own and table.layout.name == SEARCH_TERMS.name and not {"count", "volume"} & set(table.options.columns)


def read_log(table: Table) -> Logs:
    count_field = table.first_of("count", "impressions", "clicks", "interactions")
    if not count_field and table.is_headed and len(table.header) > 1:
        table.note("has no count column, so each row counts once.", "To name the counts: --column count=NAME.")
    logs: Logs = defaultdict(dict)

    def rows() -> Iterator[tuple[int, str, int, tuple[str, str]]]:
        query_of, volume = _query_reader(table), lru_cache(1 << 16)(read_volume)
        for line, (owner, typed, written) in table.rows(_query_field(table), count_field):
            if query := query_of(line, typed):
                try:
                    searches = volume(written) if count_field else 1
                except ValueError:
                    table.skip(line, "its count is not a whole number", repr(written))
                    continue
                if searches is None:
                    table.skip(line, "its count is unknown", repr(typed))
                else:
                    yield line, typed if count_field else "", searches, (owner, query)

    for searches, (owner, query) in _without_totals(table, rows()):
        log = logs[owner]
        log[query] = log.get(query, 0) + searches
    return logs


def read_estimates(table: Table) -> Iterator[Estimate]:
    period, query_of = ALL_TIME, _query_reader(table)
    with suppress(UnclearError):
        period = title_period(table.titles, table.language.day_first) or ALL_TIME
    bid = amount_reader(table, "low_bid", "high_bid")
    fields = _query_field(table), "volume", "min_volume", "low_bid", "high_bid", "currency", "competition"
    with table.naming_doubts():
        for line, (owner, typed, average, least, low, high, currency, competition) in table.rows(*fields):
            # Keyword Planner puts its sums for each country and device on rows with no keyword.
            if not (typed and (query := query_of(line, typed))):
                continue
            try:
                volume = read_volume(least) if (given := read_volume(average)) is None else given
                bids = bid(low), bid(high)
            except ValueError as error:
                table.skip(line, "its volume or bid is not a number", repr(str(error)))
            else:
                level: Any = which_of(competition, "low", "medium", "high") or ""
                yield Estimate(owner, query, period.first, period.last, volume, *bids, read_currency(currency), level)


class SearchTermTable(Report):
    def __init__(self, table: Table, directory: Callable[[str], Directory]) -> None:
        super().__init__(table, directory)
        # Google's overview cards have their period only in their file's name.
        table.titles += re.findall(r"\d{4}\.\d\d\.\d\d-\d{4}\.\d\d\.\d\d", table.name)[-1:]
        # By owner, ad and text.
        self.states: dict[tuple[str, str, str], State] = {}
        self._written_states: dict[tuple[Mention, str], State] = {}

    def _rows(self) -> Iterator[Row]:
        return map(itemgetter(1), _without_totals(self._table, self._all_rows()))

    def _all_rows(self) -> Iterator[tuple[int, str, int, Row]]:
        table, query_of = self._table, _query_reader(self._table)
        for line, cells in table.rows(
            *self._groups.fields, "query", table.first_of("added", "status"), *self._figure_fields
        ):
            typed, state = cells[GROUP_CELLS:-7]
            if (query := query_of(line, typed)) and (figures := self._figures(line, cells)):
                mention = tuple(cells[:ROW_TYPE])
                if state and (known := _state(state)):
                    self._written_states[mention, query] = known
                day, counts = figures
                is_placed = mention[2] or mention[3] or mention[5]
                yield line, "" if is_placed else typed, counts[0] or counts[1], (line, mention, query, day, counts)

    def _match(self, rows: Iterable[Row]) -> dict[str, dict[Any, Counts]]:
        by_advertiser: dict[str, dict[Any, Counts]] = defaultdict(dict)
        ad_of = lru_cache(1 << 16)(self._ad)
        for line, mention, query, day, counts in rows:
            if (ad := ad_of(mention)) is None:
                self._table.skip(line, "its campaign or ad group has a name that cannot be stored")
            else:
                add_counts(by_advertiser[mention[0]], (ad, query, day), counts)
        self.states = {(at[0], ad_of(at) or "", query): state for (at, query), state in self._written_states.items()}
        return by_advertiser

    def _ad(self, mention: Mention) -> str | None:
        """The ad that Keykin has, else the id that it would get, or "" where the report names no group."""
        reference, ad = self._find(mention)
        campaign, group, number = reference.ad_group
        if ad or reference.fault():
            return ad
        known = self._directory(reference.advertiser)
        return reference.ad_group._replace(campaign=known.campaign(campaign)).as_id() if group or number else ""


@lru_cache(64)
def _state(cell: str) -> State:
    return "excluded" if mentions(cell, "negative") else "added" if mentions(cell, "added") else ""


def _query_field(table: Table) -> str:
    return table.first_of("query", "keyword", "keywords", "line")


def _query_reader(table: Table) -> Callable[[int, str], str | None]:
    """Gives a cell's query, or reports why it has none."""
    is_amazon = "customer" in table.column_name("query").lower()

    def query_of(line: int, typed: str) -> str | None:
        query = read_keyword(typed)
        if isinstance(query, str):
            cause = query.replace("keyword", "query")
        elif len(text := query.text) == 10 and (
            _PRODUCT_ID.fullmatch(text) or (is_amazon and _BOOK_ID.fullmatch(text))
        ):
            cause = "it is a product's id, not a query"
        elif text in _HIDDEN:
            cause = "it stands for queries that the platform does not show"
        else:
            return text
        table.skip(line, cause, repr(typed))
        return None

    return query_of


def _without_totals(table: Table, rows: Iterable[tuple[int, str, int, Item]]) -> Iterator[tuple[int, Item]]:
    """Total rows in any language are told by their sums. Each row has its line, text (if it may be one) and count.

    Their labels, unlike nearly all queries, do not start in lower case.
    """
    held: list[tuple[int, str, int, Item]] = []
    labelled: list[tuple[int, str, int, Item]] = []
    total = others = first = last = 0
    for row in rows:
        line, typed, count, item = row
        first, is_suspect = first or line, typed and not typed[0].islower()
        if is_suspect and _LABEL.match(typed):
            labelled.append(row)
            continue
        total, others, last = total + count, others + 1, line
        # Only the first row and the latest can be a bare total.
        if held and held[-1][0] != first:
            yield held.pop()[2:]
        if is_suspect:
            held.append(row)
        else:
            yield count, item
    # Where the other rows name their ad groups, one that names none needs no sum to give it away.
    has_groups = table.has("campaign", "group", "group_id") and table.layout.name == SEARCH_TERMS.name
    labels = {_label(typed) for _, typed, count, _ in labelled if others and (has_groups or count >= total > 0)}
    for line, typed, count, item in *held, *labelled:
        is_sum = line in (first, last) and (has_groups or others > 3) and count > 9 and 2 * count == total
        if is_sum or _label(typed) in labels:
            table.skip(line, "it is a total of other rows", repr(typed))
        else:
            yield count, item


def _label(typed: str) -> str:
    return found[1] if (found := _LABEL.match(typed)) else ""
