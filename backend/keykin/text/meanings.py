"""What English words mean, from the encoder's vector for each of the commonest. A round never runs the encoder."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from keykin.core.errors import UnavailableError
from keykin.core.prepared import Arrays, prepared
from keykin.text.encoder import Encoder
from keykin.text.phrases import usage, word_key
from keykin.text.words import frequencies, singular, word_classes, zipf

_COMMONEST = 55_000
_NEAREST = 30
# How near another noun must be to replace one of each kind, if it is not among the kind's examples and if it is.
_LEAST_NEAR = {"service": (0.74, 0.5), "care": (0.68, 0.62), "booking": (0.6, 0.5)}
NEVER = 2.0
_RETRY_SECONDS, _LONGEST_WAIT = 600, 120
# A noun is of a kind if it is this near to that kind's examples.
_LEAST_LIKE_A_KIND = 0.4
# The endings that turn a trade into its practitioner and back: plumbing and plumber, therapy and therapist.
_ACTIVITY, _PERSON = ("ing", "y", "ion", "ry", "cy", "al"), ("er", "or", "ist", "ant", "ian")

# The kinds of offer whose noun says what is done, not what it is done to.
ACTIVITIES = frozenset(["service", "person", "care", "learning"])


class Meanings:
    def __init__(self, arrays: Arrays) -> None:
        self._words: list[str] = arrays["words"].tobytes().decode().split("\n")
        self._row = {word: row for row, word in enumerate(self._words)}
        self._vectors: NDArray[np.float32] = arrays["vectors"]
        self._nouns = int(arrays["nouns"][0])
        examples = {kind: list(map(word_key, words.split())) for kind, words in usage("en").listed.examples.items()}
        self._listed = usage("en").kinds
        self._examples = {kind: self._rows(words) for kind, words in examples.items()}
        self.near, self.kind = lru_cache(1 << 12)(self._near), lru_cache(1 << 14)(self._kind)
        self.likeness = lru_cache(1 << 14)(self._likeness)

    def _near(self, word: str) -> list[tuple[str, float]]:
        """The nearest dictionary nouns, with their cosines."""
        if word not in self._row:
            return []
        cosines = self._vectors[: self._nouns] @ self._vectors[self._row[word]]
        nearest = sorted(cosines.argpartition(-_NEAREST)[-_NEAREST:].tolist(), key=lambda row: -cosines[row])
        return [(self._words[row], float(cosines[row])) for row in nearest if self._words[row] != word]

    def _kind(self, word: str) -> str | None:
        """The kind of offer that a noun names: a key of `examples` in `search_words.toml`."""
        if word in self._listed or word not in self._row:
            return self._listed.get(word, "service" if len(word) > 7 and word.endswith("ing") else None)
        vector = self._vectors[self._row[word]]
        fits = {kind: float(np.sort(rows @ vector)[-2:].mean()) for kind, rows in self._examples.items()}
        # The encoder puts a trade, its practitioner and its tools close together. The ending tells them apart.
        fits["person"] += 0.05 if word.endswith(_PERSON) else -0.2
        fits["service"] += 0.1 * word.endswith(("ing", "tion"))
        fits["goods"] -= 0.2 * word.endswith("ing")
        best = max(fits, key=fits.__getitem__)
        return best if fits[best] >= _LEAST_LIKE_A_KIND else None

    def _likeness(self, some: frozenset[str], others: frozenset[str]) -> float | None:
        """The cosine of two sets of words, or None if either has no known word."""
        one, other = (self._rows(sorted(words)).sum(axis=0) for words in (some, others))
        lengths = float(np.linalg.norm(one) * np.linalg.norm(other))
        return float(one @ other) / lengths if lengths else None

    def _rows(self, words: Iterable[str]) -> NDArray[np.float32]:
        return self._vectors[[self._row[word] for word in words if word in self._row]]


def load_meanings(encoder: Encoder) -> Meanings:
    """The first time on a machine this downloads the encoder and runs it for some seconds."""
    return Meanings(prepared("meanings", (encoder.version, _COMMONEST), lambda: _encoded(encoder)))


def _is_other_form(word: str, other: str) -> bool:
    """Whether one is a trade and the other its practitioner, or the other is the plain noun for an "-ing" word."""
    shared = next(
        (at for at, (a, b) in enumerate(zip(word, other, strict=False)) if a != b), min(len(word), len(other))
    )
    if (
        shared < 4
        or max(len(word), len(other)) - shared > 5
        or not all(one.endswith(_ACTIVITY + _PERSON) for one in (word, other))
    ):
        return False
    return word.endswith(_PERSON) != other.endswith(_PERSON) or word.endswith("ing") > other.endswith("ing")


def _encoded(encoder: Encoder) -> Arrays:
    # Before the word lists are read, so that a machine without the encoder finds out at once.
    encoder.encode(["ready"])
    common = islice(frequencies("en"), _COMMONEST)
    words = [word for word in common if len(word) > 2 and word.isascii() and word.isalpha() and singular(word) == word]
    nouns = dict.fromkeys(word for word in words if _is_noun(word) and zipf(word) >= 2.5)
    words = [*nouns, *(word for word in words if word not in nouns)]
    return {
        "words": np.frombuffer("\n".join(words).encode(), np.uint8),
        "vectors": encoder.encode_many(words),
        "nouns": np.array([len(nouns)]),
    }


def _is_noun(word: str) -> bool:
    classes = word_classes(word)
    if not classes:
        # The dictionary lacks many compounds.
        return any(word_classes(word[:cut]) and "NOUN" in word_classes(word[cut:]) for cut in range(3, len(word) - 3))
    return ("NOUN" in classes and "ADJ" not in classes) or (word.endswith("ing") and "VERB" in classes)


class Lexicon:
    """What is known of words beyond the ads. Suggestions work without any of it, less well."""

    def __init__(self, encoder: Encoder | None = None, synonyms: Callable[[str], list[str]] = lambda _word: []) -> None:
        self._encoder, self._synonyms = encoder, synonyms
        self.alternatives = lru_cache(1 << 12)(self._alternatives)
        self.same_things = lru_cache(1 << 12)(self._same_things)
        self._meanings: Meanings | None = None
        self._loading: threading.Thread | None = None
        self._next_try = 0.0

    def meanings(self) -> Meanings | None:
        """A command waits for them to be loaded. A server's requests run on other threads, and never wait."""
        if self._meanings is None and self._encoder and time.monotonic() >= self._next_try:
            self._next_try = time.monotonic() + _RETRY_SECONDS
            self._loading = threading.Thread(target=self._load, args=[self._encoder], daemon=True)
            self._loading.start()
            if threading.current_thread() is threading.main_thread():
                self._loading.join(_LONGEST_WAIT)
        return self._meanings

    def _alternatives(self, noun: str, has_topic: bool) -> list[tuple[str, float]]:
        """Nouns that could replace this one in a keyword, each with how well. Call it once `meanings` has loaded."""
        assert self._meanings
        found = [
            (other, cosine * min(1, max(0.4, zipf(other) - 2.5)))
            for other, cosine in self._meanings.near(noun)
            if cosine >= self._least_cosine(noun, other, has_topic)
        ]
        return sorted(found, key=lambda pair: -pair[1])[:5]

    def _least_cosine(self, noun: str, other: str, has_topic: bool) -> float:
        assert self._meanings
        kind, other_kind, classes = self._meanings.kind(noun), self._meanings.kind(other), word_classes(other)
        is_listed = other in usage("en").kinds
        if _is_other_form(noun, other):
            is_used = is_listed or other.endswith(_PERSON) or (zipf(other) >= 3.3 and noun != other.removesuffix("ing"))
            return 0.65 if is_used and {kind, other_kind} <= ACTIVITIES else NEVER
        # The encoder reads pieces of words, so "plum" is near to "plumber".
        if other[:3] == noun[:3] or other_kind != kind or not (is_listed or "NOUN" in classes or not classes):
            return NEVER
        if (other.endswith("ing") and kind not in ACTIVITIES) or (not classes and zipf(other) < 2.7):
            return NEVER
        may_be_verb = "VERB" in classes and not other.endswith("ing")
        # After a topic, a near activity is still about that topic. A near product is another product.
        if has_topic and kind in _LEAST_NEAR and (is_listed or kind == "booking" or not may_be_verb):
            return _LEAST_NEAR[kind][is_listed]
        return NEVER if other not in self._synonyms(noun) else 0.8 if may_be_verb else 0.72

    def _same_things(self, word: str) -> list[tuple[str, float]]:
        """Other names for what a topic's word means. Both the thesaurus and the encoder must hold them alike."""
        assert self._meanings
        others = [
            other
            for other in self._synonyms(word)[:40]
            if other.isalpha() and other[:3] != word[:3] and zipf(other) >= max(3.6, zipf(word) - 1.1)
        ]
        found = [(other, self._meanings.likeness(frozenset([word]), frozenset([other])) or 0) for other in others]
        return sorted((pair for pair in found if pair[1] >= 0.72), key=lambda pair: -pair[1])[:2]

    def _load(self, encoder: Encoder) -> None:
        with suppress(UnavailableError):
            self._meanings = load_meanings(encoder)
