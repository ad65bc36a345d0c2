"""From an experiment's log and performance data to its report and verdict."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np

from keykin.core.errors import KeykinError, NotFoundError
from keykin.core.records import DEFAULT_METHOD
from keykin.core.store.database import Store, packed
from keykin.experiments.ads import attribute, tabulate_ads
from keykin.experiments.funnel import (
    acceptance_by_rank,
    acceptance_by_source,
    commonest_unanswered,
    history,
    tabulate_sessions,
)
from keykin.experiments.log import KeywordsOf, Log, Numbering, Performance, Sessions, Source
from keykin.experiments.measures import DECIDING, FUNNEL, compare
from keykin.experiments.results import SCENARIOS, About, Comparison, Counts, Report, Rewrites, SampleRatio, Verdict
from keykin.experiments.rewrites import exported_rewrites, panel_rewrites
from keykin.experiments.scenarios import ctr_by_keyword_limit, scenario
from keykin.experiments.statistics import Clusters, split_p_value
from keykin.experiments.store import keywords_of, read_catalogued, read_performance, reading_log
from keykin.rewrite.store import count_grades, read_exported
from keykin.sessions.store.experiments import Experiment, list_experiments

FEW_ADVERTISERS = 10

MISMATCH_P_VALUE = 0.001


def make_report(store: Store, name: str | None = None, *, outside: bool = False, by_ad: bool = False) -> Report:
    """Of the latest experiment by default; of the traffic outside experiments if `outside`, or there was none."""
    if outside and name is not None:
        raise KeykinError("Ask for one experiment or for the traffic outside experiments, not both.")
    experiments = {experiment.name: experiment for experiment in list_experiments(store)}
    experiment = None if outside else _find(experiments, name)
    if by_ad and experiment and experiment.by_advertiser:
        raise KeykinError(f"{experiment.name!r} was split by advertiser, so its intervals must be clustered that way.")
    # The databases do most of the reading, and do not hold Python's lock meanwhile.
    with reading_log(store, experiment and experiment.name) as reader, ThreadPoolExecutor(1) as beside:
        reading = beside.submit(reader.read, list(experiment.weights) if experiment else [])
        performance = read_performance(store, reader.ads, reader.keywords)
        log = reading.result()
    log = log._replace(methods=log.methods or [DEFAULT_METHOD])
    # The log cannot tell how many keywords an ad has if it only ever saw additions to it.
    added_to = {log.ads[number]: number for number in log.only_added_to().tolist()}
    catalogued = read_catalogued(store, added_to, log.keywords)
    report = analyse(
        experiment, log, performance, catalogued, _follow_up(store, by_ad), count_grades(store), by_ad=by_ad
    )
    if not report.simulated and any(each.simulated for each in experiments.values()):
        report.notes.append("The grades of rewrites include simulated ones.")
    return report


def _follow_up(store: Store, by_ad: bool) -> Rewrites:
    """Of the rewrites that were exported to an ad platform."""
    exported, keywords = read_exported(store), Numbering()
    numbers = {name: number for number, name in enumerate(exported)}
    return exported_rewrites(
        keywords_of(np.arange(len(numbers)), list(map(packed, exported.values())), keywords),
        read_catalogued(store, numbers, keywords),
        read_performance(store, numbers, keywords),
        Numbering().of([advertiser for advertiser, _ in exported]),
        by_ad,
    )


def _find(experiments: dict[str, Experiment], name: str | None) -> Experiment | None:
    if name is None:
        return next(iter(experiments.values()), None)
    if name not in experiments:
        known = f"Choose from {', '.join(map(repr, experiments))}." if experiments else "None has been started."
        raise NotFoundError(f"There is no experiment {name!r}. {known}")
    return experiments[name]


def analyse(
    experiment: Experiment | None,
    log: Log,
    performance: Performance,
    catalogued: KeywordsOf,
    exported_rewrites: Rewrites,
    grades: Mapping[str, int],
    *,
    by_ad: bool = False,
) -> Report:
    """`by_ad` takes ads as independent, as is done anyway when there is one advertiser."""
    advertisers = int(log.sessions.advertiser.max(initial=-1)) + 1
    by_advertiser = bool(experiment and experiment.by_advertiser)
    by_ad = (by_ad or advertisers == 1) and not by_advertiser
    session_clusters, ad_clusters = _clusters(log, advertisers, by_ad)

    standing, kept = attribute(log)
    ads = tabulate_ads(log, standing, performance, catalogued, ad_clusters)
    scenarios = {name: scenario(ads.rows, log.methods, limit) for name, limit in SCENARIOS.items()}
    sessions = tabulate_sessions(log, kept, session_clusters)
    funnel = compare(sessions.by_method(log.methods), FUNNEL)
    split = sample_ratio(experiment, log.sessions) if experiment and len(experiment.weights) > 1 else None
    counts = Counts(
        sessions=len(log.sessions.method),
        advertisers=advertisers,
        published_ads=len(log.ads),
        ads_without_data=ads.without_data,
        ads_with_ad_level_data_only=ads.with_ad_level_data_only,
        ads_with_several_methods=ads.with_several_methods,
        unconfirmed_publications=int((~log.publications.confirmed).sum()),
        unverified_accepts=int((log.additions.source == Source.UNVERIFIED).sum()),
    )
    return Report(
        verdict=judge(funnel, split),
        simulated=bool(experiment and experiment.simulated),
        experiment=experiment and _about(experiment),
        generated=datetime.now(UTC),
        methods={
            method: {
                name: {key: found.value for key, found in result.comparison.methods[method].items()}
                for name, result in scenarios.items()
            }
            for method in log.methods
        },
        scenarios=scenarios,
        funnel=funnel,
        history=history(sessions, log.methods),
        sample_ratio=split,
        ctr_by_keyword_limit=ctr_by_keyword_limit(ads.rows, log.methods),
        acceptance_by_rank=acceptance_by_rank(log),
        acceptance_by_source=acceptance_by_source(log),
        no_suggestions=commonest_unanswered(log),
        rewrites=panel_rewrites(log, standing, performance, session_clusters, ad_clusters),
        exported_rewrites=exported_rewrites,
        grades=dict(grades),
        counts=counts,
        clustered_by="ad" if by_ad else "advertiser",
        notes=[*_clustering_notes(advertisers, by_ad, by_advertiser), *_data_notes(counts)],
    )


def _clusters(log: Log, advertisers: int, by_ad: bool) -> tuple[Clusters, Clusters]:
    """Of the publishing sessions, and of the ads. By ad, a session that published nothing stands alone."""
    publications, ads = log.publications, len(log.ads)
    of_session, size = log.sessions.advertiser, advertisers
    if by_ad:
        of_session = ads + np.arange(len(of_session))
        of_session[publications.session] = publications.ad
        size = ads + len(of_session)
    of_ad = np.zeros(ads, np.int64)
    of_ad[publications.ad] = of_session[publications.session]
    return Clusters(of_session, size), Clusters(of_ad, size)


def _about(experiment: Experiment) -> About:
    started = datetime.fromtimestamp(experiment.started, UTC)
    stopped = datetime.fromtimestamp(experiment.stopped, UTC) if experiment.stopped else None
    return About(experiment.name, experiment.shares, experiment.split, experiment.by_advertiser, started, stopped)


def _clustering_notes(advertisers: int, by_ad: bool, by_advertiser: bool) -> Iterator[str]:
    if by_ad and advertisers == 1:
        yield "There is one advertiser, so intervals are clustered by ad and describe this account alone."
    elif by_ad:
        yield "Intervals are clustered by ad, so they describe these advertisers alone."
    elif advertisers == 1:
        yield "A split by advertiser gives one advertiser one method. Split by publishing session to compare methods."
    elif 1 < advertisers < FEW_ADVERTISERS:
        way_out = "" if by_advertiser else " For these advertisers alone, run `keykin report --cluster ad`."
        yield f"With only {advertisers} advertisers, intervals are wide or missing.{way_out}"


def _data_notes(counts: Counts) -> Iterator[str]:
    if counts.ads_without_data == counts.published_ads > 0:
        yield "No published ad has performance data yet. Add it with `keykin import performance`."
    elif counts.ads_without_data:
        yield f"Ads with no performance data, left out of prints and clicks: {counts.ads_without_data:,}."
    for text, count in {
        "Ads reported only per ad, which enter the ad-level figures alone": counts.ads_with_ad_level_data_only,
        "Ads with suggestions from several methods, each credited with its own": counts.ads_with_several_methods,
        "Publications counted although the editor did not confirm the save": counts.unconfirmed_publications,
        "Accepts left out because the keyword did not stand at that rank in that round": counts.unverified_accepts,
    }.items():
        if count:
            yield f"{text}: {count:,}."


def sample_ratio(experiment: Experiment, sessions: Sessions) -> SampleRatio:
    """Counts whatever was randomised. The experiment's methods come first in the numbering."""
    method = sessions.method
    if experiment.by_advertiser:
        method = method[np.unique(sessions.advertiser, return_index=True)[1]]
    shares = experiment.shares
    observed = {name: int((method == number).sum()) for number, name in enumerate(shares)}
    p_value = split_p_value(list(observed.values()), list(shares.values()))
    return SampleRatio(
        unit="advertisers" if experiment.by_advertiser else "sessions",
        observed=observed,
        expected={name: share * len(method) for name, share in shares.items()},
        p_value=p_value,
        mismatch=p_value < MISMATCH_P_VALUE,
    )


