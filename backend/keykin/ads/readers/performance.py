"""Impressions, clicks, cost and conversions from a table, matched to ads."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any, TypeVar

from keykin.ads.readers.cells import (
    decimal_mark,
    is_product_target,
    read_amount,
    read_count,
    read_currency,
    read_keyword,
    read_micros,
    row_kind,
    stated_currency,
)
from keykin.ads.readers.days import ALL_TIME, Period, read_days, title_period
from keykin.ads.readers.groups import GROUP_CELLS, ROW_TYPE, Directory, Groups, Mention, Reference
from keykin.ads.readers.summary import FileError
from keykin.ads.readers.tables import Table

# Impressions, clicks, cost, conversions, their value, and the currency.
Counts = tuple[int, int, float | None, float | None, float | None, str]
# By ad, text (empty for the whole ad) and day (None for the whole period).
Sums = dict[tuple[str, str, date | None], Counts]
# Line, ad, text, day as written, and the counts.
Row = tuple[int, Mention, str, str | None, Counts]

Value = TypeVar("Value")


class Report:
    """What reports by keyword and by search term share: figures, days, and the ad of each row."""

    def __init__(self, table: Table, directory: Callable[[str], Directory]) -> None:
        self._table, self._groups, self._directory = table, Groups(table), directory
        # Microsoft's "TimePeriod" may also be the first day of a week or month.
        daily = any("aggregation: da" in title.lower() for title in table.titles)
        self._day_field = table.first_of("day", "time_period" if daily else "")
        # Each day's text is kept once. Whether it is day first is known only after the last row.
        self._as_day = cache(lambda text: text if read_days([text], True) else None)
        clicks, cost = table.first_of("clicks", "interactions"), table.first_of("cost", "cost_micros")
        if clicks != "clicks":
            table.note(f"has no clicks column, so clicks are {'its interactions' if clicks else '0'}.")
        self._figure_fields = self._day_field, "impressions", clicks, cost, "conversions", "value", "currency"
        self._count, self._amount = lru_cache(1 << 16)(read_count), amount_reader(table, "cost", "conversions", "value")
        self._cost = read_micros if cost == "cost_micros" else self._amount
        self._currency = stated_currency(table.column_name("cost"), table.sample("cost"))

    def reports(self, asked: Period | None) -> Iterator[tuple[str, Period, Sums]]:
        """For each advertiser with a matched row: the period, and the sums in it."""
        table = self._table
        day_first = _first_known(table.options.day_first, table.language.day_first, table.layout.day_first)
        with table.naming_doubts():
            # In a bulk file a later row may still name a parent.
            for owner, sums in self._match(list(self._rows()) if self._groups.typed_rows else self._rows()).items():
                if self._day_field:
                    yield owner, *_by_day(table.name, sums, day_first, asked)
                else:
                    yield owner, asked or title_period(table.titles, day_first) or ALL_TIME, sums

    def _rows(self) -> Iterator[Row]:
        raise NotImplementedError

    def _match(self, rows: Iterable[Row]) -> dict[str, dict[Any, Counts]]:
        raise NotImplementedError

    def _figures(self, line: int, cells: list[str]) -> tuple[str | None, Counts] | None:
        """The day and the counts of a row that ends in `_figure_fields`, unless it is skipped."""
        day, impressions, clicks, cost, conversions, value, currency = cells[-7:]
        if self._day_field and not self._as_day(day):
            self._table.skip(line, "its day is not a date", repr(day))
            return None
        count, amount = self._count, self._amount
        try:
            return self._as_day(day) if day else None, (
                count(impressions),
                count(clicks),
                self._cost(cost),
                amount(conversions) if conversions else None,
                amount(value) if value else None,
                read_currency(currency) if currency else self._currency,
            )
        except ValueError as error:
            self._table.skip(line, "a count or cost is not a number", repr(str(error)))
            return None

    def _find(self, mention: Mention) -> tuple[Reference, str | None]:
        reference = self._groups.resolve(mention)
        return reference, self._directory(reference.advertiser).match(reference)


class PerformanceTable(Report):
    def _match(self, rows: Iterable[Row]) -> dict[str, dict[Any, Counts]]:
        by_advertiser: dict[str, dict[Any, Counts]] = defaultdict(dict)
        find, line = lru_cache(1 << 16)(self._find), 0
        for line, mention, keyword, day, counts in rows:
            reference, ad = find(mention)
            if ad := ad or self._by_keyword(reference, keyword, line):
                add_counts(by_advertiser[mention[0]], (ad, keyword, day), counts)
        self._table.reading.facts.is_used |= bool(line)
        return by_advertiser

    def _by_keyword(self, reference: Reference, keyword: str, line: int) -> str | None:
        known = self._directory(reference.advertiser)
        fitting = list(islice((ad for ad in known.users_of(keyword) if known.may_be(ad, reference.ad_group)), 2))
        if len(fitting) == 1:
            return fitting[0]
        cause = "several ads have its keyword" if fitting else "no ad fits"
        detail = ", ".join(filter(None, (reference.advertiser, reference.id or reference.ad_group.as_id(), keyword)))
        self._table.reading.summary.unmatched.add(self._table.name, line, cause, detail)
        return None

    def _rows(self) -> Iterator[Row]:
        table, groups = self._table, self._groups
        fields = table.first_of("criterion", "match"), "is_negative", "keyword"
        for line, cells in table.rows(*groups.fields, *fields, *self._figure_fields):
            mention = groups.mention(cells)
            match, flag, text = cells[GROUP_CELLS:-7]
            if row_kind(cells[ROW_TYPE], match, flag, groups.typed_rows) != "keyword":
                continue
            if (keyword := self._keyword(line, text, match)) is not None and (figures := self._figures(line, cells)):
                yield line, mention, keyword, figures[0], figures[1]

    def _keyword(self, line: int, text: str, match: str) -> str | None:
        """Empty for a whole ad's row, and None for a row that does not count."""
        table = self._table
        if text:
            keyword = read_keyword(text)
            if not isinstance(keyword, str):
                return None if keyword.negative or is_product_target(text, match) else keyword.text
            cause = keyword
        # A bulk file's rows without a keyword repeat its keywords' figures.
        elif table.layout.mixed_rows:
            return None
        elif table.has("ad", "id") or not table.has("keyword"):
            return ""
        else:
            cause = "it has no keyword"
        if table.reading.is_first:
            table.skip(line, cause, text and repr(text))
        return None


