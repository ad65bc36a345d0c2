"""Keywords that go with the ad's terms: in the same ads, next to them in the synonymy graph, or containing them."""

import numpy as np

from keykin.suggest.blend.context import Context
from keykin.suggest.blend.index import SHARED
from keykin.suggest.blend.near_ads import SEED, SEED_WORD, TEXT_WORD
from keykin.suggest.blend.pool import Found
from keykin.suggest.types import Floats, Ids

# For each kind of term, in the order of `context`: a keyword's mean and greatest chance given such a term.
_MEANS = ("with_seeds", "with_seed_words", "with_text_words", "with_phrases")
_BEST = ("with_best_seed", "with_best_seed_word", "with_best_text_word", "with_best_phrase")
COLUMNS = (*_MEANS, *_BEST, "associated_terms", "contains_words")
MAX_CONTAINING, MAX_GRAPH_SEEDS = 8, 8
_PROMISE = np.array([1, 1, 1, 0.5], np.float32)


def find(context: Context) -> Found:
    terms, index = context.terms, context.index
    ids, kinds = terms.ids[terms.is_shared], terms.kinds[terms.is_shared]
    rarity = index.term_rarity[ids]
    share = rarity / (np.bincount(kinds, rarity, 4)[kinds] + 4).astype(np.float32)

    entries, lengths = index.associations.spread(ids)
    chances, kind, weight = index.associations.weights[entries], kinds.repeat(lengths), share.repeat(lengths)
    is_word = (kinds == SEED_WORD) | (kinds == TEXT_WORD)
    holders, counts = index.containing.spread(ids[is_word], MAX_CONTAINING)
    near, cosines = _synonyms(context, ids[kinds == SEED] - len(index.words))
    gists = np.concatenate([index.associations.ids[entries], index.containing.ids[holders], near])

    # The three lists stand one after another, each with zeros in the others' columns.
    first, second = len(entries), len(entries) + len(holders)
    table = np.zeros((len(COLUMNS) + 2, len(gists)), np.float32)
    column = dict(zip((*COLUMNS, "synonymy", "rough_score"), table, strict=True))
    table[kind, np.arange(first)] = chances * weight
    table[len(_MEANS) + kind, np.arange(first)] = chances
    column["associated_terms"][:first] = weight
    column["contains_words"][first:second] = share[is_word].repeat(counts)
    column["synonymy"][second:] = cosines
    column["rough_score"][:] = 0.2 * (column["contains_words"] + column["synonymy"])
    column["rough_score"][:first] = chances * (weight * _PROMISE[kind] + 0.02)
    table *= context.view.gists[gists] == SHARED
    unused = {name for number in set(range(4)) - set(kinds.tolist()) for name in (_MEANS[number], _BEST[number])}
    sums = {name: values for name, values in column.items() if name not in _BEST and name not in unused}
    return Found((), gists, sums, {name: column[name] for name in _BEST if name not in unused})


def _synonyms(context: Context, seeds: Ids) -> tuple[Ids, Floats]:
    """The graph is built from the ads that training withholds, so `synonymy` is no feature: its weight is fixed."""
    if not (context.market.neighbours and len(seeds)):
        return np.empty(0, np.int32), np.empty(0, np.float32)
    keywords, cosines = context.market.neighbours(context.view.forms(seeds[-MAX_GRAPH_SEEDS:]))
    return context.index.keyword_gist[keywords], cosines / np.float32(len(context.ad.seeds))
