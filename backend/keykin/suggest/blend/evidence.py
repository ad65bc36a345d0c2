"""What speaks for each known gist: the votes of similar ads, associations with the ad's terms, and the graph."""

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.compiled import Floats, Records, compiled, float_fields
from keykin.suggest.blend.index import Rows, WeightedRows
from keykin.suggest.types import Ids

MAX_VOTERS, MAX_VOTERS_PER_ADVERTISER, MAX_OWN_VOTERS = 64, 4, 32
# For the market, and again for the viewer's own ads.
MAX_VOTES = 1000
# Of the gists that contain one of the ad's words, how many are looked at and how many taken.
MAX_CONTAINING_READ, MAX_CONTAINING = 100, 8
MAX_GISTS = 3000

EVIDENCE = float_fields(
    # Shares of the similar ads that bid on it, weighted in several ways.
    "votes",
    "close_votes",
    "seed_votes",
    "text_votes",
    "own_votes",
    "nearest_voter",
    "voting_advertisers",
    # Its mean and its greatest chance given a term, for each kind of term in the order of `similar_ads`.
    "with_seeds",
    "with_best_seed",
    "with_seed_words",
    "with_best_seed_word",
    "with_text_words",
    "with_best_text_word",
    "with_phrases",
    "with_best_phrase",
    "associated_seeds",
    "associated_terms",
    "contains_words",
)
# Its columns. The votes come first.
_VOTE_KINDS, _NEAREST_VOTER, _VOTING_ADVERTISERS, _WITH = 5, 5, 6, 7
_ASSOCIATED_SEEDS, _ASSOCIATED_TERMS, _CONTAINS, _COLUMNS = 15, 16, 17, 18
_TAKEN = -1


@compiled
def gather(
    phrases: Ids,
    taken: Ids,
    ads: Ids,
    similarity: Floats,
    by_text: Floats,
    terms: Records,
    synonyms: Ids,
    cosines: Floats,
    seed_count: int,
    own_first: int,
    own_end: int,
    visible: NDArray[np.uint8],
    owner: Ids,
    ad_gists: Rows,
    associations: WeightedRows,
    containing: Rows,
    rows: Ids,
) -> tuple[Ids, Floats, Floats, Ids]:
    """Every candidate's gist, its evidence, its mean cosine in the graph, and the seed that it goes with best.

    The first rows are the phrases', known or not. `ads` are the similar ones, nearest first. `rows` is scratch space,
    which holds each gist's row counted from 1.
    """
    most, count = len(phrases) + MAX_GISTS, len(phrases)
    gists, best_seed = np.empty(most, np.int32), np.empty(most, np.int32)
    evidence, graph = np.empty((most, _COLUMNS), np.float32), np.empty(most, np.float32)

    def row_of(gist: int) -> int:
        """Negative where the gist is taken or there is no room."""
        nonlocal count
        if not rows[gist] and count < most:
            gists[count], best_seed[count], graph[count] = gist, -1, 0
            for column in range(_COLUMNS):
                evidence[count, column] = 0
            count += 1
            rows[gist] = count
        row: int = rows[gist] - 1
        return row

    for number in range(len(taken)):
        rows[taken[number]] = _TAKEN
    for row in range(count):
        gists[row], best_seed[row], graph[row] = phrases[row], -1, 0
        for column in range(_COLUMNS):
            evidence[row, column] = 0
        if phrases[row] >= 0:
            rows[phrases[row]] = row + 1

    for edge in range(len(synonyms)):
        row = row_of(synonyms[edge])
        if row >= 0:
            graph[row] += cosines[edge] / seed_count

    starts, ids = ad_gists
    voters, weights = _voters(ads, similarity, by_text, own_first, own_end, visible, owner, starts, ids, rows)
    for voter in range(len(voters)):
        ad = voters[voter]
        least = 1 if own_first <= ad < own_end else 2
        for entry in range(starts[ad], starts[ad + 1]):
            row = row_of(ids[entry]) if visible[ids[entry]] >= least else -1
            if row >= 0:
                for kind in range(_VOTE_KINDS):
                    evidence[row, kind] += weights[voter, kind]
                evidence[row, _NEAREST_VOTER] = max(evidence[row, _NEAREST_VOTER], weights[voter, _NEAREST_VOTER])
                evidence[row, _VOTING_ADVERTISERS] += weights[voter, _VOTING_ADVERTISERS]

    starts, ids, chances = associations
    word_starts, word_gists = containing
    for number in range(len(terms)):
        term, kind, share = terms[number].id, terms[number].kind, terms[number].share
        mean = _WITH + 2 * kind
        for entry in range(starts[term], starts[term + 1]):
            row = row_of(ids[entry]) if visible[ids[entry]] else -1
            if row >= 0:
                evidence[row, mean] += chances[entry] * share
                evidence[row, _ASSOCIATED_TERMS if kind else _ASSOCIATED_SEEDS] += share
                if chances[entry] > evidence[row, mean + 1]:
                    evidence[row, mean + 1] = chances[entry]
                    best_seed[row] = best_seed[row] if kind else terms[number].seed
        if term < len(word_starts) - 1:
            first, found = word_starts[term], 0
            for entry in range(first, min(word_starts[term + 1], first + MAX_CONTAINING_READ)):
                row = row_of(word_gists[entry]) if visible[word_gists[entry]] else -1
                if row >= 0:
                    evidence[row, _CONTAINS] += share
                    found += 1
                if found == MAX_CONTAINING:
                    break

    for number in range(len(taken)):
        rows[taken[number]] = 0
    for row in range(count):
        rows[max(gists[row], 0)] = 0
    return gists[:count], evidence[:count], graph[:count], best_seed[:count]


