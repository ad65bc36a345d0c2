"""Documents vote for a head noun, and for the words before it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from keykin.rewrite.documents import Document
from keykin.rewrite.english import Role, is_dictionary_word, word_classes, zipf
from keykin.rewrite.mentions import Mention, mentions

_KINDS_WEIGHED = 6
_MOST_WORDS = 4


@dataclass
class Kind:
    """One answer to "what is this?"."""

    votes: float = 0.0
    wordings: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    uses: Counter[str] = field(default_factory=Counter)
    listed: set[str] = field(default_factory=set)  # Its names that stand alone.
    is_thing: bool = False
    voters: set[Document] = field(default_factory=set)

    @property
    def name(self) -> str:
        return max(self.wordings, key=self.wordings.__getitem__)

    @property
    def plain_name(self) -> str:
        """Without a maker's name, which alone would make any phrase resemble the maker's offer."""
        *modifiers, noun = self.name.split()
        return " ".join([*filter(is_dictionary_word, modifiers), noun])

    def prefer_whole_phrases(self) -> None:
        """Where "removal cream" is nearly always "hair removal cream", say that."""
        for longer, uses in self.uses.items():
            shorter = longer.partition(" ")[2]
            if " " in shorter and shorter not in self.listed and uses >= max(2, 0.7 * self.uses[shorter]):
                self.wordings[longer] = max(self.wordings[longer], 1.1 * self.wordings.get(shorter, 0))
                if word_classes(shorter.split()[0]) == {"VERB"}:  # "cancelling headphones"
                    self.wordings[shorter] = 0


def leading_kinds(results: list[Document], relatives: list[Document]) -> list[Kind]:
    kinds: dict[str, Kind] = defaultdict(Kind)
    for result in results:
        # Shops copy one another, so four results are worth two independent ones.
        _vote(kinds, result, len(results) ** -0.5, is_relative=False)
    for relative in relatives:
        _vote(kinds, relative, 0.8 / max(len(relatives), 2), is_relative=True)
    leading = sorted(kinds.values(), key=lambda kind: -kind.votes)[:_KINDS_WEIGHED]
    return [kind for kind in leading if kind.wordings]


def _vote(kinds: dict[str, Kind], document: Document, share: float, *, is_relative: bool) -> None:
    for text, importance in [(document.title[:200], 1.0), (document.snippet[:400], 0.8), (document.category, 1.0)]:
        repeats: Counter[str] = Counter()
        for mention in sorted(mentions(text), key=lambda mention: -mention.weight):
            kind, weight = kinds[mention.kind], share * importance * mention.weight
            kind.votes += weight * 0.3 ** repeats[mention.kind]
            kind.voters.add(document)
            kind.is_thing |= mention.is_thing
            repeats[mention.kind] += 1
            if mention.role is Role.PRODUCT:
                kind.listed.add(mention.noun)
            for wording, fitness in _wordings(mention, is_relative):
                if len(set(wording.split())) == len(wording.split()) <= _MOST_WORDS:
                    kind.wordings[wording] += weight * fitness
                    kind.uses[wording] += not is_relative


def _wordings(mention: Mention, is_relative: bool) -> list[tuple[str, float]]:
    """Ways to say what was mentioned, and how well each would serve as a keyword."""
    stands_alone = mention.role is Role.PRODUCT
    found = [(mention.noun, 1.0 if " " in mention.noun else 0.15)] if stands_alone else []
    if mention.modifiers and not (is_relative and stands_alone):  # A relative may differ in "slimline" or "gas".
        *further, nearest = mention.modifiers
        familiar = 0.4 if zipf(nearest) >= 3.3 else 0.1  # "bluetooth" is in no dictionary.
        found.append((f"{nearest} {mention.noun}", 0.8 if is_dictionary_word(nearest) else familiar))
        if further and is_dictionary_word(" ".join(mention.modifiers)):
            found.append((" ".join([*mention.modifiers, mention.noun]), 0.4))
    return [(wording, fitness * (0.01 if is_relative else 1)) for wording, fitness in found]
