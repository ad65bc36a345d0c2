"""Method `adaptive`: open the keyword up, then name its product or reword it, and say nothing when unsure."""

import math
import re
from collections import Counter
from collections.abc import Mapping

import msgspec

from keykin.core.records import Document
from keykin.rewrite.answers import NO_RESULTS, Provider, Rewrite, Rewrites, Step, Trace, ranked
from keykin.rewrite.english import FILLER_ROLES, Role, is_dictionary_word, names_a_product, role_of, tokens_of
from keykin.rewrite.filters import clauses, find_entities, keep_entities_whole, keep_similar, keep_usable, ngrams
from keykin.rewrite.naming import name_product
from keykin.rewrite.nearest import around_its_place
from keykin.rewrite.splitting import spelled_out_with_care
from keykin.text.encoder import Encoder
from keykin.text.words import compact, fold, has_digit, is_part_number, stems, word_classes, words, zipf

_SPELLED_OUT_SCORE = 0.9
_MOST_WORDS = 7
_FITS = re.compile(r"\b(?:for|fits|compatible with) ((?:\w+,? ){0,3})$")

_LEAST_SHARE = 0.15
_LEAST_SCORE = 0.68
_PHRASES_WEIGHED = 24


def rewrite(keyword: str, provider: Provider, encoder: Encoder, similarity: float) -> Trace:
    """Documents say what is sold, not where the searcher is, so the place is set aside and put back."""
    before, sought, after = around_its_place(keyword)
    trace = _rewrite_sought(sought, provider, encoder, similarity)
    if sought != keyword:
        trace.steps.insert(0, Step("Place", "Set aside, and put back round each rewrite.", [sought], [keyword]))
        trace.answer.rewrites = [
            msgspec.structs.replace(found, keyword=f"{before} {found.keyword} {after}".strip())
            for found in trace.answer.rewrites
        ]
    return trace


def _rewrite_sought(keyword: str, provider: Provider, encoder: Encoder, similarity: float) -> Trace:
    trace = Trace(provider.search(keyword))
    readable = spelled_out_with_care(keyword, trace.results)
    if readable != keyword:
        trace.steps.append(Step("Split", "Run-together words and web addresses.", [readable], [keyword]))
    results = _about_part_number(trace, readable)
    if not results and trace.results:
        answer = Rewrites([], "No result is an offer of this part number.")
    elif not results:
        answer = Rewrites([], NO_RESULTS)
    elif _is_a_name(readable):
        answer = name_product(trace, readable, results, provider.relatives(readable, results), encoder, similarity)
    else:
        answer = paraphrase(trace, readable, results, encoder, similarity)
        if not answer.rewrites and _heads_the_results(readable, results):
            answer = name_product(trace, readable, results, [], encoder, similarity)
    if readable != keyword and 1 < len(readable.split()) <= _MOST_WORDS:
        others = [other for other in answer.rewrites if other.keyword != readable]
        both = [Rewrite(readable, _SPELLED_OUT_SCORE), *others]
        answer = Rewrites(sorted(both, key=lambda rewrite: -rewrite.score))
    trace.answer = answer
    return trace


def prefer_common(rewrites: list[Rewrite], uses: Mapping[str, float]) -> list[Rewrite]:
    """Move up the wordings that people are known to search for or bid on. The best keeps the top score."""
    if not any(rewrite.score and uses.get(rewrite.keyword) for rewrite in rewrites):
        return rewrites
    weights = [rewrite.score * (1 + math.log1p(uses.get(rewrite.keyword, 0))) for rewrite in rewrites]
    scale = rewrites[0].score / max(weights)
    rescored = [
        msgspec.structs.replace(rewrite, score=round(weight * scale, 3))
        for rewrite, weight in zip(rewrites, weights, strict=True)
    ]
    return sorted(rescored, key=lambda rewrite: -rewrite.score)


def _about_part_number(trace: Trace, keyword: str) -> list[Document]:
    """A search also finds accessories, and answers an unknown part number with something else."""
    numbers = [compact(word) for word in keyword.split() if is_part_number(word)]
    if not numbers:
        return trace.results
    kept = [result for result in trace.results if any(_is_offer_of(number, result) for number in numbers)]
    dropped = [result.url for result in trace.results if result not in kept]
    note = "Those that have the part number, and not only as what they fit."
    trace.steps.append(Step("Results", note, [result.url for result in kept], dropped))
    return kept


def _is_offer_of(number: str, result: Document) -> bool:
    for text in map(fold, (result.codes, result.title, result.snippet, result.url)):
        if found := re.search(r"[\W_]{0,3}".join(number), text):
            fits = _FITS.search(text[: found.start()])
            between = words(fits[1]) if fits else []
            # "Filter for Halvenna DW60" offers a filter, but "Bag for laptops LB15" offers LB15.
            return not fits or any(word_classes(word) and role_of(word) not in FILLER_ROLES for word in between)
    return False


def _heads_the_results(keyword: str, results: list[Document]) -> bool:
    """Whether a keyword such as "galaxy s9" has a coined word and stands whole in nearly every title."""
    titled = sum(compact(keyword) in compact(result.title) for result in results)
    return titled >= 0.8 * len(results) and not is_dictionary_word(keyword) and not names_a_product(keyword)


def _is_a_name(keyword: str) -> bool:
    """Whether the keyword is a part number or a trade name, and not a description in ordinary words."""
    parts = keyword.split()
    if any(map(is_part_number, parts)):
        # The first word may be a maker called Sharp or Brother.
        return not any(word_classes(part) and role_of(part) is Role.WORD for part in parts[1:])
    telling = [word for word in words(keyword) if role_of(word) not in (*FILLER_ROLES, Role.QUALITY)]
    return (
        bool(telling)
        and len(parts) <= 3
        and not any(word_classes(word) or role_of(word) is not Role.WORD for word in telling)
    )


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