def amount_reader(table: Table, *fields: str) -> Callable[[str], float | None]:
    """Reads amounts with the decimal mark that the user gave, that these fields show, or that the language has."""
    # Semicolons come from a spreadsheet in a country with a decimal comma, whatever the headers' language.
    usual = None if table.separator == ";" and table.language.decimal == "." else table.language.decimal
    shown = decimal_mark({text for name in fields for text in table.sample(name)})
    return lru_cache(1 << 16)(partial(read_amount, decimal=_first_known(table.options.decimal, shown, usual)))


def _by_day(name: str, written: dict[Any, Counts], day_first: bool | None, asked: Period | None) -> tuple[Period, Sums]:
    texts = {text for _, _, text in written}
    days = read_days(texts, day_first)
    if unread := texts - days.keys():
        raise FileError(f'{name}: "{min(unread)}" has day and month the other way round. Write them as YYYY-MM-DD.')
    span = Period(min(days.values()), max(days.values()))
    if asked and not asked.contains(span):
        raise FileError(f"{name}: its days, {span}, go beyond the period given.", "Leave out --from and --to.")
    sums: Sums = {}
    while written:
        (ad, keyword, text), counts = written.popitem()
        add_counts(sums, (ad, keyword, days[text]), counts)
    return asked or span, sums


def add_counts(sums: dict[Any, Counts], key: object, counts: Counts) -> None:
    if (earlier := sums.setdefault(key, counts)) is not counts:
        _, _, cost, conversions, value, currency = counts
        sums[key] = (
            earlier[0] + counts[0],
            earlier[1] + counts[1],
            earlier[2] if cost is None else cost + (earlier[2] or 0),
            earlier[3] if conversions is None else conversions + (earlier[3] or 0),
            earlier[4] if value is None else value + (earlier[4] or 0),
            earlier[5] or currency,
        )


def _first_known(*values: Value | None) -> Value | None:
    return next((value for value in values if value is not None), None)
