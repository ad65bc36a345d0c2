"""Whether a candidate is about what this ad sells, and where."""

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.context import Context
from keykin.suggest.blend.features import Features
from keykin.suggest.blend.index import SHARED
from keykin.suggest.blend.pool import Pool
from keykin.suggest.blend.sources.similar_ads import has_several_coverers
from keykin.suggest.types import Floats
from keykin.text.phrases import gist_of, phrase

# A ranker that was fitted to this market's ads overrules the rules from this chance up.
CONFIDENT = 0.05


def on_topic(
    context: Context, pool: Pool, features: Features, learned: Floats | None
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The rows that pass, and those among them that need not also pass `strays`, the slower test of their text."""
    is_usual = has_several_coverers(pool.columns)
    is_own = context.view.own_gists[pool.gists]
    # One shared word is not enough, nor is one other advertiser's ad, which may be about much else.
    passes = (features["holds_needed"] * features["covering_votes"] > 0) & (is_own | (features["holds_a_seed"] > 0.6))
    passes |= is_usual & (~is_own | (context.view.gists[pool.gists] == SHARED))
    passes |= (features["holds_a_seed"] == 1) & (features["is_known"] > 0)
    if "synonymy" in pool.columns:
        passes |= (pool.columns["synonymy"] > 0) & (features["advertisers"] > 1) & (features["seed_popularity"] > 1)
    passes[: len(pool.ideas)] |= np.array([idea.chance > 0 for idea in pool.ideas], bool)
    passes &= ~is_own | (features["holds_needed"] > 0) | is_usual
    # A piece of a keyword says less than the keyword did.
    passes &= (
        (features["within_a_seed"] < 1)
        | ((features["words"] > 1) & (features["holds_needed"] > 0))
        | (not context.ad.typed_seeds)
    )
    is_sure = np.zeros(len(passes), bool)
    if learned is not None and context.knows_the_trade:
        is_sure = (learned >= CONFIDENT) & (context.view.gists[pool.gists] != SHARED - 1)
    is_sure[: len(pool.ideas)] |= np.array([idea.assured > 0 for idea in pool.ideas], bool)
    return passes | is_sure, is_sure


def strays(context: Context, text: str) -> bool:
    """Whether it names another place than the ad's, or the topic of another of the advertiser's groups."""
    ad, words = context.ad, gist_of(text)
    place = phrase(text, ad.language).place
    return bool(place and not gist_of(place) <= ad.words) or not context.foreign_topics.isdisjoint(words)
