"""Candidates made of the ad's own words: runs of its keywords, title and description, and pairs of such runs."""

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.compiled import Keys, Records, compiled, float_fields
from keykin.suggest.types import Ids

# What stands between two words.
GLUED, SPACE, PUNCTUATION, NEW_TEXT = range(4)

MAX_WORDS = 8
# A longer run must be all that stands between two punctuation marks.
MAX_RUN_WORDS = 5
MAX_PIECE_WORDS, MAX_PAIR_WORDS = 4, 6
MAX_RUNS, MAX_PAIRS, MAX_PAIRS_WITHOUT_TEXT = 300, 120, 24

PHRASE_FEATURES = float_fields(
    "from_text",
    "from_description",
    "from_seed",
    "is_pair",
    "repeats_in_seeds",
    "repeats_in_text",
    "opens_clause",
    "closes_clause",
    "opens_text",
    "closes_text",
    "is_clause",
    "crosses_punctuation",
    "capitals",
    "earliness",
    "first_word_opens",
    "last_word_closes",
    "has_function_word_at_edge",
    # The words on either side, where no punctuation parts them from the phrase: is it a piece of something longer?
    "previous_rarity",
    "previous_closes",
    "previous_in_seed",
    "next_rarity",
    "next_opens",
    "next_in_seed",
    # The second run of a pair.
    "added_words",
    "added_is_clause",
    "added_from_text",
    "added_closes",
)


@compiled
def find_spans(tokens: Records) -> tuple[Ids, NDArray[np.bool_]]:
    """Each candidate as two ranges of tokens, of which a plain run's second is empty; and the tokens in a seed."""
    count = len(tokens) - 1
    in_seed, text_start = np.zeros(count + 1, np.bool_), 0
    for one in range(count):
        text_start += tokens[one].seed >= 0
        for other in range(count):
            in_seed[one] |= tokens[other].seed >= 0 and tokens[other].word == tokens[one].word

    spans, found = np.zeros((MAX_RUNS + MAX_PAIRS, 4), np.int32), 0
    # The runs that can be paired: first token, end, and whether it is a unit of meaning that can lead a pair.
    pieces, piece_count = np.zeros((MAX_RUNS, 3), np.int32), 0
    for step in range(count):
        # The title goes first, so that a run which is also in a seed is described by its place in the title.
        first = (text_start + step) % count
        crossed, all_in_seeds = 0, True
        for end in range(first + 1, min(count, first + MAX_WORDS) + 1):
            if end > first + 1:
                crossed += (tokens[end - 1].gap == PUNCTUATION) + 2 * (tokens[end - 1].gap == NEW_TEXT)
            if crossed > 1 or found == MAX_RUNS:
                break
            all_in_seeds &= in_seed[end - 1]
            opens, closes = tokens[first].gap >= PUNCTUATION, tokens[end].gap >= PUNCTUATION
            if (crossed or end - first > MAX_RUN_WORDS) and not (opens and closes):
                continue
            spans[found, 0], spans[found, 1] = first, end
            found += 1
            is_cut = tokens[first].gap == GLUED or tokens[end].gap == GLUED or tokens[end - 1].is_function_word
            if crossed or is_cut or end - first > MAX_PIECE_WORDS or tokens[first].in_description:
                continue
            is_echo = all_in_seeds and (opens or not in_seed[first - 1]) and (closes or not in_seed[end])
            leads = (opens and closes) or (is_echo and first >= text_start)
            if leads or end - first == 1:
                pieces[piece_count, 0], pieces[piece_count, 1], pieces[piece_count, 2] = first, end, leads
                piece_count += 1

    most = found + (MAX_PAIRS if text_start < count else MAX_PAIRS_WITHOUT_TEXT)
    for one in range(piece_count):
        first, end = pieces[one, 0], pieces[one, 1]
        for other in range(piece_count if pieces[one, 2] else 0):
            added, added_end = pieces[other, 0], pieces[other, 1]
            fits = found < most and end - first + added_end - added <= MAX_PAIR_WORDS
            if pieces[other, 2]:
                fits &= other > one and max(first, added) >= text_start
            for token in range(first, end):
                for added_token in range(added, added_end):
                    fits &= tokens[token].word != tokens[added_token].word
            if fits:
                spans[found, 0], spans[found, 1], spans[found, 2], spans[found, 3] = first, end, added, added_end
                found += 1
    return spans[:found], in_seed


