"""Open a file as it was downloaded, whether plain, gzipped or zipped, and read it as JSON Lines."""

import gzip
import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

import msgspec

from keykin.ads.readers.summary import Summary
from keykin.core.errors import KeykinError
from keykin.core.progress import Progress

# How much of a file can be looked at before it is read.
HEAD_BYTES = 16 << 20

Bytes = io.BufferedReader

Line = TypeVar("Line", bound=msgspec.Struct)


class Source(NamedTuple):
    name: str
    data: Bytes
    # Tells whoever watches how far the reading has come.
    tick: Callable[[], None]

    def is_workbook(self) -> bool:
        return self.data.peek().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    def is_json(self) -> bool:
        named = self.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson", ".json"))
        return named or self.first_signs().startswith((b"{", b"[{"))

    def first_signs(self) -> bytes:
        """The ASCII that the file starts with, without white space, in any encoding."""
        return self.data.peek()[:1000].translate(None, b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n")


@contextmanager
def open_source(path: Path, progress: Progress) -> Iterator[Source]:
    with path.open("rb") as file, readable(path.name):
        size = os.fstat(file.fileno()).st_size if file.seekable() else 0
        with unpack(file) as data:
            yield Source(path.name, data, lambda: progress(file.tell() / size if size and not file.closed else 0))
    progress(1)


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Turn the ways in which a file can be damaged into one message."""
    try:
        yield
    except UnicodeError as error:
        raise KeykinError(f"{name} is not text in one encoding ({error}). Save it as UTF-8.") from error
    except (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile) as error:
        raise KeykinError(f"{name} is damaged or cut short ({error}). Download it again.") from error


def unpack(file: Any) -> Bytes:
    """The contents of a gzip file or of a zip archive with one file in it; anything else as it is."""
    data = io.BufferedReader(file, HEAD_BYTES) if file.seekable() else file
    start = data.peek()[:4]
    if start.startswith(b"\x1f\x8b"):
        return io.BufferedReader(gzip.GzipFile(fileobj=data), HEAD_BYTES)
    if start == b"PK\x03\x04":
        archive = zipfile.ZipFile(data)
        members = [one for one in archive.infolist() if not (one.is_dir() or one.filename.startswith("__MACOSX"))]
        if len(members) == 1 and not members[0].flag_bits & 1:
            # One that is packed in a way that Python cannot read is refused like any other archive.
            with suppress(NotImplementedError):
                return io.BufferedReader(archive.open(members[0]), HEAD_BYTES)  # type: ignore[arg-type]
        data.seek(0)
    return data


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
