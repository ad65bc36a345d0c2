"""What a report holds. These structs are its JSON."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

# The paper's two scenarios, and the most keywords that an ad may have in each.
SCENARIOS = {"all": float("inf"), "max75": 75}

Interval = tuple[float, float]


class Estimate(Struct):
    """`interval` holds for one look, planned in advance. `anytime` holds however often people look."""

    value: float | None = None
    interval: Interval | None = None
    anytime: Interval | None = None

    @property
    def clear_sign(self) -> int:
        """1 or -1 once the any-time interval lies wholly above or below zero, else 0."""
        return (self.anytime[0] > 0) - (self.anytime[1] < 0) if self.anytime else 0


class Difference(Struct):
    """`method` minus `baseline`."""

    method: str
    baseline: str
    measures: dict[str, Estimate]


class Comparison(Struct):
    methods: dict[str, dict[str, Estimate]]
    differences: list[Difference]


class Projection(Struct):
    """What the other methods' ads would gain at this method's averages, also as a share of the ads with none."""

    prints: Estimate
    clicks: Estimate
    prints_share: float | None
    clicks_share: float | None


class Scenario(Struct):
    comparison: Comparison
    without_suggestions: dict[str, Estimate]
    projection: dict[str, Projection]
    # The most `prints` and `clicks` that one ad counts for in the winsorised measures.
    caps: dict[str, float | None]


class CtrAtLimit(Struct):
    """Over the ads with at most `limit` keywords, or all of them."""

    limit: int | None
    ctr: dict[str, Estimate]


class RankAcceptance(Struct):
    """Out of the `shown` suggestions from `rank` to `last_rank`, which is None for all deeper ones."""

    rank: int
    last_rank: int | None
    shown: int
    accepted: int
    share: float | None


class SourceAcceptance(Struct):
    source: str
    shown: int
    accepted: int
    share: float


class Unanswered(Struct):
    keyword: str
    sessions: int
    advertisers: int
    by_method: dict[str, int]


class Look(Struct):
    """The deciding measure over the publishing sessions opened up to `time`."""

    time: datetime
    methods: dict[str, Estimate]


class Rewrites(Struct):
    offered: int
    accepted: int
    acceptance: Estimate
    in_ads: int
    # Ads that hold a rewrite and have keyword-level data, and those among them first shown through it.
    ads_with_data: int
    first_impression_ads: int | None
    # Revenue per thousand impressions.
    rpm: Estimate
    other_rpm: Estimate
    rpm_difference: Estimate


class SampleRatio(Struct):
    unit: Literal["sessions", "advertisers"]
    observed: dict[str, int]
    expected: dict[str, float]
    p_value: float
    mismatch: bool


class Verdict(Struct):
    state: Literal["no_traffic", "not_compared", "mismatch", "too_early", "leads"]
    headline: str
    evidence: str
    leader: str | None = None
    sentence: str = ""

    def __post_init__(self) -> None:
        self.sentence = f"{self.headline} {self.evidence}"


class About(Struct):
    """The experiment, without its salt."""

    name: str
    shares: dict[str, float]
    split: str
    by_advertiser: bool
    started: datetime
    stopped: datetime | None


class Counts(Struct):
    sessions: int
    advertisers: int
    published_ads: int
    ads_without_data: int
    ads_with_ad_level_data_only: int
    ads_with_several_methods: int
    unconfirmed_publications: int
    unverified_accepts: int


class Report(Struct):
    verdict: Verdict
    simulated: bool
    # None for the traffic outside experiments.
    experiment: About | None
    generated: datetime
    # By method, scenario and measure: the values alone. Their intervals are in `scenarios`.
    methods: dict[str, dict[str, dict[str, float | None]]]
    scenarios: dict[str, Scenario]
    funnel: Comparison
    history: list[Look]
    sample_ratio: SampleRatio | None
    ctr_by_keyword_limit: list[CtrAtLimit]
    acceptance_by_rank: dict[str, list[RankAcceptance]]
    acceptance_by_source: list[SourceAcceptance]
    no_suggestions: list[Unanswered]
    rewrites: Rewrites
    # These two belong to no experiment, and cover all time.
    exported_rewrites: Rewrites
    grades: dict[str, int]
    counts: Counts
    clustered_by: Literal["advertiser", "ad"]
    notes: list[str]
