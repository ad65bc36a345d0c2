"""The ads nearest in TF-IDF to the one being edited, within a fixed amount of work."""

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.compiled import Floats, Records, compiled
from keykin.suggest.blend.index import WeightedRows
from keykin.suggest.types import Ids

MAX_POSTINGS, MAX_OWN_POSTINGS = 6000, 3000
# About this many of the nearest ads are handed on.
NEAREST = 240
_BINS = 128
# An unknown word lengthens the query as a rare one would, so that a loose match does not pass for a close one.
UNKNOWN_RARITY = 6.0

# A term is a seed's gist, a word of a seed, a word that only the text has, or a known keyword among the ad's words.
SEED, SEED_WORD, TEXT_WORD, PHRASE = range(4)
TERM = np.dtype(
    [
        ("id", np.int64),
        ("kind", np.int32),
        ("seed", np.int32),
        # Its weight in the query, and the part of that which it owes to the title or description.
        ("weight", np.float32),
        ("text_weight", np.float32),
        # Its share among the terms of its kind.
        ("share", np.float32),
    ],
    align=True,
)


@compiled
def find_terms(tokens: Records, seed_gists: Ids, phrase_gists: Ids, word_count: int, rarity: Floats) -> Records:
    """The query, of unit length."""
    terms = np.zeros(len(tokens) + len(seed_gists) + len(phrase_gists), TERM)
    count, length = 0, 1e-6
    for number in range(len(seed_gists) + len(tokens) - 1 + len(phrase_gists)):
        place = number - len(seed_gists)
        if place < 0:
            term, kind, weight = word_count + seed_gists[number], SEED, 1.0
            if seed_gists[number] < 0:
                continue
        elif place < len(tokens) - 1:
            token = tokens[place]
            term, kind = token.word, SEED_WORD if token.seed >= 0 else TEXT_WORD
            weight = 0.5 if token.in_description else 1.0
            if token.is_function_word:
                continue
            if term >= word_count:
                length += (weight * UNKNOWN_RARITY) ** 2
                continue
        else:
            term, kind, weight = word_count + phrase_gists[place - len(tokens) + 1], PHRASE, 0.4
            if term < word_count:
                continue
        at = 0
        while at < count and terms[at].id != term:
            at += 1
        row = terms[at]
        if at == count:
            row.id, row.kind, row.seed, row.share = term, kind, number, weight * rarity[term]
            count += 1
        if kind < TEXT_WORD:
            row.weight = rarity[term]
        else:
            row.text_weight = max(row.text_weight, weight * rarity[term])

    totals = np.zeros(4, np.float32)
    for at in range(count):
        terms[at].weight += terms[at].text_weight
        length += terms[at].weight ** 2
        totals[terms[at].kind] += terms[at].share
    for at in range(count):
        row = terms[at]
        row.weight /= np.sqrt(length)
        row.text_weight /= np.sqrt(length)
        row.share /= totals[row.kind] + 4
    return terms[:count]


@compiled
def find_similar(
    terms: Records, strongest: WeightedRows, every: WeightedRows, own_first: int, own_end: int, sums: Floats
) -> tuple[Ids, Floats, Floats]:
    """The nearest ads in no order, with their similarity and the part of it that is owed to the text."""
    ads, count = np.zeros(MAX_POSTINGS + MAX_OWN_POSTINGS + 1, np.int32), 0
    depth = _depth(terms, strongest.starts)
    for term in terms:
        first = strongest.starts[term.id]
        # The market's postings are cut short, so the viewer's own ads are looked up apart.
        own = every.starts[term.id]
        own_last = every.starts[term.id + 1] if own_end > own_first else own
        end = own_last
        while own < end:
            middle = (own + end) >> 1
            own, end = (middle + 1, end) if every.ids[middle] < own_first else (own, middle)
        for is_own in range(2):
            postings = every if is_own else strongest
            start = own if is_own else first
            end = min(own_last, own + MAX_OWN_POSTINGS // len(terms))
            for posting in range(start, end if is_own else min(strongest.starts[term.id + 1], first + depth)):
                ad = postings.ids[posting]
                if (own_first <= ad < own_end) == is_own:
                    ads[count] = ad
                    count += sums[ad, 0] == 0
                    sums[ad, 0] += postings.weights[posting] * term.weight
                    sums[ad, 1] += postings.weights[posting] * term.text_weight

    best, histogram = 1e-9, np.zeros(_BINS + 1, np.int32)
    for number in range(count):
        best = max(best, sums[ads[number], 0])
    scale = _BINS / best
    for number in range(count):
        histogram[int(sums[ads[number], 0] * scale)] += 1
    lowest, above = _BINS, 0
    while lowest and above + histogram[lowest] < NEAREST:
        above += histogram[lowest]
        lowest -= 1
    similarity, by_text = np.zeros(2 * NEAREST, np.float32), np.zeros(2 * NEAREST, np.float32)
    kept, ties = 0, 2 * NEAREST - above
    for number in range(count):
        ad = ads[number]
        level = int(sums[ad, 0] * scale)
        if level > lowest or (level == lowest and ties > 0):
            ads[kept], similarity[kept], by_text[kept] = ad, sums[ad, 0], sums[ad, 1]
            ties -= level == lowest
            kept += 1
        sums[ad, 0] = sums[ad, 1] = 0
    return ads[:kept], similarity[:kept], by_text[:kept]


@compiled
def _depth(terms: Records, starts: NDArray[np.int64]) -> int:
    """How far every term's postings can be read, given that short ones leave more work for the others."""
    depth = MAX_POSTINGS // max(len(terms), 1)
    for _ in range(3):
        left, long = MAX_POSTINGS, 0
        for term in terms:
            length = starts[term.id + 1] - starts[term.id]
            left -= length if length <= depth else 0
            long += length > depth
        depth = max(depth, left // long) if long else depth
    return depth
