"""Unpack a file as it was downloaded, and read it as lines of text or of JSON."""

import codecs
import gzip
import io
import json
import re
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeVar

import msgspec

from keykin.ads.readers.summary import FileError, UnclearError
from keykin.core.progress import Progress

# How much of a file its encoding is told from.
HEAD_BYTES = 16 << 20
# In characters. A line of JSON is a whole ad.
LONGEST_ROW, LONGEST_JSON = 8_000_000, 64_000_000
# Real exports shrink less than a hundredfold.
MOST_EXPANSION = 250
MOST_MEMBERS = 500
# What an advertiser's own file may hold once it is unpacked. The operator's have no limit.
MOST_UPLOADED = 256 << 20

_GZIP, _ZIP, _XLS = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}
_NOT_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*")

Line = TypeVar("Line")


@dataclass
class Source:
    """A plain file, a file out of an archive, or a workbook's sheet."""

    name: str
    path: Path
    chosen_encoding: str | None = None
    is_sheet: bool = False

    def is_json(self) -> bool:
        named = self.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson", ".json"))
        return not self.is_sheet and (named or self.first_signs.startswith((b"{", b"[{")))

    def is_text(self) -> bool:
        with suppress(FileError):
            return self.is_sheet or bool(self.encoding)
        return False

    def is_xml(self) -> bool:
        return bool(re.match(rb"<[?!a-zA-Z]", self.first_signs))

    @cached_property
    def first_signs(self) -> bytes:
        """The ASCII that the file starts with, without white space, in any encoding."""
        return self._head(1000).translate(None, b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n")

    @cached_property
    def encoding(self) -> str:
        if self.chosen_encoding or self.is_json():
            return codecs.lookup(self.chosen_encoding or json.detect_encoding(self._head(4))).name
        from chardet import EncodingEra, detect

        head = self._head(HEAD_BYTES)
        found = detect(head, encoding_era=EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=HEAD_BYTES)
        name = found["encoding"] or "utf-8"
        if not found["encoding"] and b"\0" in head:
            raise FileError(f"{self.name} is neither text nor a workbook. Save it as CSV in UTF-8, or as xlsx.")
        # One row in Latin-1 must not garble the rows in UTF-8. Held to UTF-8, the file is refused at that row.
        return codecs.lookup(name if name.lower().startswith("utf") or not _shows_utf8(head) else "utf-8").name

    def sample(self) -> str:
        """The first line with letters that another encoding would change. Empty for Unicode."""
        if self.encoding.startswith("utf"):
            return ""
        lines = self._head(HEAD_BYTES).decode(self.encoding, "replace").splitlines()
        return next((" ".join(line[:200].split()) for line in lines if not line.isascii()), "")

    def lines(self, progress: Progress, longest: int = LONGEST_ROW) -> Iterator[str]:
        size = self.path.stat().st_size
        encoding = "utf-8" if self.is_sheet else self.encoding
        with self.path.open("rb") as file, io.TextIOWrapper(file, encoding, newline="") as text:
            try:
                # Whole blocks are several times faster than a bounded read of each line.
                while block := text.read(1 << 20):
                    if len(end := text.readline(longest)) == longest:
                        raise FileError(f"{self.name} has a line of more than {longest:,} characters.")
                    yield from io.StringIO(block + end, newline="")
                    progress(file.tell() / size)
            except UnicodeError as error:
                raise self._undecodable() from error

    def _undecodable(self) -> UnclearError:
        number, name = 1, self.encoding.upper().removesuffix("-SIG")
        with self.path.open(encoding=self.encoding, errors="replace") as text, suppress(UnicodeError):
            while (line := text.readline(LONGEST_ROW)) and "\ufffd" not in line:
                number += line.endswith("\n")
        return UnclearError(
            f"{self.name} line {number} is not {name} text. Type that line again, or save the file as UTF-8.",
            "If the whole file has another encoding, name it, as in --encoding windows-1252.",
            "encoding",
        )

    def _head(self, size: int) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)


def _shows_utf8(head: bytes) -> bool:
    return head.isascii() or any("\ufffd" not in rest[0].decode(errors="replace") for rest in _NOT_ASCII.finditer(head))


