"""The current model at work: rank with a method, filter, add the figures, sort, then number."""

from collections.abc import Iterable, Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from itertools import chain, islice
from typing import Annotated

import msgspec
import numpy as np

from keykin.access.grants import blocked_phrases, min_advertisers
from keykin.core.backend import Backend
from keykin.core.cache import Cache
from keykin.core.errors import UnavailableError
from keykin.core.records import DEFAULT_LIMIT, DEFAULT_METHOD, MAX_LIMIT, KeywordList, Language, LongText, Title
from keykin.core.settings import RewriteSettings, from_environment
from keykin.suggest import reasons
from keykin.suggest.account import Accounts
from keykin.suggest.figures import Figures, has_figures, in_order
from keykin.suggest.legacy.thesaurus import Thesaurus, pack_thesaurus, thesaurus_files
from keykin.suggest.methods import BuildOptions, Ranker, Sources, ranker
from keykin.suggest.model import MISSING, Model, Strings, model_folder
from keykin.suggest.neighbourhoods import EDGE, Neighbourhoods
from keykin.suggest.privacy import Privacy
from keykin.suggest.types import Answer, Request, Rules, Sort, Suggestion
from keykin.text.encoder import Encoder
from keykin.text.keywords import Keyword, Negatives, parse_usable, positives
from keykin.text.meanings import Lexicon
from keykin.text.phrases import gist_of

NO_ADS = "0-0"
FIRST_PLACES, MOST_KNOWN = 10, 2


class Suggester:
    def __init__(self, model: Model, cache: Cache, min_advertisers: int, lexicon: Lexicon | None = None) -> None:
        self.info, arrays = model.info, model.arrays
        self.privacy = Privacy(arrays, min_advertisers)
        texts = Strings(arrays, "keywords"), Strings(arrays, "queries")
        self.sources = Sources(model, *texts, Neighbourhoods(model, cache), Accounts(arrays), lexicon or Lexicon())
        self.default_method = DEFAULT_METHOD if DEFAULT_METHOD in self.info.methods else self.info.methods[0]
        self._figures = Figures(arrays) if has_figures(arrays) else None
        self._rankers: dict[str, Ranker] = {}

    def suggest(self, method: str, request: Request, advertiser: str, blocked: Set[str] = frozenset()) -> Answer:
        if self.info.version == NO_ADS and method not in self.info.methods:
            return Answer([], reasons.NO_MODEL[request.language])
        viewer = self.privacy.viewer(advertiser)
        ranking = self._ranker(method).rank(request, viewer)
        proposed = iter(ranking.suggestions)
        first = list(islice(proposed, 1))
        rows = allowed(chain(first, proposed), request, blocked)
        if unwanted := self.sources.accounts.of(viewer.advertiser).unwanted_gists:
            rows = (row for row in rows if gist_of(row.keyword) not in unwanted)
        suggestions = list(islice(_new_first(rows), request.limit))
        for suggestion in suggestions if method == "blend" and len(self.sources.queries) else ():
            if (query := self.sources.queries.find(suggestion.keyword)) != MISSING:
                suggestion.searches = int(viewer.searches[query]) or None
        if self._figures:
            self._figures.attach(suggestions, advertiser, request.language)
        # Before they are numbered, so that a rank is the place at which the idea is seen.
        if request.sort:
            suggestions = in_order(suggestions, request.sort)
        for rank, suggestion in enumerate(suggestions, 1):
            suggestion.rank = rank
        if blocked:
            for suggestion in suggestions:
                suggestion.sense, suggestion.theme = (
                    _cleared(one, blocked) for one in (suggestion.sense, suggestion.theme)
                )
        if suggestions:
            understood = [one for one in ranking.understood if not (blocked and is_blocked(one.meaning, blocked))]
            return Answer(suggestions, understood=understood)
        why = reasons.ALL_FILTERED if first else reasons.NOTHING_RELATED if request.keywords else reasons.NO_KEYWORDS
        return Answer([], why[request.language])

    def warm_up(self) -> None:
        """Run each method once, so that no advertiser's round pays for loading or compiling it."""
        keywords = self.sources.keywords
        request = Request([keywords[0]] if len(keywords) else [], title="warm up")
        # Not on this thread, which would wait for the encoder's download.
        with ThreadPoolExecutor(1) as beside:
            list(beside.map(lambda method: self.suggest(method, request, ""), self.info.methods))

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
    sort: Sort | None = None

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
            sort=self.sort,
        )


