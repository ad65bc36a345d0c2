"""What one advertiser's own account says about keywords. Nothing here ever reaches another advertiser."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from keykin.suggest.model import MISSING
from keykin.suggest.types import Arrays
from keykin.text.phrases import Gist, gist_of

if TYPE_CHECKING:
    from keykin.ads.store.queries import SearchTerm

MAX_EARNERS = 20_000


class Earner(NamedTuple):
    """A search term that brought clicks, with the id of the ad that it did best in."""

    text: str
    ad: str
    converted: bool
    # Above any score that `blend` gives on other evidence.
    score: float


class AccountFacts(msgspec.Struct, dict=True):
    # Paused or removed keywords, excluded search terms and proven waste.
    unwanted: list[str] = []
    # Best first.
    earners: list[Earner] = []

    @cached_property
    def unwanted_gists(self) -> frozenset[Gist]:
        return frozenset(map(gist_of, self.unwanted))

    @cached_property
    def earners_by_ad(self) -> dict[str, list[int]]:
        return _positions([term.ad] for term in self.earners)

    @cached_property
    def earners_by_word(self) -> dict[str, list[int]]:
        return _positions(gist_of(term.text) for term in self.earners)


class Accounts:
    """Each is read from the model when its advertiser first asks."""

    def __init__(self, arrays: Arrays) -> None:
        self._packed, self._starts = arrays["accounts.packed"].data, arrays["accounts.starts"]
        self.of = lru_cache(256)(self._read)

    def _read(self, advertiser: int) -> AccountFacts:
        packed = b"" if advertiser == MISSING else self._packed[self._starts[advertiser] : self._starts[advertiser + 1]]
        return msgspec.msgpack.decode(packed, type=AccountFacts) if len(packed) else AccountFacts()


def pack_accounts(advertisers: Sequence[str], accounts: Mapping[str, AccountFacts]) -> Arrays:
    packed = [msgspec.msgpack.encode(accounts[name]) if name in accounts else b"" for name in advertisers]
    return {
        "accounts.packed": np.frombuffer(b"".join(packed), np.uint8),
        "accounts.starts": np.cumsum([0, *map(len, packed)]),
    }


def judge_search_terms(rows: Iterable["SearchTerm"], account: AccountFacts) -> None:
    """Add one advertiser's earners and unwanted terms. The audit judges by the same statistics."""
    from keykin.ads.results import shrunk_rates, wasteful_terms

    sums: dict[str, list[float]] = defaultdict(lambda: [0.0] * 4)
    best: dict[str, tuple[tuple[float, int], str]] = {}
    excluded = set()
    for row in rows:
        if row.state == "excluded":
            excluded.add(row.text)
        if row.clicks or row.conversions:
            total, earned = sums[row.text], (row.conversions or 0, row.clicks)
            for at, number in enumerate((row.impressions, row.clicks, row.cost or 0, earned[0])):
                total[at] += number
            best[row.text] = max(best.get(row.text, (earned, row.ad)), (earned, row.ad))
    texts = list(sums)
    impressions, clicks, cost, conversions = np.array(list(sums.values())).reshape(-1, 4).T
    is_waste = wasteful_terms(clicks, cost, conversions) if texts else np.zeros(0, bool)
    account.unwanted += sorted(excluded.union(text for text, wasted in zip(texts, is_waste, strict=True) if wasted))
    # Many clicks that never converted are a warning, not a merit.
    converts = shrunk_rates(conversions, clicks)
    is_promising = (conversions > 0) | (converts >= 0.5 * conversions.sum() / max(clicks.sum(), 1))
    merit = np.where(conversions > 0, converts * clicks, shrunk_rates(clicks, impressions) * np.sqrt(clicks))
    scores = np.where(conversions > 0, 0.95, 0.9) + 0.05 * merit / (merit + 1)
    account.earners = [
        Earner(texts[at], best[texts[at]][1], bool(conversions[at]), float(scores[at]))
        for at in (-scores).argsort(kind="stable").tolist()
        if is_promising[at] and not is_waste[at] and texts[at] not in excluded
    ][:MAX_EARNERS]


def _positions(keys: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for position, some in enumerate(keys):
        for key in some:
            found[key].append(position)
    return dict(found)
