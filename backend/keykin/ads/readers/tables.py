"""The one reader of tables: it finds the header and the layout, and gives the rows that hold data."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from keykin.ads.readers.files import Source
from keykin.ads.readers.grids import TOP_ROWS, Grid, Row, read_grids
from keykin.ads.readers.languages import drop_false_friends, language_of, recognise, words
from keykin.ads.readers.summary import Summary
from keykin.core.errors import KeykinError

Kind = Literal["ads", "performance", "queries", "documents"]

# A row that fills two of these is data, even where its campaign is called "Total".
_NAMING = "ad", "id", "campaign", "group", "keyword", "keywords", "negative", "query", "title", "url"
_NUMBERS = "impressions", "clicks", "interactions", "cost", "count", "volume"
_TOTALS = "|".join(form for word in words("total") for form in (word, word.upper()))
_CLOSING_ROW = re.compile(rf"\s*(?:(?:{_TOTALS})\s*(?:$|:|[-–—]\s|\()|(?i:{_TOTALS})\s?:|[©@]\s?\d{{4}} Microsoft|```)")


class Layout(NamedTuple):
    name: str
    # Fields that must all have a column; "a|b" is either.
    needs: str
    kinds: tuple[Kind, ...]
    # Text that stands above the header or in the first rows.
    sign: str = ""
    # Campaigns, groups, ad text and keywords each have rows of their own.
    mixed_rows: bool = False
    # Fields that mean something else here. A platform's "Ad ID" is one of a group's several texts.
    ignores: tuple[str, ...] = ()
    day_first: bool | None = None

    def fits(self, fields: Container[str], top: str) -> bool:
        return self.sign in top and all(any(one in fields for one in need.split("|")) for need in self.needs.split())


_BOTH: tuple[Kind, ...] = ("ads", "performance")
_IDS = ("ad", "id")

# The first that fits is taken.
LAYOUTS = (
    Layout("Amazon bulk sheet", "entity keyword", _BOTH, mixed_rows=True, ignores=_IDS),
    Layout("Microsoft Advertising bulk file", "type parent", _BOTH, mixed_rows=True, ignores=("ad",)),
    Layout("Microsoft Advertising bulk file", "type", _BOTH, "format version", mixed_rows=True, ignores=("ad",)),
    Layout("Google Ads Editor export", "criterion keyword", _BOTH, mixed_rows=True, ignores=_IDS),
    Layout("product feed", "title url mpn|gtin|category", ("documents",)),
    Layout("search-terms report", "query impressions|clicks|interactions", ("queries",)),
    Layout("query log", "query", ("queries",)),
    Layout("table of keywords with volumes", "keyword volume|count group|ad", (*_BOTH, "queries")),
    Layout("Keyword Planner list", "keyword|keywords volume", ("queries",)),
    Layout("query log", "keyword count", ("queries",)),
    Layout("Microsoft Advertising keyword report", "keyword", _BOTH, "report name", ignores=_IDS, day_first=False),
    Layout("keyword report", "keyword group impressions|clicks|interactions", _BOTH, ignores=("id",)),
    Layout("keyword report", "keyword impressions", _BOTH),
    Layout("table with one keyword a row", "keyword", _BOTH),
    Layout("table with one ad a row", "keywords|negatives", _BOTH),
    Layout("negative-keyword report", "negative", ("ads",)),
    Layout("report per ad", "ad|id|group|group_id impressions", ("performance",)),
    Layout("table of documents", "title url|id|mpn|gtin|description", ("documents",)),
)

# What a table lacks when it has none of the layouts of a kind, and the fix.
WANTED: dict[Kind, tuple[str, str]] = {
    "ads": (
        "keywords or negatives by ad group",
        "Export the keywords, or name their column with --column keyword=NAME",
    ),
    "performance": (
        "impressions by keyword or by ad",
        "Export a keyword report, or name the columns with --column keyword=NAME --column impressions=NAME",
    ),
    "queries": ("column of queries", "Name it with --column query=NAME"),
    "documents": ("titles with links or descriptions", "Name them with --column title=NAME --column url=NAME"),
}


@dataclass(frozen=True)
class Options:
    """What the user says about the files."""

    # The column name of a field.
    columns: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    day_first: bool | None = None


class Table:
    layout: Layout

    def __init__(self, grid: Grid, options: Options, summary: Summary, tick: Callable[[], None]) -> None:
        self.name, self.separator, self.options, self.summary = grid.name, grid.separator, options, summary
        self._tick, self._rest = tick, grid.rows
        first = list(islice(grid.rows, 1000))
        top = [[_text(cell).strip() for cell in cells or []] for _, cells in first[:TOP_ROWS]] or [[]]
        start = max(range(len(top)), key=lambda row: len(recognise(top[row], options.columns)))
        self.header, self._first = top[start], first[start + 1 :]
        self.titles = [" ".join(filter(None, cells)) for cells in top[:start]]
        self.columns = recognise(self.header, options.columns)
        self.language = language_of(self.header)
        drop_false_friends(self.columns, self.header, self.language, options.columns)
        signs = " ".join(chain(self.titles, *top[start + 1 : start + 3])).lower()
        self.layouts = [layout for layout in LAYOUTS if layout.fits(self.columns, signs)]

    def has(self, *fields: str) -> bool:
        return any(name in self.columns for name in fields)

    def first_of(self, *fields: str) -> str:
        return next((name for name in fields if name in self.columns), "")

    def sample(self, name: str) -> list[str]:
        """A field's cells in the first rows."""
        positions = self.columns.get(name, [])[:1]
        return [_number(cells[at]) for _, cells in self._first for at in positions if cells and at < len(cells)]

    def skip(self, line: int, cause: str, detail: str = "") -> None:
        self.summary.skip(self.name, line, cause, detail)

    def note(self, text: str) -> None:
        self.summary.notes.append(f"{self.name}: {text}")

    def rows(self, *fields: str, joined: Collection[str] = ()) -> Iterator[tuple[int, list[str]]]:
        """Each data row's line and its cells for these fields, "" where it has none.

        Of a field's several columns the first filled one counts, or, if it is `joined`, each on a line of its own.
        """
        present = [(at, self.columns[name][0]) for at, name in enumerate(fields) if name in self.columns]
        blank = [""] * len(fields)
        several = [
            (at, itemgetter(*self.columns[name]), name in joined)
            for at, name in enumerate(fields)
            if len(self.columns.get(name, ())) > 1 and name in ("campaign", "group", *joined)
        ]
        for line, cells in self._data_rows():
            values = blank.copy()
            for at, column in present:
                # Google writes " --" for nothing.
                if (cell := cells[column].strip()) != "--":
                    values[at] = cell
            for at, pick_all, join in several:
                if any(found := pick_all(cells)):
                    filled = [cell for raw in found if (cell := raw.strip()) and cell != "--"]
                    values[at] = "\n".join(filled if join else filled[:1])
            yield line, values

    def _data_rows(self) -> Iterator[Row]:
        widths, header, totals = self._widths(), self.header, 0
        naming = [at for name in _NAMING for at in self.columns.get(name, [])[:2]]
        for line, cells in chain(self._first, self._rest) if self.separator else self._sheet_rows():
            if not line % 8192:
                self._tick()
            if cells is None:
                self.skip(line, "its quotes do not pair up")
                continue
            fits = len(cells) in widths
            if not fits or not _fills_two(cells, naming):
                if not any(map(str.strip, cells)):
                    continue
                if any(map(_CLOSING_ROW.match, cells)):
                    totals += 1
                    continue
            if not fits:
                size = "many" if len(cells) > len(header) else "few"
                self.skip(line, f"too {size} cells", f"{len(cells)}, where the header has {len(header)}")
            # Files that were joined repeat their header.
            elif cells[0].lstrip("\ufeff") != header[0] or cells[1:] != header[1:]:
                yield line, cells
        if totals:
            self.note(f"left out {totals:,} total or footer row{'s' * (totals > 1)}.")

    def _widths(self) -> set[int]:
        """The header's, and the rows' usual one if it differs only by a separator at the end of each line."""
        named = max(at for at, name in enumerate(self.header, 1) if name)
        rows = [cells for _, cells in self._first if cells]
        usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        padded = usual >= named and not any(any(cells[named:]) for cells in rows if len(cells) == usual)
        return {len(self.header), usual} if padded else {len(self.header)}

    def _sheet_rows(self) -> Iterator[Row]:
        numbers = {at for name in _NUMBERS for at in self.columns.get(name, [])}
        writers = [_number if at in numbers else _text for at in range(len(self.header))]
        for line, cells in chain(self._first, self._rest):
            yield line, [cell if type(cell) is str else write(cell) for cell, write in zip(cells, writers, strict=True)]


