"""MyThes thesauri, kept in the model in small compressed blocks, so that every host answers alike."""

import codecs
import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from keykin.core.errors import KeykinError
from keykin.core.prepared import prepared
from keykin.suggest.legacy.containing import Postings, pack_postings
from keykin.suggest.model import FORMAT
from keykin.suggest.types import Arrays
from keykin.text.keywords import fold, positives

SYSTEM_FOLDER = Path("/usr/share/mythes")

_NOTE = re.compile(r"\([^)]*\)")
_ANTONYM = re.compile(r"\([^)]*(?:ant[oóô]n[iy]m|антоним|gegenteil)", re.IGNORECASE)

_NAME = "legacy.thesaurus"
_BLOCK_ENTRIES = 64
_WORTH_KEEPING_BYTES = 1_000_000
_BLOCK = msgspec.msgpack.Decoder(list[tuple[str, list[str]]])


def thesaurus_files(setting: str | None) -> list[Path]:
    """The file that was named, or else the system's, where many regions link to one file."""
    if setting is None:
        return sorted({file.resolve() for file in SYSTEM_FOLDER.glob("*.dat") if file.is_file()})
    if not (file := Path(setting).expanduser()).is_file():
        raise KeykinError(f"KEYKIN_THESAURUS names {setting}, which is not a file. Give a MyThes .dat file.")
    return [file.resolve()]


def read_entries(file: Path) -> Iterator[tuple[str, list[str]]]:
    """Each word with its senses, a line each."""
    first_line, _, body = file.read_bytes().partition(b"\n")
    try:
        text = body.decode(codecs.lookup(first_line.decode("utf-8-sig").strip()).name)
    except (LookupError, ValueError) as error:
        raise KeykinError(f"{file} is not a MyThes thesaurus in the encoding that its first line names.") from error
    lines = enumerate(text.split("\n"), 2)
    for number, line in lines:
        word, bar, count = line.strip().rpartition("|")
        if bar and count.isdecimal() and len(count) < 6:
            senses = [sense for _, sense in islice(lines, int(count))]
            if senses and "|" not in senses[0]:
                raise KeykinError(f"{file}, line {number + 1}: expected `kind|term|...`.")
            yield fold(word), senses
        elif line.strip():
            raise KeykinError(f"{file}, line {number}: expected an entry of a MyThes .dat file, such as `shoe|2`.")


def related_terms(senses: list[str]) -> list[str]:
    """Synonyms first, then terms with a note such as "(generic term)". No antonym of any sense."""
    terms: list[str] = []
    antonyms: list[str] = []
    for sense in senses:
        kind, *listed = sense.split("|")
        # Most languages mark an antonym by itself; Russian marks a line of them.
        for term in listed:
            (antonyms if _ANTONYM.search(kind + term) else terms).append(term)
    opposite = set(_keywords(antonyms))
    return [term for term in _keywords(sorted(terms, key=lambda term: "(" in term)) if term not in opposite]


def _keywords(terms: list[str]) -> list[str]:
    return positives(_NOTE.sub("", term).strip() for term in terms)


def pack_thesaurus(files: list[Path]) -> Arrays:
    """Packing a real thesaurus takes about a second, so the result is kept."""
    states = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    if sum(size for _, size, _ in states) < _WORTH_KEEPING_BYTES:
        return _packed(files)
    return prepared("thesaurus", (FORMAT, states), lambda: _packed(files))


def _packed(files: list[Path]) -> Arrays:
    entries = [entry for file in files for entry in read_entries(file)]
    firsts = range(0, len(entries), _BLOCK_ENTRIES)
    blocks = [zlib.compress(msgspec.msgpack.encode(entries[first : first + _BLOCK_ENTRIES])) for first in firsts]
    return {
        **pack_postings(_NAME, ((word, number // _BLOCK_ENTRIES) for number, (word, _) in enumerate(entries))),
        f"{_NAME}.blocks": np.frombuffer(b"".join(blocks), np.uint8),
        f"{_NAME}.starts": np.cumsum([0, *map(len, blocks)]),
    }


class Thesaurus:
    def __init__(self, arrays: Arrays) -> None:
        self._postings = Postings(arrays, _NAME)
        self._blocks = arrays[f"{_NAME}.blocks"].data
        self._starts = arrays[f"{_NAME}.starts"].data
        self._terms = lru_cache(maxsize=4096)(self._read_terms)

    def related(self, word: str) -> list[str]:
        span = self._postings.span(word)
        return self._terms(word, span) if span else []

    def _read_terms(self, word: str, span: range) -> list[str]:
        senses = []
        for block in dict.fromkeys(self._postings.numbers([span]).tolist()):
            entries = _BLOCK.decode(zlib.decompress(self._blocks[self._starts[block] : self._starts[block + 1]]))
            senses += [sense for headword, lines in entries if headword == word for sense in lines]
        return [term for term in related_terms(senses) if term != word]
