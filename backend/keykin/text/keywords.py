"""What a keyword is. The extension follows the same rules; `shared/keyword-vectors.json` holds both to them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from keykin.core.errors import KeykinError
from keykin.core.records import Match

MAX_LENGTH = 255


_PLAIN = re.compile(r"[a-z0-9]+(?: [a-z0-9]+)*")
# Soft hyphens, zero-width spaces and direction marks ride along with pasted text.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_WORD_PLUS = re.compile(r"(?<![^ ])\++(?=[^ +])")
_AS_SPACE = str.maketrans("-‐‑–’", "    '")
_MARKS: dict[str, Match] = {"[]": "exact", '""': "phrase", "“”": "phrase"}


class Keyword(NamedTuple):
    text: str
    negative: bool = False
    match: Match = "broad"

    @property
    def marked(self) -> str:
        """With its match type's marks, as negatives are stored."""
        return {"broad": "{}", "phrase": '"{}"', "exact": "[{}]"}[self.match].format(self.text)


def parse(typed: str) -> Keyword:
    """Normalise a keyword and take off its marks. Parsing the resulting text again changes nothing."""
    if _PLAIN.fullmatch(typed):
        return Keyword(typed)
    text = fold(typed)
    negative = False
    match: Match = "broad"
    while True:
        text = _WORD_PLUS.sub("", text)
        if text.startswith("-"):
            negative, text = True, text.lstrip("- ")
        elif len(text) > 1 and (marked := _MARKS.get(text[0] + text[-1])) and text[-1] not in text[1:-1]:
            match, text = marked, text[1:-1].strip(" ")
        else:
            return Keyword(text, negative, match)


def fold(text: str) -> str:
    """Any text in NFKC, lower-cased, with white space collapsed."""
    lowered = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower()
    return " ".join(unicodedata.normalize("NFKC", lowered).split())


def fault(text: str) -> str | None:
    """Why this parsed text cannot be a keyword, or None if it can."""
    if not text:
        return "is empty"
    if len(text) > MAX_LENGTH:
        return f"is longer than {MAX_LENGTH} characters"
    if not text.isprintable() and _CONTROL.search(text):
        return "holds a control character"
    return None


def parse_usable(typed: Iterable[str]) -> list[Keyword]:
    """Parse each text, leaving out what cannot be a keyword."""
    return [keyword for keyword in map(parse, typed) if not fault(keyword.text)]


def positives(typed: Iterable[str]) -> list[str]:
    """The distinct usable keywords that are not negatives, in order."""
    return list(dict.fromkeys([keyword.text for keyword in parse_usable(typed) if not keyword.negative]))


def checked(typed: list[str]) -> list[str]:
    """The texts as they were typed, unless one cannot be a keyword."""
    for text in typed:
        if why := fault(parse(text).text):
            raise KeykinError(f"{text[:40]!r} {why}.")
    return typed


class Negatives:
    """Which keywords some negatives block. As on the platforms, a hyphen is a space and a plural is another word."""

    def __init__(self, negatives: Iterable[Keyword]) -> None:
        # Each is filed under its longest word, so a keyword is held against few of them.
        self._by_word: dict[str, list[tuple[list[str], Keyword]]] = defaultdict(list)
        for negative in negatives:
            if words := negative.text.translate(_AS_SPACE).split():
                self._by_word[max(words, key=len)].append((words, negative))

    def __bool__(self) -> bool:
        return bool(self._by_word)

    def blocking(self, keyword: str) -> Keyword | None:
        """A negative that blocks this keyword, if any does."""
        words = keyword.translate(_AS_SPACE).split()
        for word in words:
            for wanted, negative in self._by_word.get(word, ()):
                if _matches(wanted, negative.match, words):
                    return negative
        return None


def _matches(wanted: list[str], match: Match, words: list[str]) -> bool:
    if match == "phrase":
        return f" {' '.join(wanted)} " in f" {' '.join(words)} "
    return wanted == words if match == "exact" else set(wanted) <= set(words)
