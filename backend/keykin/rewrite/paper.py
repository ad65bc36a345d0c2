"""Method `paper`: frequent n-grams of the results that keep entities whole and mean what the keyword means."""

from keykin.rewrite.answers import NO_RESULTS, Provider, Rewrites, Trace, ranked
from keykin.rewrite.filters import (
    count_ngrams,
    find_entities,
    keep_entities_whole,
    keep_usable,
    meaning_of,
    ngrams,
    threshold,
)
from keykin.text.encoder import Encoder
from keykin.text.words import is_part_number

_ENOUGH_WITHOUT = 0.25
# What any shop says about any product.
_SHOP_TALK = (
    "free shipping",
    "shipping on all orders",
    "fast delivery",
    "ships within 24 hours",
    "in stock now",
    "30 day returns",
    "money back guarantee",
    "lowest price guaranteed",
    "limited time offer",
    "buy now",
    "pay later",
    "add to cart",
    "customer reviews",
    "trusted seller",
)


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
    # No rewrite holds the part number, so the word that always follows it would otherwise be lost with it.
    entities = {pair for pair in find_entities(trace.results) if not any(map(is_part_number, pair))}
    phrases = keep_entities_whole(trace, phrases, entities)
    phrases = keep_usable(trace, phrases, keyword)
    cosines = _keep_on_topic(trace, keyword, phrases, encoder, similarity)
    # The paper does not order its rewrites. Here the one that covers most of the results' words comes first.
    covered = {phrase: counts[phrase] * len(phrase.split()) for phrase in cosines}
    scores = {phrase: cosine * covered[phrase] / max(covered.values()) for phrase, cosine in cosines.items()}
    trace.answer = ranked(scores, trace.results, "No frequent phrase passed the filters.")
    return trace


def _keep_on_topic(trace: Trace, keyword: str, phrases: list[str], encoder: Encoder, least: float) -> dict[str, float]:
    """The paper's last step. The results stand in for the keyword, but a phrase must not vouch for itself."""
    said = [set(ngrams(result)) for result in trace.results]
    cosines = {}
    for phrase in phrases:
        without = [result for result, found in zip(trace.results, said, strict=True) if phrase not in found]
        witnesses = without if len(without) >= _ENOUGH_WITHOUT * len(said) else trace.results
        vector, typed = encoder.encode([phrase, keyword])
        cosines[phrase] = float(max(vector @ meaning_of(encoder, witnesses), vector @ typed))
    note = f"A cosine of {least:.2f} or more with the keyword, or with the results that do not say it."
    similar = trace.sift("Similarity", note, phrases, lambda phrase: cosines[phrase] >= least)

    # What nearly every result says has no such witnesses.
    shop_talk = encoder.encode(_SHOP_TALK)
    talk = [text for text in phrases if (shop_talk @ encoder.encode([text])[0]).max() > max(cosines[text], least)]
    note = 'Holds nothing that is nearer to what every shop says, such as "free shipping", than to the results.'
    kept = trace.sift("Shop talk", note, similar, lambda phrase: not any(f" {t} " in f" {phrase} " for t in talk))
    return {phrase: cosines[phrase] for phrase in kept}
