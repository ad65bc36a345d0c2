"""Impressions, clicks and cost from a table, matched to ads."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any, TypeVar

from keykin.ads.readers.cells import (
    UnclearError,
    decimal_mark,
    is_product_target,
    read_amount,
    read_count,
    read_keyword,
    row_kind,
)
from keykin.ads.readers.days import ALL_TIME, Period, read_days, title_period
from keykin.ads.readers.groups import Directory, Groups, Mention, Reference
from keykin.ads.readers.tables import Table
from keykin.core.errors import KeykinError

# Impressions, clicks and cost.
Counts = tuple[int, int, float | None]
# By ad, keyword (empty for the whole ad) and day (None for the whole period).
Sums = dict[tuple[str, str, date | None], Counts]
# Line, ad, keyword, day as written, and the counts.
_Row = tuple[int, Mention, str, str | None, Counts]

Value = TypeVar("Value")


class PerformanceTable:
    def __init__(self, table: Table, advertiser: str, directory: Callable[[str], Directory]) -> None:
        self._table, self._groups, self._directory = table, Groups(table, advertiser), directory
        # Microsoft's "TimePeriod" may also be the first day of a week or month.
        daily = any("aggregation: da" in title.lower() for title in table.titles)
        self._day_field = table.first_of("day", "time_period" if daily else "")
        # How many rows could be read, matched or not.
        self.usable = 0

    def reports(self, asked: Period | None) -> Iterator[tuple[str, Period, Sums]]:
        """For each advertiser with a matched row: the period, and the sums in it."""
        table = self._table
        day_first = _first_known(table.options.day_first, table.language.day_first, table.layout.day_first)
        try:
            # In a bulk file a later row may still name a parent.
            by_advertiser = self._match(list(self._rows()) if self._groups.typed_rows else self._rows())
            for owner, sums in by_advertiser.items():
                if self._day_field:
                    yield owner, *_by_day(sums, day_first, asked)
                else:
                    yield owner, asked or title_period(table.titles, day_first) or ALL_TIME, sums
        except UnclearError as error:
            raise KeykinError(f"{table.name}: {error}") from error

    def _match(self, rows: Iterable[_Row]) -> dict[str, dict[Any, Counts]]:
        by_advertiser: dict[str, dict[Any, Counts]] = defaultdict(dict)
        find = lru_cache(1 << 16)(self._find)
        for line, mention, keyword, day, counts in rows:
            self.usable += 1
            reference, ad = find(mention)
            if ad := ad or self._by_keyword(reference, keyword, line):
                _add(by_advertiser[reference.advertiser], (ad, keyword, day), counts)
        return by_advertiser

    def _find(self, mention: Mention) -> tuple[Reference, str | None]:
        reference = self._groups.resolve(mention)
        known = self._directory(reference.advertiser)
        ad = known.find(reference)
        if not ad and len(namesakes := known.namesakes(reference.ad_group)) == 1:
            ad = namesakes[0]
        return reference, ad

    def _by_keyword(self, reference: Reference, keyword: str, line: int) -> str | None:
        known = self._directory(reference.advertiser)
        fitting = list(islice((ad for ad in known.users_of(keyword) if known.may_be(ad, reference.ad_group)), 2))
        if len(fitting) == 1:
            return fitting[0]
        cause = "several ads have its keyword" if fitting else "no ad fits"
        detail = ", ".join(filter(None, (reference.advertiser, reference.id or reference.ad_group.as_id(), keyword)))
        self._table.summary.unmatched.add(self._table.name, line, cause, detail)
        return None

    def _rows(self) -> Iterator[_Row]:
        table, groups = self._table, self._groups
        clicks_field = table.first_of("clicks", "interactions")
        if clicks_field != "clicks":
            table.note(f"has no clicks column, so clicks are {'its interactions' if clicks_field else '0'}.")
        # Semicolons come from a spreadsheet in a country with a decimal comma, whatever the headers' language.
        usual = None if table.separator == ";" and table.language.decimal == "." else table.language.decimal
        decimal = _first_known(table.options.decimal, decimal_mark(table.sample("cost")), usual)
        amount, count = lru_cache(1 << 16)(partial(read_amount, decimal=decimal)), lru_cache(1 << 16)(read_count)
        # Each day's text is kept once. Whether it is day first is known only after the last row.
        as_day = cache(lambda text: text if read_days([text], True) else None)
        fields = table.first_of("criterion", "match"), "is_negative", "keyword", self._day_field
        start = len(groups.fields)
        for line, cells in table.rows(*groups.fields, *fields, "impressions", clicks_field, "cost"):
            mention = groups.mention(cells)
            match, flag, text, day, impressions, clicks, cost = cells[start:]
            if row_kind(cells[start - 2], match, flag, groups.typed_rows) != "keyword":
                continue
            if (keyword := self._keyword(line, text, match)) is None:
                continue
            if self._day_field and not as_day(day):
                table.skip(line, "its day is not a date", repr(day))
                continue
            try:
                counts = count(impressions), count(clicks), amount(cost)
            except ValueError as error:
                table.skip(line, "a count or cost is not a number", repr(str(error)))
            else:
                yield line, mention, keyword, as_day(day), counts

    def _keyword(self, line: int, text: str, match: str) -> str | None:
        """Empty for a whole ad's row, and None for a row that does not count."""
        table = self._table
        if text:
            keyword = read_keyword(text)
            if not isinstance(keyword, str):
                return None if keyword.negative or is_product_target(text, match) else keyword.text
            table.skip(line, keyword, repr(text))
        # A bulk file's rows without a keyword repeat its keywords' figures.
        elif not table.layout.mixed_rows:
            if table.has("ad", "id") or not table.has("keyword"):
                return ""
            table.skip(line, "it has no keyword")
        return None


def _by_day(written: dict[Any, Counts], day_first: bool | None, asked: Period | None) -> tuple[Period, Sums]:
    texts = {text for _, _, text in written}
    days = read_days(texts, day_first)
    if unread := texts - days.keys():
        raise UnclearError(f'"{min(unread)}" has day and month the other way round. Write them as YYYY-MM-DD.')
    span = Period(min(days.values()), max(days.values()))
    if asked and not asked.contains(span):
        raise UnclearError(f"its days, {span}, go beyond --from and --to. Leave those out.")
    sums: Sums = {}
    while written:
        (ad, keyword, text), counts = written.popitem()
        _add(sums, (ad, keyword, days[text]), counts)
    return asked or span, sums


def _add(sums: dict[Any, Counts], key: object, counts: Counts) -> None:
    if (earlier := sums.setdefault(key, counts)) is not counts:
        cost = earlier[2] if counts[2] is None else counts[2] + (earlier[2] or 0)
        sums[key] = earlier[0] + counts[0], earlier[1] + counts[1], cost


def _first_known(*values: Value | None) -> Value | None:
    return next((value for value in values if value is not None), None)
