"""The current model at work: rank with a method, filter, then number."""

from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from itertools import chain, islice
from typing import Annotated

import msgspec

from keykin.access.grants import blocked_phrases, min_advertisers
from keykin.core.backend import Backend
from keykin.core.cache import Cache
from keykin.core.errors import UnavailableError
from keykin.core.records import DEFAULT_LIMIT, DEFAULT_METHOD, MAX_LIMIT, KeywordList, Language, LongText, Title
from keykin.suggest import reasons
from keykin.suggest.methods import Ranker, Sources, ranker
from keykin.suggest.model import MISSING, Model, Strings, model_folder
from keykin.suggest.neighbourhoods import Neighbourhoods
from keykin.suggest.privacy import Privacy
from keykin.suggest.types import Answer, Request, Rules, Suggestion
from keykin.text.keywords import Keyword, Negatives, parse_usable, positives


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


class Draft(msgspec.Struct, kw_only=True, gc=False):
    """An ad being edited. Keywords may still carry their match marks, and a leading `-` makes one a negative."""

    keywords: KeywordList = []
    title: Title | None = None
    description: LongText | None = None
    url: LongText | None = None
    accepted: KeywordList = []
    dismissed: KeywordList = []
    negatives: KeywordList = []
    rules: Rules = Rules()
    limit: Annotated[int, msgspec.Meta(ge=1, le=MAX_LIMIT)] | None = None
    language: Language = "en"

    def request(self) -> Request:
        parsed = parse_usable(self.keywords)
        return Request(
            keywords=list(dict.fromkeys([keyword.text for keyword in parsed if not keyword.negative])),
            title=self.title or "",
            description=self.description or "",
            accepted=self.accepted and positives(self.accepted),
            dismissed=self.dismissed and positives(self.dismissed),
            negatives=[keyword for keyword in parsed if keyword.negative] + parse_usable(self.negatives),
            rules=self.rules,
            limit=self.limit or DEFAULT_LIMIT,
            language=self.language,
            url=self.url or "",
        )


class _Current:
    def __init__(self, backend: Backend) -> None:
        self.folder = model_folder(backend)
        self.suggester: Suggester | None = None


def current_suggester(backend: Backend) -> Suggester | None:
    """For the newest model, or None before the first build."""
    current = backend.part(_Current)
    loaded = current.suggester
    if current.folder.current_version() != (loaded and loaded.info.version):
        model = current.folder.open_current()
        loaded = current.suggester = model and Suggester(model, backend.cache, min_advertisers(backend))
    return loaded


def built_suggester(backend: Backend) -> Suggester:
    if suggester := current_suggester(backend):
        return suggester
    raise UnavailableError("There is no model yet. Run `keykin import ads FILE`, then `keykin build`.")


def suggest(backend: Backend, request: Request, advertiser: str, method: str | None = None) -> Answer:
    """What this advertiser would be shown, outside any publishing session and without being logged."""
    suggester = built_suggester(backend)
    return suggester.suggest(method or suggester.default_method, request, advertiser, blocked_phrases(backend))


def is_newcomer(backend: Backend, advertiser: str) -> bool:
    """Whether the model has no ad or query of theirs."""
    return built_suggester(backend).privacy.viewer(advertiser).advertiser == MISSING


def allowed(suggestions: Iterable[Suggestion], request: Request, blocked: Set[str]) -> Iterator[Suggestion]:
    """Leave out what the ad has, what was dismissed, and what a negative, the editor or the operator would refuse."""
    taken = {*request.keywords, *request.dismissed}
    negatives = Negatives(request.negatives)
    rules = request.rules
    symbols = set(rules.forbidden_symbols)

    for suggestion in suggestions:
        keyword = suggestion.keyword
        if not (
            keyword in taken
            or (rules.max_length and len(keyword) > rules.max_length)
            or (rules.max_words and keyword.count(" ") >= rules.max_words)
            or (symbols and not symbols.isdisjoint(keyword))
            or (blocked and is_blocked(keyword, blocked))
            or (negatives and negatives.blocking(keyword))
        ):
            taken.add(keyword)
            yield suggestion


def is_blocked(keyword: str, blocked: Set[str]) -> bool:
    """Blocking "casino" also blocks "online casino" and "casino-night", but not "casinos"."""
    return bool(_as_negatives(frozenset(blocked)).blocking(keyword))


@lru_cache(4)
def _as_negatives(blocked: frozenset[str]) -> Negatives:
    return Negatives(Keyword(phrase, True, "phrase") for phrase in blocked)
