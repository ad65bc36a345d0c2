"""One minus the Jensen-Shannon divergence, in bits, of two keywords' normalised counts.

The index holds the counts' square roots. Their cosine is never below this similarity, so the cosine's bounds serve too.
"""

import math

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.graph.compiled import helper
from keykin.suggest.graph.index import Index, read_row

Columns = NDArray[np.uint32]
Floats = NDArray[np.float32]


@helper
def spread_out(index: Index, group: int, columns: Columns, values: Floats, roots: Floats) -> None:
    """Write a group's vector into the dense `roots`."""
    for column in range(len(roots)):
        roots[column] = 0
    for place in range(read_row(index.postings, group, columns, values)):
        roots[columns[place]] = values[place]


@helper
def similarity(index: Index, group: int, other: int, columns: Columns, values: Floats, roots: Floats) -> np.float32:
    total = 0.0
    for place in range(read_row(index.postings, other, columns, values)):
        column = columns[place]
        if roots[column] > 0:
            twins = np.float64(index.column_weights[column])
            discount = 1 - 1 / twins  # a group's entry in its own column carries this factor
            p = (roots[column] / (discount if column == group else 1.0)) ** 2
            q = (values[place] / (discount if column == other else 1.0)) ** 2
            bits = p * math.log2(1 + q / p) + q * math.log2(1 + p / q)
            total += (twins - (column == group) - (column == other)) * bits / 2
    return np.float32(total)
