"""Each candidate's words and letters against the ad's."""

import numpy as np

from keykin.suggest.blend.compiled import Floats, Keys, Records, compiled, float_fields
from keykin.suggest.blend.index import Rows
from keykin.suggest.types import Ids

WORD_FEATURES = float_fields(
    "is_known",
    "words",
    "is_one_word",
    # Shares of its words.
    "in_seeds",
    "in_text",
    "in_ad",
    "all_in_ad",
    # Against the seed that it fits best, and then against all of them.
    "holds_a_seed",
    "within_a_seed",
    "like_seeds",
    # The share of its other words' runs of three letters that the ad has: "sunglass" is like "sun glasses".
    "letters_in_ad",
    "rarity_in_ad",
    "rarity_outside_ad",
    # The votes for other candidates that have its words.
    "least_support",
    "mean_support",
    "least_rarity",
    "most_rarity",
    "least_bid_if_in_text",
    "mean_bid_if_in_text",
    "mean_alone",
    "mean_word_uses",
)
AD_FEATURES = float_fields(
    "seed_count",
    "seed_length",
    "text_length",
    "seed_words_in_text",
    "known_seeds",
    "seed_popularity",
    "nearest_ad",
    "near_ads",
    "own_ads",
)
_IN_TEXT = 1 << 30


@compiled
def list_words(gists: Ids, phrase_words: Ids, gist_words: Rows) -> Ids:
    """Each candidate's words, padded with -1. The phrases come first."""
    starts, ids = gist_words
    words = np.empty((len(gists), phrase_words.shape[1]), np.int32)
    for row in range(len(gists)):
        for place in range(words.shape[1]):
            if row < len(phrase_words):
                words[row, place] = phrase_words[row, place]
            else:
                entry = starts[gists[row]] + place
                words[row, place] = ids[entry] if entry < starts[gists[row] + 1] else -1
    return words


@compiled
def compare(
    gists: Ids,
    words: Ids,
    votes: Floats,
    tokens: Records,
    seed_count: int,
    statistics: Records,
    trigrams: Keys,
    marks: Ids,
    support: Floats,
) -> Records:
    """`marks` and `support` are scratch space: for each word, a bit for each seed that has it, and its votes."""
    seed_lengths, shared = np.zeros(seed_count, np.int32), np.zeros(seed_count, np.int32)
    has_trigram = np.zeros(1024, np.int32)
    for number in range(len(tokens) - 1):
        token = tokens[number]
        if token.seed >= 0:
            seed_lengths[token.seed] += not marks[token.word] >> token.seed & 1
        marks[token.word] |= 1 << token.seed if token.seed >= 0 else _IN_TEXT
        for shift in range(0, 60, 10):
            has_trigram[token.trigrams >> shift & 1023] = 1
    for number in range(len(gists)):
        for place in range(words.shape[1]):
            if words[number, place] >= 0:
                support[words[number, place], 0] += votes[number]

    features = np.zeros(len(gists), WORD_FEATURES)
    for number in range(len(gists)):
        row, length = features[number], 0
        while length < words.shape[1] and words[number, length] >= 0:
            length += 1
        row.is_known, row.words, row.is_one_word = gists[number] >= 0, length, length == 1
        row.least_support = row.least_rarity = row.least_bid_if_in_text = row.all_in_ad = length > 0
        each, any_mark = 1 / max(length, 1), 0
        for place in range(length):
            word = words[number, place]
            mark, about = marks[word], statistics[min(word, len(statistics) - 1)]
            any_mark |= mark
            if mark:
                row.in_seeds += each * (mark != _IN_TEXT)
                row.in_text += each * (mark >= _IN_TEXT)
                row.in_ad += each
                row.rarity_in_ad += about.rarity
                for seed in range(seed_count):
                    shared[seed] += mark >> seed & 1
            else:
                row.all_in_ad = 0
                row.rarity_outside_ad += about.rarity
                found = 0
                for shift in range(0, 60, 10):
                    found += has_trigram[trigrams[word] >> shift & 1023]
                row.letters_in_ad += each * (found / 6) ** 2
            others = np.sqrt(max(support[word, 0] - votes[number], 0))
            row.least_support = min(row.least_support, others)
            row.mean_support += each * others
            row.least_rarity, row.most_rarity = min(row.least_rarity, about.rarity), max(row.most_rarity, about.rarity)
            row.least_bid_if_in_text = min(row.least_bid_if_in_text, about.bid_if_in_text)
            row.mean_bid_if_in_text += each * about.bid_if_in_text
            row.mean_alone += each * about.alone
            row.mean_word_uses += each * about.uses
        for seed in range(seed_count if any_mark else 0):
            row.holds_a_seed = max(row.holds_a_seed, shared[seed] / max(seed_lengths[seed], 1))
            row.within_a_seed = max(row.within_a_seed, shared[seed] * each)
            row.like_seeds += shared[seed] / (length + seed_lengths[seed] - shared[seed]) / seed_count
            shared[seed] = 0

    for number in range(len(tokens) - 1):
        marks[tokens[number].word] = 0
    for number in range(len(gists)):
        for place in range(words.shape[1]):
            support[max(words[number, place], 0), 0] = 0
    return features


@compiled
def describe_ad(tokens: Records, seed_gists: Ids, statistics: Records, similarity: Floats, own_ads: int) -> Records:
    """What is the same for every candidate, but changes how far each kind of evidence can be trusted."""
    features = np.zeros(1, AD_FEATURES)
    row, seed_words, echoed = features[0], 0, 0
    for one in range(len(tokens) - 1):
        if tokens[one].seed >= 0:
            is_echoed = False
            for other in range(one, len(tokens) - 1):
                is_echoed |= tokens[other].seed < 0 and tokens[other].word == tokens[one].word
            seed_words += 1
            echoed += is_echoed
    row.seed_count, row.text_length = np.log1p(len(seed_gists)), np.log1p(len(tokens) - 1 - seed_words)
    row.seed_length, row.seed_words_in_text = seed_words / max(len(seed_gists), 1), echoed / max(seed_words, 1)
    for gist in seed_gists:
        if gist >= 0:
            row.known_seeds += 1 / len(seed_gists)
            row.seed_popularity += statistics[gist].advertisers / len(seed_gists)
    for number in range(min(len(similarity), 20)):
        row.nearest_ad = similarity[0]
        row.near_ads += similarity[number] / 20
    row.own_ads = np.log1p(min(own_ads, 100))
    return features
