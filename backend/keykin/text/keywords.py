"""What a keyword is. The extension follows the same rules; `shared/keyword-vectors.json` holds both to them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from keykin.core.errors import KeykinError
from keykin.core.records import Match

MAX_LENGTH = 255
# As typed, a keyword has its marks, and each letter may have its accents beside it.
_MAX_TYPED = 4 * MAX_LENGTH

_PLAIN = re.compile(r"[a-z0-9]+(?: [a-z0-9]+)*")
# Soft hyphens, zero-width spaces and direction marks ride along with pasted text.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_WORD_PLUS = re.compile(r"(?<![^ ])\++(?=[^ +])")
_MINUSES = re.compile(r"(?:[- ]|\++(?=[^ +]))+")
# Normalising sorts a run of combining marks in quadratic time, so a run that no keyword could hold is cut short.
_SIGN = r"(?:[^\w\s\x00-\x7f]|[\uff9e\uff9f])"
_PILE = re.compile(rf"(?<!{_SIGN})({_SIGN}{{300}}){_SIGN}++")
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
    if len(typed) > _MAX_TYPED:
        typed = " ".join(_INVISIBLE.sub("", typed).split())
    if len(typed) > _MAX_TYPED or _PLAIN.fullmatch(typed):
        return Keyword(typed)
    text = fold(typed)
    negative = False
    match: Match = "broad"
    while True:
        text = _WORD_PLUS.sub("", text)
        if text.startswith("-"):
            negative, text = True, _MINUSES.sub("", text, 1)
        elif len(text) > 1 and (marked := _MARKS.get(text[0] + text[-1])) and text[-1] not in text[1:-1]:
            match, text = marked, text[1:-1].strip(" ")
        else:
            return Keyword(text, negative, match)


def fold(text: str) -> str:
    """Any text in NFKC, lower-cased, with white space collapsed."""
    text = _INVISIBLE.sub("", text)
    lowered = unicodedata.normalize("NFKC", _PILE.sub(r"\1", text) if len(text) > 300 else text).lower()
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


class _Branch(NamedTuple):
    further: dict[str, "_Branch"]
    negatives: list[tuple[list[str], Keyword]]


class Negatives:
    """Which keywords some negatives block. As on the platforms, a hyphen is a space and a plural is another word."""

    def __init__(self, negatives: Iterable[Keyword]) -> None:
        # A tree of their sorted words, so a keyword is held only against those whose every word it has.
        self._tree = _Branch({}, [])
        for negative in negatives:
            if words := negative.text.translate(_AS_SPACE).split():
                branch = self._tree
                for word in sorted(set(words)):
                    branch = branch.further.get(word) or branch.further.setdefault(word, _Branch({}, []))
                branch.negatives.append((words, negative))

    def __bool__(self) -> bool:
        return bool(self._tree.further)

    def blocking(self, keyword: str) -> Keyword | None:
        """A negative that blocks this keyword, if any does."""
        words = keyword.translate(_AS_SPACE).split()
        distinct, reached = dict.fromkeys(words), [self._tree]
        for further, negatives in reached:
            for wanted, negative in negatives:
                if _matches(wanted, negative.match, words):
                    return negative
            reached += [further[word] for word in distinct if word in further]
        return None


def _matches(wanted: list[str], match: Match, words: list[str]) -> bool:
    if match == "phrase":
        return f" {' '.join(wanted)} " in f" {' '.join(words)} "
    return match == "broad" or wanted == words
