"""Reword a keyword made of ordinary words, which the encoder can read for itself."""

from collections import Counter

from keykin.rewrite.answers import Rewrites, Trace, ranked
from keykin.rewrite.documents import Document
from keykin.rewrite.encoder import Encoder
from keykin.rewrite.english import FILLER_ROLES, Role, role_of, word_classes, zipf
from keykin.rewrite.filters import keep_entities_whole, keep_similar, keep_usable
from keykin.rewrite.ngrams import clauses, find_entities, ngrams
from keykin.rewrite.text import has_digit, stems
from keykin.rewrite.tokens import names_a_product, tokens_of

_LEAST_SHARE = 0.15
_LEAST_SCORE = 0.68
_PHRASES_WEIGHED = 24


def paraphrase(trace: Trace, keyword: str, results: list[Document], encoder: Encoder, similarity: float) -> Rewrites:
    spread = Counter(phrase for result in results for phrase in dict.fromkeys(ngrams(result)))
    least = min(len(results), max(2, round(_LEAST_SHARE * len(results))))
    phrases = trace.sift(
        "Frequency",
        f"2-, 3- and 4-grams in {least} of the {len(results)} results.",
        (phrase for phrase, count in spread.most_common() if count >= min(2, least)),
        lambda phrase: spread[phrase] >= least,
    )
    phrases = keep_entities_whole(trace, phrases, find_entities(results) if len(results) > 2 else set())
    phrases = keep_usable(trace, phrases, keyword)
    own = set(stems(keyword))
    runs = [f" {' '.join(clause)} " for result in results for clause in clauses(result)]
    note = "Whole English phrases that end in a noun, with no shop boilerplate or number that the keyword lacks."
    phrases = trace.sift("Head nouns", note, phrases, lambda phrase: _is_clean(phrase, own) and _is_whole(phrase, runs))
    note = "Not narrower than the keyword, and not the keyword without its rarest or its last word."
    phrases = trace.sift("Intent", note, phrases, lambda phrase: _keeps_intent(phrase, keyword))
    cosines = keep_similar(trace, phrases[:_PHRASES_WEIGHED], encoder, encoder.encode([keyword])[0], similarity)
    scores = {phrase: _score(phrase, own, cosine, spread[phrase] / len(results)) for phrase, cosine in cosines.items()}
    note = f"Three parts similarity to one part share of the results; {_LEAST_SCORE:.2f} or more."
    phrases = trace.sift("Agreement", note, scores, lambda phrase: scores[phrase] >= _LEAST_SCORE)
    sure = {phrase: scores[phrase] for phrase in phrases}
    return ranked(sure, results, "The results have no commoner phrase that is sure to mean the same.")


def _is_clean(phrase: str, own: set[str]) -> bool:
    tokens = tokens_of(phrase)
    first, last = word_classes(phrase.split()[0]), word_classes(phrase.split()[-1])
    if first == {"VERB"} or (last and "NOUN" not in last):
        return False
    added = [token for token in tokens if not own.issuperset(stems(token.text))]
    return not any(
        token.role is Role.BOILERPLATE or has_digit(token.text) or (token.role is Role.WORD and not zipf(token.text))
        for token in added
    )


def _is_whole(phrase: str, runs: list[str]) -> bool:
    """Whether the results let the phrase stand alone, unlike "card reader" in "memory card reader"."""
    sides = [run.partition(f" {phrase} ") for run in runs if f" {phrase} " in run]
    before = Counter(left.rpartition(" ")[2] for left, _, _ in sides)
    after = Counter(right.partition(" ")[0] for _, _, right in sides)
    return not any(
        word and count > len(sides) / 2 and role_of(word) not in FILLER_ROLES
        for word, count in [*before.items(), *after.items()]
    )


def _keeps_intent(phrase: str, keyword: str) -> bool:
    own, found = _telling(keyword), set(_telling(phrase))
    if found.issuperset(own):
        return found == set(own) and len(phrase.split()) < len(keyword.split())
    if found.difference(own):
        return names_a_product(phrase) or not names_a_product(keyword)
    return {own[-1], min(own, key=zipf)} <= found and 2 * len(found) > len(own)


def _telling(text: str) -> list[str]:
    return [stem for stem in stems(text) if role_of(stem) not in FILLER_ROLES]


def _score(phrase: str, own: set[str], cosine: float, share: float) -> float:
    # An encoder favours shared words, so "dog eye cancer" needs a hand against "canine iris melanoma".
    return min(1.0, 0.75 * cosine + 0.25 * share + 0.1 * own.isdisjoint(stems(phrase)))
