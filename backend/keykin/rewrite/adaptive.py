"""Method `adaptive`: open the keyword up, then name its product or reword it, and say nothing when unsure."""

import math
from collections.abc import Mapping

import msgspec

from keykin.rewrite.answers import Rewrite, Rewrites, Step, Trace
from keykin.rewrite.documents import Document, Provider
from keykin.rewrite.encoder import Encoder
from keykin.rewrite.english import FILLER_ROLES, Role, role_of, word_classes
from keykin.rewrite.naming import name_product
from keykin.rewrite.paraphrase import paraphrase
from keykin.rewrite.splitting import spelled_out_with_care
from keykin.rewrite.text import compact, is_part_number, words

_SPELLED_OUT_SCORE = 0.9


def rewrite(keyword: str, provider: Provider, encoder: Encoder, similarity: float) -> Trace:
    trace = Trace(provider.search(keyword))
    readable = spelled_out_with_care(keyword, trace.results)
    if readable != keyword:
        trace.steps.append(Step("Split", "Run-together words and web addresses.", [readable], [keyword]))
    results = _about_part_number(trace, readable)
    if not results:
        answer = Rewrites([], "The search found nothing for this keyword.")
    elif _is_a_name(readable):
        answer = name_product(trace, readable, results, provider.relatives(readable, results), encoder, similarity)
    else:
        answer = paraphrase(trace, readable, results, encoder, similarity)
    if readable != keyword and len(readable.split()) > 1:
        others = [other for other in answer.rewrites if other.keyword != readable]
        both = [Rewrite(readable, _SPELLED_OUT_SCORE), *others]
        answer = Rewrites(sorted(both, key=lambda rewrite: -rewrite.score))
    trace.answer = answer
    return trace


def prefer_common(rewrites: list[Rewrite], uses: Mapping[str, float]) -> list[Rewrite]:
    """Move up the wordings that people are known to search for or bid on. The best keeps the top score."""
    if not any(uses.get(rewrite.keyword) for rewrite in rewrites):
        return rewrites
    weights = [rewrite.score * (1 + math.log1p(uses.get(rewrite.keyword, 0))) for rewrite in rewrites]
    scale = rewrites[0].score / max(weights)
    rescored = [
        msgspec.structs.replace(rewrite, score=round(weight * scale, 3))
        for rewrite, weight in zip(rewrites, weights, strict=True)
    ]
    return sorted(rescored, key=lambda rewrite: -rewrite.score)


def _about_part_number(trace: Trace, keyword: str) -> list[Document]:
    """A web search answers an unknown part number with something else, so keep the results that have it."""
    numbers = [compact(word) for word in keyword.split() if is_part_number(word)]
    if not numbers:
        return trace.results
    kept = [r for r in trace.results if any(n in compact(f"{r.title} {r.snippet} {r.codes} {r.url}") for n in numbers)]
    dropped = [result.url for result in trace.results if result not in kept]
    trace.steps.append(Step("Results", "Those that have the part number.", [result.url for result in kept], dropped))
    return kept


def _is_a_name(keyword: str) -> bool:
    """Whether the keyword is a part number or a trade name, and not a description in ordinary words."""
    parts = keyword.split()
    if any(map(is_part_number, parts)):
        # The first word may be a maker called Sharp or Brother.
        return not any(word_classes(part) and role_of(part) is Role.WORD for part in parts[1:])
    telling = [word for word in words(keyword) if role_of(word) not in (*FILLER_ROLES, Role.QUALITY)]
    return bool(telling) and not any(word_classes(word) or role_of(word) is not Role.WORD for word in telling)
