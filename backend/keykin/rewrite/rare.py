"""Find an advertiser's rare keywords, rewrite them all, and turn the rewrites into new keywords."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from keykin.ads.store.account import Account
from keykin.ads.upload_files import Change, Platform, why_left_out
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError, UnavailableError
from keykin.core.progress import Progress
from keykin.outside.client import ExchangeError
from keykin.rewrite.answers import Rewrite, Rewrites
from keykin.rewrite.nearest import ShownPhrases
from keykin.rewrite.rewriter import Rarity, Rewriter
from keykin.rewrite.store import add_proposal, read_bulk_answers, save_bulk_answer, save_exported
from keykin.text.keywords import Keyword, Negatives
from keykin.text.words import stems

_RESUME_SECONDS = 7 * 24 * 3600
_MANY_ADS = 3
# After a failure, a search service is left alone for about this long. A batch waits that out, but not for ever.
_REST_SECONDS, _MOST_RESTS = 10.1, 5


class RareKeywords(NamedTuple):
    ads: dict[str, list[str]]  # Each rare keyword, with the ids of the live ads that have it.
    unmeasured: int  # How many were judged by ads and queries, for want of performance data.


class Batch:
    """Many keywords in a row, where one that fails gets its reason and the rest go on."""

    def __init__(self) -> None:
        self.attempts, self.failures, self.last_failure = 0, 0, ""
        self._rest_ends, self._rests = 0.0, 0

    def attempt(self, rewrite: Callable[[], Rewrites]) -> Rewrites:
        try:
            answer = rewrite()
        except UnavailableError as error:
            if isinstance(error, ExchangeError):
                self._rest_ends = time.monotonic() + _REST_SECONDS
            elif (wait := self._rest_ends - time.monotonic()) > 0 and self._rests < _MOST_RESTS:
                self._rests += 1
                time.sleep(wait)
                return self.attempt(rewrite)
            self.failures, self.last_failure = self.failures + 1, str(error)
            answer = Rewrites([], str(error))
        self.attempts += 1
        return answer


def find_rare(backend: Backend, account: Account) -> RareKeywords:
    advertiser, rarity = account.advertiser, backend.part(Rarity)
    if not any(ad.keywords for ad in account.ads.values()):
        raise KeykinError(f"The advertiser {advertiser!r} has no keywords. Import ads, or name another with --as.")
    by_keyword = defaultdict(list)
    for ad, keyword in account.live_keywords():
        if not account.was_shown(keyword):
            by_keyword[keyword].append(ad.id)
    rare, unmeasured = {}, 0
    for keyword, ads in by_keyword.items():
        measured = not account.measured_ads.isdisjoint(ads)
        if measured or not (len(ads) >= _MANY_ADS or rarity.is_common(keyword, advertiser)):
            rare[keyword] = ads
            unmeasured += not measured
    return RareKeywords(rare, unmeasured)


def rewrite_all(
    backend: Backend, account: Account, keywords: Sequence[str], method: str, progress: Progress, batch: Batch
) -> dict[str, Rewrites]:
    """What is looked up is stored as it comes, so a second run searches only for what the first did not get."""
    rewriter, advertiser, shown = backend.part(Rewriter), account.advertiser, ShownPhrases(account)
    recipe = rewriter.recipe(advertiser, method)
    earlier = read_bulk_answers(backend.store, advertiser, recipe, time.time() - _RESUME_SECONDS)

    def look_up(keyword: str) -> Rewrites:
        if (found := earlier.get(keyword)) is None:
            found = rewriter.candidates(keyword, advertiser, method)
            save_bulk_answer(backend.store, advertiser, recipe, keyword, found)
        return found

    answers = {}
    for done, keyword in enumerate(keywords, 1):
        answer = batch.attempt(partial(rewriter.answer, keyword, advertiser, method, shown, partial(look_up, keyword)))
        answers[keyword] = answer
        if answer.rewrites:
            add_proposal(backend.store, advertiser, keyword, answer.rewrites[0], "bulk")
        progress(done / len(keywords))
    return answers


def export_rewrites(
    backend: Backend, account: Account, rare: RareKeywords, answers: Mapping[str, Rewrites], platform: Platform
) -> list[Change]:
    """The changes for an upload file. They are recorded, so that the report can follow their results."""
    best = {keyword: answer.rewrites[0] for keyword, answer in answers.items() if answer.rewrites}
    added = new_keywords(account, rare.ads, best, platform=platform).values()
    save_exported(backend.store, account.advertiser, [(ad, change.keyword) for ad, change in added])
    return [change for _, change in added]


def new_keywords(
    account: Account,
    ads: Mapping[str, Sequence[str]],
    rewrites: Mapping[str, Rewrite],
    planned: Sequence[Change] = (),
    platform: Platform | None = None,
) -> dict[str, tuple[str, Change]]:
    """By keyword, the one ad that gets its rewrite. Only what is new to the account and the `planned` changes is."""
    taken = {tuple(stems(change.keyword)) for change in planned}
    negatives = Negatives(Keyword(change.keyword, True, change.match) for change in planned if change.is_negative)
    added = {}
    for keyword, rewrite in rewrites.items():
        text = rewrite.keyword
        if tuple(stems(text)) in taken or not account.is_new(text) or negatives.blocking(text):
            continue
        for ad in ads[keyword]:
            change = account.change("add_keyword", ad, text, "phrase")
            if account.would_take(ad, text) and not (platform and why_left_out(change, platform)):
                added[keyword] = ad, change
                taken.add(tuple(stems(text)))
                break
    return added
