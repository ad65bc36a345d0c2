"""The ads nearest in TF-IDF to the one being edited, within a fixed amount of work."""

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.compiled import Floats, Records, compiled
from keykin.suggest.blend.index import WeightedRows
from keykin.suggest.types import Ids

POSTINGS_PER_TERM, MIN_POSTINGS, MAX_POSTINGS = 160, 2000, 6000
NEAREST = 200
_BINS = 256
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
        if term >= word_count and not rarity[term]:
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
    terms: Records, postings: WeightedRows, own_first: int, own_end: int, is_own: bool, sums: Floats
) -> tuple[Ids, Floats, Floats]:
    """The nearest ads in order, with their similarity and the part of it that is owed to the text.

    It searches either the market, in the strongest postings, or the viewer's own ads, in the complete ones.
    """
    starts, ids, weights = postings
    ads, count = np.empty(MAX_POSTINGS + 1, np.int32), 0
    depth = MAX_POSTINGS // max(len(terms), 1) if is_own else _depth(terms, starts)
    for number in range(len(terms)):
        term = terms[number]
        weight, text_weight, first, end = term.weight, term.text_weight, starts[term.id], starts[term.id + 1]
        if is_own:
            first, end = _first_from(ids, first, end, own_first), _first_from(ids, first, end, own_end)
        for posting in range(first, min(end, first + depth)):
            ad = ids[posting]
            if (own_first <= ad < own_end) == is_own:
                ads[count] = ad
                count += sums[ad, 0] == 0
                sums[ad, 0] += weights[posting] * weight
                sums[ad, 1] += weights[posting] * text_weight

    scores, best = np.empty((count, 2), np.float32), 1e-9
    for number in range(count):
        ad = ads[number]
        scores[number, 0], scores[number, 1] = sums[ad, 0], sums[ad, 1]
        sums[ad, 0] = sums[ad, 1] = 0
        best = max(best, scores[number, 0])
    # A counting sort by rough score finds each ad's bin, and insertion orders the few in it.
    scale, firsts, ends = _BINS / best, np.zeros(_BINS + 2, np.int32), np.empty(_BINS + 2, np.int32)
    for number in range(count):
        firsts[_BINS + 1 - int(scores[number, 0] * scale)] += 1
    for level in range(_BINS + 1):
        firsts[level + 1] += firsts[level]
        ends[level] = firsts[level]
    kept = min(count, NEAREST)
    nearest, similarity, by_text = np.empty(kept, np.int32), np.empty(kept, np.float32), np.empty(kept, np.float32)
    for number in range(count):
        score = scores[number, 0]
        level = _BINS - int(score * scale)
        place = ends[level]
        if place < kept:
            ends[level] += 1
            while place > firsts[level] and similarity[place - 1] < score:
                nearest[place], similarity[place] = nearest[place - 1], similarity[place - 1]
                by_text[place] = by_text[place - 1]
                place -= 1
            nearest[place], similarity[place], by_text[place] = ads[number], score, scores[number, 1]
    return nearest, similarity, by_text


@compiled
def _first_from(ads: Ids, first: int, end: int, ad: int) -> int:
    while first < end:
        middle = (first + end) >> 1
        first, end = (middle + 1, end) if ads[middle] < ad else (first, middle)
    return first


@compiled
def _depth(terms: Records, starts: NDArray[np.int64]) -> int:
    """How far every term's postings can be read, given that short ones leave more work for the others."""
    budget, depth = min(max(POSTINGS_PER_TERM * len(terms), MIN_POSTINGS), MAX_POSTINGS), 0
    for _ in range(4):
        left, long = budget, 0
        for number in range(len(terms)):
            length = starts[terms[number].id + 1] - starts[terms[number].id]
            left -= length if length <= depth else 0
            long += length > depth
        depth = max(depth, left // long) if long else depth
    return depth
