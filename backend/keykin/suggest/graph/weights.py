"""How much a co-occurrence counts. Each weighting is symmetric in the two keywords, times a factor for the column."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.graph.options import GraphOptions

Floats = NDArray[np.floating]


def mutual_information(together: Floats, left: Floats, right: Floats, ads: int) -> Floats:
    """Equation 6 of the paper, from the number of ads with both keywords, with each, and in all."""
    return np.log2(together * ads / (left * right))


def log_likelihood_ratio(together: Floats, left: Floats, right: Floats, ads: int) -> Floats:
    """Dunning's G² of the two keywords' 2 by 2 table."""
    together, left, right = (counts.astype(np.float64) for counts in (together, left, right))

    def cell(seen: Floats, row: Floats, column: Floats) -> Floats:
        return seen * np.log(np.maximum(seen * ads, 1) / np.maximum(row * column, 1))

    both = cell(together, left, right)
    one = cell(left - together, left, ads - right) + cell(right - together, ads - left, right)
    neither = cell(ads - left - right + together, ads - left, ads - right)
    return 2 * (both + one + neither)


def inverse_frequency(uses: Floats, ads: int) -> Floats:
    return np.log2(ads / uses)


class Weighting(NamedTuple):
    pair: Callable[[Floats, Floats, Floats, int], Floats]
    column: Callable[[Floats, int], Floats] = lambda uses, _: np.ones_like(uses)


WEIGHTINGS = {
    "mi": Weighting(mutual_information),
    "tfidf": Weighting(lambda together, *_: together, inverse_frequency),
    "llr": Weighting(log_likelihood_ratio),
}

# At unit length these are the roots of the normalised counts, whose cosine is at least the Jensen-Shannon similarity.
ROOTS = Weighting(lambda together, *_: np.sqrt(together))


def weighting_for(options: GraphOptions) -> Weighting:
    return ROOTS if options.similarity == "jensen-shannon" else WEIGHTINGS[options.weighting]
