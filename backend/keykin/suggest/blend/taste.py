"""What advertisers prefer, beyond what the ads taught: a weight for each trait of a row, added to its log-odds.

A trait is read from the row as it was shown and from the ad's own keywords, never from the model. So a logged round
needs no replay, which would leak the ad that it led to, and no weight can tell of a hidden word.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.model import Learning
from keykin.suggest.types import Suggestion
from keykin.text.phrases import Gist, gist_of, usage, word_key
from keykin.text.words import LANGUAGES, WORD

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Traits = tuple[str, ...]
Numbers = NDArray[np.float64]

# The advertiser's own results score above this, and a taste neither moves them nor lifts anything past them.
CEILING, OWN_RESULTS = 0.9, "results"
MAX_LIFT = 3.0
MAX_SEEDS = 50

MIN_SESSIONS, FOLDS, MAX_STEPS = 50, 4, 10
MAX_SESSION_WEIGHT = 10
# One advertiser counts for at most this many sessions, or this many times the middle advertiser's if that is more.
CAP_SESSIONS, CAP_TIMES = 20, 3
# Position is held back far less, so it takes whatever a trait and a position could both explain.
TRAIT_RIDGE, POSITION_RIDGE = 2.0, 0.05
# A win must be this unlikely by chance, counted over advertisers if there are so many, or else over sessions.
SIGNIFICANCE, MANY_ADVERTISERS = 0.01, 10


def words_of(keywords: Sequence[str]) -> Gist:
    return frozenset[str]().union(*map(gist_of, keywords[:MAX_SEEDS]))


def traits_of(keyword: str, source: str | None, seed_words: Gist) -> Traits:
    words = gist_of(keyword)
    return _traits(source, _families(keyword), len(words), len(words & seed_words))


def lift(weights: Mapping[str, float], traits: Traits) -> float:
    return min(max(sum([weights.get(trait, 0.0) for trait in traits]), -MAX_LIFT), MAX_LIFT)


def correct(rows: Iterable[Suggestion], keywords: Sequence[str], weights: Mapping[str, float]) -> None:
    """Change the rows' scores in place."""
    if not weights:
        return
    seed_words = words_of(keywords)
    for row in rows:
        if row.source != OWN_RESULTS and row.score < CEILING:
            raised = row.score * math.exp(lift(weights, traits_of(row.keyword, row.source, seed_words)))
            row.score = CEILING * raised / (raised + CEILING - row.score)


@lru_cache(4096)
def _traits(source: str | None, families: Traits, words: int, kept: int) -> Traits:
    shape = f"words: {min(words, 5)}", f"kept words: {min(kept, 3)}", f"new words: {min(words - kept, 3)}"
    return (f"source: {source}", *families, *shape)


@lru_cache(1 << 16)
def _families(keyword: str) -> Traits:
    pattern, names = _modifiers()
    return tuple(sorted({names[found] for found in pattern.findall(_keys(keyword))}))


@cache
def _modifiers() -> tuple[re.Pattern[str], dict[str, str]]:
    """The public modifiers of every language, each named by the first of its family."""
    names: dict[str, str] = {}
    for listed in (usage(language).listed for language in LANGUAGES):
        for family in listed.nearby, *(family.split(", ") for family in listed.families):
            for modifier in family:
                names.setdefault(_keys(modifier), f"modifier: {family[0]}")
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})\b"), names


def _keys(text: str) -> str:
    return " ".join(map(word_key, WORD.findall(text)))


class Row(NamedTuple):
    traits: Traits
    rank: int
    # What the taste of the model that showed it added. Its rank already holds that much.
    lifted: float


class Choice(NamedTuple):
    """Of two rows of one round, the advertiser liked one better. Comparing within a round cancels their eagerness."""

    advertiser: str
    session: int
    better: Row
    worse: Row
    weight: float
    # Being near the top brings dismissals as well as accepts, so each has its own position terms.
    is_dismissal: bool = False
    # The better one was typed and stood in no list. It teaches, but a taste is judged only on rows that were shown.
    is_typed: bool = False


