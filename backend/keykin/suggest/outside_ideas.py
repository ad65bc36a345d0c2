"""Give a request its ideas from the landing page, from what people type, and from a language model.

A round takes what has arrived and starts the rest in the background. A command waits for all of it.
"""

import hashlib
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from queue import SimpleQueue
from typing import Literal, NamedTuple

import msgspec

from keykin.ads.store.ads import changing
from keykin.ads.store.documents import save_documents
from keykin.core.backend import Backend
from keykin.core.cache import SingleFlight
from keykin.core.errors import AllowanceError, UnavailableError
from keykin.core.progress import Steps
from keykin.core.records import Document, Language
from keykin.core.routes.metrics import Allowances
from keykin.outside.completions import Completions, RelatedSearches
from keykin.outside.landing_page import PAGE_PROBLEMS, PAGE_SECONDS, PageError, fetch_page
from keykin.outside.language_model import LanguageModel, describe
from keykin.outside.page_keywords import page_keywords
from keykin.outside.store import claim_lookup, finish_lookup, read_lookups
from keykin.suggest.reasons import Wording
from keykin.suggest.types import OutsideIdea, Request
from keykin.text.keywords import positives

Source = Literal["page", "completion", "related", "model"]

_THREADS = {"page": 4, "completion": 2, "related": 2, "model": 2, "documents": 1}
_MOST_WAITING = 6  # For one advertiser and one source.
_LONGEST_QUEUE_SECONDS = 30
_PAGE_FRESH_SECONDS, _FRESH_SECONDS, _RETRY_SECONDS = 900, 24 * 3600, 15
_MOST_SEEDS, _MOST_TOLD, _MOST_IDEAS = 3, 10, 30

_STEPS = {
    "page": "Reading the page",
    "completion": "Asking for completions",
    "related": "Asking for related searches",
    "model": "Asking the language model",
}
_PROBLEMS: dict[str, Wording] = PAGE_PROBLEMS | {
    "page": {"en": "The page cannot be read right now.", "pt": "Não é possível ler a página agora."},
    "completion": {
        "en": "Search completions are not available right now.",
        "pt": "As sugestões de pesquisa não estão disponíveis agora.",
    },
    "related": {
        "en": "Related searches are not available right now.",
        "pt": "As pesquisas relacionadas não estão disponíveis agora.",
    },
    "model": {
        "en": "The language model is not available right now.",
        "pt": "O modelo de linguagem não está disponível agora.",
    },
    "method": {
        "en": "The method in use here takes no ideas from pages.",
        "pt": "O método em uso aqui não tira ideias de páginas.",
    },
}

_log = logging.getLogger("keykin")


class Lookup(NamedTuple):
    source: Source
    question: str  # A URL, a keyword, or the ad as the model is told it.
    id: str


class Outcome(msgspec.Struct, omit_defaults=True):
    ideas: list[OutsideIdea] = []
    problem: str | None = None


class Gathered(NamedTuple):
    """The ids of the look-ups that are still under way, and why others brought nothing."""

    awaited: list[str]
    problems: list[str]


class Arrival(msgspec.Struct):
    """`arrived`: a new round would have outside ideas that the last one lacked. `pending`: more may come."""

    iteration: int
    arrived: bool
    pending: bool
    problems: list[str]


class FairPool:
    """A few threads, of which one advertiser has one at most. Advertisers take turns, each with their newest job."""

    def __init__(self, threads: int) -> None:
        self._unstarted = threads
        self._lock = threading.Lock()
        self._waiting: dict[str, deque[Callable[[], None]]] = {}
        self._turns: SimpleQueue[str | None] = SimpleQueue()
        self._closed = False

    def add(self, advertiser: str, job: Callable[[], None]) -> bool:
        """False if the advertiser has too many waiting."""
        with self._lock:
            if advertiser not in self._waiting:
                self._turns.put(advertiser)
            jobs = self._waiting.setdefault(advertiser, deque())
            if len(jobs) >= _MOST_WAITING:
                return False
            jobs.append(job)
            if self._unstarted:
                self._unstarted -= 1
                threading.Thread(target=self._work, daemon=True).start()
        return True

    def close(self) -> None:
        self._closed = True
        self._turns.put(None)

    def _work(self) -> None:
        while (advertiser := self._turns.get()) is not None and not self._closed:
            try:
                self._waiting[advertiser].pop()()
            except Exception:
                _log.exception("A look-up of outside ideas failed.")
            with self._lock:
                if self._waiting[advertiser]:
                    self._turns.put(advertiser)
                else:
                    del self._waiting[advertiser]
        self._turns.put(None)


