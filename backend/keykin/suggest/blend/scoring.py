"""From the network's chances to an order, and where the list should end."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.candidates import Pool, Shortlist
from keykin.suggest.blend.compiled import Floats
from keykin.suggest.blend.dismissals import Dismissals
from keykin.suggest.blend.network import Network, built_in
from keykin.suggest.blend.reading import Reading
from keykin.suggest.model import MISSING

# The graph is built from the very ads that training withholds, so its weight cannot be learned; this one is fixed.
GRAPH_WEIGHT = 0.05
# The list ends where scores fall to this share of the best. A phrase that no advertiser vouches for needs more.
FLOOR, NEW_PHRASE_FLOOR = 0.007, 0.03
# A market whose titles never yield a new keyword teaches the network to offer none, which fails a new trade. So a
# new phrase keeps at least this share of its built-in score.
BUILT_IN_SHARE = 0.5
_BUILT_IN = built_in()


def ranked(
    network: Network, reading: Reading, pool: Pool, listed: Shortlist, dismissals: Dismissals | None
) -> Iterator[tuple[NDArray[np.intp], Floats]]:
    """Rows of the pool with their scores, best first: the shortlist, and then, only if it is asked for, the rest."""
    scores, _ = network.forward(listed.features)
    phrases, is_new = len(pool.spans), listed.gists == MISSING
    # Not for the ad's own phrases: the graph is shaped by hidden keywords too, and their scores must not show it.
    others = scores[phrases:]
    others += (1 - others) * (GRAPH_WEIGHT * pool.synonymy.take(listed.rows[phrases:]))
    if reading.has_text:
        fallback, _ = _BUILT_IN.forward(listed.features[:phrases])
        np.maximum(scores[:phrases], fallback * is_new[:phrases] * BUILT_IN_SHARE, out=scores[:phrases])
    # When most of an ad's words are unknown, the few known ones ("vintage") say little about what it sells.
    if reading.known_share < 0.5:
        is_own_phrase = is_new | ((listed.rows < phrases) & (listed.words[:, 1] >= 0))
        scores[~is_own_phrase] *= max(2 * reading.known_share, 0.1) ** 2
    best = scores.max()
    is_kept = scores >= np.where(is_new, best * NEW_PHRASE_FLOOR, best * FLOOR)

    moved, promise = scores, pool.promise
    if dismissals:
        by_topic = dismissals.by_topic(pool)
        moved, promise = scores * by_topic[listed.rows] * dismissals.by_words(listed.words, reading), promise * by_topic
    order = (-moved).argsort(kind="stable")
    order = order[is_kept.take(order)]
    yield listed.rows.take(order), moved.take(order)

    if len(listed.rows) < len(pool.gists):
        # The rest are taken to be worth as much for their promise as the least promising of the shortlist.
        promised = pool.promise[listed.rows[phrases:]]
        least = promised.argsort()[: len(promised) // 4]
        worth = np.median(others[least] / promised[least].clip(1e-9))
        is_left = pool.promise * worth >= best * FLOOR
        is_left[listed.rows] = False
        rest = np.flatnonzero(is_left)
        rest = rest[(-promise[rest]).argsort(kind="stable")]
        yield rest, np.minimum(promise[rest] * worth, moved[order[-1]])
