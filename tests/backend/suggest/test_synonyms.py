"""The paper's method, from ads to a ranked list."""

import random

import pytest

from keykin.core.cache import Cache
from keykin.core.records import Ad
from keykin.suggest.build import build_model
from keykin.suggest.corpus import gather
from keykin.suggest.methods import BuildOptions
from keykin.suggest.suggester import Suggester
from keykin.suggest.types import Request
from support.markets import COLOURS, FRUIT, small_market


def synonyms_of(ads, min_advertisers=2):
    model = build_model(gather(Ad(**ad) for ad in ads), BuildOptions(min_advertisers), ["synonyms"])
    suggester = Suggester(model, Cache(None), min_advertisers)
    return lambda *seeds, to="newcomer": suggester.suggest("synonyms", Request(list(seeds), limit=500), to).suggestions


def test_orange_with_blue_puts_colours_above_fruit():
    ranked = [row.keyword for row in synonyms_of(small_market())("orange", "blue")]
    assert set(ranked[:5]) == set(COLOURS) - {"orange", "blue"}
    assert set(ranked[5:]) == set(FRUIT) - {"orange"}


def test_the_score_is_the_mean_over_the_seeds_that_overlap():
    suggest = synonyms_of(small_market())
    alone = [{row.keyword: row.score for row in suggest(seed)} for seed in ("orange", "blue")]
    for row in suggest("orange", "blue"):
        scores = [found[row.keyword] for found in alone if row.keyword in found]
        assert (row.overlap, row.score) == (len(scores), pytest.approx(sum(scores) / len(scores), abs=1e-5))


def test_catch_all_ads_and_repeated_sets_are_not_mined():
    ads = small_market()
    repeats = [ad | {"id": f"again-{ad['id']}", "keywords": ad["keywords"][::-1]} for ad in ads[:10]]
    catch_all = {"id": "all", "advertiser": "fruit-0", "keywords": ["blue", *(f"word {n}" for n in range(75))]}
    assert synonyms_of([*ads, *repeats, catch_all], 1)("blue") == synonyms_of(ads, 1)("blue")


def test_hidden_keywords_do_not_crowd_out_shared_ones():
    chance = random.Random(1)
    context = [f"context {number}" for number in range(12)]
    private = [{"id": str(n), "advertiser": "big", "keywords": [f"private {n}", *context[:3]]} for n in range(150)]
    shared = [{"id": str(n), "advertiser": f"small-{n}", "keywords": chance.sample(context, 4)} for n in range(60)]
    suggest = synonyms_of(private + shared)

    for_owner = [row.keyword for row in suggest("private 0", to="big")]
    assert len(for_owner) == 100
    assert all(keyword.startswith("private") for keyword in for_owner)
    assert not suggest("private 0")
    for_others = [row.keyword for row in suggest("context 0")]
    assert for_others
    assert set(for_others) <= set(context)
