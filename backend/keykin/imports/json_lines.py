"""JSON Lines, for imports and for batches of requests."""

import io
import json
from collections.abc import Iterator
from typing import BinaryIO, TypeVar

import msgspec

from keykin.errors import KeykinError
from keykin.imports.files import Bytes, Source, readable, unpack
from keykin.imports.summary import Summary

Line = TypeVar("Line", bound=msgspec.Struct)


def read_requests(file: BinaryIO, kind: type[Line]) -> Iterator[tuple[int, Line | str]]:
    """For every line that is not blank: its number, and what it holds or why it cannot be used."""
    with readable("The batch"):
        yield from _decode(unpack(file), kind, errors="surrogateescape")


def read_lines(source: Source, kind: type[Line], summary: Summary) -> Iterator[tuple[int, Line]]:
    """The usable lines of a file to import, with their numbers."""
    summary.recognised(source.name, "JSON Lines")
    if source.first_signs().startswith(b"[{"):
        raise KeykinError(f"{source.name} is one JSON array. Write one object a line, as `jq -c '.[]'` does.")
    for number, line in _decode(source.data, kind, errors="strict"):
        if isinstance(line, str):
            summary.skip(source.name, number, "not a valid line", line)
        else:
            yield number, line
        if not number % 4096:
            source.tick()


def _decode(data: Bytes, kind: type[Line], errors: str) -> Iterator[tuple[int, Line | str]]:
    decode = msgspec.json.Decoder(kind).decode
    with io.TextIOWrapper(data, json.detect_encoding(data.peek()[:4]), errors) as lines:
        for number, line in enumerate(lines, 1):
            # Files that were joined keep a byte-order mark at each seam.
            if text := line.strip().lstrip("\ufeff"):
                try:
                    yield number, decode(text)
                except UnicodeError:
                    yield number, "It is not UTF-8"
                except (msgspec.DecodeError, RecursionError) as error:
                    whole = text.startswith("{") and text.endswith("}")
                    yield number, str(error) if whole else "Each line must be one whole JSON object, {...}"
