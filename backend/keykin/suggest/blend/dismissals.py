"""Moving away from what the advertiser dismissed."""

import numpy as np

from keykin.suggest.blend.candidates import Pool, find_pool
from keykin.suggest.blend.compiled import Floats
from keykin.suggest.blend.index import Index
from keykin.suggest.blend.reading import Reader, Reading
from keykin.suggest.blend.sight import Sight
from keykin.suggest.types import Ids, Request

LATEST = 8
# What is left of a candidate's score when it has a word that was dismissed and is not the ad's own.
WITH_DISMISSED_WORD = 0.3


class Dismissals:
    """The dismissed keywords are asked about as if they were an ad. What they lead to, more than the ad does, sinks."""

    def __init__(self, index: Index, reader: Reader, sight: Sight, dismissed: list[str]) -> None:
        self._reading = reader.read(Request(dismissed[-LATEST:]), sight)
        pool = find_pool(index, self._reading, sight)
        known = np.flatnonzero(pool.gists >= 0)
        known = known[pool.gists[known].argsort()]
        # A last entry that matches nothing saves a special case for an empty pool.
        self._gists = np.append(pool.gists[known], len(index.gist_keys))
        self._promise = np.append(pool.promise[known], 0)
        self._word_count = index.word_count
        # One dismissal may be chance; several in the same direction are not.
        self._strength = 0.5 + 0.5 * min(len(dismissed), 5)

    def by_topic(self, pool: Pool) -> Floats:
        """A factor for each row of the pool."""
        places = self._gists.searchsorted(pool.gists)
        against = self._promise[places] * (self._gists[places] == pool.gists)
        factors: Floats = (1 - against / (against + pool.promise + 0.01)) ** self._strength
        return factors

    def by_words(self, words: Ids, ad: Reading) -> Floats:
        """A factor for each row of words."""
        tokens, own = self._reading.tokens[:-1], ad.tokens[:-1]
        unwanted = {*tokens["word"][~tokens["is_function_word"]].tolist()} - {*own["word"][own["seed"] >= 0].tolist()}
        # Unknown words are numbered afresh in each reading.
        known = [word for word in unwanted if word < self._word_count]
        return np.where(np.isin(words, known).any(axis=1), WITH_DISMISSED_WORD, 1).astype(np.float32)
