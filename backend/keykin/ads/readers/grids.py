"""A file as numbered rows of cells, whatever saved it."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple
from xml.parsers import expat

import msgspec

from keykin.ads.readers.files import LONGEST_JSON, LONGEST_ROW, Source
from keykin.ads.readers.summary import FileError
from keykin.core.progress import Progress

# The header must be among a table's first rows.
TOP_ROWS = 60
# The widest exports have a few hundred.
MOST_COLUMNS = 2000

# A row has no cells (None) where its quotes do not pair up.
Row = tuple[int, Any]

# In one row, which may hold an ad's keywords and negatives, one a line.
_MOST_LINES = 100_000
_SEPARATORS = "\t,;|"
_ITEMS = ["item"], ["entry"]
_FEED_FIELDS = "id", "title", "description", "summary", "link", "mpn", "gtin", "product_type"


class Grid(NamedTuple):
    rows: Iterator[Row]
    # Empty for a sheet, whose cells are also numbers.
    separator: str


def read_grid(source: Source, known_columns: Callable[[list[str]], int], progress: Progress) -> Grid:
    """Text is split at the separator that gives the most known columns, or else at the commonest."""
    if source.is_sheet:
        return Grid(map(msgspec.json.Decoder(tuple[int, list[Any]]).decode, source.lines(progress, LONGEST_JSON)), "")
    if source.is_xml():
        return Grid(_feed_rows(source), "\t")
    csv.field_size_limit(LONGEST_ROW)
    lines = source.lines(progress)
    top = [line.lstrip("\ufeff") or "\n" for line in islice(lines, TOP_ROWS)]
    filled = [text for line in top if (text := line.strip().rstrip(_SEPARATORS))]

    def merit(separator: str) -> tuple[int, int, int]:
        known = max((known_columns(cells or []) for _, cells in _split(iter(top), separator)), default=0)
        return known * (known > 1), sum(separator in line for line in filled), known

    separator, (known, split_lines, _) = max(((one, merit(one)) for one in _SEPARATORS), key=lambda pair: pair[1])
    if not known and 2 * split_lines <= len(filled):
        return Grid(_list_rows(chain(top, lines)), "\n")
    return Grid(_split(chain(top, lines), separator), separator)


def _list_rows(lines: Iterator[str]) -> Iterator[Row]:
    """One text a line. Its quotes mark a phrase, unless a spreadsheet had a reason to put them there."""
    for number, line in enumerate(lines, 1):
        text = line.strip().rstrip(_SEPARATORS)
        if text[:1] == text[-1:] == '"' and any(sign in text[1:-1] for sign in '",;'):
            text = text[1:-1].replace('""', '"')
        yield number, [text]


def _split(lines: Iterator[str], separator: str) -> Iterator[Row]:
    number = 1
    while batch := list(islice(lines, 500)):
        try:
            # Very long lines are split one at a time, as each may have millions of cells.
            rows = list(_reader(batch, separator)) if max(map(len, batch)) < 20_000 else []
        except csv.Error:
            rows = []
        if len(rows) == len(batch):
            yield from enumerate(rows, number)
            number += len(batch)
            continue
        waiting = deque(batch)
        while waiting:
            for size, cells in _next_rows(waiting, lines, separator):
                yield number, cells and cells[: MOST_COLUMNS + 1]
                number += size


def _next_rows(waiting: deque[str], lines: Iterator[str], separator: str) -> list[tuple[int, list[str] | None]]:
    """The next row and how many lines it has. A stray quote costs its own line, and never swallows those after it."""
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while len(taken) < _MOST_LINES and (line := waiting.popleft() if waiting else next(lines, "")):
            taken.append(line)
            yield line

    with suppress(csv.Error):
        cells = next(_reader(feed(), separator), [])
        if len(taken) == 1 or not _swallowed_rows(cells, separator):
            return [(len(taken), cells)]
    # Only the line where it went wrong may start a cell of several lines, so that the work stays linear.
    if len(taken) > 1:
        waiting.appendleft(taken.pop())
    return [(1, _alone(line, separator)) for line in taken]


def _alone(line: str, separator: str) -> list[str] | None:
    try:
        return next(_reader([line], separator))
    except csv.Error:
        # Logs with tabs seldom quote, and their quotes are inches.
        return line.rstrip("\r\n").split("\t") if separator == "\t" else None


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _swallowed_rows(cells: list[str], separator: str) -> bool:
    """Whether two stray quotes have paired up: a cell then holds tabs, or lines with a whole row's separators."""
    if separator == "\t":
        return any("\t" in cell for cell in cells)
    return len(cells) > 2 and any(
        cell.count(separator) == cell.count("\n") * (len(cells) - 1) and f"{separator} " not in cell
        for cell in cells
        if "\n" in cell
    )


def _feed_rows(source: Source) -> Iterator[Row]:
    """The items of a Merchant feed in RSS or Atom, under a header."""
    parser = expat.ParserCreate(source.chosen_encoding)
    path: list[str] = []
    item: dict[str, list[str]] = {}
    rows: list[Row] = [(1, [name.replace("summary", "short description") for name in _FEED_FIELDS])]

    def start(name: str, attributes: dict[str, str]) -> None:
        path.append(name.rpartition(":")[2])
        if len(path) > 100:
            raise FileError(f"{source.name} is nested more deeply than any product feed.")
        if path[-1] in _FEED_FIELDS and path[-2:-1] in _ITEMS:
            item[path[-1]] = [attributes.get("href", "")]

    def text(data: str) -> None:
        # Markup inside a description is part of its text.
        name = next((name for parent, name in pairwise(path) if [parent] in _ITEMS), "")
        if name in item and len(item[name]) < 10_000:
            item[name].append(data)

    def end(_name: str) -> None:
        if [path.pop()] in _ITEMS and item:
            rows.append((parser.CurrentLineNumber, ["".join(item.get(name, ())) for name in _FEED_FIELDS]))
            item.clear()

    def refuse_entities(*_declaration: object) -> None:
        raise FileError(f"{source.name} declares XML entities, which no product feed needs. Take out its DOCTYPE.")

    parser.StartElementHandler, parser.CharacterDataHandler, parser.EndElementHandler = start, text, end
    parser.EntityDeclHandler, parser.buffer_text = refuse_entities, True
    with source.path.open("rb") as file:
        try:
            while block := file.read(1 << 20):
                parser.Parse(block)
                if file.tell() - parser.CurrentByteIndex > LONGEST_ROW:
                    raise FileError(f"{source.name} has a tag of more than {LONGEST_ROW:,} characters.")
                yield from rows
                rows.clear()
            parser.Parse(b"", True)
            yield from rows
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise FileError(f"{source.name} cannot be read as an XML feed: {error}.") from error
