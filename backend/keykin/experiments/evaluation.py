"""How often each method finds keywords that an advertiser really chose, in ads that its model has not seen."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from keykin.access.grants import blocked_phrases
from keykin.ads.store.ads import read_ads
from keykin.ads.store.queries import read_queries
from keykin.core.backend import Backend
from keykin.core.cache import Cache
from keykin.core.errors import KeykinError
from keykin.core.progress import Steps, quietly
from keykin.core.records import Ad, Query
from keykin.experiments.views.charts import Bar, interval_bars
from keykin.experiments.views.page import standalone_page
from keykin.suggest.build import build_model, build_options
from keykin.suggest.corpus import gather
from keykin.suggest.methods import BuildOptions
from keykin.suggest.suggester import Suggester
from keykin.suggest.types import Request
from keykin.text.keywords import fold
from keykin.text.phrases import Gist, gist_of, phrase

TOP = 10
FOLDS = 5
MAX_TYPED = 3
# With fewer advertisers to test on, single ads are withheld instead.
MIN_ADVERTISERS = 30
MIN_ADS = 5
# One large account must not decide the result.
MAX_CASES_PER_ADVERTISER = 5
_RESAMPLES = 2000

Unit = Literal["advertisers", "ads"]

# Each measure's field, heading and number format.
MEASURES = [
    ("hits", f"Hits in the first {TOP}", "{:.2f}"),
    ("non_obvious_hits", "Non-obvious hits", "{:.2f}"),
    ("finds", "Finds", "{:.2f}"),
    ("strays", "Strays", "{:.2f}"),
    ("answered", "Answered", "{:.0%}"),
]
_TITLE = "Each method on your own ads"
_PAGE = Markup(
    '<article class="kk-report"><h1>{}</h1><p class="kk-note">{}</p><h2>{}</h2><div class="kk-cards">{}</div></article>'
)
_CARD = Markup('<section class="kk-card"><h3>{}</h3><p class="kk-note">Over the tested ads</p>{}</section>')


class Estimate(msgspec.Struct):
    """A mean over the tested ads, with its 95% interval."""

    value: float
    low: float
    high: float


class Scores(msgspec.Struct):
    hits: Estimate
    non_obvious_hits: Estimate
    finds: Estimate
    strays: Estimate
    answered: Estimate


class Evaluation(msgspec.Struct):
    """`leader` has the most hits; `lead` is how many more than the next method, on the same ads."""

    withheld: Unit
    cases: int
    advertisers: int
    methods: dict[str, Scores]
    leader: str
    lead: Estimate


class Case(NamedTuple):
    """An ad as its advertiser began it, and the keywords that they went on to add."""

    # The advertiser or the keyword set that was withheld. Cases of one group are not independent.
    group: int
    advertiser: str
    request: Request
    hidden: frozenset[str]


class Outcome(NamedTuple):
    hits: int
    # Hits that share no word with a typed keyword.
    non_obvious_hits: int
    # The ad's other keywords, or close variants, that none of its advertiser's other groups has.
    finds: int
    # Ideas that the ad lacks and that belong elsewhere: to another of the groups, or to another place.
    strays: int
    answered: bool


class OtherGroups(NamedTuple):
    keywords: frozenset[Gist]
    # Words in half of one group's keywords that at most a third of the groups use.
    topics: frozenset[str]


class Fold(NamedTuple):
    known: list[Ad]
    cases: list[Case]


def evaluate(
    ads: Sequence[Ad],
    queries: Sequence[Query],
    options: BuildOptions,
    max_cases: int,
    blocked: Set[str] = frozenset(),
    steps: Steps = quietly,
) -> Evaluation:
    unit: Unit = "advertisers" if len({ad.advertiser for ad in ads if _is_testable(ad)}) >= MIN_ADVERTISERS else "ads"
    # An advertiser's own queries were drawn by the very keywords that are hidden here.
    public = [query for query in queries if query.advertiser is None]
    cases: list[Case] = []
    outcomes: dict[str, list[Outcome]] = {}
    for number, part in enumerate(folds(ads, unit, max_cases, options.seed), 1):
        progress = steps(f"Withholding part {number} of the {unit}")
        model = build_model(gather(part.known, public), options)
        suggester = Suggester(model, Cache(None), options.min_advertisers, options.lexicon)
        own_ads = defaultdict(list)
        for ad in part.known if unit == "ads" else ():
            own_ads[ad.advertiser].append(ad)
        others = {name: other_groups(own_ads[name]) for name in {case.advertiser for case in part.cases}}
        for done, method in enumerate(model.info.methods, 1):
            progress(done / (len(model.info.methods) + 1))
            for case in part.cases:
                answer = suggester.suggest(method, case.request, case.advertiser, blocked)
                outcomes.setdefault(method, []).append(
                    outcome(case, [row.keyword for row in answer.suggestions], others[case.advertiser])
                )
        progress(1)
        cases += part.cases

    groups = np.array([case.group for case in cases])
    tables = {method: np.array(rows, float) for method, rows in outcomes.items()}
    leader, second, *_ = sorted(tables, key=lambda method: -tables[method][:, 0].sum())
    return Evaluation(
        withheld=unit,
        cases=len(cases),
        advertisers=len({case.advertiser for case in cases}),
        methods={method: Scores(*(estimate(column, groups) for column in table.T)) for method, table in tables.items()},
        leader=leader,
        lead=estimate(tables[leader][:, 0] - tables[second][:, 0], groups),
    )


def folds(ads: Sequence[Ad], unit: Unit, max_cases: int, seed: int) -> Iterator[Fold]:
    """Withhold a fifth at a time until there are enough cases. Copies of a withheld ad go with it."""
    chance = random.Random(seed)
    numbers: dict[object, int] = {}
    keys = (ad.advertiser if unit == "advertisers" else frozenset(ad.keywords) for ad in ads)
    groups = [numbers.setdefault(key, len(numbers)) for key in keys]
    testable = [(group, ad) for group, ad in zip(groups, ads, strict=True) if _is_testable(ad)]
    chance.shuffle(testable)
    order = sorted({group for group, _ in testable})
    if len(order) < MIN_ADS:
        raise KeykinError(
            f"Evaluating needs {MIN_ADS} different ads with 2 or more keywords, and there are "
            f"{len(order)}. Add more with `keykin import ads FILE`."
        )
    chance.shuffle(order)

    most = MAX_CASES_PER_ADVERTISER if unit == "advertisers" else 1
    taken: Counter[int] = Counter()
    for first in range(FOLDS):
        withheld = set(order[first::FOLDS])
        cases: list[Case] = []
        room = max_cases - taken.total()
        for group, ad in testable:
            if group in withheld and taken[group] < most and len(cases) < room:
                taken[group] += 1
                cases.append(_case(group, ad, chance))
        if cases:
            yield Fold([ad for group, ad in zip(groups, ads, strict=True) if group not in withheld], cases)


def outcome(case: Case, suggested: list[str], others: OtherGroups) -> Outcome:
    request = case.request
    typed, wanted = set(map(gist_of, request.keywords)), set(map(gist_of, case.hidden))
    typed_words, own_words = (
        gist_of(" ".join(request.keywords)),
        gist_of(fold(" ".join([*request.keywords, *case.hidden, request.title, request.description]))),
    )
    hits = case.hidden.intersection(suggested)
    shown = {gist_of(text): text for text in suggested if not any(gist_of(text) <= seed for seed in typed)}
    strays = [
        gist
        for gist, text in shown.items()
        if gist not in wanted
        and (gist in others.keywords or (gist & others.topics | gist_of(phrase(text).place or "")) - own_words)
    ]
    non_obvious = sum(typed_words.isdisjoint(gist_of(hit)) for hit in hits)
    return Outcome(len(hits), non_obvious, len(shown.keys() & wanted - others.keywords), len(strays), bool(suggested))


def other_groups(ads: list[Ad]) -> OtherGroups:
    groups = [set(map(gist_of, ad.keywords)) for ad in ads]
    counts = [Counter(word for gist in group for word in gist) for group in groups]
    spread = Counter(word for count in counts for word in count)
    topics = (
        word for group, count in zip(groups, counts, strict=True) for word in count if 2 * count[word] >= len(group)
    )
    return OtherGroups(
        frozenset[Gist]().union(*groups), frozenset(word for word in topics if 3 * spread[word] <= len(groups))
    )


def estimate(values: NDArray[np.float64], groups: NDArray[np.int64]) -> Estimate:
    """A percentile bootstrap that redraws whole groups."""
    _, group = np.unique(groups, return_inverse=True)
    sums, sizes = np.bincount(group, values), np.bincount(group)
    chance = np.random.default_rng(0)
    draws = (chance.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    low, high = np.quantile([sums.take(draw).sum() / sizes.take(draw).sum() for draw in draws], [0.025, 0.975])
    return Estimate(*(round(float(number), 4) for number in (values.mean(), low, high)))


def _is_testable(ad: Ad) -> bool:
    return len(ad.keywords) >= 2


def _case(group: int, ad: Ad, chance: random.Random) -> Case:
    typed = chance.sample(ad.keywords, chance.randint(1, min(MAX_TYPED, len(ad.keywords) // 2)))
    request = Request(typed, ad.title, ad.description, limit=TOP)
    return Case(group, ad.advertiser, request, frozenset(ad.keywords).difference(typed))


def evaluate_store(backend: Backend, max_cases: int, seed: int = 0, steps: Steps = quietly) -> Evaluation:
    reading = steps("Reading ads")
    ads, queries = list(read_ads(backend.store)), read_queries(backend.store)
    reading(1)
    return evaluate(ads, queries, build_options(backend, seed=seed), max_cases, blocked_phrases(backend), steps)


def verdict(found: Evaluation) -> str:
    lead = found.lead
    if lead.low <= 0:
        return "These ads do not tell the best two methods apart."
    return f"{found.leader} leads the next method by {lead.value:.2f} hits an ad ({lead.low:.2f} to {lead.high:.2f})."


def how_measured(found: Evaluation) -> str:
    whose = f"of {found.advertisers:,} withheld advertisers" if found.withheld == "advertisers" else "withheld singly"
    return (
        f"Means over {found.cases:,} ads {whose}, with 95% intervals. Each method got an ad's text and up to "
        f"{MAX_TYPED} of its keywords; a hit is another of its keywords. A find is one that had to be thought of, "
        "as no other group of the advertiser has it. A stray belongs to another group or place."
    )


def chart_page(found: Evaluation) -> str:
    """One self-contained HTML page."""
    cards = Markup()
    for field, heading, form in MEASURES:
        estimates = {method: getattr(scores, field) for method, scores in found.methods.items()}
        bars = [Bar(method, of.value, of.low, of.high, series=method) for method, of in estimates.items()]
        cards += _CARD.format(heading, interval_bars(bars, heading, form.format))
    return standalone_page(_TITLE, _PAGE.format(_TITLE, how_measured(found), verdict(found), cards))
