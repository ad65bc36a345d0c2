"""The thesaurus inside a model, in small compressed blocks, so that every host answers alike without the files."""

import hashlib
import tempfile
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np
import platformdirs

from keykin.suggest.legacy.mythes import read_entries, related_terms
from keykin.suggest.legacy.postings import Postings, pack_postings
from keykin.suggest.model import FORMAT
from keykin.suggest.types import Arrays

_NAME = "legacy.thesaurus"
_BLOCK_ENTRIES = 64
_WORTH_KEEPING_BYTES = 1_000_000
_BLOCK = msgspec.msgpack.Decoder(list[tuple[str, list[str]]])


def pack_thesaurus(files: list[Path]) -> Arrays:
    """Packing a real thesaurus takes about a second, so the result is kept in the user's cache folder."""
    states = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    if sum(size for _, size, _ in states) < _WORTH_KEEPING_BYTES:
        return _packed(files)
    digest = hashlib.sha256(ascii((FORMAT, states)).encode()).hexdigest()
    kept = platformdirs.user_cache_path("keykin") / f"thesaurus-{digest[:16]}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), kept.open("rb") as stream:
        return dict(np.load(stream))
    arrays = _packed(files)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            np.savez(Path(folder, kept.name), allow_pickle=False, **arrays)
            Path(folder, kept.name).replace(kept)
    return arrays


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
