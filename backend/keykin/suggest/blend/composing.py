"""Putting units together into a keyword that reads as people type."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

from keykin.suggest.blend.reading import Reading
from keykin.text.phrases import FUNCTION_WORDS, LOCATIONS, Phrase, Usage, word_key
from keykin.text.words import stem

Item = TypeVar("Item")

MAX_WORDS = 8
# Before a place, these go with it. "flights to" cannot lose its place, but "dentist in" can.
_LOCATIVES = {"in", "near", "at", "em", "en", "à", "a", "bei"}


def joined(units: Sequence[str], usage: Usage) -> str | None:
    """None if it would dangle, stutter or run on."""
    words = " ".join(units).split()
    if not 0 < len(words) <= MAX_WORDS or words[-1] in usage.edges or words[0] in FUNCTION_WORDS:
        return None
    stems = [stem(part) for word in words if word not in FUNCTION_WORDS for part in word.split("-")]
    stutters = any(one in _LOCATIVES and other in usage.edges and one != "a" for one, other in pairwise(words))
    return None if stutters or len(set(stems)) < len(stems) else " ".join(words)


def split_location(parsed: Phrase) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """The units and keys before a closing location, and that location with its preposition."""
    end = len(parsed.keys)
    while (
        end > 1 and parsed.keys[end - 1] in LOCATIONS and (parsed.keys[end - 2] or parsed.units[end - 2] in _LOCATIVES)
    ):
        end -= 1 + (end > 2 and parsed.units[end - 2] in _LOCATIVES)
    return parsed.units[:end], parsed.keys[:end], parsed.units[end:]


def relocated(units: Sequence[str], keys: Sequence[str], old: str, new: str | None, is_place: bool) -> list[str] | None:
    """With `new` for the location whose key is `old`. None if only a named place could stand there."""
    at = keys.index(old)
    before, after = list(units[:at]), list(units[at + 1 :])
    if is_place and new:
        return [*before, new, *after]
    if before and before[-1] in _LOCATIVES:
        before.pop()
    elif (before and not keys[at - 1]) or (after and not keys[at + 1]):
        return None
    return [*before, *after, *([new] if new else [])]


def likeliest(wordings: Iterable[tuple[str | None, Item]], ad: Reading) -> tuple[str, Item] | None:
    """Of several examples' wordings for one idea, the commonest that is not awkward, in the ad's own word forms."""
    found = [(text, example) for text, example in wordings if text]
    counts = Counter(_word_order(text) for text, _ in found)
    if not found:
        return None
    text, example = max(found, key=lambda one: (not is_awkward(one[0], ad.usage), counts[_word_order(one[0])]))
    words = text.split()
    # The last word may be a plural; one before another noun may not.
    last = next((at - 1 for at, word in enumerate(words) if at and word in FUNCTION_WORDS), len(words) - 1)
    words[last] = ad.word_forms.get(word_key(words[last]), words[last])
    return " ".join(words), example


def _word_order(text: str) -> tuple[str, ...]:
    return tuple(map(word_key, text.split()))


def is_awkward(text: str, usage: Usage) -> bool:
    """A modifier reads best at either end: "cheap flights to rome", not "rome cheap flights"."""
    return not usage.openers.isdisjoint(text.split()[1:-1])
