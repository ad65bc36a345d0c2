"""MyThes files, the thesauri of OpenOffice: an encoding, then entries of `word|N` and N lines of `kind|term|...`."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from keykin.errors import KeykinError
from keykin.keywords import fold, positives

SYSTEM_FOLDER = Path("/usr/share/mythes")

_NOTE = re.compile(r"\([^)]*\)")
_ANTONYM = re.compile(r"\([^)]*(?:ant[oóô]n[iy]m|антоним|gegenteil)", re.IGNORECASE)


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