@compiled
def identify(
    spans: Ids, tokens: Records, taken: Keys, gist_keys: Keys, visible: NDArray[np.uint8]
) -> tuple[Ids, Ids, Ids, Keys, Ids]:
    """Keep one span for each set of words, unless it is taken or a fragment.

    Gives the kept spans, their repeats in seeds and in the text, their words (padded with -1), keys, and gists. A
    hidden gist is -1, just like a phrase that nobody uses.
    """
    repeats, words = np.zeros((len(spans), 2), np.int32), np.zeros((len(spans), MAX_WORDS), np.int32)
    keys, gists, kept = np.zeros(len(spans), np.int64), np.zeros(len(spans), np.int32), 0
    for number in range(len(spans)):
        key, length, is_mended = 0, 0, False
        for half in range(0, 4, 2):
            for token in range(spans[number, half], spans[number, half + 1]):
                is_new = True
                for place in range(length):
                    is_new &= words[kept, place] != tokens[token].word
                is_mended |= tokens[token].is_mended
                if is_new:
                    words[kept, length] = tokens[token].word
                    key += tokens[token].key
                    length += 1
        first, end, is_pair = spans[number, 0], spans[number, 1], spans[number, 3] > 0
        twin = 0
        while twin < kept and keys[twin] != key:
            twin += 1
        if twin < kept:
            repeats[twin, 0 if tokens[first].seed >= 0 else 1] += not is_pair
            continue
        if _find(taken, key) >= 0:
            continue
        gist = _find(gist_keys, key)
        if gist < 0 or not visible[gist]:
            gist = -1
            is_clause = tokens[first].gap >= PUNCTUATION and tokens[end].gap >= PUNCTUATION
            dangles = tokens[end - 1].is_function_word or (tokens[first].is_function_word and not is_clause)
            splits_a_word = tokens[first].gap == GLUED or tokens[end].gap == GLUED
            if is_mended or dangles or splits_a_word:
                continue
        for place in range(length, MAX_WORDS):
            words[kept, place] = -1
        for column in range(4):
            spans[kept, column] = spans[number, column]
        keys[kept], gists[kept] = key, gist
        kept += 1
    return spans[:kept], repeats, words[:kept], keys[:kept], gists[:kept]


@compiled
def describe(
    spans: Ids, repeats: Ids, tokens: Records, in_seed: NDArray[np.bool_], statistics: Records, rows: int
) -> Records:
    """Where each phrase stands in the ad. Rows after the phrases' are left at zero."""
    features, unknown, text_start = np.zeros(rows, PHRASE_FEATURES), len(statistics) - 1, 0
    while tokens[text_start].seed >= 0:
        text_start += 1
    for number in range(len(spans)):
        row = features[number]
        start, end, added, added_end = spans[number, 0], spans[number, 1], spans[number, 2], spans[number, 3]
        first, last, after = tokens[start], tokens[end - 1], tokens[end]
        if added_end:
            row.is_pair = 1
            row.added_words = added_end - added
            row.added_is_clause = tokens[added].gap >= PUNCTUATION and tokens[added_end].gap >= PUNCTUATION
            row.added_from_text = added >= text_start
            row.added_closes = statistics[min(tokens[added_end - 1].word, unknown)].closes
        else:
            row.from_text, row.from_seed = start >= text_start, start < text_start
        row.from_description = first.in_description
        row.repeats_in_seeds, row.repeats_in_text = min(repeats[number, 0], 3), min(repeats[number, 1], 3)
        row.opens_clause, row.closes_clause = first.gap >= PUNCTUATION, after.gap >= PUNCTUATION
        row.opens_text, row.closes_text = first.gap == NEW_TEXT, after.gap == NEW_TEXT
        row.is_clause = row.opens_clause * row.closes_clause * row.from_text
        for token in range(start, end):
            row.capitals += tokens[token].is_capitalised / (end - start)
            row.crosses_punctuation += token > start and tokens[token].gap == PUNCTUATION
        if start >= text_start:
            row.earliness = 1 / (1 + 0.3 * (start - text_start))
        row.first_word_opens = statistics[min(first.word, unknown)].opens
        row.last_word_closes = statistics[min(last.word, unknown)].closes
        row.has_function_word_at_edge = first.is_function_word or last.is_function_word
        if first.gap < PUNCTUATION:
            word = statistics[min(tokens[start - 1].word, unknown)]
            row.previous_rarity, row.previous_closes, row.previous_in_seed = (
                word.rarity,
                word.closes,
                in_seed[start - 1],
            )
        if after.gap < PUNCTUATION:
            word = statistics[min(after.word, unknown)]
            row.next_rarity, row.next_opens, row.next_in_seed = word.rarity, word.opens, in_seed[end]
    return features


@compiled
def _find(keys: Keys, key: int) -> int:
    if not len(keys):
        return -1
    # Without a branch to guess, the processor starts on the next search while this one waits for memory.
    place, size = 0, len(keys)
    while size > 1:
        half = size >> 1
        place += half * (keys[place + half] <= key)
        size -= half
    return place if keys[place] == key else -1
