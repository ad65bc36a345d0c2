"""What a list holds, and in what order."""

import random

import pytest

from keykin.core.records import Ad
from keykin.suggest.blend.words import words_of
from support.markets import COLOURS, FRUIT, SHOES


@pytest.mark.parametrize(("second", "trade"), [("blue", COLOURS), ("banana", FRUIT)])
def test_a_second_keyword_chooses_the_sense(market, second, trade):
    rows = market.rows("orange", second)
    assert set(list(rows)[:5]) == set(trade) - {"orange", second}
    assert {row.sense for row in rows.values()} == {None}


def test_a_lone_keyword_with_two_senses_has_its_suggestions_labelled(market):
    rows = market.rows("orange")
    for trade in COLOURS, FRUIT:
        (label,) = {rows[keyword].sense for keyword in trade[1:]}
        assert set(label.split(", ")) <= set(trade)


@pytest.mark.parametrize("keyword", ["trainers", "blue", "mango"])
def test_a_keyword_with_one_sense_has_no_labels(market, keyword):
    assert {row.sense for row in market.rows(keyword).values()} == {None}


def test_no_row_is_a_plural_or_reordering_of_another_or_of_the_ad(make_market, small_ads):
    forms = ["trail shoe", "shoes trail", "trainer", "sneaker", "shoes running"]
    market = make_market([*small_ads, *(Ad("1", name, [*forms, "sneakers"]) for name in "abc")])
    found = market.texts("sneakers", title="Shoes, Running: Trainer Sale", dismissed=["shoes jogging"])
    gists = [words_of(text).gist for text in [*found, "sneakers", "jogging shoes"]]
    assert len(gists) == len(set(gists))
    assert {"trail shoes", "trainers"} <= set(found)


@pytest.mark.parametrize("others", [0, 40])
def test_non_obvious_marks_what_shares_no_word_with_any_keyword(market, others):
    filler = [f"model {number}" for number in range(others)]
    rows = market.rows("trainers", "cheap shoe", *filler, "sneakers xl")
    assert {text: rows[text].non_obvious for text in ("trail shoes", "sneakers")} == dict.fromkeys(
        ("trail shoes", "sneakers"), False
    )
    assert market.rows("trainers", *filler)["trail shoes"].non_obvious


@pytest.mark.parametrize(("dismissed", "wanted"), [(FRUIT, COLOURS), (COLOURS, FRUIT)])
def test_it_moves_away_from_what_was_dismissed(market, dismissed, wanted):
    assert set(market.texts("orange", dismissed=dismissed[1:3])[:5]) <= set(wanted)


def test_scores_fall_down_the_list(market):
    scores = [row.score for row in market.answer("orange", "trainers", title="Red running shoes").suggestions]
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] < scores[0] <= 1


def test_the_graph_finds_a_synonym_that_no_ad_or_word_leads_to(make_market, small_ads):
    ads = [Ad(word, name, [word, "cushions", "armchair"]) for word in ("sofa", "couch") for name in "abc"]
    assert make_market([*small_ads, *ads]).rows("sofa")["couch"].reason.startswith("similar to your keywords")


def test_one_account_with_long_ad_groups_gets_long_lists_from_the_right_one(make_market):
    groups = {trade: [f"{trade}{number} {trade}" for number in range(300)] for trade in ("tent", "bike", "kayak")}
    chance = random.Random(0)
    ads = [
        Ad(f"{trade} {size}", "default", chance.sample(keywords, size))
        for trade, keywords in groups.items()
        for size in (5, 8, 10, 12, 20, 30, 90, 300)
    ]
    found = make_market(ads).texts("bike7 bike", by="default")
    assert len(found) > 200
    assert set(found) <= {*groups["bike"], "bike", "bike7"}


def test_an_advertisers_own_ads_are_found_among_thousands_of_closer_ones(make_market):
    crowd = [Ad("1", f"shop {number}", ["trainers", SHOES[2 + number % 4]]) for number in range(3500)]
    own = Ad("1", "mine", ["trainers", *(f"my line {letter}" for letter in "abcdefgh")])
    assert "my line c" in make_market([*crowd, own]).texts("trainers", by="mine")
