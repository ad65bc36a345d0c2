"""Rewrites for one advertiser: from what their account gets shown for, else their documents, else the web."""

import hashlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path

import msgspec

from keykin.access.grants import blocked_phrases
from keykin.ads.store.account import Account
from keykin.ads.store.documents import find_documents, has_documents, visible_version
from keykin.core.backend import Backend
from keykin.core.cache import SingleFlight
from keykin.core.errors import KeykinError
from keykin.core.settings import RewriteSettings, from_environment
from keykin.rewrite import adaptive, paper
from keykin.rewrite.answers import DEFAULT_METHOD, Rewrite, Rewrites, Trace
from keykin.rewrite.catalogue import Catalogue
from keykin.rewrite.nearest import ShownPhrases, keeps_place_and_intent
from keykin.rewrite.splitting import spelled_out
from keykin.rewrite.store import bad_rewrites
from keykin.suggest.model import MISSING
from keykin.suggest.suggester import current_suggester, is_blocked
from keykin.text.encoder import Encoder
from keykin.text.keywords import fault, parse
from keykin.text.places import place_in
from keykin.text.words import word_classes, zipf

# A keyword is common once this many people searched for it, or this many advertisers bid on it.
_COMMON_SEARCHES = 5
_COMMON_OTHER_ADVERTISERS = 2
_IMPRESSIONS_SECONDS = 300

ANSWER_SECONDS = 24 * 3600
NO_ANSWER_SECONDS = 300

_METHODS = {"adaptive": adaptive.rewrite, "paper": paper.rewrite}
_MOST_OFFERED = 3
NO_DOCUMENTS = (
    "There is no close search term with impressions, and there are no documents to search. "
    "Run `keykin import queries FILE` or `keykin import documents FILE`."
)


class Rarity:
    """One a process: `backend.part(Rarity)`."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._shown_at = lru_cache(16)(lambda advertiser, _period: ShownPhrases(Account(backend.store, advertiser)))
        self._reading: dict[str, threading.Lock] = defaultdict(threading.Lock)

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
        return searches >= _COMMON_SEARCHES or advertisers >= _COMMON_OTHER_ADVERTISERS

    def shown(self, advertiser: str) -> ShownPhrases:
        """From figures that are at most five minutes old."""
        with self._reading[advertiser]:
            return self._shown_at(advertiser, time.monotonic() // _IMPRESSIONS_SECONDS)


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
        look_up = partial(self.candidates, keyword, advertiser, method)
        return self.answer(keyword, advertiser, method, self._rarity.shown(advertiser), look_up)

    def offer(self, typed: str, advertiser: str, *, only_if_rare: bool) -> Rewrites:
        """A rewrite for the panel."""
        keyword = _keyword(typed)
        if only_if_rare and (why := self._why_leave_alone(typed, keyword, advertiser)):
            return Rewrites([], why)
        if only_if_rare and place_in(spelled_out(keyword)):
            # Most of what a local business types names a place, and must not cause a search each time.
            refusal = partial(Rewrites, [], "This keyword names a place.")
            return self.answer(keyword, advertiser, DEFAULT_METHOD, self._rarity.shown(advertiser), refusal)
        return self.rewrite(keyword, advertiser)

    def trace(self, typed: str, advertiser: str, method: str = DEFAULT_METHOD) -> Trace:
        """Work a rewrite out afresh, keeping each step."""
        keyword, trace = _keyword(typed), Trace([])

        def look_up() -> Rewrites:
            worked = self._work_out(keyword, advertiser, method)
            trace.results = worked.results
            trace.steps += worked.steps
            return worked.answer

        trace.answer = self.answer(keyword, advertiser, method, self._rarity.shown(advertiser), look_up, trace)
        return trace

    def best_without_the_web(self, account: Account, keywords: Iterable[str]) -> dict[str, Rewrite]:
        """The first rewrite of each keyword that has one, from the account as it stands and its documents."""
        shown, advertiser, best = ShownPhrases(account), account.advertiser, {}

        def look_up(keyword: str) -> Rewrites:
            return self._work_out(keyword, advertiser, DEFAULT_METHOD, ask_web=False).answer

        for keyword in keywords:
            if found := self.answer(keyword, advertiser, DEFAULT_METHOD, shown, partial(look_up, keyword)).rewrites:
                best[keyword] = found[0]
        return best

    def answer(
        self,
        keyword: str,
        advertiser: str,
        method: str,
        shown: ShownPhrases,
        look_up: Callable[[], Rewrites],
        trace: Trace | None = None,
    ) -> Rewrites:
        """The nearest phrases that get impressions, or else what `look_up` finds in documents.

        None of this is cached, because it differs by advertiser or must take effect at once.
        """
        trace = trace or Trace([])
        if method == "adaptive" and keyword not in shown:
            nearest = self._permitted(keyword, shown.nearest(keyword, self._encoder, trace), trace)
            if nearest:
                return Rewrites(nearest[:_MOST_OFFERED])
        found = look_up()
        if not found.rewrites:
            return found
        readable, rewrites = spelled_out(keyword), {rewrite.keyword: rewrite for rewrite in found.rewrites}
        note = "Each keeps the keyword's place, and what it asks for."
        kept = trace.sift("Place and intent", note, rewrites, partial(keeps_place_and_intent, readable))
        if not kept:
            return Rewrites([], "Its rewrites would lose its place or its intent.")
        offered = self._permitted(keyword, [rewrites[text] for text in kept], trace)
        if method == "adaptive":
            uses = {rewrite.keyword: sum(self._rarity.demand(rewrite.keyword, advertiser)) for rewrite in offered}
            offered = adaptive.prefer_common(offered, uses)
        return Rewrites(offered[:_MOST_OFFERED], None if offered else "Its rewrites are blocked or were graded Bad.")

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

    def _permitted(self, keyword: str, rewrites: list[Rewrite], trace: Trace) -> list[Rewrite]:
        if not rewrites:
            return []
        bad, blocked = bad_rewrites(self._backend.store, keyword), blocked_phrases(self._backend)
        note = f"Neither blocked nor graded Bad. The best {_MOST_OFFERED} are offered."
        texts = [rewrite.keyword for rewrite in rewrites]
        kept = trace.sift("Offered", note, texts, lambda text: text not in bad and not is_blocked(text, blocked))
        return [rewrite for rewrite in rewrites if rewrite.keyword in kept]

    def _work_out(self, keyword: str, advertiser: str, method: str, *, ask_web: bool = True) -> Trace:
        if not self.can_search(advertiser):
            return Trace([], answer=Rewrites([], NO_DOCUMENTS))
        store = self._backend.store
        run = partial(_METHODS[method], keyword, encoder=self._encoder, similarity=self._settings.rewrite_similarity)
        trace = run(Catalogue(partial(find_documents, store, advertiser)))
        if trace.answer.rewrites or not (self._web and ask_web):
            return trace
        trace = run(self._web)
        return trace if self._web.engine.may_quote else trace.without_quotes()

    def _why_leave_alone(self, typed: str, keyword: str, advertiser: str) -> str | None:
        if parse(typed).negative:
            return "A negative keyword is not rewritten."
        shown = self._rarity.shown(advertiser)
        if not shown and not self.can_search(advertiser):
            return NO_DOCUMENTS
        return "This keyword is not rare." if keyword in shown or self._rarity.is_common(keyword, advertiser) else None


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
