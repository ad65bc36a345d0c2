"""What a method searches in, what it answers, and its record of how it got there."""

from collections.abc import Callable, Iterable
from typing import Literal, Protocol, get_args

import msgspec

from keykin.core.records import Document
from keykin.text.words import stems

Method = Literal["adaptive", "paper"]
METHODS: tuple[str, ...] = get_args(Method)
DEFAULT_METHOD = "adaptive"

NO_RESULTS = "The search found nothing for this keyword."
_EVIDENCE_LENGTH = 200
_MOST_REWRITES = 5


class Provider(Protocol):
    """A source of search results."""

    def search(self, keyword: str) -> list[Document]:
        """The best TOP_RESULTS documents for the keyword, best first. An outage raises UnavailableError."""

    def relatives(self, keyword: str, results: list[Document]) -> list[Document]:
        """Documents about products of the same family, where they cost nothing to find."""


class Rewrite(msgspec.Struct, frozen=True, omit_defaults=True):
    keyword: str
    score: float
    snippet: str | None = None


class Rewrites(msgspec.Struct, omit_defaults=True):
    """Rewrites, best first, or the reason why there are none."""

    rewrites: list[Rewrite]
    reason: str | None = None


class Step(msgspec.Struct):
    name: str
    note: str
    kept: list[str]
    removed: list[str]


class Trace(msgspec.Struct):
    """One rewrite, step by step."""

    results: list[Document]
    steps: list[Step] = msgspec.field(default_factory=list)
    answer: Rewrites = msgspec.field(default_factory=lambda: Rewrites([]))

    def sift(self, name: str, note: str, phrases: Iterable[str], keep: Callable[[str], object]) -> list[str]:
        """Apply a filter and record what it removed."""
        step = Step(name, note, [], [])
        for phrase in phrases:
            (step.kept if keep(phrase) else step.removed).append(phrase)
        self.steps.append(step)
        return step.kept

    def without_quotes(self) -> "Trace":
        """For a service whose terms forbid keeping the text of its results."""
        rewrites = [Rewrite(rewrite.keyword, rewrite.score) for rewrite in self.answer.rewrites]
        addresses = [Document(result.url, result.url) for result in self.results]
        return Trace(addresses, self.steps, Rewrites(rewrites, self.answer.reason))


def ranked(scores: dict[str, float], results: list[Document], otherwise: str) -> Rewrites:
    distinct: dict[tuple[str, ...], str] = {}  # A plural is not another rewrite.
    for phrase in sorted(scores, key=lambda phrase: -scores[phrase]):
        distinct.setdefault(tuple(stems(phrase)), phrase)
    best = list(distinct.values())[:_MOST_REWRITES]
    rewrites = [Rewrite(phrase, round(scores[phrase], 3), _evidence(phrase, results)) for phrase in best]
    return Rewrites(rewrites, None if rewrites else otherwise)


def _evidence(phrase: str, results: list[Document]) -> str | None:
    """The first title, snippet or category that uses the phrase."""
    wanted = f" {' '.join(stems(phrase))} "
    for result in results:
        for text in (result.title[:_EVIDENCE_LENGTH], result.snippet[:_EVIDENCE_LENGTH], result.category):
            if wanted in f" {' '.join(stems(text))} ":
                return text
    return None
