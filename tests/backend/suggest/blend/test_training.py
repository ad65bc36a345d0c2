"""Fitting the ranking to the operator's ads."""

import random

import numpy as np
import pytest

from keykin.core.records import Ad
from keykin.suggest.blend.network import Example, Network, _gradients, fit


def ads_that_bid_on_the_end_of_their_title(advertiser=None):
    """A habit that no source knows of: each title has three new names, and the last is a keyword."""
    chance = random.Random(0)
    ads = []
    for number in range(330):
        names = [f"{part}{number} line{part}{number}" for part in "xyz"]
        topic = [f"trade{number % 5} item{item}" for item in chance.sample(range(8), 3)]
        ads.append(Ad(str(number), advertiser or f"shop {number}", [*topic, names[2]], " | ".join(names)))
    return ads


@pytest.fixture(scope="module")
def fitted(make_market):
    return make_market(ads_that_bid_on_the_end_of_their_title())


def test_it_learns_this_markets_habit(fitted):
    rows = fitted.rows("trade1 item1", title="alpha one | beta two | gamma three")
    assert next(iter(rows)) == "gamma three"
    assert rows["gamma three"].score > 0.5
    assert "alpha one" not in list(rows)[:5]


def test_a_single_account_is_learned_from_too(make_market):
    market = make_market(ads_that_bid_on_the_end_of_their_title("default"))
    assert market.texts("trade1 item1", title="alpha one | beta two | gamma three", by="default")[0] == "gamma three"


def test_a_small_market_has_no_fitted_ranker(market):
    assert not market.model.arrays["blend.fitted"].any()


def test_a_seeded_build_is_repeatable(make_market, fitted):
    def differing(seed):
        arrays = make_market(ads_that_bid_on_the_end_of_their_title(), seed=seed).model.arrays
        return {name for name, array in arrays.items() if not np.array_equal(array, fitted.model.arrays[name])}

    assert differing(0) == set()
    assert "blend.network.hidden" in differing(1)


def test_gradients_agree_with_finite_differences():
    chance = np.random.default_rng(0)
    network = Network(*(chance.normal(0, 0.3, shape) for shape in [(6, 4), 4, 4, 6, 1]))
    features, chosen = chance.normal(size=(50, 6)), chance.random(50) < 0.3

    def loss():
        chances, _ = network.forward(features)
        return -np.log(np.where(chosen, chances, 1 - chances)).mean()

    gradients = _gradients(network, features, chosen)
    ratios = []
    for weights, gradient in zip(network, gradients, strict=True):
        before = loss()
        weights.flat[0] += 1e-7
        ratios.append(gradient.flat[0] / ((loss() - before) / 1e-7))
    assert ratios == pytest.approx([ratios[0]] * 5, rel=1e-3)
    assert ratios[0] > 0


def test_a_feature_that_training_never_saw_gets_no_weight():
    chance, unseen = np.random.default_rng(0), 3
    features = chance.random((64, 20, 8), np.float32)
    features[..., unseen] = 0
    network = fit([Example(rows, rows[:, 0] > 0.8) for rows in features], chance)
    assert network.linear[unseen] == 0
    assert not network.hidden[unseen].any()