def unpack(path: Path, folder: Path, encoding: str | None, most_bytes: float) -> list[Source]:
    """The file's parts. Those that were packed, or came through a pipe, are written into `folder`."""
    name = path.name
    with _readable(name):
        if not path.is_file():
            with path.open("rb") as pipe:
                path = _copy(name, pipe, pipe, folder, most_bytes)
        sources: list[Source] = []
        with path.open("rb") as file:
            for member, data in _members(name, file):
                part = path if data is file else _copy(name, data, file, folder, most_bytes)
                part_name = f"{name} [{member}]" if member else name
                found = _sheets(part_name, part, folder) or [Source(part_name, part, encoding)]
                sources += found
                if (most_bytes := most_bytes - sum(source.path.stat().st_size for source in found)) < 0:
                    raise FileError(f"{name} holds more than the {MOST_UPLOADED >> 20} MB of one upload. Split it.")
    return sources


@contextmanager
def _readable(name: str) -> Iterator[None]:
    """Turn the ways in which a file can be damaged into one message."""
    try:
        yield
    except UnicodeError as error:
        raise FileError(f"{name} is not text in one encoding ({error}). Save it as UTF-8.") from error
    except (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile) as error:
        raise FileError(f"{name} is damaged or cut short ({error}). Download it again.") from error
    except NotImplementedError as error:
        raise FileError(f"{name} has a password, or is packed in an unusual way. Unzip it first.") from error


def _members(name: str, file: Any) -> Iterator[tuple[str, Any]]:
    """What a gzip file or a zip archive holds, named if there are several. Anything else comes as it is."""
    start = file.peek()[:4]
    if start.startswith(_GZIP):
        yield "", gzip.GzipFile(fileobj=file)
    elif start != _ZIP or _WORKBOOK_MEMBERS & set((archive := zipfile.ZipFile(file)).namelist()):
        yield "", file
    else:
        members = [one for one in archive.infolist() if not re.search(r"/$|^__MACOSX|(?:^|/)\.\w", one.filename)]
        if len(members) > MOST_MEMBERS:
            raise FileError(f"{name} holds more than {MOST_MEMBERS} files. Unzip it, and import those that you need.")
        for member in members:
            # The other methods unpack without bound, however little is asked for.
            if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotImplementedError
            with archive.open(member) as data:
                yield member.filename * (len(members) > 1), data


def _copy(name: str, data: IO[bytes], packed: IO[bytes], folder: Path, most_bytes: float) -> Path:
    start = packed.tell() if data is not packed else 0
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
        while copy.tell() <= most_bytes and (block := data.read(1 << 20)):
            copy.write(block)
            if data is not packed and copy.tell() > (1 << 16) + MOST_EXPANSION * max(packed.tell() - start, 0):
                raise FileError(f"{name} unpacks to more than {MOST_EXPANSION} times its size. Unpack it first.")
    return Path(copy.name)


def _sheets(name: str, path: Path, folder: Path) -> list[Source]:
    with path.open("rb") as file:
        if file.read(4) not in (_ZIP, _XLS):
            return []
    from keykin.ads.readers import workbooks

    folder = Path(tempfile.mkdtemp(dir=folder))
    done = subprocess.run([sys.executable, "-P", workbooks.__file__, path, folder], capture_output=True)
    why = (done.stdout or done.stderr).decode(errors="replace").strip().rpartition("\n")[2][:200]
    # A process that passes a limit ends by a signal.
    if done.returncode > 0 and not why.startswith(("MemoryError", "Cell limit")):
        raise FileError(f"{name} cannot be read as a workbook ({why}). Unzip it, or save it as xlsx with no password.")
    if done.returncode:
        raise FileError(
            f"{name} needs far more memory or time than a workbook of its size should. Look for a stray cell far "
            "below or beside the table (Ctrl+End goes there), or save the table as CSV."
        )
    if not (sheets := msgspec.json.decode(done.stdout)):
        raise FileError(f"{name} is empty.")
    return [Source(f"{name} [{sheet}]", folder / str(at), is_sheet=True) for at, sheet in enumerate(sheets)]


def read_requests(file: BinaryIO, kind: type[Line]) -> Iterator[tuple[int, Line | str]]:
    """A batch's lines as they arrive, in the form of `decode_lines`."""
    with _readable("The batch"):
        for _, data in _members("The batch", file):
            with io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]), "surrogateescape") as lines:
                yield from decode_lines(lines, kind)


def decode_lines(lines: Iterator[str], kind: type[Line]) -> Iterator[tuple[int, Line | str]]:
    """For every line that is not blank: its number, and what it holds or why it cannot be used."""
    decode = msgspec.json.Decoder(kind).decode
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
