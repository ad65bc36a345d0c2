"""Index the ads, and fit the ranker: ads are withheld, begun anew with a few keywords, and asked for the rest."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from keykin.core.progress import Progress
from keykin.core.records import DEFAULT_ADVERTISER
from keykin.suggest.blend.context import Context
from keykin.suggest.blend.features import Features
from keykin.suggest.blend.index import Index, View
from keykin.suggest.blend.indexing import make_index
from keykin.suggest.blend.market import Market
from keykin.suggest.blend.network import Example, fit
from keykin.suggest.blend.pool import make_pool
from keykin.suggest.blend.sources import SOURCES
from keykin.suggest.blend.sources.searches import pack_searches
from keykin.suggest.blend.vocabulary import Vocabulary, incidence, make_vocabulary
from keykin.suggest.corpus import Corpus
from keykin.suggest.methods import BuildOptions
from keykin.suggest.model import MISSING, pack_strings
from keykin.suggest.privacy import Viewer, view_of_keywords
from keykin.suggest.types import Arrays, Request
from keykin.text.phrases import FUNCTION_WORDS, gist_of, word_key
from keykin.text.words import WORD, lowered

FOLDS = 5
# With more keywords in all the ads than this, one fold gives examples enough.
MANY_KEYWORDS = 400_000
MIN_ADS, MIN_EXAMPLES, MAX_EXAMPLES = 300, 600, 3000
# Most advertisers are withheld whole, as newcomers. These lose one ad in five, so the rest of theirs can help.
RETURNING_SHARE = 0.3
# How an ad begins: the chance of each number of typed keywords, and of having no text yet.
TYPED = {0: 0.06, 1: 0.3, 2: 0.24, 3: 0.2, 5: 0.1, 8: 0.06, 16: 0.04}
WITHOUT_TEXT = 0.2


def build_arrays(corpus: Corpus, options: BuildOptions, progress: Progress) -> Arrays:
    vocabulary = make_vocabulary(corpus)
    arrays = dict(vocabulary.arrays())
    progress(0.1)
    everything = np.ones(len(vocabulary.owner), bool)
    index = make_index(vocabulary, everything, corpus.shared(options.min_advertisers), options.min_advertisers)
    progress(0.2)
    random = np.random.default_rng(options.seed)
    examples: list[Example] = []
    # Whether there were examples enough to trust the ranker for newcomers, and for advertisers with ads.
    telling = np.zeros(2, np.int64)
    for has_ads, example in Trials(vocabulary, arrays, index["word_advertisers"], options, random).examples():
        examples.append(example)
        telling[int(has_ads)] += example.chosen.any()
        if len(examples) % 200 == 0:
            progress(0.2 + 0.7 * len(examples) / MAX_EXAMPLES)
    arrays["fitted"] = telling >= MIN_ADS // 2
    if arrays["fitted"].any():
        arrays |= {f"network.{name}": weights for name, weights in fit(examples, random)._asdict().items()}
    return {**arrays, **index, **pack_searches(corpus)}


class Trials:
    """Words that are not shared are replaced by codes first, so their spelling cannot reach the ranker's weights."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        fixed: Arrays,
        users: NDArray[np.int32],
        options: BuildOptions,
        random: np.random.Generator,
    ) -> None:
        self._vocabulary, self._corpus, self._options, self._random = vocabulary, vocabulary.corpus, options, random
        is_open = (users >= options.min_advertisers) | (len(np.unique(vocabulary.owner)) == 1)
        self._codes = {word: _code(number) for number, word in enumerate(vocabulary.words) if not is_open[number]}
        self._fixed = fixed

    def examples(self) -> Iterator[tuple[bool, Example]]:
        """Each with whether its advertiser had other ads to draw on."""
        vocabulary, corpus, random, owner = self._vocabulary, self._corpus, self._random, self._vocabulary.owner
        usable = np.diff(vocabulary.part_gists.indptr) > 1
        ad_count = len(np.unique(vocabulary.source[usable]))
        if ad_count < MIN_ADS:
            return
        self._fixed = {
            **self._fixed,
            **pack_strings("words", [self._codes.get(word, word) for word in vocabulary.words]),
        }
        advertisers = len(corpus.advertisers)
        returning = (random.random(advertisers) < RETURNING_SHARE) | (len(np.unique(owner)) <= FOLDS)
        ad_folds = random.integers(FOLDS, size=len(corpus.owner))[vocabulary.source]
        folds = np.where(returning[owner], ad_folds, random.integers(FOLDS, size=advertisers)[owner])
        used_folds = 1 if corpus.ads.nnz > MANY_KEYWORDS else FOLDS
        wanted = min(MAX_EXAMPLES, max(ad_count, MIN_EXAMPLES)) // used_folds
        # A large account gives more examples than a small one, but far fewer than its share of the ads.
        appeal = usable * np.maximum(np.bincount(owner, usable), 1)[owner] ** -0.8
        for fold in np.argsort(-np.bincount(folds, appeal, FOLDS))[:used_folds]:
            if len(withheld := np.flatnonzero((folds == fold) & usable)):
                count = min(wanted, 2 * FOLDS * len(withheld))
                parts = np.sort(random.choice(withheld, count, p=appeal[withheld] / appeal[withheld].sum()))
                yield from self._fold(folds != fold, parts)

    def _fold(self, kept: NDArray[np.bool_], parts: NDArray[np.int64]) -> Iterator[tuple[bool, Example]]:
        vocabulary, corpus, least = self._vocabulary, self._corpus, self._options.min_advertisers
        rows, keywords = vocabulary.part_keywords[kept].nonzero()
        owners = vocabulary.owner[kept][rows]
        owned = incidence(owners, keywords, corpus.owned.shape)
        vouches = corpus.vouching(least)[vocabulary.source[kept]][rows]
        counts = incidence(owners[vouches], keywords[vouches], corpus.owned.shape).sum(axis=0).astype(np.int32)
        index = Index({**self._fixed, **make_index(vocabulary, kept, counts >= least, least)}, self._keyword)

        def market_of(advertiser: int) -> Market:
            own = (
                owned.indices[owned.indptr[advertiser] : owned.indptr[advertiser + 1]]
                if advertiser != MISSING
                else owned.indices[:0]
            )
            is_named = advertiser != MISSING and corpus.advertisers[advertiser] != DEFAULT_ADVERTISER
            sees, others = view_of_keywords(counts, least, own, own if is_named else own[:0])
            return Market(View(index, Viewer(advertiser, sees, others, np.zeros(0, np.int64), own, is_named, least)))

        newcomer, last = market_of(MISSING), None
        for part in parts.tolist():
            advertiser = int(vocabulary.owner[part])
            has_ads = bool(owned.indptr[advertiser + 1] > owned.indptr[advertiser])
            if has_ads and (last is None or last.view.viewer.advertiser != advertiser):
                last = market_of(advertiser)
            example = self._example(part, last if has_ads and last else newcomer)
            if len(example.chosen):
                yield has_ads, example

    def _example(self, part: int, market: Market) -> Example:
        vocabulary, corpus, random = self._vocabulary, self._corpus, self._random
        ad, starts = vocabulary.source[part], vocabulary.part_keywords.indptr
        keywords = random.permutation(vocabulary.part_keywords.indices[starts[part] : starts[part + 1]])
        texts = ("", "") if random.random() < WITHOUT_TEXT else (corpus.titles[ad], corpus.descriptions[ad])
        typed = max(min(random.choice(list(TYPED), p=list(TYPED.values())), len(keywords) // 2), not texts[0])
        request = Request(
            list(map(self._keyword, keywords[:typed].tolist())), self._masked(texts[0]), self._masked(texts[1])
        )
        context = Context(request, market, self._options.lexicon, is_fitted=True)
        pool = make_pool(context, {name: source.find(context) for name, source in SOURCES.items()})
        whole_ad = corpus.ads.indices[corpus.ads.indptr[ad] : corpus.ads.indptr[ad + 1]]
        chosen = np.isin(pool.gists, vocabulary.keyword_gist[whole_ad])
        if pool.words:
            answers = {gist_of(self._keyword(keyword)) for keyword in whole_ad[:1000].tolist()}
            chosen[: len(pool.words)] |= np.array([gist in answers for gist in pool.words])
        return Example(np.ascontiguousarray(Features(context, pool).table.T), chosen)

    def _keyword(self, keyword: int) -> str:
        return self._masked(self._corpus.keywords[keyword])

    def _masked(self, text: str) -> str:
        def code(match: re.Match[str]) -> str:
            found = None if match[0].lower() in FUNCTION_WORDS else self._codes.get(word_key(lowered(match[0])))
            return match[0] if found is None else found.capitalize() if match[0][0].isupper() else found

        return WORD.sub(code, text)


def _code(number: int) -> str:
    """Letters only, as a name has, but no language's word or plural."""
    return "qx" + str(number).translate(str.maketrans("0123456789", "bcdfghjkmp")) + "q"
