"""Rewrites for one advertiser: their documents first, then the web if the operator has set a service."""

import hashlib
import time
from datetime import date, timedelta
from functools import lru_cache, partial
from pathlib import Path

import msgspec

from keykin.access.grants import blocked_phrases
from keykin.ads.store.documents import find_documents, has_documents, visible_version
from keykin.ads.store.performance import WHOLE_AD, read_totals
from keykin.core.backend import Backend
from keykin.core.cache import SingleFlight
from keykin.core.errors import KeykinError
from keykin.core.settings import RewriteSettings, from_environment
from keykin.rewrite import adaptive, paper
from keykin.rewrite.answers import DEFAULT_METHOD, Rewrites, Trace
from keykin.rewrite.catalogue import Catalogue
from keykin.rewrite.splitting import spelled_out
from keykin.rewrite.store import add_proposal, bad_rewrites
from keykin.suggest.model import MISSING
from keykin.suggest.suggester import current_suggester, is_blocked
from keykin.text.encoder import Encoder
from keykin.text.keywords import fault, parse
from keykin.text.places import place_in
from keykin.text.words import word_classes, zipf

RECENT_DAYS = 90

# A keyword is common once this many people searched for it, or this many advertisers bid on it.
_COMMON_SEARCHES = 5
_COMMON_ADVERTISERS = 3
_IMPRESSIONS_SECONDS = 300

ANSWER_SECONDS = 24 * 3600
NO_ANSWER_SECONDS = 300

_METHODS = {"adaptive": adaptive.rewrite, "paper": paper.rewrite}
_MOST_OFFERED = 3
NO_DOCUMENTS = "There are no documents to search. Run `keykin import documents FILE`."


