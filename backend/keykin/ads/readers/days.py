"""Days and periods as reports write them."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from keykin.ads.readers.languages import LANGUAGES, bare
from keykin.ads.readers.summary import UnclearError


class Period(NamedTuple):
    """Both days are included."""

    first: date
    last: date

    def contains(self, other: "Period") -> bool:
        return self.first <= other.first and other.last <= self.last

    def __str__(self) -> str:
        if self == ALL_TIME:
            return "all time"
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"


ALL_TIME = Period(date.min, date.max)
DAY_ORDER_ADVICE = "Say --day-first or --month-first."

_NAME = r"[^\W\d_]{3,10}"
_DAY = r"\d{1,2}(?:st|nd|rd|th|er|\.?º|\.)?"
_OF = r"(?:\s+de)?[\s-]+"
_FORMS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})",
    r"(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<day>\d{1,2})\.(?P<month>\d{1,2})\.(?P<year>\d{4}|\d\d)",
    r"(?P<either>\d{1,2})[-/](?P<other>\d{1,2})[-/](?P<year>\d{4}|\d\d)",
    rf"(?P<day>{_DAY}){_OF}(?P<name>{_NAME})[.,]?{_OF}(?P<year>\d{{4}}|(?<=-)\d\d)",
    rf"(?P<name>{_NAME})\.?\s+(?P<day>{_DAY}),?\s+(?P<year>\d{{4}})",
)
_PATTERNS = [re.compile(rf"(?<!\d){form}(?!\d)") for form in _FORMS]
_DASH = r"\s*[-–—]\s*"
# Ranges that say their month or year once, and the same in full.
_SHORT_RANGES = {
    re.compile(rf"({_NAME}\.?) (\d\d?){_DASH}(\d\d?),? (\d{{4}})"): r"\1 \2 \4 - \1 \3 \4",
    re.compile(rf"({_NAME}\.? \d\d?){_DASH}({_NAME}\.? \d\d?),? (\d{{4}})"): r"\1 \3 - \2 \3",
    re.compile(rf"(?<!\d)({_DAY}){_DASH}({_DAY})({_OF}{_NAME}\.?{_OF}\d{{4}})"): r"\1\3 - \2\3",
    re.compile(rf"(?<!\d)({_DAY}{_OF}{_NAME}\.?){_DASH}({_DAY}{_OF}{_NAME}\.?)({_OF}\d{{4}})"): r"\1\3 - \2\3",
}
# One date above a table is its period only in these places. Elsewhere it is the day of the download.
_ONE_DAY = re.compile(r"^(?:report time:\s*)?@$|\(@\)", re.IGNORECASE)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def read_days(texts: Collection[str], day_first: bool | None) -> dict[str, date]:
    """The day of each text that is one. `day_first` settles 01/02/2026 where no other text does."""
    found = {text: dates[0] for text in texts if (dates := _find(text[:100]))}
    day_first = _order(found.values(), day_first)
    days = {text: day for text, match in found.items() if (day := _day(match, day_first))}
    serials = (text for text in texts if re.fullmatch(r"[3-6]\d{4}", text))
    return days | {text: _SPREADSHEET_EPOCH + timedelta(int(text)) for text in serials}


def title_period(titles: Iterable[str], day_first: bool | None) -> Period | None:
    """The period that the rows above a table state."""
    for title in titles:
        title = " ".join(title[:300].split())
        for short, full in _SHORT_RANGES.items():
            title = short.sub(full, title)
        found = _find(title)
        if len(found) == 2 or (len(found) == 1 and _ONE_DAY.search(title.replace(found[0][0], "@"))):
            order = _order(found, day_first)
            first, last = _day(found[0], order), _day(found[-1], order)
            if first and last and first <= last:
                return Period(first, last)
    return None


def _find(text: str) -> list[re.Match[str]]:
    for pattern in _PATTERNS:
        if found := [one for one in pattern.finditer(text) if "name" not in one.groupdict() or _month(one["name"])]:
            return found
    return []


def _order(found: Iterable[re.Match[str]], day_first: bool | None) -> bool:
    pairs = [(int(one["either"]), int(one["other"]), one[0]) for one in found if "either" in one.groupdict()]
    shown = {either > 12 for either, other, _ in pairs if max(either, other) > 12}
    if len(shown) == 1:
        return shown.pop()
    if day_first is None and (unclear := [text for either, other, text in pairs if either != other]):
        raise UnclearError(f'"{unclear[0]}" can be read day first or month first.', DAY_ORDER_ADVICE, "day_first")
    return bool(day_first)


def _day(match: re.Match[str], day_first: bool) -> date | None:
    parts = match.groupdict()
    if "either" in parts:
        parts["day"], parts["month"] = match.group("either", "other") if day_first else match.group("other", "either")
    month = _month(parts["name"]) if "name" in parts else int(parts["month"])
    year = int(parts["year"])
    with suppress(ValueError):
        return date(year + 2000 * (year < 100), month, int(re.sub(r"\D", "", parts["day"])))
    return None


@lru_cache(256)
def _month(name: str) -> int:
    """The month whose name starts so in one of the languages, or 0."""
    names = (pair for language in LANGUAGES.values() for pair in enumerate(language.months, 1))
    start = bare(name).replace("mrt", "maart")
    return next((month for month, full in names if bare(full).startswith(start)), 0)
