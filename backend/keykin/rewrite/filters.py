"""The filters that both methods apply to their candidates. Each records its work in the trace."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from keykin.rewrite.answers import Trace
from keykin.rewrite.documents import Document
from keykin.rewrite.encoder import Encoder
from keykin.rewrite.english import Role, role_of
from keykin.rewrite.ngrams import Bigram, breaks_entity
from keykin.rewrite.text import compact, is_part_number, lowered, stems

Vector = NDArray[np.float32]
_RESULTS_ENCODED = 4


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
