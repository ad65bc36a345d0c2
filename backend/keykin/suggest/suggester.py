"""One model at work: rank with a method, filter, then number."""

from collections.abc import Set
from itertools import chain, islice

from keykin.cache import Cache
from keykin.errors import UnavailableError
from keykin.suggest import reasons
from keykin.suggest.filters import allowed
from keykin.suggest.methods import Ranker, Sources, ranker
from keykin.suggest.model import Model
from keykin.suggest.names import DEFAULT_METHOD
from keykin.suggest.neighbourhoods import Neighbourhoods
from keykin.suggest.privacy import Privacy
from keykin.suggest.strings import Strings
from keykin.suggest.types import Answer, Request


class Suggester:
    def __init__(self, model: Model, cache: Cache, min_advertisers: int) -> None:
        self.info = model.info
        self.privacy = Privacy(model.arrays, min_advertisers)
        self.sources = Sources(
            model, Strings(model.arrays, "keywords"), Strings(model.arrays, "queries"), Neighbourhoods(model, cache)
        )
        self.default_method = DEFAULT_METHOD if DEFAULT_METHOD in self.info.methods else self.info.methods[0]
        self._rankers: dict[str, Ranker] = {}

    def suggest(self, method: str, request: Request, advertiser: str, blocked: Set[str] = frozenset()) -> Answer:
        ranking = self._ranker(method).rank(request, self.privacy.viewer(advertiser))
        proposed = iter(ranking.suggestions)
        first = list(islice(proposed, 1))
        suggestions = list(islice(allowed(chain(first, proposed), request, blocked), request.limit))
        for rank, suggestion in enumerate(suggestions, 1):
            suggestion.rank = rank
        if suggestions:
            return Answer(suggestions, understood=list(ranking.understood))
        why = reasons.ALL_FILTERED if first else reasons.NOTHING_RELATED if request.keywords else reasons.NO_KEYWORDS
        return Answer([], why[request.language])

    def warm_up(self) -> None:
        """Run each method once, so that no advertiser's round pays for loading or compiling it."""
        keywords = self.sources.keywords
        request = Request([keywords[0]] if len(keywords) else [], title="warm up")
        for method in self.info.methods:
            self.suggest(method, request, "")

    def _ranker(self, method: str) -> Ranker:
        if method not in self._rankers:
            if method not in self.info.methods:
                raise UnavailableError(f"The model was built without {method}. Run `keykin build` with no --only.")
            self._rankers[method] = ranker(method, self.sources)
        return self._rankers[method]
