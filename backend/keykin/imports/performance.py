"""Impressions, clicks and cost from a table, matched to ads."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import lru_cache, partial
from typing import TypeVar

from keykin.errors import KeykinError
from keykin.imports.cells import is_product_target, read_keyword, row_kind
from keykin.imports.days import ALL_TIME, Period, read_days, title_period
from keykin.imports.groups import Groups, Mention, Reference
from keykin.imports.matching import Directory
from keykin.imports.numbers import decimal_mark, read_amount, read_count
from keykin.imports.tables import Table

# Impressions, clicks and cost.
Counts = tuple[int, int, float | None]
# By ad, keyword (empty for the whole ad) and day (None for the whole period).
Sums = dict[tuple[str, str, date | None], Counts]
# Line, keyword, day as written, and the counts.
_Row = tuple[int, str, str, int, int, float | None]

Value = TypeVar("Value")


class PerformanceTable:
    def __init__(self, table: Table, advertiser: str, period: Period | None) -> None:
        self._table, self._groups, self._asked = table, Groups(table, advertiser), period
        self._rows: dict[Mention, list[_Row]] = {}
        self._day_field = table.first_of("day", "time_period" if _is_daily(table) else "")
        day_texts = self._read()
        day_first = _first_known(table.options.day_first, table.language.day_first, table.layout.day_first)
        try:
            self._days = read_days(day_texts, day_first)
            # With a day on each row, an unclear title need not stop the import.
            self._stated = period or title_period(() if self._days else table.titles, day_first)
        except KeykinError as error:
            raise KeykinError(f"{table.name}: {error}") from error

    def match(self, directory: Callable[[str], Directory], into: dict[str, Sums]) -> int:
        """Add each row to its advertiser's sums, and count the rows that were usable, matched or not."""
        usable = 0
        for reference, rows in self._references():
            known, sums = directory(reference.advertiser), into.setdefault(reference.advertiser, {})
            found = known.find(reference)
            if not found and len(namesakes := known.namesakes(reference.place)) == 1:
                found = namesakes[0]
            for line, keyword, day_text, impressions, clicks, cost in rows:
                day = self._days.get(day_text)
                if self._day_field and not day:
                    self._table.skip(line, "its day is not a date", repr(day_text))
                elif day and self._asked and not self._asked.first <= day <= self._asked.last:
                    self._table.skip(line, "its day is outside --from and --to", day_text)
                else:
                    usable += 1
                    if ad := found or self._by_keyword(known, reference, keyword, line):
                        if earlier := sums.get((ad, keyword, day)):
                            impressions, clicks = impressions + earlier[0], clicks + earlier[1]
                            cost = earlier[2] if cost is None else cost + (earlier[2] or 0)
                        sums[ad, keyword, day] = impressions, clicks, cost
        return usable

    def period(self, sums: Sums) -> Period:
        days = {day for _, _, day in sums if day}
        return self._stated or (Period(min(days), max(days)) if days else ALL_TIME)

    def _references(self) -> Iterator[tuple[Reference, list[_Row]]]:
        for reference, rows in self._groups.drain(self._rows):
            if problem := reference.fault():
                self._table.skip(rows[0][0], problem)
            else:
                yield reference, rows

    def _by_keyword(self, known: Directory, reference: Reference, keyword: str, line: int) -> str | None:
        fitting = [ad for ad in known.users_of(keyword) if known.may_be(ad, reference.place)]
        if len(fitting) == 1:
            return fitting[0]
        cause = "several ads have its keyword" if fitting else "no ad fits"
        detail = ", ".join(filter(None, (reference.advertiser, reference.id or reference.place.as_id(), keyword)))
        self._table.summary.unmatched.add(self._table.name, line, cause, detail)
        return None

    def _read(self) -> set[str]:
        table, groups = self._table, self._groups
        clicks_field = table.first_of("clicks", "interactions")
        if clicks_field != "clicks":
            table.note(
                f"has no clicks column, so {'its interactions count as clicks' if clicks_field else 'clicks are 0'}."
            )
        # Semicolons come from a spreadsheet in a country with a decimal comma, whatever the headers' language.
        usual = None if table.separator == ";" and table.language.decimal == "." else table.language.decimal
        decimal = _first_known(table.options.decimal, decimal_mark(table.sample("cost")), usual)
        amount, count = lru_cache(1 << 16)(partial(read_amount, decimal=decimal)), lru_cache(1 << 16)(read_count)
        fields = table.first_of("criterion", "match"), "is_negative", "keyword", self._day_field
        start, days = len(groups.fields), dict[str, str]()
        # A platform's rows without a keyword repeat its keywords' figures.
        per_ad = not table.has("keyword") or (table.has("ad", "id") and not table.layout.mixed_rows)
        for line, cells in table.rows(*groups.fields, *fields, "impressions", clicks_field, "cost"):
            mention = groups.mention(cells)
            match, flag, text, day, impressions, clicks, cost = cells[start:]
            if row_kind(cells[start - 2], match, flag, groups.typed_rows) != "keyword" or is_product_target(
                text, match
            ):
                continue
            if text:
                keyword = read_keyword(text)
                if isinstance(keyword, str):
                    table.skip(line, keyword, repr(text))
                    continue
                if keyword.negative:
                    continue
                text = keyword.text
            elif not per_ad:
                if not table.layout.mixed_rows:
                    table.skip(line, "it has no keyword")
                continue
            try:
                row = line, text, days.setdefault(day, day), count(impressions), count(clicks), amount(cost)
            except ValueError as error:
                table.skip(line, "a count or cost is not a number", repr(str(error)))
            except KeykinError as error:
                raise KeykinError(f"{table.name} line {line}: {error}") from error
            else:
                self._rows.setdefault(mention, []).append(row)
        return set(days)


def _is_daily(table: Table) -> bool:
    """Microsoft's "TimePeriod" is a day, or the first day of a week or month."""
    return any("aggregation: da" in title.lower() for title in table.titles)


def _first_known(*values: Value | None) -> Value | None:
    return next((value for value in values if value is not None), None)
