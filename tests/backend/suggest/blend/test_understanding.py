"""Keywords that the model has not seen."""

import pytest

from keykin.core.records import Ad
from support.markets import COLOURS, FRUIT, SHOES


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("runing shoes", "running shoes"),
        ("snaekers", "sneakers"),
        ("shoes running", "running shoes"),
        ("running shoe", "running shoes"),
        ("runningshoes", "running shoes"),
        ("tráiners", "trainers"),
    ],
)
def test_it_answers_and_says_what_it_took_the_keyword_to_mean(market, typed, meant):
    assert market.meanings(typed) == {typed: meant}
    assert set(market.texts(typed)[:4]) <= set(SHOES)


def test_a_typo_that_looks_like_a_plural_is_mended(make_market):
    market = make_market([Ad("1", name, ["cordless drill", "power tools", "🔥", name]) for name in "ab"])
    assert market.meanings("cordles drill", "🙂") == {"cordles drill": "cordless drill"}


def test_an_unknown_word_is_not_offered_back_on_its_own(market):
    assert "zorblax" not in market.texts("zorblax trainers")


def test_a_keyword_that_is_also_a_function_word_is_answered(make_market):
    ads = [Ad("1", name, [name, "it", "help desk", "servers"][: 3 + (name < "c")]) for name in "abcd"]
    rows = make_market(ads).rows("it")
    assert rows["help desk"].score > rows["servers"].score > 0


def test_a_known_keyword_needs_no_explaining(market):
    assert market.meanings("trainers", "trail shoes") == {}


def test_the_right_spelling_is_offered_but_not_the_typo(market):
    rows = market.rows("runing shoes", "trainers")
    assert "usual spelling" in rows["running shoes"].reason
    assert not [text for text in rows if "runing" in text]


@pytest.mark.parametrize("typed", ["peas", "glue", "demon", "trainers2"])
def test_another_short_word_or_a_code_is_not_taken_for_a_typo(market, typed):
    assert market.meanings(typed) == {}
    assert all(typed.removesuffix("s") in text for text in market.texts(typed))


@pytest.mark.parametrize(
    "ad", [{"title": "Qzxv wqkj, for the jjqp"}, {"description": "… !!! 🙂"}, {"title": "x" * 900}]
)
def test_nonsense_gets_a_reason_and_no_filler(market, ad):
    answer = market.answer("vqkxzj", **ad)
    assert answer.suggestions == []
    assert answer.reason


def test_a_title_alone_is_enough(market):
    found = market.texts(title="New Trainers Just In")
    assert found[0] == "trainers"
    assert len(set(found) & set(SHOES)) >= 5
    assert not set(found) & {*FRUIT, *COLOURS}


def test_phrases_come_from_the_ads_own_text_and_are_never_fragments(market):
    title, description = "Waterproof Trail Shoes for the Hills | Anti-Slip Soles", "Sizes up to 1,000 in stock. 50%!"
    rows = market.rows("trail shoes", title=title, description=description)
    assert rows["waterproof trail shoes"].reason == "from your title"
    for words in map(str.split, rows):
        assert {words[0], words[-1]}.isdisjoint({"for", "the", "to", "in", "anti", "slip", "000", "50"})


def test_an_ad_in_a_new_trade_gets_its_own_phrases_before_a_chance_match(market):
    found = market.texts("blue typewriter ribbon", title="Ribbons for Olivetti | Remington Typewriters")
    assert "remington typewriters" in found[:3]
    assert not set(found[:3]) & set(COLOURS)


@pytest.mark.parametrize(
    "keywords",
    [
        ["दौड़ने के जूते", "खेल के जूते", "चप्पल", "सैंडल"],
        ["беговые кроссовки", "кеды", "сапоги", "тапочки"],
        ["حذاء رياضي", "صندل", "جزمة", "نعال"],
    ],
)
def test_it_works_in_any_language_written_with_spaces(make_market, small_ads, keywords):
    market = make_market([*small_ads, *(Ad("1", name, [*keywords, name]) for name in "abc")])
    reordered = " ".join(reversed(keywords[0].split()))
    assert market.meanings(reordered) == {reordered: keywords[0]}
    assert set(market.texts(reordered)[:3]) == set(keywords[1:])