class Rarity:
    """One a process: `backend.part(Rarity)`."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._shown_at = lru_cache(32)(lambda advertiser, _period: self.impressions(advertiser)[1])

    def demand(self, keyword: str, advertiser: str) -> tuple[int, int]:
        """Its searches and its advertisers at the last build. What the privacy rule hides counts as none."""
        suggester = current_suggester(self._backend)
        if suggester is None:
            return 0, 0
        viewer = suggester.privacy.viewer(advertiser)
        query, bid = suggester.sources.queries.find(keyword), suggester.sources.keywords.find(keyword)
        return (
            0 if query == MISSING else int(viewer.searches[query]),
            0 if bid == MISSING else int(viewer.advertiser_counts[bid]),
        )

    def is_common(self, keyword: str, advertiser: str) -> bool:
        words = keyword.split()
        # With one account and no query log, nothing else would show that "running shoes" is common.
        if len(words) <= 2 and all(word_classes(word) and zipf(word) >= 3 for word in words):
            return True
        searches, advertisers = self.demand(keyword, advertiser)
        return searches >= _COMMON_SEARCHES or advertisers >= _COMMON_ADVERTISERS

    def impressions(self, advertiser: str) -> tuple[set[str], set[str]]:
        """The ads with recent figures for their keywords, and the keywords that had an impression."""
        measured, shown = set(), set()
        for totals in read_totals(self._backend.store, advertiser, date.today() - timedelta(RECENT_DAYS)):
            # An ad that was never shown had no keyword shown; one that was could owe it to any of them.
            if totals.keyword != WHOLE_AD or not totals.impressions:
                measured.add(totals.ad)
            if totals.impressions:
                shown.add(totals.keyword)
        return measured, shown

    def was_shown(self, keyword: str, advertiser: str) -> bool:
        """From figures that are at most five minutes old."""
        return keyword in self._shown_at(advertiser, time.monotonic() // _IMPRESSIONS_SECONDS)


class Rewriter:
    """One a process: `backend.part(Rewriter)`. Safe to share between threads."""

    def __init__(self, backend: Backend, settings: RewriteSettings | None = None) -> None:
        self._backend = backend
        self._settings = settings = settings or from_environment(RewriteSettings)
        self._encoder = Encoder(settings.rewrite_encoder)
        self._flights = SingleFlight(backend.cache)
        self._rarity = backend.part(Rarity)
        self._web = None
        if settings.search_provider:
            from keykin.outside.web_search import WebSearch

            self._web = WebSearch(settings, backend.cache)
        search = settings.search_provider, settings.search_url
        self._setup = _digest(_release(), self._encoder.version, settings.rewrite_similarity, search)

    def rewrite(self, typed: str, advertiser: str, method: str = DEFAULT_METHOD) -> Rewrites:
        keyword = _keyword(typed)
        return self.fit_to_offer(keyword, self.candidates(keyword, advertiser, method), advertiser, method)

    def offer(self, typed: str, advertiser: str, *, only_if_rare: bool, review: bool) -> Rewrites:
        """A rewrite for the panel. With `review`, the first one joins the review queue."""
        keyword = _keyword(typed)
        if only_if_rare and (why := self._why_leave_alone(typed, keyword, advertiser)):
            return Rewrites([], why)
        answer = self.rewrite(keyword, advertiser)
        if review and answer.rewrites:
            add_proposal(self._backend.store, advertiser, keyword, answer.rewrites[0], "panel")
        return answer

    def trace(self, typed: str, advertiser: str, method: str = DEFAULT_METHOD) -> Trace:
        """Work a rewrite out afresh, keeping each step."""
        keyword = _keyword(typed)
        trace = self._work_out(keyword, advertiser, method)
        found = [rewrite.keyword for rewrite in trace.answer.rewrites]
        trace.answer = self.fit_to_offer(keyword, trace.answer, advertiser, method)
        if found:
            offered = {rewrite.keyword for rewrite in trace.answer.rewrites}
            note = f"The best {_MOST_OFFERED} that are neither blocked nor graded Bad."
            trace.sift("Offered", note, found, offered.__contains__)
        return trace

    def recipe(self, advertiser: str, method: str) -> str:
        """Stands for all that `candidates` depends on. Advertisers who see the same documents share one."""
        return _digest(self._setup, method, visible_version(self._backend.store, advertiser))

    def candidates(self, keyword: str, advertiser: str, method: str) -> Rewrites:
        """The method's own answer, through the cache."""

        def compute() -> tuple[bytes, int]:
            answer = self._work_out(keyword, advertiser, method).answer
            return msgspec.json.encode(answer), ANSWER_SECONDS if answer.rewrites else NO_ANSWER_SECONDS

        key = f"rewrite:{_digest(self.recipe(advertiser, method), keyword)}"
        return msgspec.json.decode(self._flights.get(key, compute), type=Rewrites)

    def fit_to_offer(self, keyword: str, answer: Rewrites, advertiser: str, method: str) -> Rewrites:
        """What happens after the cache, because it differs by advertiser or must take effect at once."""
        if not answer.rewrites:
            return answer
        bad = bad_rewrites(self._backend.store, keyword)
        blocked = blocked_phrases(self._backend)
        rewrites = [r for r in answer.rewrites if r.keyword not in bad and not is_blocked(r.keyword, blocked)]
        if method == "adaptive":
            uses = {rewrite.keyword: sum(self._rarity.demand(rewrite.keyword, advertiser)) for rewrite in rewrites}
            rewrites = adaptive.prefer_common(rewrites, uses)
        return Rewrites(rewrites[:_MOST_OFFERED], None if rewrites else "Its rewrites are blocked or were graded Bad.")

    def can_search(self, advertiser: str) -> bool:
        return bool(self._web or visible_version(self._backend.store, advertiser))

    def warm_up(self) -> None:
        """Load the encoder and the word lists, unless there is nowhere to search."""
        if self._web or has_documents(self._backend.store):
            place_in(spelled_out("warmitup"))
            self._encoder.encode(["warm up"])

    def close(self) -> None:
        if self._web:
            self._web.close()

    def _work_out(self, keyword: str, advertiser: str, method: str) -> Trace:
        store = self._backend.store
        run = partial(_METHODS[method], keyword, encoder=self._encoder, similarity=self._settings.rewrite_similarity)
        trace = run(Catalogue(partial(find_documents, store, advertiser)))
        if trace.answer.rewrites:
            return trace
        if self._web:
            trace = run(self._web)
            return trace if self._web.engine.may_quote else trace.without_quotes()
        if not self.can_search(advertiser):
            trace.answer.reason = NO_DOCUMENTS
        return trace

    def _why_leave_alone(self, typed: str, keyword: str, advertiser: str) -> str | None:
        if not self.can_search(advertiser):
            return NO_DOCUMENTS
        if parse(typed).negative:
            return "A negative keyword is not rewritten."
        if self._rarity.is_common(keyword, advertiser) or self._rarity.was_shown(keyword, advertiser):
            return "This keyword is not rare."
        return "This keyword names a place." if place_in(spelled_out(keyword)) else None


def _keyword(typed: str) -> str:
    keyword = parse(typed).text
    if why := fault(keyword):
        raise KeykinError(f"The keyword {why}.")
    return keyword


def _release() -> str:
    """The methods' code and word lists, so that an upgrade retires cached answers."""
    folder = Path(adaptive.__file__).parent
    return _digest(*(file.read_bytes() for file in sorted([*folder.glob("*.py"), *folder.glob("words/*.txt")])))


def _digest(*parts: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(parts), digest_size=16).hexdigest()
