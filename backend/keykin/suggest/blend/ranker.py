"""One round of `blend`: read the ad, find candidates, score them, and put them into words as they are asked for."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from keykin.core.progress import Progress
from keykin.suggest.blend.candidates import find_pool, shortlist
from keykin.suggest.blend.compiled import Floats
from keykin.suggest.blend.dismissals import Dismissals
from keykin.suggest.blend.index import PREFIX, Index
from keykin.suggest.blend.merging import with_searches
from keykin.suggest.blend.network import Network, built_in
from keykin.suggest.blend.reading import Reader, Reading
from keykin.suggest.blend.rows import Forms, RowWriter, meanings
from keykin.suggest.blend.scoring import ranked
from keykin.suggest.blend.searches import Searches
from keykin.suggest.blend.senses import find_senses
from keykin.suggest.blend.sight import Sight, Sights
from keykin.suggest.methods import BuildOptions, Sources
from keykin.suggest.model import MISSING
from keykin.suggest.privacy import Viewer
from keykin.suggest.types import Arrays, Ids, Ranking, Request, Suggestion

if TYPE_CHECKING:
    from keykin.suggest.corpus import Corpus

MAX_GRAPH_SEEDS = 8


class Ranker:
    def __init__(self, sources: Sources) -> None:
        arrays = {name.removeprefix(PREFIX): a for name, a in sources.model.arrays.items() if name.startswith(PREFIX)}
        self._sources = sources
        self._index = Index(arrays)
        self._sights = Sights(self._index, sources.model.arrays)
        self._reader = Reader(self._index)
        self._searches = Searches(self._index, sources.queries)
        fitted = Network(*(arrays[f"network.{name}"] for name in Network._fields))
        # For a newcomer, and for an advertiser who has ads.
        self._networks = [fitted if is_fitted else built_in() for is_fitted in arrays["fitted"]]

    def rank(self, request: Request, viewer: Viewer) -> Ranking:
        index, sight = self._index, self._sights.of(viewer)
        forms = Forms(index, self._sources.keywords, viewer)
        reading = self._reader.read(request, sight, partial(self._searches.has_word, viewer=viewer))
        rows = self._rows(request, viewer, sight, forms, reading)
        if not self._searches.is_empty:
            rows = with_searches(rows, index, self._searches, reading, sight, viewer, request)
        return Ranking(rows, meanings(index, forms, sight, reading.seeds))

    def _rows(
        self, request: Request, viewer: Viewer, sight: Sight, forms: Forms, reading: Reading
    ) -> Iterator[Suggestion]:
        pool = find_pool(self._index, reading, sight, self._edges(viewer, forms, reading))
        # Words that lead nowhere may be nonsense, and so would be any phrase made of them.
        if not len(pool.gists) or (pool.gists.max() == MISSING and not self._knows_a_word(reading, sight)):
            return iter(())
        index, writer = self._index, RowWriter(self._index, forms, request, reading, pool)
        dismissals = Dismissals(index, self._reader, sight, request.dismissed) if request.dismissed else None
        network = self._networks[bool(sight.own_ads)]
        batches = ranked(network, reading, pool, shortlist(index, reading, sight, pool), dismissals)
        rows, scores = next(batches)
        senses = self._senses(request, sight, forms, reading, pool.gists.take(rows))
        return chain(writer.write(rows, scores, senses), (row for rest in batches for row in writer.write(*rest, {})))

    def _edges(self, viewer: Viewer, forms: Forms, reading: Reading) -> tuple[Ids, Floats]:
        seeds = [forms.keyword(seed.gist) for seed in reading.seeds if seed.gist != MISSING][-MAX_GRAPH_SEEDS:]
        edges = self._sources.neighbourhoods.of(seeds, viewer)
        return self._index.keyword_gist.take(edges["id"]), edges["score"].copy()

    def _knows_a_word(self, reading: Reading, sight: Sight) -> bool:
        words = reading.tokens[:-1]["word"][~reading.tokens[:-1]["is_function_word"]]
        return bool(sight.words[words[words < self._index.word_count]].any())

    def _senses(self, request: Request, sight: Sight, forms: Forms, reading: Reading, gists: Ids) -> dict[int, str]:
        """A second keyword, a second word or a title has already chosen the sense."""
        if len(request.keywords) != 1 or len(reading.tokens) != 2 or reading.seeds[0].gist == MISSING:
            return {}
        senses = find_senses(self._index, sight, reading.seeds[0].gist, gists)
        labels = [", ".join(map(forms.text, sense[:2])) for sense in senses]
        return {gist: label for label, sense in zip(labels, senses, strict=True) for gist in sense}


def build(corpus: "Corpus", built: Arrays, options: BuildOptions, progress: Progress) -> Arrays:
    from keykin.suggest.blend.build import build as build_blend

    return build_blend(corpus, built, options, progress)
