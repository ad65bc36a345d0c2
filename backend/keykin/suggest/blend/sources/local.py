"""What others in the trade bid on, in this ad's place: "burst pipe" becomes "burst pipe leeds"."""

import numpy as np

from keykin.suggest.blend.composing import joined
from keykin.suggest.blend.context import Context
from keykin.suggest.blend.index import distinct
from keykin.suggest.blend.pool import Found, Idea
from keykin.suggest.blend.sources import similar_ads
from keykin.suggest.reasons import Wording
from keykin.text.phrases import LOCATIONS, phrase

COLUMNS = ()
MAX_IDEAS = 24

_WHY: Wording = {"en": "similar ads have “{}”", "pt": "anúncios semelhantes têm “{}”"}


def find(context: Context) -> Found:
    ad = context.ad
    if not (ad.is_local and context.has_rivals):
        return Found()
    voted = similar_ads.find(context)
    gists, row = distinct(voted.gists)
    shares, ends = np.bincount(row, voted.sums["covering_votes"], len(gists)), {}
    for name in "first_coverer", "last_coverer":
        ends[name] = np.zeros(len(gists), np.float32)
        np.maximum.at(ends[name], row, voted.peaks[name])
    shares *= similar_ads.has_several_coverers(ends)
    best = (-shares).argsort(kind="stable")[: min(MAX_IDEAS, np.count_nonzero(shares))]
    ideas = []
    for keyword, share in zip(context.view.forms(gists[best]).tolist(), shares[best].tolist(), strict=True):
        known = phrase(context.index.keyword(keyword), ad.language)
        is_offer = known.shape.isdisjoint(LOCATIONS) and "" not in known.keys and not known.shape <= ad.usage.general
        if is_offer and (text := joined([*known.units, ad.places[0]], ad.usage)):
            # The ads of a trade offer much that this one may not.
            fit = 1 if known.shape & ad.seed_keys else 0.5 if len(known.units) > 1 else 0.25
            ideas.append(Idea(text, share * fit, _WHY, (known.text,)))
    return Found(ideas)