def judge(funnel: Comparison, split: SampleRatio | None) -> Verdict:
    """A method leads once its any-time interval is clear of every other's. No `split` means nothing was randomised."""
    shares = {name: measures[DECIDING.key].value for name, measures in funnel.methods.items()}
    known = {name: share for name, share in shares.items() if share is not None}
    if not known:
        return Verdict("no_traffic", "It is too early to say.", "No publishing session has been opened.")
    best, *others = sorted(known, key=lambda name: -known[name])
    evidence = f"With {best}, {known[best]:.1%} of publishing sessions ended in an ad with a suggested keyword"
    evidence += f", against {' and '.join(f'{known[name]:.1%} with {name}' for name in others)}." if others else "."

    if split is None:
        why = f"Only {best} was used" if len(shares) == 1 else "This traffic was not split at random"
        return Verdict("not_compared", f"{why}, so no method can be said to lead.", evidence)
    if split.mismatch:
        counts = ", ".join(f"{name} {count:,}" for name, count in split.observed.items())
        evidence = f"The {split.unit} ({counts}) are too far from the weights for chance. Find out why first."
        return Verdict("mismatch", "The split is off, so these results cannot be trusted.", evidence)

    beaten = [
        pair.baseline if pair.method == best else pair.method
        for pair in funnel.differences
        if pair.measures[DECIDING.key].clear_sign == {pair.method: 1, pair.baseline: -1}.get(best)
    ]
    if len(beaten) == len(shares) - 1:
        return Verdict("leads", f"{best} leads.", evidence, leader=best)
    if beaten:
        evidence += f" It is ahead of {' and '.join(beaten)}, but the rest could still be chance."
    elif others:
        evidence += " That could still be chance."
    return Verdict("too_early", "It is too early to say which method leads.", evidence)
