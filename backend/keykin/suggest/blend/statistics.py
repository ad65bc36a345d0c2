"""How advertisers use each gist and word. Only those that all may see are counted, so a score tells on nobody."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.compiled import Floats, Records
from keykin.suggest.blend.index import GIST_STATISTICS, WORD_STATISTICS
from keykin.suggest.blend.vocabulary import Matrix, Vocabulary, incidence, only_columns


def gist_statistics(gists: Matrix, in_text: Matrix, owner: NDArray[np.int32], weights: Floats) -> Records:
    """`gists` has the pooled gists of each part, and `in_text` those that stand in its text. One empty row is added."""
    uses, mentions, both = gists.T @ weights, in_text.T @ weights, in_text.multiply(gists).T @ weights
    parts, used = gists.nonzero()
    owned = incidence(owner[parts], used, (int(owner.max(initial=0)) + 1, gists.shape[1]))
    table = np.zeros(len(uses), GIST_STATISTICS)
    table["advertisers"] = np.log1p(owned.sum(axis=0))
    table["uses"] = np.log1p(uses)
    table["share_of_ads"] = np.sqrt(uses / (weights.sum() + 1))
    table["uses_in_text"] = np.log1p(mentions)
    table["bid_if_in_text"] = (both + both.sum() / (mentions.sum() + 1)) / (mentions + 1)
    table["in_text_if_bid"] = (both + 0.3) / (uses + 1)
    table[uses == 0] = 0
    return np.append(table, np.zeros(1, GIST_STATISTICS))


def word_statistics(
    vocabulary: Vocabulary, kept: NDArray[np.bool_], pooled: NDArray[np.bool_], weights: Floats
) -> Records:
    """A word that is not `pooled` counts as being in no keyword. The last row stands for a word that no ad has."""
    keywords, count, text = vocabulary.keywords, len(vocabulary.words), vocabulary.text_words[kept]
    bid = only_columns(vocabulary.part_gists[kept] @ vocabulary.gist_words, pooled)
    uses = vocabulary.part_keywords[kept].T @ weights
    in_keywords, in_text, both = bid.T @ weights, text.T @ weights, text.multiply(bid).T @ weights
    lengths = np.diff(keywords.starts)
    longer, single = np.flatnonzero(lengths > 1), np.flatnonzero(lengths == 1)
    in_longer = np.bincount(keywords.words, (uses * (lengths > 1)).repeat(lengths), count)
    opens = np.bincount(keywords.words[keywords.starts[longer]], uses[longer], count)
    closes = np.bincount(keywords.words[keywords.starts[longer + 1] - 1], uses[longer], count)
    alone = np.bincount(keywords.words[keywords.starts[single]], uses[single], count)
    in_longer, opens, closes, alone = (counts * pooled for counts in (in_longer, opens, closes, alone))

    def share(part: NDArray[Any], whole: NDArray[Any], prior: float) -> NDArray[Any]:
        return np.append((part + prior) / (whole + 1), prior)

    table = np.zeros(count + 1, WORD_STATISTICS)
    table["rarity"] = 1 - np.log1p(np.append(in_keywords + in_text - both, 0)) / np.log(weights.sum() + 2)
    table["uses"] = np.log1p(np.append(in_keywords, 0))
    table["bid_if_in_text"] = share(both, in_text, 0.5)
    table["opens"] = share(opens, in_longer, 0.4)
    table["closes"] = share(closes, in_longer, 0.4)
    table["alone"] = share(alone, in_keywords, 0.2)
    return table
