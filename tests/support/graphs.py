"""Ad-by-keyword matrices for tests of the graph."""

import numpy as np
import scipy.sparse as sp


def matrix_of(ads):
    starts = np.cumsum([0, *map(len, ads)])
    return sp.csr_array((np.ones(starts[-1], np.float32), np.concatenate(ads), starts))


def random_ads(seed, ads, topics):
    """Long-tailed ads of 1 to 25 keywords, mostly of one topic, with a few keywords that every topic uses."""
    random = np.random.default_rng(seed)
    per_topic = 90
    popularity = 1 / np.arange(1, per_topic + 1)

    def ad():
        size = int(26 ** random.random())
        topic = np.where(random.random(size) < 0.2, 0, random.integers(1, topics + 1))
        return np.unique(topic * per_topic + random.choice(per_topic, size, p=popularity / popularity.sum()))

    return matrix_of([ad() for _ in range(ads)])


def same_graph(one, other):
    return all(np.array_equal(*arrays) for arrays in zip(one, other, strict=True))
