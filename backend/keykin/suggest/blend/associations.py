"""For each word and gist, the gists that ads with it most often bid on.

Compiled, because as a sparse product it would hold every pair before the best were picked.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from keykin.suggest.types import Floats, Ids

KEPT = 48
# A term's chances are estimated from the ads that it matters most in.
SAMPLED_ADS = 1000
# As if this many more advertisers had used the term and nothing else: one ad proves little.
DOUBT = 2.0


@numba.njit(cache=True, error_model="numpy")
def associate(
    starts: NDArray[np.int64], ads: Ids, weights: Floats, ad_starts: NDArray[np.int64], ad_gists: Ids, gist_count: int
) -> tuple[NDArray[np.int64], Ids, Floats]:
    """From each term's weighted ads, rows of gists with the chance of each, the likeliest first."""
    terms = len(starts) - 1
    row_starts = np.zeros(terms + 1, np.int64)
    gists, chances = np.empty(terms * KEPT, np.int32), np.empty(terms * KEPT, np.float32)
    sums, touched = np.zeros(gist_count, np.float32), np.empty(gist_count + 1, np.int32)
    for term in range(terms):
        count, total = 0, DOUBT
        for posting in range(starts[term], min(starts[term + 1], starts[term] + SAMPLED_ADS)):
            ad, weight = ads[posting], weights[posting]
            total += weight
            for entry in range(ad_starts[ad], ad_starts[ad + 1]):
                gist = ad_gists[entry]
                touched[count] = gist
                count += sums[gist] == 0
                sums[gist] += weight
        first = end = row_starts[term]
        for number in range(count):
            gist = touched[number]
            chance = np.float32(sums[gist] / total)
            sums[gist] = 0
            if end < first + KEPT:
                end += 1
            elif chance <= chances[end - 1]:
                continue
            place = end - 1
            while place > first and chances[place - 1] < chance:
                gists[place], chances[place] = gists[place - 1], chances[place - 1]
                place -= 1
            gists[place], chances[place] = gist, chance
        row_starts[term + 1] = end
    return row_starts, gists, chances
