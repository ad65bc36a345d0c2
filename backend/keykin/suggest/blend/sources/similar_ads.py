"""The nearest ads vote for their keywords."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.context import Context
from keykin.suggest.blend.index import SHARED
from keykin.suggest.blend.pool import Found
from keykin.suggest.types import Floats
from keykin.text.phrases import gist_of

# The first six are shares of the voters that bid on it, weighted in several ways.
COLUMNS = (
    "votes",
    "close_votes",
    "seed_votes",
    "text_votes",
    "own_votes",
    "covering_votes",
    "voters",
    "nearest_voter",
)
MAX_VOTERS_PER_ADVERTISER, MAX_OWN_VOTERS = 4, 32
# For the market, and again for the viewer's own ads.
MAX_VOTES = 1200
LATEST_DISMISSED = 12
MOST_ADVERTISERS = 1 << 23


def find(context: Context) -> Found:
    near, index, view = context.near, context.index, context.view
    if not len(near.parts):
        return Found()
    sizes = index.part_gists.starts[near.parts + 1] - index.part_gists.starts[near.parts]
    voters, says = _voters(index.owner[near.parts].tolist(), near.is_own.tolist(), sizes.tolist())
    entries, lengths = index.part_gists.spread(near.parts[voters])
    gists, voter, is_own = index.part_gists.ids[entries], np.arange(len(voters)).repeat(lengths), near.is_own[voters]
    is_seen = view.gists[gists] >= (SHARED - is_own).repeat(lengths)
    gists, voter = gists[is_seen], voter[is_seen]

    say, similarity = np.array(says, np.float32), near.similarity[voters]
    is_first = say == 1
    # The first and the last of the other advertisers whose ad covers a seed and has it. Both count from 1.
    owners, counts = index.owner[near.parts[voters]].astype(np.float32), near.covers[voters] & ~is_own
    ends = np.array([similarity, counts * (owners + 1), counts * (MOST_ADVERTISERS - owners)]).take(voter, axis=1)
    peaks, against = dict(zip(("nearest_voter", "last_coverer", "first_coverer"), ends, strict=True)), {}
    if dismissed := context.ad.request.dismissed[-LATEST_DISMISSED:]:
        unwanted = view.find_gists(map(gist_of, dismissed))
        has_dismissed = np.bincount(voter, np.isin(gists, unwanted), len(voters)) > 0
        against = {
            "dismissed_voters": has_dismissed[voter].astype(np.float32),
            "all_voters": np.ones(len(voter), np.float32),
        }
    closeness, by_text = similarity / similarity[0], near.by_text[voters] / similarity[0]
    square = closeness**2
    ways = say * np.array(
        [square, square**3, (closeness - by_text) ** 2, by_text**2, square * is_own, square * near.covers[voters]]
    )
    # One ad is little evidence that a keyword belongs with the seeds, however near it is.
    ways /= ways.sum(axis=1, keepdims=True) + np.array([[0.05]] * 5 + [[1.0]], np.float32)
    rough_score = np.array([2, 1, 0, 0, 0.5, 0.5], np.float32) @ ways
    sums = np.vstack([ways, is_first, rough_score]).take(voter, axis=1)
    return Found((), gists, dict(zip((*COLUMNS[:-1], "rough_score"), sums, strict=True)) | against, peaks)


def has_several_coverers(columns: Mapping[str, Floats]) -> NDArray[np.bool_] | bool:
    """Whether the ads of two or more other advertisers cover a seed and have the keyword."""
    return "last_coverer" in columns and columns["last_coverer"] + columns["first_coverer"] > MOST_ADVERTISERS + 1


def _voters(owners: list[int], is_own: list[bool], sizes: list[int]) -> tuple[list[int], list[float]]:
    """An advertiser's ads are much alike, so each further one says less."""
    earlier: Counter[int] = Counter()
    voters, says, votes = [], [], [0, 0]
    for position, (owner, own, size) in enumerate(zip(owners, is_own, sizes, strict=True)):
        if votes[own] < MAX_VOTES and (count := earlier.get(owner, 0)) < (
            MAX_OWN_VOTERS if own else MAX_VOTERS_PER_ADVERTISER
        ):
            earlier[owner] = count + 1
            votes[own] += size
            voters.append(position)
            says.append((1 + count) ** (-0.5 if own else -1))
    return voters, says
