"""Name the product that a part number or a trade name stands for, if its results agree."""

import math

from keykin.rewrite.answers import Rewrites, Trace, ranked
from keykin.rewrite.documents import Document
from keykin.rewrite.encoder import Encoder
from keykin.rewrite.filters import keep_entities_whole, keep_similar, keep_usable, meaning_of
from keykin.rewrite.ngrams import find_entities
from keykin.rewrite.text import is_part_number
from keykin.rewrite.votes import Kind, leading_kinds

_LEAST_CONFIDENCE = 0.55
_RIVAL_CONFIDENCE = 0.15
_DOUBT = 0.4  # The weight of "none of these", so that one weak mention with no rival is still not enough.


def name_product(
    trace: Trace, keyword: str, results: list[Document], relatives: list[Document], encoder: Encoder, similarity: float
) -> Rewrites:
    numbered = any(map(is_part_number, keyword.split()))
    kinds: dict[str, Kind] = {}
    for kind in leading_kinds(results, relatives):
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
    wordings = winner.wordings
    used = {word for wording in wordings for word in wording.split()}
    # In one or two documents, any two neighbouring words would count as an entity.
    entities = {pair for pair in find_entities(results) if used.issuperset(pair)} if len(results) > 2 else set()
    phrases = keep_usable(trace, keep_entities_whole(trace, wordings, entities), keyword)
    best = max((wordings[phrase] for phrase in phrases), default=0)
    worthy = [phrase for phrase in phrases if wordings[phrase] > (0 if phrase in winner.listed else best / 3)]
    return {phrase: wordings[phrase] / best for phrase in worthy}