class OutsideIdeas:
    """One a process: `backend.part(OutsideIdeas)`. No look-up serves two advertisers: its speed would give one away."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._settings = backend, backend.settings
        self._flights = SingleFlight(backend.cache)
        self._pools = {source: FairPool(threads) for source, threads in _THREADS.items()}
        self._run_once = lru_cache(1024)(self._run_and_keep)
        settings = backend.settings
        self._addresses: dict[Source, object] = {
            "page": settings.fetch_allow,
            "completion": settings.completions_url,
            "related": settings.related_url,
            "model": settings.llm_url and (settings.llm_url, settings.llm_model),
        }

    @cached_property
    def services(self) -> dict[Source, Callable[[str], list[str]]]:
        """Those that the operator has set up."""
        kinds: dict[Source, type[Completions | RelatedSearches | LanguageModel]]
        kinds = {"completion": Completions, "related": RelatedSearches, "model": LanguageModel}
        return {
            name: kind(self._settings, self._backend.cache).of for name, kind in kinds.items() if self._addresses[name]
        }

    def take_arrived(self, request: Request, advertiser: str, method: str, *, test: bool = False) -> Gathered:
        """Fill `request.outside` without waiting. A `test` request leaves no documents."""
        return self._fill(request, method, partial(self._arrived, advertiser, test))

    def wait_for(self, request: Request, advertiser: str, method: str, steps: Steps) -> list[str]:
        """Fill `request.outside`, and give the problems. The operator is told their causes too."""
        causes: dict[str, str] = {}

        def outcomes(lookups: list[Lookup]) -> Iterator[Outcome]:
            for source in dict.fromkeys(lookup.source for lookup in lookups):
                progress, own = steps(_STEPS[source]), [lookup for lookup in lookups if lookup.source == source]
                for done, lookup in enumerate(own, 1):
                    outcome, cause = self._run_once(lookup, advertiser)
                    if outcome.problem:
                        causes[_PROBLEMS[outcome.problem][request.language]] = cause
                    progress(done / len(own))
                    yield outcome

        problems = self._fill(request, method, lambda lookups: list(outcomes(lookups))).problems
        return [f"{problem} {causes.get(problem, '')}".strip() for problem in problems]

    def arrival(self, advertiser: str, iteration: int, awaited: list[str], language: Language) -> Arrival:
        rows = read_lookups(self._backend.store, advertiser, awaited)
        outcomes = [msgspec.json.decode(row.outcome, type=Outcome) for row in rows.values() if row.outcome]
        now, unfinished = time.time(), {each: row.due for each, row in rows.items() if row.outcome is None}
        outcomes += [Outcome(problem=each.partition(":")[0]) for each, due in unfinished.items() if due <= now]
        pending = any(now < due for due in unfinished.values())
        return Arrival(iteration, any(outcome.ideas for outcome in outcomes), pending, _worded(outcomes, language))

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def _fill(
        self, request: Request, method: str, answer: Callable[[list[Lookup]], Sequence[Outcome | None]]
    ) -> Gathered:
        url = request.url.strip()
        if method != "blend" or not (url or self.services):
            return Gathered([], [_PROBLEMS["method"][request.language]] if url else [])
        lookups = [self._lookup("page", url)] if url else []
        outcomes = list(answer(lookups))
        questions = list(self._questions(request, outcomes[0].ideas if outcomes and outcomes[0] else []))
        outcomes += answer(questions)
        arrived = [outcome for outcome in outcomes if outcome]
        request.outside = list(dict.fromkeys(idea for outcome in arrived for idea in outcome.ideas))
        awaited = [lookup.id for lookup, outcome in zip(lookups + questions, outcomes, strict=True) if not outcome]
        return Gathered(awaited, _worded(arrived, request.language))

    def _questions(self, request: Request, from_page: list[OutsideIdea]) -> Iterator[Lookup]:
        """Accepted keywords are the last resort, so that accepting an idea sends nothing new."""
        accepted = set(request.accepted)
        typed = [keyword for keyword in request.keywords if keyword not in accepted]
        seeds = typed or [idea.keyword for idea in from_page[:_MOST_SEEDS]] or request.keywords[:_MOST_SEEDS]
        for source in self.services:
            if source != "model":
                first_and_latest = dict.fromkeys(seeds[:1] + seeds[1 - _MOST_SEEDS :]) or positives([request.title])
                yield from (self._lookup(source, seed) for seed in first_and_latest)
            elif ad := describe(request.title, request.description, seeds[:_MOST_TOLD]):
                yield self._lookup(source, ad)

    def _lookup(self, source: Source, question: str) -> Lookup:
        return Lookup(source, question, f"{source}:{_digest(self._addresses[source], question)}")

    def _arrived(self, advertiser: str, test: bool, lookups: list[Lookup]) -> list[Outcome | None]:
        store, settings = self._backend.store, self._settings
        rows = read_lookups(store, advertiser, [lookup.id for lookup in lookups])
        outcomes = []
        for lookup in lookups:
            due, stored = rows.get(lookup.id, (0.0, None))
            outcome = msgspec.json.decode(stored, type=Outcome) if stored else None
            if due <= time.time():
                # Stale ideas serve until fresh ones come. An old problem does not.
                if not (outcome and outcome.ideas):
                    stored = outcome = None
                longest = settings.llm_timeout if lookup.source == "model" else 2 * PAGE_SECONDS
                if claim_lookup(store, advertiser, lookup.id, _LONGEST_QUEUE_SECONDS + longest, stored):
                    job = partial(self._in_background, lookup, advertiser, test, time.monotonic())
                    if not self._pools[lookup.source].add(advertiser, job):
                        self._finish(lookup, advertiser, outcome := outcome or Outcome(problem=lookup.source))
            outcomes.append(outcome)
        return outcomes

    def _in_background(self, lookup: Lookup, advertiser: str, test: bool, queued: float) -> None:
        outcome, documents = Outcome(problem=lookup.source), list[Document]()
        try:
            if time.monotonic() - queued < _LONGEST_QUEUE_SECONDS:
                outcome, documents, cause = self._run(lookup, advertiser)
                if outcome.problem == lookup.source:
                    _log.warning("%s", cause)
        finally:
            still_here = self._finish(lookup, advertiser, outcome)
        if documents and still_here and not test:
            # Past the allowance, a page still gives its ideas.
            with suppress(AllowanceError):
                self._backend.part(Allowances).spend(advertiser, "pages", len(msgspec.json.encode(documents)))
                # An import can hold the catalogue for minutes, and no page should wait for that.
                self._pools["documents"].add(advertiser, partial(self._keep, documents, advertiser))

    def _finish(self, lookup: Lookup, advertiser: str, outcome: Outcome) -> bool:
        seconds = _PAGE_FRESH_SECONDS if lookup.source == "page" else _FRESH_SECONDS
        stored = msgspec.json.encode(outcome)
        self._backend.part(Allowances).count(advertiser, "rounds", len(stored))
        return finish_lookup(
            self._backend.store, advertiser, lookup.id, stored, _RETRY_SECONDS if outcome.problem else seconds
        )

    def _run_and_keep(self, lookup: Lookup, advertiser: str) -> tuple[Outcome, str]:
        outcome, documents, cause = self._run(lookup, advertiser)
        if documents:
            self._keep(documents, advertiser)
        return outcome, cause

    def _run(self, lookup: Lookup, advertiser: str) -> tuple[Outcome, list[Document], str]:
        """The outcome, a page's documents, and a problem's cause, which may name what only the operator should see."""

        def ask() -> tuple[bytes, int]:
            found = positives(self.services[lookup.source](lookup.question)[: 10 * _MOST_IDEAS])
            return msgspec.json.encode(found[:_MOST_IDEAS]), _FRESH_SECONDS

        try:
            if lookup.source == "page":
                page = fetch_page(lookup.question, self._settings.fetchable, self._backend.cache)
                ideas = [OutsideIdea(keyword, "page", theme) for keyword, theme in page_keywords(page)]
                return Outcome(ideas, None if ideas else "no_offer"), page.documents(), ""
            keywords = msgspec.json.decode(self._flights.get(f"ideas:{_digest(advertiser, lookup.id)}", ask))
            return Outcome([OutsideIdea(keyword, lookup.source) for keyword in keywords]), [], ""
        except PageError as error:
            return Outcome(problem=error.problem), [], error.cause
        except UnavailableError as error:
            return Outcome(problem=lookup.source), [], str(error)

    def _keep(self, documents: list[Document], advertiser: str) -> None:
        with changing(self._backend.store) as connection:
            save_documents(connection, documents, advertiser)


def _worded(outcomes: list[Outcome], language: Language) -> list[str]:
    return list(dict.fromkeys(_PROBLEMS[outcome.problem][language] for outcome in outcomes if outcome.problem))


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()
