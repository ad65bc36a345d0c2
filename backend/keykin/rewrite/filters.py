"""The paper's n-grams and entities (its sections 1.3 and 1.4), and the filters that both methods apply."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from keykin.core.records import Document
from keykin.rewrite.answers import Trace
from keykin.rewrite.english import Role, role_of
from keykin.text.encoder import Encoder
from keykin.text.words import compact, is_part_number, lowered, stems

Bigram = tuple[str, str]

_THRESHOLDS = {2: 8, 3: 6, 4: 5}
_SHORT_KEYWORD = 5
_ENTITY_SHARE = 0.8
_CLAUSE_END = re.compile(r"[,;:|()\[\]{}!?•·…\"“”»]|\.(?!\w)|\s[-–—/]\s")
_WORD = re.compile(r"[^\W_]+(?:[.'&][^\W_]+)*(?:\+\+|#)?")

Vector = NDArray[np.float32]
_RESULTS_ENCODED = 4


def clauses(result: Document) -> list[list[str]]:
    """A result's runs of words. No phrase spans punctuation, or the title and the snippet."""
    text = lowered(f"{result.title} | {result.snippet}").replace("’", "'")
    return [found for clause in _CLAUSE_END.split(text) if (found := _WORD.findall(clause))]


def ngrams(result: Document) -> list[str]:
    return [
        " ".join(clause[start : start + size])
        for clause in clauses(result)
        for size in _THRESHOLDS
        for start in range(len(clause) - size + 1)
    ]


def count_ngrams(results: Iterable[Document]) -> Counter[str]:
    return Counter(ngram for result in results for ngram in ngrams(result))


def threshold(size: int, keyword_words: int) -> float:
    """How often an n-gram must occur. Each word of the keyword past the fifth adds a fifth."""
    return _THRESHOLDS[size] * max(keyword_words, _SHORT_KEYWORD) / _SHORT_KEYWORD


def find_entities(results: list[Document]) -> set[Bigram]:
    """Bigrams that are in more than 80% of the results, and whose words never occur apart."""
    uses: Counter[str] = Counter()
    together: Counter[Bigram] = Counter()
    spread: Counter[Bigram] = Counter()
    for runs in map(clauses, results):
        pairs = [pair for run in runs for pair in pairwise(run)]
        uses.update(word for run in runs for word in run)
        together.update(pairs)
        spread.update(set(pairs))
    return {
        pair
        for pair, count in spread.items()
        if count > _ENTITY_SHARE * len(results) and uses[pair[0]] == uses[pair[1]] == together[pair]
    }


def breaks_entity(phrase: str, entities: Iterable[Bigram]) -> bool:
    found = phrase.split()
    return any(found.count(first) != found.count(second) for first, second in entities)


def keep_entities_whole(trace: Trace, phrases: Iterable[str], entities: set[Bigram]) -> list[str]:
    note = "Found " + (", ".join(sorted(map(" ".join, entities))) or "none") + "."
    return trace.sift("Entities", note, phrases, lambda phrase: not breaks_entity(phrase, entities))


def keep_usable(trace: Trace, phrases: Iterable[str], keyword: str) -> list[str]:
    """Drop what could not serve as a new keyword."""
    part_numbers = [compact(word) for word in keyword.split() if is_part_number(word)]
    own_words = set(stems(keyword))

    def is_usable(phrase: str) -> bool:
        found = phrase.split()
        dangles = Role.GRAMMAR in (role_of(found[0]), role_of(found[-1]))
        repeats = set(stems(phrase)) == own_words or any(number in compact(phrase) for number in part_numbers)
        return not dangles and not repeats

    note = 'Not the keyword again, nor its part number, nor a fragment such as "of the".'
    return trace.sift("Usable", note, phrases, is_usable)


def meaning_of(encoder: Encoder, results: Sequence[Document]) -> Vector:
    """An encoder cannot read a part number, so a keyword is represented by its first results."""
    texts = [lowered(f"{result.title} {result.snippet}") for result in results[:_RESULTS_ENCODED]]
    total: Vector = encoder.encode(texts).sum(axis=0)
    total /= np.linalg.norm(total)
    return total


def keep_similar(
    trace: Trace, phrases: Sequence[str], encoder: Encoder, meaning: Vector, least: float
) -> dict[str, float]:
    """The phrases whose cosine with the meaning reaches `least`, with that cosine."""
    cosines = {phrase: float(encoder.encode([phrase])[0] @ meaning) for phrase in phrases}
    kept = trace.sift("Similarity", f"A cosine of {least:.2f} or more.", phrases, lambda p: cosines[p] >= least)
    return {phrase: cosines[phrase] for phrase in kept}
