"""Each candidate as named numbers: its sources' evidence, its words against the ad's, and what the ad is like."""

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.context import Context
from keykin.suggest.blend.index import GIST_STATISTICS, SHARED, WORD_STATISTICS, distinct
from keykin.suggest.blend.pool import Pool
from keykin.suggest.blend.sources import OF_IDEAS, OF_KEYWORDS, SOURCES
from keykin.suggest.model import MISSING
from keykin.suggest.types import Floats, Ids
from keykin.text.phrases import gist_of

_OF_WORDS = (
    *("is_known", "words", "is_one_word"),
    # Shares of its words.
    *("in_seeds", "in_text", "in_ad", "all_in_ad", "holds_place", "holds_topic", "holds_work"),
    # Against the seed that it fits best, and then against all of them.
    *("holds_a_seed", "holds_needed", "within_a_seed", "like_seeds"),
    *("rarity_in_ad", "rarity_outside_ad", "least_rarity", "most_rarity"),
    # The votes for other candidates that have its words.
    *("least_support", "mean_support"),
    *("least_bid_if_in_text", "mean_bid_if_in_text", "mean_alone", "mean_word_uses"),
)
# The same for every candidate, but they change how far each kind of evidence can be trusted.
_OF_AD = (
    *("seed_count", "seed_length", "text_length", "seed_words_in_text", "known_seeds", "seed_popularity"),
    *("nearest_ad", "near_ads", "covering_ads", "own_ads"),
)
# Shares and chances, which enter as their square roots.
_EVIDENCE = (*OF_IDEAS, *(name for source in OF_KEYWORDS.values() for name in source.COLUMNS))
_PLAIN = tuple(name for key, source in SOURCES.items() if key in OF_IDEAS for name in source.COLUMNS)
FEATURES = (*_EVIDENCE, *_PLAIN, *GIST_STATISTICS, *_OF_WORDS, *_OF_AD)
_ROW = {name: row for row, name in enumerate(FEATURES)}


class Features:
    """One row for each of FEATURES, and one column for each candidate."""

    def __init__(self, context: Context, pool: Pool) -> None:
        self.table = np.zeros((len(FEATURES), len(pool.gists)), np.float32)
        is_shared = context.view.gists[pool.gists] == SHARED
        statistics = context.index.gist_statistics.take(np.where(is_shared, pool.gists, MISSING), axis=1)
        for columns in (
            pool.columns,
            dict(zip(GIST_STATISTICS, statistics, strict=True)),
            _of_words(context, pool),
            _of_ad(context),
        ):
            for name, values in columns.items():
                if name in _ROW:
                    self.table[_ROW[name]] = values
        np.sqrt(self.table[: len(_EVIDENCE)], out=self.table[: len(_EVIDENCE)])

    def __getitem__(self, name: str) -> Floats:
        row: Floats = self.table[_ROW[name]]
        return row


