"""Method `adaptive`: open the keyword up, then name its product or reword it, and say nothing when unsure."""

import math
import re
from collections.abc import Mapping

import msgspec

from keykin.rewrite.answers import NO_RESULTS, Rewrite, Rewrites, Step, Trace
from keykin.rewrite.documents import Document, Provider
from keykin.rewrite.encoder import Encoder
from keykin.rewrite.english import FILLER_ROLES, Role, is_dictionary_word, role_of, word_classes
from keykin.rewrite.naming import name_product
from keykin.rewrite.paraphrase import paraphrase
from keykin.rewrite.splitting import spelled_out_with_care
from keykin.rewrite.text import compact, fold, is_part_number, words
from keykin.rewrite.tokens import names_a_product

_SPELLED_OUT_SCORE = 0.9
_MOST_WORDS = 7
_FITS = re.compile(r"\b(?:for|fits|compatible with) ((?:\w+,? ){0,3})$")


def rewrite(keyword: str, provider: Provider, encoder: Encoder, similarity: float) -> Trace:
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
