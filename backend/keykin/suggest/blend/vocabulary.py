"""A corpus in terms of words and gists. Both are numbered as they are first met, so nothing hangs on a spelling."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.suggest.blend.index import word_codes
from keykin.suggest.corpus import Corpus
from keykin.suggest.model import pack_strings
from keykin.suggest.types import Arrays, Ids
from keykin.text.keywords import fold
from keykin.text.phrases import FUNCTION_WORDS, word_key
from keykin.text.places import find_places
from keykin.text.words import WORD

# A longer ad is searched in parts, so that no one ad makes a round or the build slow.
MAX_PART_KEYWORDS = 128
MAX_KEYWORD_WORDS, MAX_TEXT_WORDS, MAX_PHRASE_WORDS = 12, 64, 5

Matrix = sp.csr_array


class Texts(NamedTuple):
    """Text t's words are words[starts[t] : starts[t + 1]], in order and without function words."""

    starts: NDArray[np.int64]
    words: Ids

    def rows(self) -> NDArray[np.int64]:
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))

    def matrix(self, word_count: int) -> Matrix:
        return incidence(self.rows(), self.words, (len(self.starts) - 1, word_count))


@dataclass(frozen=True)
class Vocabulary:
    """Nothing here is a statistic, so all the folds of training share it. Parts are in the order of their owners."""

    corpus: Corpus
    words: list[str]
    keywords: Texts
    keyword_gist: Ids
    gist_words: Matrix
    # Each gist's code is the sum of its words' codes.
    gist_codes: NDArray[np.int64]
    # The corpus's ad that each part comes from.
    source: NDArray[np.int64]
    owner: Ids
    part_keywords: Matrix
    part_gists: Matrix
    # The words of each part's title and description, and the gists that stand there as a phrase.
    text_words: Matrix
    text_gists: Matrix

    def arrays(self) -> Arrays:
        by_code, corpus = self.gist_codes.argsort(), self.corpus
        return {
            **pack_strings("words", self.words),
            "gist_codes": self.gist_codes[by_code],
            "gist_by_code": by_code.astype(np.int32),
            "keyword_gist": self.keyword_gist,
            "has_place": np.array(
                [any(find_places(text.split()[:MAX_KEYWORD_WORDS])) for text in corpus.keywords], bool
            ),
            "forms.starts": starts_of(self.keyword_gist, len(by_code)),
            "forms.ids": np.lexsort((-corpus.advertiser_counts(1), self.keyword_gist)).astype(np.int32),
            **pack_rows("gist_words", self.gist_words),
            **pack_rows("ad_keywords", corpus.ads),
        }

    def word_users(self, parts: NDArray[np.bool_]) -> Matrix:
        """Advertiser by word, from the keywords and text of these parts."""
        rows, words = (self.part_gists[parts] @ self.gist_words + self.text_words[parts]).nonzero()
        return incidence(self.owner[parts][rows], words, (len(self.corpus.advertisers), len(self.words)))


def make_vocabulary(corpus: Corpus) -> Vocabulary:
    numbers: dict[str, int] = {}
    keywords = _split(corpus.keywords, numbers, MAX_KEYWORD_WORDS)
    prose = (fold(f"{title} {text}") for title, text in zip(corpus.titles, corpus.descriptions, strict=True))
    texts = _split(prose, numbers, MAX_TEXT_WORDS)
    codes, keyword_words = word_codes(np.arange(len(numbers))), keywords.matrix(len(numbers))
    gist_codes, example, by_code = np.unique(keyword_words.astype(np.int64) @ codes, True, True)
    order = example.argsort()
    keyword_gist = order.argsort()[by_code].astype(np.int32)
    source, part_keywords = _parts(corpus)
    parts, used = part_keywords.nonzero()
    return Vocabulary(
        corpus=corpus,
        words=list(numbers),
        keywords=keywords,
        keyword_gist=keyword_gist,
        gist_words=keyword_words[example[order]],
        gist_codes=gist_codes[order],
        source=source,
        owner=corpus.owner[source],
        part_keywords=part_keywords,
        part_gists=incidence(parts, keyword_gist[used], (len(source), len(order))),
        text_words=texts.matrix(len(numbers))[source],
        text_gists=_phrases_in(texts, codes, gist_codes)[:, order][source],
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


def _split(texts: Iterable[str], numbers: dict[str, int], most: int) -> Texts:
    starts, words = [0], []
    for text in texts:
        found = WORD.findall(text)
        kept = islice([word for word in found if word not in FUNCTION_WORDS] or found, most)
        words += [numbers.setdefault(word_key(word), len(numbers)) for word in kept]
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


def _phrases_in(texts: Texts, codes: NDArray[np.int64], sorted_codes: NDArray[np.int64]) -> Matrix:
    # The running sum overflows, but differences of it are still right.
    running, text = np.concatenate(([0], codes[texts.words].cumsum())), texts.rows()
    rows, columns = [], []
    for length in range(1, MAX_PHRASE_WORDS + 1):
        first = np.flatnonzero(np.arange(len(text)) + length <= texts.starts[text + 1])
        wanted = running[first + length] - running[first]
        gists = sorted_codes.searchsorted(wanted)
        found = sorted_codes.take(gists, mode="clip") == wanted
        rows.append(text[first[found]])
        columns.append(gists[found])
    return incidence(np.concatenate(rows), np.concatenate(columns), (len(texts.starts) - 1, len(sorted_codes)))