def open_lexicon(backend: Backend) -> Lexicon:
    """One a process: `backend.part(open_lexicon)`."""
    thesaurus = cache(lambda: Thesaurus(pack_thesaurus(thesaurus_files(backend.settings.thesaurus))))
    return Lexicon(Encoder(from_environment(RewriteSettings).rewrite_encoder), lambda word: thesaurus().related(word))


class _Current:
    def __init__(self, backend: Backend) -> None:
        self.folder = model_folder(backend)
        self.loaded: tuple[object, Suggester | None] = (), None


def current_suggester(backend: Backend) -> Suggester | None:
    """For the newest model, or None before this release's first build."""
    current = backend.part(_Current)
    state = current.folder.current_version(), min_advertisers(backend)
    if state != current.loaded[0]:
        model = current.folder.open_current()
        current.loaded = state, model and Suggester(model, backend.cache, state[1], backend.part(open_lexicon))
    return current.loaded[1]


def built_suggester(backend: Backend) -> Suggester:
    """Before the first build, one that knows no ads and composes ideas from the ad alone."""
    return current_suggester(backend) or backend.part(_without_ads)


def _without_ads(backend: Backend) -> Suggester:
    from keykin.suggest.build import build_model
    from keykin.suggest.corpus import gather

    model = build_model(gather([]), BuildOptions(), ["blend"])
    no_graph = {"graph.starts": np.zeros(1, np.int64), "graph.edges": np.empty(0, EDGE)}
    model = Model(msgspec.structs.replace(model.info, version=NO_ADS), {**model.arrays, **no_graph})
    return Suggester(model, Cache(None), min_advertisers(backend), backend.part(open_lexicon))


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
    negatives = Negatives(request.negatives) or None
    rules = request.rules
    max_length, max_words, symbols = rules.max_length, rules.max_words, set(rules.forbidden_symbols)

    for suggestion in suggestions:
        keyword = suggestion.keyword
        if not (
            keyword in taken
            or (max_length and len(keyword) > max_length)
            or (max_words and keyword.count(" ") >= max_words)
            or (symbols and not symbols.isdisjoint(keyword))
            or (blocked and is_blocked(keyword, blocked))
            or (negatives and negatives.blocking(keyword))
        ):
            taken.add(keyword)
            yield suggestion


def _new_first(rows: Iterator[Suggestion]) -> Iterator[Suggestion]:
    """Keywords that the account already has take at most two of the first ten places. The rest follow those ten."""
    first: list[Suggestion] = []
    held: list[Suggestion] = []
    known = 0
    for row in rows:
        if row.already_in and known == MOST_KNOWN:
            held.append(row)
            continue
        first.append(row)
        known += bool(row.already_in)
        if len(first) == FIRST_PLACES:
            for later in held:
                later.score = row.score
            return chain(first, held, rows)
    return iter(first)


def is_blocked(keyword: str, blocked: Set[str]) -> bool:
    """Blocking "casino" also blocks "online casino" and "casino-night", but not "casinos"."""
    return bool(_as_negatives(frozenset(blocked)).blocking(keyword))


def _cleared(label: str | None, blocked: Set[str]) -> str | None:
    """A heading of the list without the keywords in it that are blocked."""
    return label and (", ".join(part for part in label.split(", ") if not is_blocked(part, blocked)) or None)


@lru_cache(4)
def _as_negatives(blocked: frozenset[str]) -> Negatives:
    return Negatives(Keyword(phrase, True, "phrase") for phrase in blocked)
