import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from keykin.cli import keykin
from keykin.core.errors import KeykinError
from keykin.core.records import METHODS, Ad, Query
from keykin.experiments.evaluation import Case, Outcome, estimate, evaluate, folds, other_groups, outcome
from keykin.suggest.methods import BuildOptions
from keykin.suggest.suggester import current_suggester
from keykin.suggest.types import Request
from support.markets import small_market, store_ads


def ads_of(advertisers, each, keywords):
    return [Ad(f"{a}-{n}", f"a{a}", keywords(a, n)) for a in range(advertisers) for n in range(each)]


def test_an_outcome_worked_out_by_hand():
    case = Case(0, "a", Request(["running shoes"]), frozenset({"trail-running", "trainers", "wool socks"}))
    others = other_groups(
        [Ad(str(n), "a", keywords) for n, keywords in enumerate([["trainers"], ["golf bags"], ["hats"]])]
    )
    suggested = [
        "trail-running",
        "trainers",
        "sock wool",
        "boots",
        "hats",
        "golf shoes",
        "running shoes london",
        "shoes",
    ]
    assert outcome(case, suggested, others) == Outcome(hits=2, non_obvious_hits=1, finds=2, strays=3, answered=True)
    assert outcome(case, [], others) == (0, 0, 0, 0, False)


def test_the_interval_agrees_with_students_and_does_not_narrow_when_a_group_repeats_itself():
    values = np.random.default_rng(1).poisson(2, 400).astype(float)
    found = estimate(values, np.arange(400))
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), abs=0.015)
    assert estimate(values.repeat(5), np.arange(400).repeat(5)) == found


def test_a_withheld_advertiser_has_no_ad_in_the_model_and_at_most_five_cases():
    ads = ads_of(40, 8, lambda a, n: ["one", "two", f"own {a} {n}"])
    made = list(folds(ads, "advertisers", 1000, seed=0))
    for fold in made:
        assert {case.advertiser for case in fold.cases}.isdisjoint(ad.advertiser for ad in fold.known)
        assert all(case.hidden and case.hidden.isdisjoint(case.request.keywords) for case in fold.cases)
    assert [len(fold.cases) for fold in made] == [40] * 5
    assert [len(fold.cases) for fold in folds(ads, "advertisers", 50, seed=0)] == [40, 10]


def test_copies_of_a_withheld_ad_are_withheld_with_it():
    for fold in folds(ads_of(1, 30, lambda _, n: [f"x{n % 10}", f"y{n % 10}"]), "ads", 1000, seed=0):
        known = {keyword for ad in fold.known for keyword in ad.keywords}
        assert len(fold.cases) == 2
        assert all(case.hidden.isdisjoint(known) for case in fold.cases)


def test_no_method_scores_on_keywords_that_only_the_withheld_ad_or_its_own_queries_hold():
    ads = ads_of(1, 10, lambda _, n: [f"qz{n}", f"qz{n} vx{n}"])
    found = evaluate(ads, [Query(ad.keywords[1], 50, "a0") for ad in ads], BuildOptions(), 100)
    assert (found.withheld, found.cases) == ("ads", 10)
    assert {scores.hits.high for scores in found.methods.values()} == {0}


def test_a_planted_answer_is_found_for_withheld_advertisers():
    ads = ads_of(40, 1, lambda a, _: [*(f"{word}{a % 2}" for word in ("qza", "wvb", "xkc")), f"own{a}"])
    found = evaluate(ads, [], BuildOptions(), 16)
    assert (found.withheld, found.cases, found.advertisers) == ("advertisers", 16, 16)
    synonyms, legacy = found.methods["synonyms"], found.methods["legacy"]
    assert synonyms.hits.value == synonyms.non_obvious_hits.value == synonyms.finds.value > 1
    assert (synonyms.answered.low > 0.5, synonyms.strays.value) == (True, 0)
    assert (legacy.hits.value, legacy.answered.value) == (0, 0)


def test_too_few_ads_are_refused():
    with pytest.raises(KeykinError, match="there are 1"):
        evaluate(ads_of(3, 3, lambda *_: ["one", "two"]), [], BuildOptions(), 100)


def test_the_command_prints_repeatable_figures_and_a_chart_and_builds_no_model(backend, tmp_path):
    store_ads(backend, small_market())
    command = CliRunner(env={"KEYKIN_HOME": str(backend.settings.home)})
    found = json.loads(command.invoke(keykin, ["evaluate", "--cases", "10", "--json"]).stdout)
    table = command.invoke(keykin, ["evaluate", "--cases", "10", "--chart", str(tmp_path / "chart.html")]).stdout
    assert set(found["methods"]) == set(METHODS)
    for method, scores in found["methods"].items():
        assert "{value:.2f} ({low:.2f} to {high:.2f})".format(**scores["hits"]) in table
        assert method in (tmp_path / "chart.html").read_text()
    assert current_suggester(backend) is None
