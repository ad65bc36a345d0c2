"""Method `paper`: frequent n-grams of the results that keep entities whole and mean what the keyword means."""

from keykin.rewrite.answers import NO_RESULTS, Provider, Rewrites, Trace, ranked
from keykin.rewrite.filters import (
    count_ngrams,
    find_entities,
    keep_entities_whole,
    keep_similar,
    keep_usable,
    meaning_of,
    threshold,
)
from keykin.text.encoder import Encoder


def rewrite(keyword: str, provider: Provider, encoder: Encoder, similarity: float) -> Trace:
    trace = Trace(provider.search(keyword))
    if not trace.results:
        trace.answer = Rewrites([], NO_RESULTS)
        return trace
    counts = count_ngrams(trace.results)
    least = {size: threshold(size, len(keyword.split())) for size in (2, 3, 4)}
    phrases = trace.sift(
        "Frequency",
        "2-, 3- and 4-grams seen {:g}, {:g} and {:g} times. Those seen once are not listed.".format(*least.values()),
        (phrase for phrase, count in counts.most_common() if count > 1),
        lambda phrase: counts[phrase] >= least[len(phrase.split())],
    )
    if not phrases:
        trace.answer = Rewrites([], "No phrase occurs often enough in the results.")
        return trace
    phrases = keep_entities_whole(trace, phrases, find_entities(trace.results))
    phrases = keep_usable(trace, phrases, keyword)
    cosines = keep_similar(trace, phrases, encoder, meaning_of(encoder, trace.results), similarity)
    # The paper does not order its rewrites. Here the one that covers most of the results' words comes first.
    covered = {phrase: counts[phrase] * len(phrase.split()) for phrase in cosines}
    scores = {phrase: cosine * covered[phrase] / max(covered.values()) for phrase, cosine in cosines.items()}
    trace.answer = ranked(scores, trace.results, "No frequent phrase passed the filters.")
    return trace
