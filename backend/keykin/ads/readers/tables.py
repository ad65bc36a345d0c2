"""The one reader of tables: it finds the header and the layout, and gives the rows that hold data."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple

from keykin.ads.readers.cells import is_flag, unguarded
from keykin.ads.readers.files import LONGEST_JSON, Line, Source, decode_lines
from keykin.ads.readers.grids import MOST_COLUMNS, TOP_ROWS, Row, read_grid
from keykin.ads.readers.languages import bare, drop_false_friends, language_of, recognise, words
from keykin.ads.readers.layouts import LAYOUTS, PLAIN_LIST, Layout
from keykin.ads.readers.owners import NOT_OWN, Owners
from keykin.ads.readers.summary import ColumnError, FileError, FileFacts, Summary, UnclearError
from keykin.core.progress import Progress

# A row that fills two of these is data, even where its campaign is called "Total".
_NAMING = "ad", "id", "campaign", "group", "keyword", "keywords", "negative", "query", "title", "url"
_NUMBERS = "impressions", "clicks", "interactions", "cost", "conversions", "value", "count", "volume"
_LISTED = {"keyword", "keywords", "negative", "negatives", "query", "term"}
_TOTALS = "|".join(form for word in words("total") for form in (word, word.upper()))
# In a row whose cells stand between NULs.
_CLOSING_ROW = re.compile(
    rf"\0\s*+(?:(?:{_TOTALS})\s*+(?:\0|:|[-–—]\s|\()|(?i:{_TOTALS})\s?:|[©@]\s?\d{{4}} Microsoft|```)"
)


@dataclass(frozen=True)
class Options:
    """What the user says about the files."""

    # The column name of a field, or "" to read none.
    columns: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    # What a field is on every row, such as the "ad" that a plain list is for.
    values: Mapping[str, str] = field(default_factory=dict)
    # The advertiser behind a name in the files. Several names may be one advertiser.
    renamed: Mapping[str, str] = field(default_factory=dict)


class Reading(NamedTuple):
    """One pass over a source."""

    source: Source
    facts: FileFacts
    options: Options
    owners: Owners
    summary: Summary
    progress: Progress
    # False where an earlier pass, for another kind, has reported the broken rows.
    is_first: bool = True

    def skip(self, line: int, cause: str, detail: str = "") -> None:
        self.summary.skip(self.facts, line, cause, detail)

    def json_lines(self, kind: type[Line]) -> Iterator[tuple[int, str, Line]]:
        """Each usable line with its number and its owner."""
        if self.source.first_signs.startswith(b"[{"):
            raise FileError(f"{self.source.name} is one JSON array. Write one object a line, as `jq -c '.[]'` does.")
        for number, line in decode_lines(self.source.lines(self.progress, LONGEST_JSON), kind):
            if isinstance(line, str):
                self.skip(number, "not a valid line", line)
                continue
            name = getattr(line, "advertiser", None)
            if (owner := self.owners["" if name is None else str(name)]) is None:
                self.skip(number, NOT_OWN, str(name))
            else:
                yield number, owner, line


class Table:
    layout: Layout

    def __init__(self, reading: Reading) -> None:
        self.reading, self.name, self.options = reading, reading.source.name, reading.options
        self.skip, chosen = reading.skip, reading.options.columns
        self._rest, self.separator = read_grid(
            reading.source, lambda row: len(recognise(row, chosen)), reading.progress
        )
        first = list(islice(self._rest, 1000))
        top = [[_text(cell).strip() for cell in cells or []] for _, cells in first[:TOP_ROWS]] or [[]]
        if self.separator and max(map(len, top)) > MOST_COLUMNS:
            raise FileError(f"{self.name} has more than {MOST_COLUMNS:,} columns.")
        start = _header_row(top, chosen)
        self.is_headed = start is not None
        if start is None:
            self.header, self._first = [f"column {at + 1}" for at in range(max(map(len, top)))], first
        else:
            self.header, self._first = top[start], first[start + 1 :]
        self.titles = [" ".join(filter(None, cells)) for cells in top[: start or 0]]
        self.language = language_of(self.header)
        self.columns = recognise(self.header, chosen)
        drop_false_friends(self.columns, self.header, self.language, chosen)
        self.columns |= {name: [] for name in self.options.values}
        self._guess_columns()
        signs = " ".join(chain(self.titles, *top[(start or 0) + 1 :][:2])).lower()
        self.layouts = [layout for layout in LAYOUTS if layout.fits(self.columns, signs)]
        if self.is_headed and len(self.header) == 1:
            self.layouts.append(PLAIN_LIST)

    def _guess_columns(self) -> None:
        """Vague names count only where no column has a clear one."""
        # A column called "Negative" holds either a flag or the negatives themselves.
        if any(len(cell) > 1 and not is_flag(cell) for cell in map(str.strip, self.sample("is_negative"))):
            self.columns.setdefault("negatives", []).extend(self.columns.pop("is_negative"))
        # Such as "negatives exact".
        self.columns = {name.partition(" ")[0]: [] for name in self.columns} | self.columns
        if "theme" in self.columns and not self.has("group", "group_id", "ad", "id", "volume"):
            self.columns["group"] = self.columns["theme"]
        if "term" in self.columns and not self.has(*_LISTED - {"term"}):
            is_keyword = self.has("group", "ad") and not self.has("impressions")
            self.columns["keyword" if is_keyword else "query"] = self.columns["term"]
        if not (self.is_headed or self.has(*_LISTED)):
            # A list, perhaps with each line's count.
            if len(self.header) == 2 and all(
                cell.strip().isdecimal() for _, row in self._first[:1] for cell in map(_text, (row or [])[1:])
            ):
                self.columns["count"] = [1]
            if len(self.header) == 1 or self.has("count"):
                self.columns["line"] = [0]

    def read_as(self, layout: Layout) -> "Table":
        self.layout = layout
        if layout == PLAIN_LIST and self.is_headed:
            self.columns = {"line": [0]} | {name: [] for name in self.options.values}
        elif layout == PLAIN_LIST:
            first = next(filter(None, self.sample("line")), "")
            self.note(f'has no header, so its first line, "{first[:80]}", is read like the others.')
        for name in set(layout.ignores) - {*self.options.columns, *self.options.values}:
            self.columns.pop(name, None)
        return self

    def has(self, *fields: str) -> bool:
        return any(name in self.columns for name in fields)

    def first_of(self, *fields: str) -> str:
        """The first that the user has named, else the first that the table has."""
        present = [name for name in fields if name in self.columns]
        return next((name for name in (*filter(self.options.columns.get, present), *present)), "")

    def is_empty(self) -> bool:
        return not any(cells is None or any(cells) for _, cells in self._first)

    def column_name(self, name: str) -> str:
        return "".join(self.header[at] for at in self.columns.get(name, [])[:1])

    def missing_columns(self) -> list[str]:
        """Those that the user has named."""
        return [name for name in self.options.columns.values() if name and bare(name) not in map(bare, self.header)]

    def sample(self, name: str) -> list[str]:
        """A field's cells in the first rows."""
        positions = self.columns.get(name, [])[:1]
        return [_number(cells[at]) for _, cells in self._first for at in positions if cells and at < len(cells)]

    def note(self, text: str, advice: str = "") -> None:
        self.reading.summary.note(f"{self.name}: {text}", advice)

    @contextmanager
    def naming_doubts(self) -> Iterator[None]:
        """A cell that can be read in two ways does not know its file."""
        try:
            yield
        except UnclearError as error:
            if error.option != "encoding":
                error.args = (f"{self.name}: {error}",)
            raise

    def column_error(self, message: str, advice: str, fields: Sequence[str]) -> ColumnError:
        names = list(dict.fromkeys(filter(None, self.header)))
        return ColumnError(f"{message} Its columns are: {', '.join(names)[:400]}.", advice, self.name, names, fields)

    def rows(self, *fields: str, joined: Collection[str] = ()) -> Iterator[tuple[int, list[str]]]:
        """Each data row's line, and its owner followed by its cells for these fields, "" where it has none.

        Of a field's several columns the first filled one counts, or, if it is `joined`, each on a line of its own.
        """
        fields, owners = ("advertiser", *fields), self.reading.owners
        found = [self.columns.get(name, []) for name in fields]
        found = [
            one if name in ("campaign", "group", *joined) else one[:1] for name, one in zip(fields, found, strict=True)
        ]
        self._record(chain.from_iterable(found))
        single = [(at, one[0]) for at, one in enumerate(found) if len(one) == 1]
        several = [(at, itemgetter(*one), fields[at] in joined) for at, one in enumerate(found) if len(one) > 1]
        blank = [self.options.values.get(name, "") for name in fields]
        for line, cells in self._data_rows():
            values = blank.copy()
            for at, column in single:
                # Google writes " --" for nothing.
                if (cell := cells[column].strip()) != "--":
                    values[at] = cell
            for at, pick_all, join in several:
                if any(picked := pick_all(cells)):
                    filled = [cell for raw in picked if (cell := raw.strip()) and cell != "--"]
                    values[at] = "\n".join(filled if join else filled[:1])
            if (owner := owners[values[0] and unguarded(values[0])]) is not None:
                values[0] = owner
                yield line, values
            elif self.reading.is_first:
                self.skip(line, NOT_OWN, values[0])

    def _record(self, positions: Iterator[int]) -> None:
        facts = self.reading.facts
        read = {*facts.columns_read, *(self.header[at] for at in positions)}
        facts.columns_read = [name for name in self.header if name in read]
        facts.columns_not_read = [name for name in self.header if name and name not in read]

    def _data_rows(self) -> Iterator[Row]:
        header, width, widest = self.header, len(self.header), self._widest()
        naming = [at for name in _NAMING for at in self.columns.get(name, [])[:2]]
        pair = naming[:2] if len(set(naming[:2])) == 2 else None
        skip = self.skip if self.reading.is_first else lambda *_: None
        named = max((at for at, name in enumerate(header, 1) if name), default=0)
        totals, short, first_name = 0, [], header[0]
        for line, cells in chain(self._first, self._rest) if self.separator else self._sheet_rows():
            if cells is None:
                skip(line, "its quotes do not pair up")
                continue
            size = len(cells)
            # Nearly every row is of this kind.
            if (
                size == width
                and pair
                and cells[pair[0]].strip(" -")
                and cells[pair[1]].strip(" -")
                and cells[1] != header[1]
            ):
                yield line, cells
                continue
            text = "\0".join(filter(None, cells))
            if not text.strip("\0 \t\xa0"):
                continue
            if size < width:
                cells = cells + [""] * (width - size)
            if (size > widest or not _fills_two(cells, naming)) and _CLOSING_ROW.search(f"\0{text}\0"):
                totals += 1
                continue
            if size > widest:
                skip(line, "too many cells", f"{size}, where the header has {width}")
            # Files that were joined repeat their header.
            elif cells[0].lstrip("\ufeff") != first_name or cells[1:] != header[1:]:
                if size < named:
                    short.append(line)
                yield line, cells
        if totals:
            self.note(f"left out {totals:,} total or footer row{'s' * (totals > 1)}.")
        if short:
            self.note(
                f"rows with too few cells ({len(short):,}, from line {short[0]}) were read as ending in empty ones."
            )

    def _widest(self) -> int:
        """The header's width, or the rows' usual one if they only add separators at the end of each line."""
        rows = [cells for _, cells in self._first if cells]
        usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        padded = not any(any(cells[len(self.header) :]) for cells in rows if len(cells) == usual)
        return max(len(self.header), usual * padded)

    def _sheet_rows(self) -> Iterator[Row]:
        numbers = {at for name in (*_NUMBERS, "low_bid", "high_bid") for at in self.columns.get(name, [])}
        writers = [_number if at in numbers else _text for at in range(len(self.header))]
        for line, cells in chain(self._first, self._rest):
            yield line, [cell if type(cell) is str else write(cell) for cell, write in zip(cells, writers, strict=True)]


