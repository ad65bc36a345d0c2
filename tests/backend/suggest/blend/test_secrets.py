"""What is particular to `blend`. The privacy property test covers all the methods."""

import pytest

from keykin.core.records import Ad
from support.markets import SECRET, SHOES

TITLE = "Blue Trail Trainers | Sports Shoes"


@pytest.mark.parametrize("asker", ["newcomer", "default"])
def test_an_own_phrase_looks_the_same_whether_or_not_a_rival_bids_on_it(make_market, small_ads, asker):
    def row(rivals_keywords):
        own = Ad("1", "default", ["blue trail trainers", "sneakers"])
        market = make_market([*small_ads, own, Ad("1", "rival", [*rivals_keywords, *SHOES[:3]])])
        return market.rows("sneakers", title=TITLE, by=asker)["blue trail trainers"]

    # The rival has the same words either way, so only the keyword itself differs.
    bid, not_bid = row(["blue trail trainers", "pink kiwi"]), row(["blue trail kiwi", "pink trainers"])
    assert bid.reason == not_bid.reason
    assert bid.score == pytest.approx(not_bid.score, abs=0.002)


@pytest.mark.parametrize("typed", ["secret sprnt boots", "boots secret sprint", "secretsprint boots"])
def test_a_spelling_hint_names_a_private_keyword_to_its_owner_alone(market, typed):
    assert market.meanings(typed, by="shoes-0") == {typed: SECRET}
    assert market.meanings(typed, by="shoes-1") == {}


def test_hidden_keywords_do_not_crowd_out_shared_ones(make_market):
    secretive = [Ad("1", f"shop {n}", ["trainers", f"trainers brand{n}"]) for n in range(280)]
    open_ads = [Ad("1", name, SHOES) for name in "ab"]
    assert set(make_market([*secretive, *open_ads]).texts("trainers")) == set(SHOES) - {"trainers"}


def test_a_gist_is_shown_in_a_form_that_the_viewer_may_see(make_market, small_ads):
    ads = [Ad("1", "mine", ["trainers", "track spike"]), Ad("1", "rival", ["trainers", "spikes track"])]
    market = make_market([*small_ads, *ads])
    for viewer, forms in {"mine": ["track spike"], "rival": ["spikes track"], "newcomer": []}.items():
        assert [text for text in market.texts("trainers", by=viewer) if "track" in text] == forms