def read_tables(source: Source, kind: Kind, options: Options, summary: Summary) -> Iterator[Table]:
    """The file's tables of this kind. A workbook's other sheets are passed over; a file with none is refused."""
    if source.is_json():
        raise KeykinError(f"{source.name} is JSON. `keykin import {kind}` reads tables: CSV, TSV, xlsx or xls.")
    others: list[Table] = []
    found: Layout | None = None
    for grid in read_grids(source, lambda cells: len(recognise(cells, options.columns))):
        table = Table(grid, options, summary, source.tick)
        # Whoever names columns means this command, whatever the table looks like.
        layouts = [one for one in table.layouts[: None if options.columns else 1] if kind in one.kinds]
        if found and found.mixed_rows:
            # Amazon's workbooks end with a sheet that lists column names.
            layouts = [one for one in layouts if one == found]
        if layouts and all(map(table.has, options.columns)) and (kind != "performance" or table.has("impressions")):
            found = table.layout = layouts[0]
            for name in set(table.layout.ignores) - set(options.columns):
                table.columns.pop(name, None)
            if table.sample(next(iter(table.columns))):
                summary.recognised(table.name, f"{table.layout.name}, in {table.language.name}")
            yield table
        elif not others or len(table.columns) > len(others[0].columns):
            others = [table]
    if not found:
        raise KeykinError(_refusal(source.name, others, kind))


