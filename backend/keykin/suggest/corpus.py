"""Ads and queries as matrices: what every method is built from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, groupby, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.core.records import DEFAULT_ADVERTISER, Ad, Query
from keykin.suggest.account import AccountFacts, judge_search_terms, pack_accounts
from keykin.suggest.figures import Ledger
from keykin.suggest.model import pack_strings
from keykin.suggest.types import Arrays, Ids

if TYPE_CHECKING:
    from keykin.ads.store.performance import Totals
    from keykin.ads.store.queries import Estimate, SearchTerm

# The paper takes an ad with more keywords than this for a catch-all.
MAX_MINED_KEYWORDS = 75
# An advertiser with more keywords than this, of which others use less than this share, may be fishing.
MANY_GUESSES, LEAST_MATCHED = 500, 0.02


@dataclass(frozen=True)
class Corpus:
    keywords: list[str]
    advertisers: list[str]
    # One row for each ad that has a keyword, one column for each keyword; entries are 1.
    ads: "sp.csr_array[np.float32]"
    owner: Ids
    ad_ids: list[str]
    titles: list[str]
    descriptions: list[str]
    # The ads that the paper mines: neither catch-alls nor repeats of an earlier keyword set.
    mined: NDArray[np.bool_]
    # Advertiser by keyword.
    owned: "sp.csr_array[np.float32]"
    # The ads that count towards making a keyword shared; see `_trusted`.
    trusted: NDArray[np.bool_]
    accounts: dict[str, AccountFacts]
    figures: Arrays
    queries: list[str]
    public_searches: NDArray[np.int64]
    # Advertiser by query.
    own_searches: "sp.csr_array[np.int64]"

    def vouching(self, min_advertisers: int) -> NDArray[np.bool_]:
        """`default` may be anybody, so its ads never count. Where one advertiser is enough, all others do."""
        named = np.array([name != DEFAULT_ADVERTISER for name in self.advertisers], bool)[self.owner]
        vouching: NDArray[np.bool_] = named & (self.trusted | (min_advertisers == 1))
        return vouching

    def vouched(self, min_advertisers: int) -> "sp.csr_array[np.float32]":
        """Advertiser by keyword, from the ads that count."""
        ads = self.vouching(min_advertisers)
        return _by_owner(self.ads[ads], self.owner[ads], len(self.advertisers))

    def advertiser_counts(self, min_advertisers: int) -> Ids:
        return np.bincount(self.vouched(min_advertisers).indices, minlength=len(self.keywords)).astype(np.int32)

    def shared(self, min_advertisers: int) -> NDArray[np.bool_]:
        return self.advertiser_counts(min_advertisers) >= min_advertisers

    def arrays(self, min_advertisers: int) -> Arrays:
        """The part of a model that all methods share."""
        vouched = self.vouched(min_advertisers)
        return {
            **pack_strings("keywords", self.keywords),
            **pack_strings("advertisers", self.advertisers),
            **pack_strings("queries", self.queries),
            **pack_strings("ad_ids", self.ad_ids),
            **pack_accounts(self.advertisers, self.accounts),
            **self.figures,
            "advertiser_counts": self.advertiser_counts(min_advertisers),
            "vouched.starts": vouched.indptr,
            "vouched.ids": vouched.indices,
            "owned.starts": self.owned.indptr,
            "owned.ids": self.owned.indices,
            "public_searches": self.public_searches,
            "own_searches.starts": self.own_searches.indptr,
            "own_searches.ids": self.own_searches.indices,
            "own_searches.counts": self.own_searches.data,
        }


def gather(
    ads: Iterable[Ad],
    queries: Iterable[Query] = (),
    search_terms: Iterable["SearchTerm"] = (),
    estimates: Iterable["Estimate"] = (),
    keyword_totals: Iterable["Totals"] = (),
) -> Corpus:
    """`search_terms` come advertiser by advertiser."""
    keyword_ids, advertiser_ids, query_ids = _numbering(), _numbering(), _numbering()
    columns: list[int] = []
    starts, owners, ad_ids, titles, descriptions = [0], [], [], [], []
    accounts: dict[str, AccountFacts] = defaultdict(AccountFacts)
    for ad in ads:
        if ad.statuses:
            accounts[ad.advertiser].unwanted += ad.statuses
        if ad.keywords:
            columns += map(keyword_ids.__getitem__, ad.keywords)
            starts.append(len(columns))
            owners.append(advertiser_ids[ad.advertiser])
            ad_ids.append(ad.id)
            titles.append(ad.title)
            descriptions.append(ad.description)

    ledger, queries = Ledger(), list(queries)
    for advertiser, rows in groupby(search_terms, lambda row: row.advertiser):
        judge_search_terms(ledger.noting(advertiser, rows), accounts[advertiser])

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
    owned, mined = _by_owner(matrix, owner, len(advertiser_ids)), _mined(matrix)
    return Corpus(
        keywords=list(keyword_ids),
        advertisers=list(advertiser_ids),
        ads=matrix,
        owner=owner,
        ad_ids=ad_ids,
        titles=titles,
        descriptions=descriptions,
        mined=mined,
        owned=owned,
        trusted=_trusted(matrix, owner, owned, mined),
        accounts=dict(accounts),
        figures=ledger.arrays(estimates, keyword_totals, queries),
        queries=list(query_ids),
        public_searches=np.bincount(query[~own], searches[~own], len(query_ids)).astype(np.int64),
        own_searches=sp.csr_array((searches[own], (searcher[own], query[own])), (len(advertiser_ids), len(query_ids))),
    )


def _by_owner(ads: "sp.csr_array[np.float32]", owner: Ids, advertisers: int) -> "sp.csr_array[np.float32]":
    return sp.csr_array((ads.data, (owner.repeat(np.diff(ads.indptr)), ads.indices)), (advertisers, ads.shape[1]))


def _trusted(
    ads: "sp.csr_array[np.float32]", owner: Ids, owned: "sp.csr_array[np.float32]", mined: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Not a catch-all, nor a copy of an earlier ad, nor from an advertiser whose many keywords look like guesses."""
    sizes, users = np.diff(owned.indptr), np.bincount(owned.indices, minlength=ads.shape[1])
    matched = np.bincount(np.arange(len(sizes)).repeat(sizes), users[owned.indices] > 1, len(sizes))
    is_guessing = (sizes > MANY_GUESSES) & (matched < LEAST_MATCHED * sizes)
    # Many advertisers have the same one-keyword ad without copying it.
    trusted: NDArray[np.bool_] = (mined | (np.diff(ads.indptr) == 1)) & ~is_guessing[owner]
    return trusted


def _mined(ads: "sp.csr_array[np.float32]") -> NDArray[np.bool_]:
    rows, bounds = ads.indices.tobytes(), (ads.indptr.astype(np.int64) * ads.indices.itemsize).tolist()
    first_with: dict[bytes, int] = {}
    is_first = [first_with.setdefault(rows[start:end], start) == start for start, end in pairwise(bounds)]
    mined: NDArray[np.bool_] = np.array(is_first, bool) & (np.diff(ads.indptr) <= MAX_MINED_KEYWORDS)
    return mined


def _numbering() -> dict[str, int]:
    return defaultdict(count().__next__)
