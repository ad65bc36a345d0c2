"""Name the product that a part number or a trade name stands for, if its results agree."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from keykin.core.records import Document
from keykin.rewrite.answers import Rewrites, Trace, ranked
from keykin.rewrite.english import is_dictionary_word
from keykin.rewrite.filters import find_entities, keep_entities_whole, keep_similar, keep_usable, meaning_of
from keykin.rewrite.mentions import Likeness, Mention, mentions, product_likeness
from keykin.text.encoder import Encoder
from keykin.text.words import is_part_number, stems, word_classes, zipf

_KINDS_WEIGHED = 6
_MOST_WORDS = 4

_LEAST_CONFIDENCE = 0.6
_RIVAL_CONFIDENCE = 0.15
_DOUBT = 0.3  # The weight of "none of these", so that one weak mention with no rival is still not enough.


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


def leading_kinds(results: list[Document], relatives: list[Document], likeness: Likeness) -> list[Kind]:
    kinds: dict[str, Kind] = defaultdict(Kind)
    for result in results:
        # Shops copy one another, so four results are worth two independent ones.
        _vote(kinds, result, len(results) ** -0.5, likeness, is_relative=False)
    for relative in relatives:
        _vote(kinds, relative, 0.8 / max(len(relatives), 2), likeness, is_relative=True)
    leading = sorted(kinds.values(), key=lambda kind: -kind.votes)[:_KINDS_WEIGHED]
    return [kind for kind in leading if kind.wordings]


def _vote(kinds: dict[str, Kind], document: Document, share: float, likeness: Likeness, *, is_relative: bool) -> None:
    for text, importance in [
        (document.title[:200], 1.0),
        (document.snippet[:400], 0.8),
        (document.category[-200:], 1.0),
    ]:
        repeats: Counter[str] = Counter()
        for mention in sorted(mentions(text, likeness), key=lambda mention: -mention.weight):
            kind, weight = kinds[mention.kind], share * importance * mention.weight
            kind.votes += weight * 0.3 ** repeats[mention.kind]
            kind.voters.add(document)
            kind.is_thing |= mention.is_thing
            repeats[mention.kind] += 1
            if mention.stands_alone:
                kind.listed.add(mention.noun)
            for wording, fitness in _wordings(mention, is_relative):
                if len(set(wording.split())) == len(wording.split()) <= _MOST_WORDS:
                    kind.wordings[wording] += weight * fitness
                    kind.uses[wording] += not is_relative


def _wordings(mention: Mention, is_relative: bool) -> list[tuple[str, float]]:
    """Ways to say what was mentioned, and how well each would serve as a keyword."""
    stands_alone = mention.stands_alone
    found = [(mention.noun, 1.0 if " " in mention.noun else 0.15)] if stands_alone else []
    if mention.modifiers and not (is_relative and stands_alone):  # A relative may differ in "slimline" or "gas".
        *further, nearest = mention.modifiers
        familiar = 0.4 if zipf(nearest) >= 3.3 else 0.1  # "bluetooth" is in no dictionary.
        found.append((f"{nearest} {mention.noun}", 0.8 if is_dictionary_word(nearest) else familiar))
        if further and is_dictionary_word(" ".join(mention.modifiers)):
            found.append((" ".join([*mention.modifiers, mention.noun]), 0.4))
    return [(wording, fitness * (0.01 if is_relative else 1)) for wording, fitness in found]


def name_product(
    trace: Trace, keyword: str, results: list[Document], relatives: list[Document], encoder: Encoder, similarity: float
) -> Rewrites:
    numbered = any(map(is_part_number, keyword.split()))
    kinds: dict[str, Kind] = {}
    for kind in leading_kinds(results, relatives, product_likeness(encoder)):
        kinds.setdefault(kind.plain_name, kind)
    note = "Phrases that end in a noun for a thing, without shop boilerplate."
    names = trace.sift("Head nouns", note, kinds, lambda name: numbered or _is_goods(name, kinds[name], results))
    if not names:
        return Rewrites([], "The results do not say what kind of product this is.")

    meaning = meaning_of(encoder, results + relatives[: max(0, 2 - len(results))])
    cosines = keep_similar(trace, names, encoder, meaning, similarity / 3)
    # Squares sharpen the vote; the cosine decides between nouns that the word lists cannot tell apart.
    weights = {name: (kinds[name].votes * math.exp(3 * (cosine - 0.3))) ** 2 for name, cosine in cosines.items()}
    confidence = {name: weight / (sum(weights.values()) + _DOUBT) for name, weight in weights.items()}
    voters = {name: kinds[name].voters.intersection(results) for name in confidence}
    # A brand may cover many products, so it needs more of its results behind one of them.
    least_share = 1 / 3 if numbered else 2 / 3
    shares = "".join(f" {name}: {share:.0%}." for name, share in confidence.items())
    winners = trace.sift(
        "Agreement",
        f"A confidence of {_LEAST_CONFIDENCE:.0%}, and {least_share:.0%} of the results that name a product.{shares}",
        confidence,
        lambda name: confidence[name] >= _LEAST_CONFIDENCE and _has_the_results(name, voters, confidence, least_share),
    )
    if not winners:
        contested = sum(share >= _RIVAL_CONFIDENCE for share in confidence.values()) > 1
        doubt = "disagree about" if contested else "do not say clearly"
        return Rewrites([], f"The results {doubt} what kind of product this is.")

    fitness = _best_wordings(trace, keyword, kinds[winners[0]], results)
    scores = {phrase: confidence[winners[0]] * share for phrase, share in fitness.items()}
    return ranked(scores, results + relatives, "The results have no other name for this product.")


def _is_goods(name: str, kind: Kind, results: list[Document]) -> bool:
    """Pages about a trade name are full of people, topics and other names. A kind of thing is in lower case."""
    return bool(kind.listed) or (kind.is_thing and sum(name in f"{r.title} {r.snippet}" for r in results) > 1)


def _has_the_results(name: str, voters: dict[str, set[Document]], confidence: dict[str, float], least: float) -> bool:
    """Whether enough results mention it, and more than name a rival instead."""
    own = voters[name]
    against = [voters[rival] - own for rival, share in confidence.items() if share >= _RIVAL_CONFIDENCE]
    outvoted = any(others and len(others) >= len(own) for others in against)
    return not outvoted and len(own) >= least * len(own.union(*voters.values()))


def _best_wordings(trace: Trace, keyword: str, winner: Kind, results: list[Document]) -> dict[str, float]:
    """Each against the best, which has 1."""
    winner.prefer_whole_phrases()
    # A relative can lend its noun, but its "neoprene" or "slimline" may be untrue of this product.
    own = {word for result in results for word in stems(f"{result.title} {result.snippet} {result.category}")}
    wordings = {
        wording: fitness
        for wording, fitness in winner.wordings.items()
        if winner.uses[wording] or wording in winner.listed or own.issuperset(stems(wording)[:-1])
    }
    used = {word for wording in wordings for word in wording.split()}
    # In one or two documents, any two neighbouring words would count as an entity.
    entities = {pair for pair in find_entities(results) if used.issuperset(pair)} if len(results) > 2 else set()
    phrases = keep_usable(trace, keep_entities_whole(trace, wordings, entities), keyword)
    best = max((wordings[phrase] for phrase in phrases), default=0)
    worthy = [phrase for phrase in phrases if wordings[phrase] > (0 if phrase in winner.listed else best / 3)]
    return {phrase: wordings[phrase] / best for phrase in worthy}
