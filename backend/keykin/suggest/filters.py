"""What may not be suggested for an ad, whichever method proposed it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set

from keykin.suggest.types import Request, Suggestion


def allowed(suggestions: Iterable[Suggestion], request: Request, blocked: Set[str]) -> Iterator[Suggestion]:
    """Leave out what the ad has, what was dismissed, and what a negative, the editor or the operator would refuse."""
    taken = {*request.keywords, *request.dismissed}
    phrases: set[str] = set()
    word_sets: dict[str, list[set[str]]] = defaultdict(list)
    for negative in request.negatives:
        if negative.match == "broad":
            words = negative.text.split()
            word_sets[max(words, key=len)].append(set(words))
        else:
            (taken if negative.match == "exact" else phrases).add(negative.text)
    rules = request.rules
    symbols = set(rules.forbidden_symbols)

    for suggestion in suggestions:
        keyword = suggestion.keyword
        if not (
            keyword in taken
            or (rules.max_length and len(keyword) > rules.max_length)
            or (rules.max_words and keyword.count(" ") >= rules.max_words)
            or (symbols and not symbols.isdisjoint(keyword))
            or (blocked and is_blocked(keyword, blocked))
            or (phrases and _contains_any(keyword, phrases))
            or (word_sets and _has_all_words_of_any(keyword, word_sets))
        ):
            taken.add(keyword)
            yield suggestion


def is_blocked(keyword: str, blocked: Set[str]) -> bool:
    """Blocking "casino" also blocks "online casino" and "casino-night", but not "casinos"."""
    return _contains_any(keyword, blocked) or _contains_any(keyword.replace("-", " "), blocked)


def _contains_any(keyword: str, phrases: Set[str]) -> bool:
    """Whether one of the phrases stands in the keyword as whole words, in order."""
    words = keyword.split()
    spans = ((start, end) for start in range(len(words)) for end in range(start + 1, len(words) + 1))
    return any(" ".join(words[start:end]) in phrases for start, end in spans)


def _has_all_words_of_any(keyword: str, word_sets: dict[str, list[set[str]]]) -> bool:
    words = set(keyword.split())
    return any(word_set <= words for word in words for word_set in word_sets.get(word, ()))
