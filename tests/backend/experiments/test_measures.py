"""Every measure against a case that is small enough to work out on paper."""

from datetime import date

import pytest

from keykin.experiments.report import make_report
from keykin.sessions.assignment import start_experiment
from support.logs import Editors, fillers


def values(estimates):
    return {key: estimate.value for key, estimate in estimates.items()}


def fill_log(editors):
    # Ad 1 ends with: old (initial), t1, t2 (typed), a (rank 1, round 1), b (rank 12, round 3), common (a rewrite).
    edit = editors.open("ann", initial=["old"]).type("t1", "t2", "typo")
    edit.show("a", "gone", trigger="typed").accept("a", "gone").log("removed", "gone", 1)
    edit.show("x", trigger="typed").show(*fillers(11), "b").accept("b").rewrite("accepted", "t1", "common")
    edit.publish("old", "t1", "t2", "a", "b", "common", id="1")
    editors.figures("ann", "1", {"a": (60, 2), "b": (50, 0), "t1": (1000, 9)}, date(2026, 1, 1), date(2026, 1, 31))
    editors.figures("ann", "1", {"a": (40, 3), "gone": (7, 1)}, date(2026, 2, 1), date(2026, 2, 28))

    # Ad 2 ends with: t3 (typed), c (rank 2, round 1), d (rank 10, round 2), e (rank 3, round 2).
    edit = editors.open("bob").type("t3").show("x", "c").accept("c")
    edit.show("y", "z", "e", *fillers(6), "d").accept("d", "e").publish("t3", "c", "d", "e", id="1")
    editors.figures("bob", "1", {"c": (30, 1), "d": (0, 0)})

    # Ad 3 has 76 keywords, one of them suggested, at rank 1 of round 1.
    editors.open("bob").show("f").accept("f").publish("f", *fillers(75), id="3")
    editors.figures("bob", "3", {"f": (820, 4)})

    # Ad 4 has 75, one of them suggested, at rank 2 of round 1. It has no performance data.
    editors.open("cy").show("x", "g").accept("g").publish("g", *fillers(74), id="4")

    # Ad 5 lost its only suggestion, one session was never published, one got nothing, and one is support's.
    edit = editors.open("cy").type("t4").show("h").accept("h")
    edit.log("removed", "h", 1)
    edit.publish("t4", id="5")
    editors.figures("cy", "5", {"t4": (400, 2)})
    editors.open("cy").show("i").accept("i")
    editors.open("cy").show(keywords=["qzx", "t4"]).show(keywords=["qzx"])
    editors.open("ann", role="support").show("j").accept("j").publish("j", id="6")


ALL_ADS = {
    "ads": 4,
    "keywords_mean": (6 + 4 + 76 + 75) / 4,
    "keywords_median": (6 + 75) / 2,
    "suggested_mean": (2 + 3 + 1 + 1) / 4,
    "suggested_median": 1.5,
    "suggestion_ratio": (2 / 4 + 3 / 4 + 1 / 76 + 1 / 75) / 4,
    "suggestion_ratio_pooled": 7 / (4 + 4 + 76 + 75),
    "rank": (6.5 + 5 + 1 + 2) / 4,
    "top1": (1 / 2 + 0 + 1 + 0) / 4,
    "top10": (1 / 2 + 1 + 1 + 1) / 4,
    "iteration": (2 + 5 / 3 + 1 + 1) / 4,
    "iteration_requested": (1.5 + 5 / 3 + 1 + 1) / 4,
    "keyword_prints": 1000 / 6,
    "keyword_clicks": 10 / 6,
    "print_efficiency": 4 / 6,
    "click_efficiency": 3 / 6,
    "ads_with_data": 3,
    "ad_prints": 1000 / 3,
    "ad_clicks": 10 / 3,
    "ctr": 10 / 1000,
    # The 95th percentile of 30, 150 and 820 prints is 753; that of 1, 4 and 5 clicks is 4.9.
    "ad_prints_winsorised": (30 + 150 + 753) / 3,
    "ad_clicks_winsorised": (1 + 4 + 4.9) / 3,
    "ctr_winsorised": 9.9 / 933,
    "whole_ads_with_data": 3,
    "whole_ad_prints": (1157 + 30 + 820) / 3,
    "whole_ad_clicks": (15 + 1 + 4) / 3,
    "whole_ad_ctr": 20 / 2007,
}
UP_TO_75 = {
    "ads": 3,
    "keywords_mean": 85 / 3,
    "keywords_median": 6,
    "suggested_mean": 2,
    "suggested_median": 2,
    "suggestion_ratio": (2 / 4 + 3 / 4 + 1 / 75) / 3,
    "suggestion_ratio_pooled": 6 / 83,
    "rank": 4.5,
    "top1": 1 / 6,
    "top10": 5 / 6,
    "iteration": (2 + 5 / 3 + 1) / 3,
    "iteration_requested": (1.5 + 5 / 3 + 1) / 3,
    "keyword_prints": 36,
    "keyword_clicks": 1.2,
    "print_efficiency": 3 / 5,
    "click_efficiency": 2 / 5,
    "ads_with_data": 2,
    "ad_prints": 90,
    "ad_clicks": 3,
    "ctr": 6 / 180,
    "ad_prints_winsorised": (30 + 144) / 2,
    "ad_clicks_winsorised": (1 + 4.8) / 2,
    "ctr_winsorised": 5.8 / 174,
    "whole_ads_with_data": 2,
    "whole_ad_prints": 1187 / 2,
    "whole_ad_clicks": 8,
    "whole_ad_ctr": 16 / 1187,
}


