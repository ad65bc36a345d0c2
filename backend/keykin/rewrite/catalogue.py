"""Search over imported documents. The store supplies the index and decides which documents the caller may see."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from keykin.ads.store.documents import LONGEST_TERM
from keykin.core.records import TOP_RESULTS, Document
from keykin.rewrite.english import FILLER_ROLES, Role, role_of
from keykin.rewrite.splitting import spelled_out
from keykin.text.words import compact, has_digit, is_part_number, singular, stems, words

_MATCHES_RANKED = 100
_SHORTEST_FAMILY = 3
_ENOUGH_RELATIVES = 8


class Index(Protocol):
    def __call__(self, terms: Sequence[str], limit: int, *, prefix: bool = False) -> list[Document]:
        """Documents that hold every term. With `prefix`, the last term need only start one of theirs."""


class Catalogue:
    """The default provider."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def search(self, keyword: str) -> list[Document]:
        for terms in _queries(keyword):
            if 0 < max(map(len, terms), default=0) <= LONGEST_TERM and (matches := self._index(terms, _MATCHES_RANKED)):
                whole = compact(keyword)
                titled = [match for match in matches if whole in compact(f"{match.codes} {match.title}")]
                others = [match for match in matches if match not in titled]
                return (_spread(titled) + _spread(others))[:TOP_RESULTS]
        return []

    def relatives(self, keyword: str, results: list[Document]) -> list[Document]:
        """Makers number a family alike, so take the offers whose part numbers start most like this one."""
        code = max(filter(is_part_number, map(compact, keyword.split())), key=len, default="")
        title_words = {word for result in results for word in words(result.title) if _is_telling(word)}
        found: dict[Document, None] = {}
        for length in range(min(len(code), 12), _SHORTEST_FAMILY - 1, -1):
            if code[:length].isdigit():
                break
            for match in self._index([code[:length]], 2 * TOP_RESULTS, prefix=True):
                if match not in results and _is_kin(match, code[:length], title_words):
                    found[match] = None
            if len(found) >= _ENOUGH_RELATIVES:
                break
        return list(found)[:TOP_RESULTS]


def _spread(matches: list[Document]) -> list[Document]:
    """Evenly spaced, so that a brand's many products show their disagreement."""
    count = min(len(matches), TOP_RESULTS)
    return [matches[place * len(matches) // count] for place in range(count)]


def _is_telling(word: str) -> bool:
    return len(word) > 1 and not has_digit(word) and role_of(word) is Role.WORD


def _is_kin(match: Document, family: str, title_words: set[str]) -> bool:
    """A short shared start may be chance, so the titles must also share a word, as a rule the maker's name."""
    title = words(match.title)
    if not has_digit(family) and not any(is_part_number(word) and word.startswith(family) for word in title):
        return False
    return len(family) >= 6 or not title_words.isdisjoint(title)


def _queries(keyword: str) -> Iterator[list[str]]:
    """Ways to look for a keyword, strictest first."""
    closed_up = [singular(term) for term in map(compact, keyword.split()) if term]
    yield closed_up
    if len(closed_up) > 1:
        yield ["".join(closed_up)]
        yield [term for term in closed_up if is_part_number(term) and len(term) >= 6]
    # The pieces of a part number, found apart, would be some other product's.
    if not any(map(is_part_number, (readable := spelled_out(keyword)).split())):
        yield [compact(stem) for stem in stems(readable) if role_of(stem) not in FILLER_ROLES]
