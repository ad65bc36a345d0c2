"""Whether a candidate is about what this ad sells, and where."""

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.context import Context
from keykin.suggest.blend.features import Features
from keykin.suggest.blend.index import OWN, SHARED
from keykin.suggest.blend.pool import Pool
from keykin.suggest.blend.sources.similar_ads import has_several_coverers
from keykin.suggest.types import Floats
from keykin.text.phrases import PLACE, gist_of, phrase

# From these chances up, a ranker that was fitted to this market's ads overrules the rules, and the rule on pieces.
CONFIDENT, CONFIDENT_OF_A_PIECE = 0.05, 0.15

Flags = NDArray[np.bool_]


def on_topic(context: Context, pool: Pool, features: Features, learned: Floats | None) -> tuple[Flags, Flags]:
    """The rows that pass, and those among them that are vouched for, whatever other groups are about."""
    levels, is_own = context.view.gists[pool.gists], context.view.own_gists[pool.gists]
    holds_needed, holds_seed = features["holds_needed"] > 0, features["holds_a_seed"]
    # One shared word is not enough, nor is one other advertiser's ad, which may be about much else.
    is_usual = has_several_coverers(pool.columns) & (levels == SHARED)
    passes = is_usual | (holds_seed == 1) & (levels > 0)
    passes |= holds_needed & (features["covering_votes"] > 0) & (is_own | (holds_seed > 0.6))
    if "synonymy" in pool.columns:
        # Both are used by two advertisers or more.
        passes |= (pool.columns["synonymy"] > 0) & (features["advertisers"] > 1) & (features["seed_popularity"] > 1)
    passes[: len(pool.ideas)] |= np.array([idea.chance > 0 for idea in pool.ideas], bool)
    passes &= ~is_own | holds_needed | is_usual
    if context.is_in_account:
        # What the advertiser has put beside these very keywords fits them.
        passes |= is_own & (features["covering_votes"] > 0)

    # A piece of a keyword says less than the keyword did.
    is_piece = (features["within_a_seed"] == 1) & bool(context.ad.typed_seeds)
    is_bare = is_piece & (features["words"] == 1)
    passes &= ~is_piece | (holds_needed & ~is_bare)
    is_vouched = np.zeros(len(passes), bool)
    if learned is not None and context.knows_the_trade:
        least = np.where(is_bare, CONFIDENT_OF_A_PIECE if context.ad.clauses else 2, CONFIDENT)
        is_vouched = (learned >= least) & (levels != OWN)
    is_vouched[: len(pool.ideas)] |= np.array([idea.assured > 0 for idea in pool.ideas], bool)
    return passes | is_vouched, is_vouched


def strays(context: Context, text: str, is_vouched: bool) -> bool:
    """The slower test: whether it names another place than the ad's, or the topic of another of its owner's groups."""
    ad, parsed = context.ad, phrase(text, context.ad.language)
    is_elsewhere = bool(parsed.place) and not gist_of(parsed.place or "") <= ad.words | ad.other_words
    if is_vouched:
        # A place alone may be what the ad is about, as the subject of a picture is.
        return is_elsewhere and bool(ad.places) and parsed.shape != {PLACE}
    return is_elsewhere or not context.foreign_topics.isdisjoint(gist_of(text))
