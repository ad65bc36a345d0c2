"""What a list holds, and in what order."""

import pytest

from keykin.core.records import Ad
from keykin.suggest.types import Request
from keykin.text.phrases import gist_of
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
    market = make_market([*small_ads, *(Ad("1", name, [*forms, "sneakers", name]) for name in "abc")])
    found = market.texts("sneakers", title="Shoes, Running: Trainer Sale", dismissed=["shoes jogging"])
    gists = [gist_of(text) for text in [*found, "sneakers", "jogging shoes"]]
    assert len(gists) == len(set(gists))
    assert {"trail shoes", "trainers"} <= set(found)


@pytest.mark.parametrize("others", [0, 40])
def test_non_obvious_marks_what_shares_no_word_with_any_keyword(market, others):
    filler = [f"model {number}" for number in range(others)]
    rows = market.rows("trainers", "cheap shoe", *filler, "sneakers xl")
    assert not rows["trail shoes"].non_obvious
    assert "sneakers" not in rows
    assert market.rows("trainers", *filler)["trail shoes"].non_obvious


@pytest.mark.parametrize(("dismissed", "wanted"), [(FRUIT, COLOURS), (COLOURS, FRUIT)])
def test_it_moves_away_from_what_was_dismissed(market, dismissed, wanted):
    assert set(market.texts("orange", dismissed=dismissed[1:3])[:5]) <= set(wanted)


def test_scores_fall_down_the_list(market):
    scores = [row.score for row in market.answer("orange", "trainers", title="Red running shoes").suggestions]
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] < scores[0] <= 1


def test_the_graph_finds_a_synonym_that_no_ad_or_word_leads_to(make_market, small_ads):
    ads = [Ad(word, name, [word, "cushions", "armchair", name]) for word in ("sofa", "couch") for name in "abc"]
    assert make_market([*small_ads, *ads]).rows("sofa")["couch"].reason.startswith("similar to your keywords")


def test_it_learns_from_groups_of_hundreds_of_keywords(make_market):
    frames = [
        f"{size} {{}} {use}" for size in ("", "small", "large", "used") for use in ("", *(f"use{n}" for n in range(25)))
    ]
    ads = [
        Ad(topic, "default", [frame.format(topic).strip() for frame in frames]) for topic in ("tent", "kayak", "canoe")
    ]
    assert {"large bike", "small bike", "bike use7"} <= set(make_market(ads).texts("bike", "used bike", by="default"))


def test_an_advertisers_own_ads_are_found_among_thousands_of_closer_ones(make_market):
    crowd = [Ad("1", f"shop {number}", ["trainers", SHOES[2 + number % 4]]) for number in range(3500)]
    own = Ad("1", "mine", ["trainers", *(f"trainers line{letter}" for letter in "bcdfghjk")])
    assert "trainers linec" in make_market([*crowd, own]).texts("trainers", by="mine")


def test_a_blocked_keyword_is_in_no_label_or_spelling_hint(market):
    blocked = {market.rows("orange")[FRUIT[1]].sense.split(", ")[0], "trainers"}
    senses = market.suggester.suggest("blend", Request(["orange"]), "newcomer", blocked).suggestions
    assert any(row.sense for row in senses)
    assert not blocked & {part for row in senses for part in (row.sense or "").split(", ")}
    assert market.meanings("trianers") == {"trianers": "trainers"}
    assert not market.suggester.suggest("blend", Request(["trianers"]), "newcomer", blocked).understood