def _of_words(context: Context, pool: Pool) -> dict[str, NDArray[np.generic]]:
    ad, view, unknown = context.ad, context.view, dict[str, int]()

    def number(key: str) -> int:
        """Words that the viewer's market lacks are numbered after its own, for this round."""
        return word if (word := view.word(key)) != MISSING else unknown.setdefault(key, len(view.words) + len(unknown))

    entries, known_lengths = context.index.gist_words.spread(pool.gists[len(pool.words) :])
    spelt = np.array([number(key) for gist in pool.words for key in sorted(gist)], np.int32)
    lengths = np.concatenate([np.array(list(map(len, pool.words)), np.int64), known_lengths])
    rows, words = (
        np.arange(len(lengths)).repeat(lengths),
        np.concatenate([spelt, context.index.gist_words.ids[entries]]),
    )

    # The sets of words to compare with: each seed, what each seed needs, and the text.
    seeds = [gist_of(seed.phrase.text) for seed in ad.seeds]
    sets = [*seeds, *(seed.needed for seed in ad.seeds), gist_of(" ".join(ad.text_words))]
    members = np.array([number(key) for one in sets for key in sorted(one)], np.int32)
    sizes = np.array(list(map(len, sets)))
    kinds, position = distinct(np.concatenate([words, members]))
    has = np.zeros((len(sets), len(kinds)), np.float32)
    has[np.arange(len(sets)).repeat(sizes), position[len(words) :]] = 1
    position = position[: len(words)]
    in_seeds, in_text = has[: len(seeds)].max(axis=0, initial=0), has[-1]
    in_ad = np.maximum(in_seeds, in_text)
    about = dict(zip(WORD_STATISTICS, _word_statistics(context, kinds), strict=True))
    votes = pool.columns["votes"][rows] if "votes" in pool.columns else np.zeros(len(rows))
    support = np.sqrt((np.bincount(position, votes, len(kinds))[position] - votes).clip(0, 1), dtype=np.float32)

    # Each candidate's words stand in one column of a grid, so that sums and extremes run over few long rows.
    grid = np.full((lengths.max(initial=1), len(lengths)), len(words))
    grid[np.arange(len(words)) - (lengths.cumsum() - lengths).repeat(lengths), rows] = np.arange(len(words))
    # One telling word for each place of the ad, and for each way of saying "near me".
    locating = [max(one.split(), key=len) for one in ([*ad.places, *ad.usage.listed.nearby] if ad.places else ())]
    per_word = [
        *(
            (kinds[:, None] == np.array(list(map(number, sorted(some))), np.int32)).any(axis=1)
            for some in (gist_of(" ".join(locating)), ad.topic, ad.work)
        ),
        in_seeds,
        in_text,
        in_ad,
        about["rarity"] * in_ad,
        about["rarity"],
        about["bid_if_in_text"],
        about["alone"],
        about["word_uses"],
    ]
    values = np.zeros((len(per_word) + 1 + len(sets) - 1, len(words) + 1), np.float32)
    values[: len(per_word), :-1], values[len(per_word), :-1], values[len(per_word) + 1 :, :-1] = (
        np.array(per_word).take(position, axis=1),
        support,
        has[:-1].take(position, axis=1),
    )
    totals = values.take(grid, axis=1).sum(axis=1)
    placed, topical, working, seeds_sum, text_sum, ad_sum, rare_in_ad, rare, bid, alone, uses, supported = totals[
        : len(per_word) + 1
    ]
    shared, needed = np.split(totals[len(per_word) + 1 :], 2)
    # For the extremes, a short column repeats its first word.
    extremes = values[[7, 8, len(per_word)]].take(np.where(grid == len(words), grid[0], grid), axis=1)
    least, size = extremes.min(axis=1), np.maximum(lengths, 1).astype(np.float32)
    seed_sizes, needed_sizes = np.split(np.maximum(sizes[:-1, None], 1).astype(np.float32), 2)
    return {
        "is_known": pool.gists != MISSING,
        "words": lengths,
        "is_one_word": lengths == 1,
        "in_seeds": seeds_sum / size,
        "in_text": text_sum / size,
        "in_ad": ad_sum / size,
        "all_in_ad": ad_sum == size,
        "holds_place": placed > 0,
        "holds_topic": topical / max(len(ad.topic), 1),
        "holds_work": working > 0,
        "holds_a_seed": (shared / seed_sizes).max(axis=0, initial=0),
        "holds_needed": (needed == needed_sizes).any(axis=0),
        "within_a_seed": shared.max(axis=0, initial=0) / size,
        "like_seeds": (shared / (size + seed_sizes - shared)).sum(axis=0) / max(len(seeds), 1),
        "rarity_in_ad": rare_in_ad,
        "rarity_outside_ad": rare - rare_in_ad,
        "least_rarity": least[0],
        "most_rarity": extremes[0].max(axis=0),
        "least_support": least[2],
        "mean_support": supported / size,
        "least_bid_if_in_text": least[1],
        "mean_bid_if_in_text": bid / size,
        "mean_alone": alone / size,
        "mean_word_uses": uses / size,
    }


def _word_statistics(context: Context, words: Ids) -> Floats:
    is_shared = context.view.words.take(words, mode="clip") == SHARED
    found: Floats = context.index.word_statistics.take(np.where(is_shared, words, MISSING), axis=1)
    return found


def _of_ad(context: Context) -> dict[str, float]:
    ad, near, count = context.ad, context.near, max(len(context.ad.seeds), 1)
    known = context.seed_gists[context.view.gists[context.seed_gists] == SHARED]
    return {
        "seed_count": np.log1p(len(ad.typed_seeds)),
        "seed_length": sum(len(seed.phrase.keys) for seed in ad.seeds) / count,
        "text_length": np.log1p(len(ad.text_words)),
        "seed_words_in_text": len(ad.seed_words & gist_of(" ".join(ad.text_words))) / max(len(ad.seed_words), 1),
        "known_seeds": len(known) / count,
        "seed_popularity": context.index.gist_statistics[GIST_STATISTICS.index("advertisers"), known].sum() / count,
        "nearest_ad": near.similarity[:1].sum(),
        "near_ads": near.similarity[:20].sum() / 20,
        "covering_ads": near.covers[:20].sum() / 20,
        "own_ads": np.log1p(min(len(context.view.own_parts), 100)),
    }
