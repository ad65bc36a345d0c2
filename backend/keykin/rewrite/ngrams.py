"""The paper's n-grams, frequency thresholds and entities (its sections 1.3 and 1.4)."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from keykin.rewrite.documents import Document
from keykin.rewrite.text import lowered

Bigram = tuple[str, str]

_THRESHOLDS = {2: 8, 3: 6, 4: 5}
_SHORT_KEYWORD = 5
_ENTITY_SHARE = 0.8
_CLAUSE_END = re.compile(r"[,;:|()\[\]{}!?•·…\"“”»]|\.(?!\w)|\s[-–—/]\s")
_WORD = re.compile(r"[^\W_]+(?:[.'&][^\W_]+)*(?:\+\+|#)?")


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
