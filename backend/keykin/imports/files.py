"""Open a file as it was downloaded: plain, gzipped or zipped."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from keykin.errors import KeykinError
from keykin.progress import Progress

# How much of a file can be looked at before it is read.
HEAD_BYTES = 16 << 20

Bytes = io.BufferedReader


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
