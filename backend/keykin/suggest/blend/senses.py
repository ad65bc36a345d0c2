"""Telling apart the senses of a lone keyword: groups of suggestions that its ads do not mix."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.index import OWN, SHARED, Index, View
from keykin.suggest.types import Floats, Ids

MAX_ADS, GROUPED_SUGGESTIONS = 150, 36
# Groups merge while the mean cosine between their suggestions, over the keyword's ads, is above this.
MAX_LIKENESS = 0.05
MAX_SENSES, MIN_SUGGESTIONS, MIN_ADS, MIN_SHARE = 4, 3, 2, 0.04
# The senses must account for this share of the ads between them, and at most this share may belong to two.
MIN_EXPLAINED, MAX_MIXED = 0.8, 0.1
# A suggestion belongs to a sense that has this share of its ads.
MIN_LOYALTY = 0.8
# The share of the associations of its best few suggestions that a sense may have in common with another.
COMPARED_SUGGESTIONS, MAX_COMPANY = 5, 0.15


def find_senses(view: View, seed: int, suggested: Ids) -> list[list[int]]:
    """The suggested gists of each sense, in their order; or nothing, unless there are several senses."""
    uses = _uses(view, seed, suggested)
    leading = np.flatnonzero(uses.sum(axis=0) >= MIN_ADS)[:GROUPED_SUGGESTIONS]
    groups = [leading[group] for group in _groups(uses[:, leading]) if len(group) >= MIN_SUGGESTIONS]
    if len(groups) < 2:
        return []
    counts = np.stack([uses[:, group].sum(axis=1) for group in groups], axis=1)
    # An ad belongs to the group that it takes most from.
    belongs = (counts == counts.max(axis=1, keepdims=True)) & (counts > 0)
    kept = np.flatnonzero(belongs.sum(axis=0) >= max(MIN_ADS, MIN_SHARE * len(uses)))
    belongs = belongs[:, kept]
    is_mixed = (counts[:, kept] > 1).sum(axis=1) > 1
    if not 2 <= len(kept) <= MAX_SENSES or belongs.any(axis=1).mean() < MIN_EXPLAINED or is_mixed.mean() > MAX_MIXED:
        return []
    by_sense = uses.T @ belongs
    loyal = np.flatnonzero(by_sense.max(axis=1) > MIN_LOYALTY * np.maximum(by_sense.sum(axis=1), 1))
    sense = by_sense[loyal].argmax(axis=1)
    senses = [gists for number in range(len(kept)) if len(gists := suggested[loyal[sense == number]])]
    return [gists.tolist() for gists in senses] if len(senses) > 1 and _are_strangers(view.index, seed, senses) else []


def _are_strangers(index: Index, seed: int, senses: list[Ids]) -> bool:
    """Whether the market's other ads keep them apart too. Two sides of one trade share the company that they keep."""
    terms = [gists[:COMPARED_SUGGESTIONS] + len(index.words) for gists in senses]
    company = [set(index.associations.ids[index.associations.spread(some)[0]].tolist()) - {seed} for some in terms]
    return all(len(one & other) <= MAX_COMPANY * min(len(one), len(other)) for one, other in combinations(company, 2))


def _uses(view: View, seed: int, suggested: Ids) -> Floats:
    """Which of the seed's ads have which suggestion. Ads that have none are left out."""
    index, own = view.index, view.own_parts
    ads = index.all_parts.row(len(index.words) + seed)
    if view.gists[seed] != SHARED:
        ads = ads[ads.searchsorted(own.start) : ads.searchsorted(own.stop)]
    ads = ads[:: 1 + len(ads) // MAX_ADS]
    entries, lengths = index.part_gists.spread(ads)
    gists, rows = index.part_gists.ids[entries], np.arange(len(ads)).repeat(lengths)
    least = np.where((ads >= own.start) & (ads < own.stop), OWN, SHARED)
    order = suggested.argsort()
    columns = order.take(suggested.searchsorted(gists, sorter=order), mode="clip")
    found = (suggested[columns] == gists) & (view.gists[gists] >= least[rows])
    uses = np.zeros((len(ads), len(suggested)), np.float32)
    uses[rows[found], columns[found]] = 1
    return uses[uses.any(axis=1)]


def _groups(uses: Floats) -> list[NDArray[np.intp]]:
    """Average-linkage clustering of the columns. SciPy's takes longer to import than a whole command may."""
    vectors = uses / np.sqrt(uses.sum(axis=0))
    likeness, group = vectors.T @ vectors, np.arange(uses.shape[1])
    np.fill_diagonal(likeness, -np.inf)
    sizes = [1] * len(group)
    for _ in range(len(group) - 1):
        one, other = divmod(int(likeness.argmax()), len(group))
        if likeness[one, other] <= MAX_LIKENESS:
            break
        merged = (sizes[one] * likeness[one] + sizes[other] * likeness[other]) / (sizes[one] + sizes[other])
        likeness[one] = likeness[:, one] = merged
        likeness[other] = likeness[:, other] = -np.inf
        sizes[one] += sizes[other]
        group[group == other] = one
    return [np.flatnonzero(group == number) for number in sorted(set(group.tolist()))]
