"""Section 5 of the paper: queries and known keywords that contain a typed keyword, and its thesaurus entry."""

from collections.abc import Iterable, Iterator
from itertools import islice

from keykin.core.progress import Progress
from keykin.core.records import Language
from keykin.suggest.corpus import Corpus
from keykin.suggest.legacy.containing import Phrases, Seeds, pack_phrases
from keykin.suggest.legacy.thesaurus import Thesaurus, pack_thesaurus, thesaurus_files
from keykin.suggest.methods import BuildOptions, Sources
from keykin.suggest.privacy import Viewer
from keykin.suggest.reasons import CONTAINS, Wording, searched, usage
from keykin.suggest.types import Arrays, Ranking, Request, Suggestion

# Rules that refuse nearly everything must not make a round read a whole query log.
MAX_PROPOSED = 20_000

_RELATED: Wording = {"en": "related to “{}” in the thesaurus", "pt": "relacionada com “{}” no dicionário de sinónimos"}


class Ranker:
    def __init__(self, sources: Sources) -> None:
        arrays = sources.model.arrays
        self._queries = Phrases(arrays, "legacy.queries", sources.queries)
        self._keywords = Phrases(arrays, "legacy.keywords", sources.keywords)
        self._thesaurus = Thesaurus(arrays)

    def rank(self, request: Request, viewer: Viewer) -> Ranking:
        return Ranking(islice(self._ranked(request, viewer), MAX_PROPOSED))

    def _ranked(self, request: Request, viewer: Viewer) -> Iterator[Suggestion]:
        """The paper does not say how its sources were merged. Taking turns keeps a query log from burying the rest."""
        accepted, language = set(request.accepted), request.language
        typed = [keyword for keyword in request.keywords if keyword not in accepted]
        seeds = Seeds(typed)
        queries = (
            Suggestion(text, 0, CONTAINS[language].format(seed, searched(count, language)), searches=count)
            for text, seed, count in self._queries.containing(seeds, viewer.searches, viewer.searches)
        )
        keywords = (
            Suggestion(text, 0, CONTAINS[language].format(seed, usage(count, language)))
            for text, seed, count in self._keywords.containing(seeds, viewer.sees, viewer.advertiser_counts)
        )
        related = _in_turns(self._related(seed, language) for seed in typed)

        listed = set(typed)
        for place, suggestion in enumerate(_in_turns(_new(source, listed) for source in (queries, keywords, related))):
            suggestion.score = round(1 / (place + 1), 6)
            yield suggestion

    def _related(self, seed: str, language: Language) -> Iterator[Suggestion]:
        """The ads are not consulted: leaving out a word because somebody bids on it would tell on them."""
        for term in self._thesaurus.related(seed):
            yield Suggestion(term, 0, _RELATED[language].format(seed))


def _new(suggestions: Iterator[Suggestion], listed: set[str]) -> Iterator[Suggestion]:
    for suggestion in suggestions:
        if suggestion.keyword not in listed:
            listed.add(suggestion.keyword)
            yield suggestion


def _in_turns(sources: Iterable[Iterator[Suggestion]]) -> Iterator[Suggestion]:
    """The first of each source, then the second of each, and so on."""
    while sources:
        unfinished = []
        for source in sources:
            if suggestion := next(source, None):
                unfinished.append(source)
                yield suggestion
        sources = unfinished


def build(corpus: Corpus, _built: Arrays, options: BuildOptions, _progress: Progress) -> Arrays:
    return {
        **pack_thesaurus(thesaurus_files(options.thesaurus)),
        **pack_phrases("legacy.keywords", corpus.keywords),
        **pack_phrases("legacy.queries", corpus.queries),
    }
