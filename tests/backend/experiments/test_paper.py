"""A log with the totals of the paper's Scenario 2 must give its Table 4 and its projection."""

from datetime import date

import pytest

from keykin.ads.store.ads import changing
from keykin.ads.store.performance import Figures, save_performance
from keykin.experiments.report import make_report
from keykin.ops.demo.store import SimulatedSession, add_sessions
from keykin.sessions.assignment import start_experiment

# Ads, suggested keywords, prints and clicks. The paper prints the last three as averages.
TOTALS = {
    "legacy": (103, 773, 823_485, 617),
    "synonyms": (51, 577, 1_545_759, 1356),
    "no suggestion": (2684, 0, 3_591_028_887, 551_864),
}


def portion(total, parts, number):
    return total // parts + (number < total % parts)


@pytest.fixture
def report(backend):
    log, figures = [], []
    for group, (ads, suggested, prints, clicks) in TOTALS.items():
        for number in range(ads):
            ad, advertiser = f"{group} {number}", f"advertiser {number % 40}"
            taken = [f"keyword {rank}" for rank in range(portion(suggested, ads, number))]
            events = [("accepted", keyword, 1, rank, None) for rank, keyword in enumerate(taken, 1)]
            method = group if taken else ["legacy", "synonyms"][number % 2]
            keywords = [*taken, "typed"]
            log.append(SimulatedSession(ad, advertiser, method, 0, [("requested", [], taken)], events, keywords))
            counts = portion(prints, ads, number), portion(clicks, ads, number)
            figures.append(Figures(advertiser, ad, keywords[0], date.min, date.max, *counts))
    start_experiment(backend.store, "2009", {"synonyms": 1, "legacy": 1})
    add_sessions(backend.store, "2009", log)
    with changing(backend.store) as connection:
        save_performance(connection, figures)
    return make_report(backend.store)


def test_scenario_2_gives_table_4_and_the_projection(report):
    legacy, synonyms = report.methods["legacy"]["max75"], report.methods["synonyms"]["max75"]
    assert (round(legacy["ad_prints"]), round(synonyms["ad_prints"])) == (7995, 30_309)
    assert (round(legacy["ad_clicks"], 2), round(synonyms["ad_clicks"], 2)) == (5.99, 26.59)
    # The paper cuts off its last digit: 0.749 and 0.877 are printed as 0.74 and 0.87.
    assert (int(legacy["ctr"] * 1e5), int(synonyms["ctr"] * 1e5)) == (74, 87)
    assert (legacy["keyword_prints"], synonyms["keyword_prints"]) == pytest.approx((1065.4, 2679.0), abs=0.1)

    scenario = report.scenarios["max75"]
    projection = scenario.projection["synonyms"]
    assert projection.prints.value == pytest.approx(2_298_301, rel=1e-4)
    assert projection.clicks.value == pytest.approx(2120, rel=1e-3)
    assert (round(100 * projection.prints_share, 2), round(100 * projection.clicks_share, 2)) == (0.06, 0.38)
    assert round(1000 * scenario.without_suggestions["whole_ad_ctr"].value, 2) == 0.15
