"""Ads and queries as matrices: what every method is built from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.core.records import DEFAULT_ADVERTISER, Ad, Query
from keykin.suggest.model import pack_strings
from keykin.suggest.types import Arrays, Ids

# The paper takes an ad with more keywords than this for a catch-all.
MAX_MINED_KEYWORDS = 75


@dataclass(frozen=True)
class Corpus:
    keywords: list[str]
    advertisers: list[str]
    # One row for each ad that has a keyword, one column for each keyword; entries are 1.
    ads: "sp.csr_array[np.float32]"
    owner: Ids
    titles: list[str]
    descriptions: list[str]
    # The ads that the paper mines: neither catch-alls nor repeats of an earlier keyword set.
    mined: NDArray[np.bool_]
    # Advertiser by keyword.
    owned: "sp.csr_array[np.float32]"
    # How many advertisers use each keyword. `default` may be anybody, so it is never one of them.
    advertiser_counts: Ids
    queries: list[str]
    public_searches: NDArray[np.int64]
    # Advertiser by query.
    own_searches: "sp.csr_array[np.int64]"

    def arrays(self) -> Arrays:
        """The part of a model that all methods share."""
        return {
            **pack_strings("keywords", self.keywords),
            **pack_strings("advertisers", self.advertisers),
            **pack_strings("queries", self.queries),
            "advertiser_counts": self.advertiser_counts,
            "owned.starts": self.owned.indptr,
            "owned.ids": self.owned.indices,
            "public_searches": self.public_searches,
            "own_searches.starts": self.own_searches.indptr,
            "own_searches.ids": self.own_searches.indices,
            "own_searches.counts": self.own_searches.data,
        }


def gather(ads: Iterable[Ad], queries: Iterable[Query] = ()) -> Corpus:
    keyword_ids, advertiser_ids, query_ids = _numbering(), _numbering(), _numbering()
    columns: list[int] = []
    starts, owners, titles, descriptions = [0], [], [], []
    for ad in ads:
        if ad.keywords:
            columns += map(keyword_ids.__getitem__, ad.keywords)
            starts.append(len(columns))
            owners.append(advertiser_ids[ad.advertiser])
            titles.append(ad.title)
            descriptions.append(ad.description)

    logged = [
        (-1 if query.advertiser is None else advertiser_ids[query.advertiser], query_ids[query.text], query.searches)
        for query in queries
    ]
    searcher, query, searches = np.array(logged, np.int64).reshape(-1, 3).T
    own = searcher >= 0

    owner, column = np.array(owners, np.int32), np.array(columns, np.int32)
    ones = np.ones(len(column), np.float32)
    matrix: sp.csr_array[Any] = sp.csr_array((ones, column, np.array(starts, np.int32)), (len(owner), len(keyword_ids)))
    matrix.sort_indices()
    owned = sp.csr_array((ones, (owner.repeat(np.diff(starts)), column)), (len(advertiser_ids), len(keyword_ids)))
    named = np.array([name != DEFAULT_ADVERTISER for name in advertiser_ids], bool).repeat(np.diff(owned.indptr))
    return Corpus(
        keywords=list(keyword_ids),
        advertisers=list(advertiser_ids),
        ads=matrix,
        owner=owner,
        titles=titles,
        descriptions=descriptions,
        mined=_mined(matrix),
        owned=owned,
        advertiser_counts=np.bincount(owned.indices[named], minlength=len(keyword_ids)).astype(np.int32),
        queries=list(query_ids),
        public_searches=np.bincount(query[~own], searches[~own], len(query_ids)).astype(np.int64),
        own_searches=sp.csr_array((searches[own], (searcher[own], query[own])), (len(advertiser_ids), len(query_ids))),
    )


def _mined(ads: "sp.csr_array[np.float32]") -> NDArray[np.bool_]:
    rows, bounds = ads.indices.tobytes(), (ads.indptr.astype(np.int64) * ads.indices.itemsize).tolist()
    first_with: dict[bytes, int] = {}
    is_first = [first_with.setdefault(rows[start:end], start) == start for start, end in pairwise(bounds)]
    mined: NDArray[np.bool_] = np.array(is_first, bool) & (np.diff(ads.indptr) <= MAX_MINED_KEYWORDS)
    return mined


def _numbering() -> dict[str, int]:
    return defaultdict(count().__next__)
