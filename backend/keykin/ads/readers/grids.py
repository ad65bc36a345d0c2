"""A file as numbered rows of cells, whatever saved it."""

import csv
import io
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from keykin.ads.readers.files import HEAD_BYTES, Source
from keykin.core.errors import KeykinError

# The header must be among a table's first rows.
TOP_ROWS = 60

# A row has no cells (None) where its quotes do not pair up.
Row = tuple[int, Any]

_SEPARATORS = "\t,;|"
_NARROW = ["utf_8", "cp1252"]
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_LONGEST_CELL = 4_000_000


class Grid(NamedTuple):
    name: str
    rows: Iterator[Row]
    # Empty for a sheet, whose cells are also numbers, dates and errors.
    separator: str


def read_grids(source: Source, known_columns: Callable[[list[str]], int]) -> Iterator[Grid]:
    """Each sheet of a workbook, or a text file split at the separator that gives the most known columns."""
    if source.is_workbook():
        yield from _sheets(source)
        return
    csv.field_size_limit(_LONGEST_CELL)
    with io.TextIOWrapper(source.data, _encoding(source), newline="") as lines:
        top = [line.lstrip("\ufeff") for line in islice(lines, TOP_ROWS)]

        def best_header(separator: str) -> int:
            return max((known_columns(cells or []) for _, cells in _split(iter(top), separator)), default=0)

        separator = max(_SEPARATORS, key=best_header)
        yield Grid(source.name, _split(chain(top, lines), separator), separator)


def _encoding(source: Source) -> str:
    from charset_normalizer import from_bytes

    head = source.data.peek()
    if len(head) == HEAD_BYTES:
        head = head[: head.rfind(b"\n")]
    # Keywords full of signs mislead the library's ranking. UTF-16 has NULs, and no other text is UTF-8 by chance.
    is_wide = b"\0" in head[:1000]
    found = from_bytes(head, cp_isolation=_ENCODINGS if is_wide else _NARROW, threshold=1, preemptive_behaviour=False)
    if not is_wide and any("utf_8" in match.could_be_from_charset for match in found):
        return "utf_8"
    if (best := found.best()) is None:
        raise KeykinError(f"{source.name} is neither text nor a workbook. Save it as CSV in UTF-8, or as xlsx.")
    return best.encoding


def _split(lines: Iterator[str], separator: str) -> Iterator[Row]:
    """A stray quote costs its own line, and never swallows the lines after it."""
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, "")):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and separator == "\t" and any("\t" in cell for cell in cells):
                    raise csv.Error
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # Logs with tabs seldom quote, and their quotes are inches.
            yield number, taken[0].rstrip("\r\n").split("\t") if separator == "\t" else None
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _sheets(source: Source) -> Iterator[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_filelike(source.data) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.start:
                    yield Grid(f"{source.name} [{name}]", enumerate(sheet.iter_rows(preserve_errors=True), 1), "")
    except CalamineError as error:
        raise KeykinError(
            f"{source.name} cannot be read as a workbook ({error}). Unzip it, or save it as xlsx with no password."
        ) from error