@compiled
def _voters(
    ads: Ids,
    similarity: Floats,
    by_text: Floats,
    own_first: int,
    own_end: int,
    visible: NDArray[np.uint8],
    owner: Ids,
    starts: NDArray[np.int64],
    gists: Ids,
    rows: Ids,
) -> tuple[Ids, Floats]:
    """The nearest ads that have something to offer, with the weight of each in the first columns of the evidence."""
    most = MAX_VOTERS + MAX_OWN_VOTERS
    voters, owners, weights = np.empty(most, np.int32), np.empty(most, np.int32), np.empty((most, _WITH), np.float32)
    count = own_count = votes = own_votes = 0
    for number in range(len(ads)):
        ad = ads[number]
        is_own, earlier = own_first <= ad < own_end, 0
        if (own_votes if is_own else votes) >= MAX_VOTES or (not is_own and count - own_count == MAX_VOTERS):
            continue
        for voter in range(count):
            earlier += owners[voter] == owner[ad]
        entry, end = starts[ad], starts[ad + 1]
        while entry < end and (visible[gists[entry]] < 2 - is_own or rows[gists[entry]] == _TAKEN):
            entry += 1
        if entry == end or earlier >= (MAX_OWN_VOTERS if is_own else MAX_VOTERS_PER_ADVERTISER):
            continue
        # An advertiser's ads are much alike, so each further one says less.
        say = 1 / np.sqrt(1 + earlier) if is_own else 1 / (1 + earlier)
        whole, text = similarity[number] / similarity[0], by_text[number] / similarity[0]
        voters[count], owners[count] = ad, owner[ad]
        weights[count, 0], weights[count, 1] = say * whole**2, say * (whole * whole * whole) ** 2
        weights[count, 2], weights[count, 3] = say * (whole - text) ** 2, say * text**2
        weights[count, 4] = is_own * say * whole**2
        weights[count, _NEAREST_VOTER], weights[count, _VOTING_ADVERTISERS] = similarity[number], not earlier
        count += 1
        own_count += is_own
        own_votes += (end - entry) * is_own
        votes += (end - entry) * (not is_own)
    for kind in range(_VOTE_KINDS):
        total = 0.05
        for voter in range(count):
            total += weights[voter, kind]
        for voter in range(count):
            weights[voter, kind] /= total
    return voters[:count], weights