def _refusal(name: str, tables: Sequence[Table], kind: Kind) -> str:
    if not tables or not (any(tables[0].header) or tables[0].columns):
        return f"{name} is empty, or has no header row with the names of its columns."
    table = tables[0]
    columns = f"Its columns are: {', '.join(filter(None, table.header))[:400]}."
    if missing := [column for field, column in table.options.columns.items() if not table.has(field)]:
        return f'{table.name} has no column named "{missing[0]}". {columns}'
    if not table.layouts or kind in table.layouts[0].kinds:
        return f"{table.name} has no {WANTED[kind][0]}. {WANTED[kind][1]}. {columns}"
    layout = table.layouts[0]
    commands = " or ".join(f"`keykin import {other}`" for other in layout.kinds)
    return (
        f'{table.name} has no {WANTED[kind][0]}: its layout is "{layout.name}", which {commands} reads. '
        "To read it here all the same, name its columns with --column."
    )


def _fills_two(cells: list[str], positions: list[int]) -> bool:
    one = False
    for at in positions:
        if cells[at] and cells[at].strip(" -"):
            if one:
                return True
            one = True
    return False


def _text(cell: Any) -> str:
    """A sheet's cell as it was typed. An error cell gives its code, such as #NAME?."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(getattr(cell, "value", cell))


def _number(cell: Any) -> str:
    """With an exponent, a sheet's 1.234 cannot be taken for a thousand and more."""
    return f"{cell:.16e}" if isinstance(cell, float) and not cell.is_integer() else _text(cell)