def test_every_measure_agrees_with_a_worked_case(any_backend):
    editors = Editors(any_backend)
    editors.open("ann").show("k").accept("k").publish("k", id="before the experiment")
    start_experiment(any_backend.store, "spring", {"synonyms": 1})
    fill_log(editors)
    report = make_report(any_backend.store)

    assert list(report.methods) == ["synonyms"]
    assert report.methods["synonyms"]["all"] == pytest.approx(ALL_ADS)
    assert report.methods["synonyms"]["max75"] == pytest.approx(UP_TO_75)
    assert values(report.funnel.methods["synonyms"]) == pytest.approx(
        {"opened": 7, "got_suggestions": 6, "accepted": 6, "published": 5, "kept": 4, "kept_keywords": 1}
        | {"got_suggestions_share": 6 / 7, "accepted_share": 6 / 7, "published_share": 5 / 7, "kept_share": 4 / 7}
    )
    assert values(report.scenarios["max75"].without_suggestions) == pytest.approx(
        {"ads": 1, "keywords_mean": 1, "keywords_median": 1, "whole_ads_with_data": 1}
        | {"whole_ad_prints": 400, "whole_ad_clicks": 2, "whole_ad_ctr": 0.005}
    )
    ctr = {at.limit: at.ctr["synonyms"].value for at in report.ctr_by_keyword_limit}
    assert [ctr[5], ctr[10], ctr[75], ctr[100], ctr[None]] == pytest.approx([1 / 30, 6 / 180, 6 / 180, 0.01, 0.01])
    ranks = {rank.rank: (rank.accepted, rank.shown) for rank in report.acceptance_by_rank["synonyms"]}
    assert [ranks[1], ranks[2], ranks[3], ranks[10], ranks[12], ranks[13]] == [
        (4, 9),
        (3, 5),
        (1, 2),
        (1, 2),
        (1, 1),
        (0, 0),
    ]
    assert [(row.keyword, row.sessions) for row in report.no_suggestions] == [("qzx", 1), ("t4", 1)]
    assert report.history[-1].methods["synonyms"].value == pytest.approx(4 / 7)
    assert (report.counts.advertisers, report.counts.published_ads, report.counts.ads_without_data) == (3, 5, 1)


def test_an_empty_home_has_no_figures(any_backend):
    report = make_report(any_backend.store)
    assert report.verdict.state == "no_traffic"
    assert report.methods["blend"]["all"]["ads"] == 0
    assert set(report.methods["blend"]["all"].values()) == {0, None}


def test_a_platform_that_reports_per_ad_gives_ad_level_figures_alone(editors):
    editors.open().show("a").accept("a").publish("a", "b", id="per ad")
    editors.figures("ann", "per ad", {"": (100, 4)})
    report = make_report(editors.store)
    found = report.methods["blend"]["all"]
    assert [found[key] for key in ("ad_prints", "keyword_prints", "print_efficiency", "ctr")] == [None] * 4
    assert (found["whole_ad_prints"], found["whole_ad_ctr"]) == (100, 0.04)
    assert any("only per ad" in note for note in report.notes)

    editors.open().show("a").accept("a").publish("a", id="both")
    editors.figures("ann", "both", {"": (20, 0), "a": (20, 0)})
    found = make_report(editors.store).methods["blend"]["all"]
    assert (found["ad_prints"], found["whole_ad_prints"]) == (20, 60)


def test_one_advertiser_is_clustered_by_ad(editors):
    for rank in range(1, 5):
        editors.open().show(*fillers(4)).accept(f"filler {rank - 1}").publish(f"filler {rank - 1}")
    report = make_report(editors.store)
    assert report.clustered_by == "ad"
    assert "one advertiser" in report.notes[0]
    # The t interval of 1, 2, 3 and 4.
    assert report.scenarios["all"].comparison.methods["blend"]["rank"].interval == pytest.approx((0.4457, 4.5543), 1e-3)

    editors.open("bob").show(*fillers(9)).accept("filler 8").publish("filler 8")
    by_advertiser, by_ad = (make_report(editors.store, by_ad=choice) for choice in (False, True))
    highs = [each.scenarios["all"].comparison.methods["blend"]["rank"].interval[1] for each in (by_advertiser, by_ad)]
    assert (by_advertiser.clustered_by, by_ad.clustered_by) == ("advertiser", "ad")
    assert highs[0] > 3 * highs[1]