def _header_row(top: list[list[str]], chosen: Mapping[str, str]) -> int | None:
    """The row that names the most known columns, else the first of the fullest. None if the first row is data."""
    known = [recognise(cells, chosen) for cells in top]
    filled = [sum(map(bool, cells)) for cells in top]
    first = next((row for row, count in enumerate(filled) if count), 0)
    if max(map(len, top)) == 1:
        # In a list, "keyword" further down is a keyword. Only a few titles may stand above a header.
        for row in range(first, min(first + 6, len(top))):
            if row > first and any(cell.islower() for cell in (*top[first], *top[row])):
                break
            if known[row].keys() & {*_LISTED, *chosen} - ({"term"} if row > first else set()):
                return row
        return None
    row = max(range(len(top)), key=lambda row: (len(known[row]), not known[row] and filled[row]))
    if len(known[row]) == 1 and row > first and filled[row] <= max(filled[:row]):
        # One known word among the data makes no header.
        row = filled.index(max(filled))
    return None if not known[row] and any(cell.isdecimal() for cell in top[row]) else row


def _fills_two(cells: list[str], positions: list[int]) -> bool:
    one = False
    for at in positions:
        if cells[at] and cells[at].strip(" -"):
            if one:
                return True
            one = True
    return False


def _text(cell: Any) -> str:
    """A sheet's cell as it was typed."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _number(cell: Any) -> str:
    """With an exponent, a sheet's 1.234 cannot be taken for a thousand and more."""
    return f"{cell:.16e}" if isinstance(cell, float) and not cell.is_integer() else _text(cell)