def learn(choices: Sequence[Choice], min_advertisers: int) -> Learning:
    """Fit a taste, and keep it only if it beats having none on choices that it was not fitted to."""
    from scipy.special import stdtrit

    advertisers = np.unique([choice.advertiser for choice in choices], return_inverse=True)[1]
    sessions = np.unique([choice.session for choice in choices], return_inverse=True)[1]
    session_count, advertiser_count = len(np.unique(sessions)), len(np.unique(advertisers))
    if session_count < MIN_SESSIONS or advertiser_count < min_advertisers:
        return Learning("too little use", session_count, advertiser_count)
    weights = _capped(np.array([choice.weight for choice in choices]), sessions, advertisers)
    offsets = np.array([choice.worse.lifted - choice.better.lifted for choice in choices], float)
    table, names = _differences(choices, advertisers, min_advertisers)
    positions = table[:, len(names) :]

    folds = (advertisers if advertiser_count > 1 else sessions) % FOLDS
    with_taste, without = offsets.copy(), offsets.copy()
    for fold in np.unique(folds):
        is_withheld = folds == fold
        for margins, columns, traits in (with_taste, table, len(names)), (without, positions, 0):
            fitted = _fit(columns[~is_withheld], offsets[~is_withheld], weights[~is_withheld], traits)
            margins[is_withheld] += columns[is_withheld] @ fitted

    judged = weights * [not choice.is_typed for choice in choices]
    units = advertisers if advertiser_count >= MANY_ADVERTISERS else sessions
    gains = np.bincount(units, judged * (np.logaddexp(0, -without) - np.logaddexp(0, -with_taste)))
    # Nobody's gain or loss counts for more than most do, or one advertiser could decide the matter.
    gains = np.sign(gains) * np.minimum(abs(gains), np.quantile(abs(gains), 0.9))
    wins = gains.mean() > stdtrit(len(gains) - 1, 1 - SIGNIFICANCE) * gains.std(ddof=1) / math.sqrt(len(gains)) > 0
    if not wins:
        return Learning("no better", session_count, advertiser_count)
    after, before = (round(float(judged @ (np.sign(one) + 1) / 2 / judged.sum()), 3) for one in (with_taste, without))
    taste = dict(zip(names, _fit(table, offsets, weights, len(names)).round(3).tolist(), strict=False))
    return Learning("kept", session_count, advertiser_count, after, before, taste)


def _capped(weights: Numbers, sessions: NDArray[np.intp], advertisers: NDArray[np.intp]) -> Numbers:
    """However much is done in a session, it counts for a few choices at most, and an advertiser for a few sessions."""
    weights = weights / np.maximum(np.bincount(sessions, weights) / MAX_SESSION_WEIGHT, 1)[sessions]
    totals = np.bincount(advertisers, weights)
    typical_session = np.median(np.bincount(sessions, weights))
    cap = max(CAP_SESSIONS * typical_session, CAP_TIMES * np.quantile(totals, 0.5, method="lower"))
    capped: Numbers = weights / np.maximum(totals / cap, 1)[advertisers]
    return capped


def _differences(
    choices: Sequence[Choice], advertisers: NDArray[np.intp], min_advertisers: int
) -> tuple["csr_array", list[str]]:
    """The better row less the worse: first the traits that enough advertisers chose on, which are named, then ranks."""
    from scipy.sparse import csr_array, hstack

    kinds: dict[Traits, int] = {}
    rows = [(kinds.setdefault(row.traits, len(kinds)), row.rank) for one in choices for row in (one.better, one.worse)]
    kind, rank = np.array(rows).T
    names = sorted({trait for traits in kinds for trait in traits})
    has = csr_array(np.array([[name in traits for name in names] for traits in kinds], float))
    traits = has[kind[::2]] - has[kind[1::2]]
    whose = csr_array((np.ones(len(choices)), (advertisers, np.arange(len(choices)))))
    shared = np.flatnonzero((whose @ abs(traits) > 0).sum(axis=0) >= min_advertisers)

    column = 2 * rank + np.repeat([choice.is_dismissal for choice in choices], 2)
    places = csr_array((np.tile([1.0, -1.0], len(choices)), (np.arange(len(rows)) // 2, column)))
    return hstack([traits[:, shared], places], "csr"), [names[at] for at in shared]


def _fit(table: "csr_array", offsets: Numbers, weights: Numbers, traits: int) -> Numbers:
    """Logistic regression in which the better row always wins, by Newton's method in steps of at most 1."""
    from scipy.special import expit

    ridge = np.where(np.arange(table.shape[1]) < traits, TRAIT_RIDGE, POSITION_RIDGE)
    fitted, across = np.zeros(len(ridge)), table.T.tocsr()
    for _ in range(MAX_STEPS):
        wrong = expit(-(table @ fitted + offsets))
        curvature = (across * (weights * wrong * (1 - wrong)) @ table).toarray() + np.diag(ridge)
        step = np.linalg.solve(curvature, across @ (weights * wrong) - ridge * fitted)
        fitted += step / max(abs(step).max(), 1)
        if abs(step).max() < 0.05:
            break
    return fitted
