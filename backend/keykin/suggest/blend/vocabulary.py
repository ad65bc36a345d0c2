"""A corpus in terms of words and gists. Nothing here is a statistic, so all the folds of training share it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.suggest.blend.compiled import Keys
from keykin.suggest.blend.spelling import pack_spellings
from keykin.suggest.blend.words import WORD, trigrams, word_key
from keykin.suggest.corpus import Corpus
from keykin.suggest.types import Arrays, Ids
from keykin.text.keywords import fold

# A longer ad is cut into parts, so that no one ad makes a round or the build slow.
MAX_PART_KEYWORDS = 128
MAX_TEXT_WORDS = 64
MAX_PHRASE_WORDS = 5

Matrix = sp.csr_array


class Texts(NamedTuple):
    """Text t's words are words[starts[t] : starts[t + 1]], in order."""

    starts: NDArray[np.int64]
    words: Ids

    def rows(self) -> NDArray[np.int64]:
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    def matrix(self, word_count: int) -> Matrix:
        return incidence(self.rows(), self.words, (len(self.starts) - 1, word_count))


@dataclass(frozen=True)
class Vocabulary:
    """Words and gists are numbered in the order of their keys. Parts of ads are in the order of their owners."""

    corpus: Corpus
    words: list[str]
    word_keys: Keys
    gist_keys: Keys
    keyword_gist: Ids
    keywords: Texts
    queries: Texts
    gist_words: Matrix
    # The corpus's ad that each part comes from.
    source: NDArray[np.int64]
    owner: Ids
    part_keywords: Matrix
    part_gists: Matrix
    # The words of each part's title and description, and the gists that stand there as a phrase.
    text_words: Matrix
    text_gists: Matrix

    def arrays(self) -> Arrays:
        by_gist = np.lexsort((-self.corpus.advertiser_counts, self.keyword_gist))
        return {
            "word_keys": self.word_keys,
            "word_trigrams": np.fromiter(map(trigrams, self.words), np.int64, len(self.words)),
            "gist_keys": self.gist_keys,
            "keyword_gist": self.keyword_gist,
            "forms.starts": starts_of(self.keyword_gist, len(self.gist_keys)),
            "forms.ids": by_gist.astype(np.int32),
            **pack_rows("gist_words", self.gist_words),
            **pack_spellings(self.words),
        }


def make_vocabulary(corpus: Corpus) -> Vocabulary:
    # The most used keywords go first, as a word is shown in the form in which it is first met.
    popular = np.argsort(-corpus.advertiser_counts, kind="stable").tolist()
    numbers = dict(zip(dict.fromkeys(w for k in popular for w in WORD.findall(corpus.keywords[k])), count()))
    prose = (fold(f"{title} {text}") for title, text in zip(corpus.titles, corpus.descriptions, strict=True))
    spelt = [_split(texts, numbers) for texts in (corpus.keywords, corpus.queries, prose)]
    spellings = list(numbers)
    word_keys, first, word = np.unique(np.fromiter(map(word_key, spellings), np.int64), True, True)
    keywords, queries, texts = (Texts(starts, word.astype(np.int32)[words]) for starts, words in spelt)

    keyword_words = keywords.matrix(len(word_keys))
    gist_keys, example, keyword_gist = np.unique(keyword_words.astype(np.int64) @ word_keys, True, True)
    source, part_keywords = _parts(corpus)
    parts, used = part_keywords.nonzero()
    return Vocabulary(
        corpus=corpus,
        words=[spellings[number] for number in first],
        word_keys=word_keys,
        gist_keys=gist_keys,
        keyword_gist=keyword_gist.astype(np.int32),
        keywords=keywords,
        queries=queries,
        gist_words=keyword_words[example],
        source=source,
        owner=corpus.owner[source],
        part_keywords=part_keywords,
        part_gists=incidence(parts, keyword_gist[used], (len(source), len(gist_keys))),
        text_words=texts.matrix(len(word_keys))[source],
        text_gists=_phrases_in(texts, word_keys, gist_keys)[source],
    )


def incidence(rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int]) -> Matrix:
    """A matrix with 1 wherever a row and a column are paired, however often."""
    matrix = sp.csr_array((np.ones(len(rows), np.float32), (rows.astype(np.int32), columns.astype(np.int32))), shape)
    matrix.data[:] = 1
    return matrix


def only_columns(matrix: Matrix, columns: NDArray[np.bool_]) -> Matrix:
    """1 wherever the matrix has an entry in one of the marked columns."""
    rows, used = matrix.nonzero()
    return incidence(rows[columns[used]], used[columns[used]], matrix.shape)


def starts_of(rows: NDArray[Any], row_count: int) -> NDArray[np.int64]:
    """Where each row starts once its entries are together."""
    return np.concatenate(([0], np.bincount(rows, minlength=row_count).cumsum()))


def pack_rows(name: str, matrix: Matrix) -> Arrays:
    return {f"{name}.starts": matrix.indptr.astype(np.int64), f"{name}.ids": matrix.indices.astype(np.int32)}


def _split(texts: Iterable[str], numbers: dict[str, int]) -> Texts:
    starts, words = [0], []
    for text in texts:
        words += [numbers.setdefault(word, len(numbers)) for word in islice(WORD.findall(text), MAX_TEXT_WORDS)]
        starts.append(len(words))
    return Texts(np.array(starts), np.array(words, np.int32))


def _parts(corpus: Corpus) -> tuple[NDArray[np.int64], Matrix]:
    """The ads by owner, each long one cut into equal parts."""
    order = np.argsort(corpus.owner, kind="stable")
    ads = corpus.ads[order]
    sizes = np.diff(ads.indptr)
    pieces = -(-sizes // MAX_PART_KEYWORDS)
    ad = np.arange(len(order)).repeat(pieces)
    piece = np.arange(len(ad)) - (pieces.cumsum() - pieces)[ad]
    starts = np.append(ads.indptr[ad] + sizes[ad] * piece // pieces[ad], ads.nnz).astype(np.int32)
    return order[ad], sp.csr_array((ads.data, ads.indices, starts), (len(ad), ads.shape[1]))


def _phrases_in(texts: Texts, word_keys: Keys, gist_keys: Keys) -> Matrix:
    shape = len(texts.starts) - 1, len(gist_keys)
    # The running sum overflows, but differences of it are still right.
    running, text = np.concatenate(([0], word_keys[texts.words].cumsum())), texts.rows()
    rows, columns = [], []
    for length in range(1, MAX_PHRASE_WORDS + 1):
        first = np.flatnonzero(np.arange(len(text)) + length <= texts.starts[text + 1])
        keys = running[first + length] - running[first]
        gists = gist_keys.searchsorted(keys)
        found = gist_keys.take(gists, mode="clip") == keys
        rows.append(text[first[found]])
        columns.append(gists[found])
    return incidence(np.concatenate(rows), np.concatenate(columns), shape)
