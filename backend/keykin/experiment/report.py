"""From a log and performance data to the whole report."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

import numpy as np

from keykin.experiment.ads import tabulate_ads
from keykin.experiment.assignment import Experiment
from keykin.experiment.attribution import attribute
from keykin.experiment.comparison import compare
from keykin.experiment.funnel import acceptance_by_rank, commonest_unanswered, history, tabulate_sessions
from keykin.experiment.log import KeywordsOf, Log, Performance, Source
from keykin.experiment.measures import FUNNEL
from keykin.experiment.results import SCENARIOS, About, Counts, Report, Rewrites
from keykin.experiment.rewrites import panel_rewrites
from keykin.experiment.scenarios import ctr_by_keyword_limit, scenario
from keykin.experiment.statistics import Clusters
from keykin.experiment.verdict import judge, sample_ratio

FEW_ADVERTISERS = 10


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
