import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keykin.core.settings import SHARED
from keykin.text import keywords
from keykin.text.keywords import Keyword, Negatives, fault, fold, parse, positives

VECTORS = json.loads((SHARED / "keyword-vectors.json").read_text())


@pytest.mark.parametrize("vector", VECTORS["parsed"], ids=lambda vector: ascii(vector["typed"]))
def test_shared_vectors(vector):
    assert parse(vector["typed"]) == (vector["text"], vector["negative"], vector["match"])


@pytest.mark.parametrize("typed", VECTORS["unusable"], ids=lambda typed: ascii(typed[:9]))
def test_unusable_text_has_a_fault(typed):
    assert fault(parse(typed).text)


@given(st.text() | st.text('-+"[]“” aÉ\u0301'))
def test_a_parsed_keyword_parses_to_itself(typed):
    text = parse(typed).text
    assert parse(text) == Keyword(text)


def test_positives_are_distinct_and_in_order():
    assert positives(["B", "-free", "[a]", "", "b", "a\x00"]) == ["b", "a"]


@pytest.mark.parametrize("vector", json.loads((SHARED / "keyword-vectors.json").read_text())["negatives"], ids=str)
def test_a_negative_blocks_by_its_match_type(vector):
    assert bool(Negatives([parse(vector["negative"])]).blocking(vector["keyword"])) == vector["blocks"]


@pytest.mark.parametrize("unit", ["\u0316\u0301", "\uff9e\u0301", "-+", "[", "a"])
def test_a_text_that_is_far_too_long_is_refused_without_being_normalised(unit, monkeypatch):
    monkeypatch.delattr(keywords, "unicodedata")
    assert fault(parse("a" + unit * 40_000).text) == "is longer than 255 characters"


def test_padding_does_not_make_a_keyword_too_long():
    assert parse(" " * 2000 + "-[Red" + "\u200b " * 2000 + "Shoes]") == ("red shoes", True, "exact")


@pytest.mark.parametrize("unit", ["\u0316\u0301", "\uff9e\u0301", "\u0f73", "\u0316\u00ad\u0301"])
def test_a_pile_of_marks_in_any_text_is_cut_short_but_stays_too_long_for_a_keyword(unit):
    pile, word = fold("a" + unit * 40_000 + " Shoes").split()
    assert (255 < len(pile) < 700, word) == (True, "shoes")


def test_minuses_and_pluses_come_off_together():
    assert parse("-+" * 500 + "free") == ("free", True, "broad")
    assert parse("-+- + free") == ("+ free", True, "broad")


def test_a_keyword_is_not_held_against_negatives_that_only_share_a_word_with_it(monkeypatch):
    negatives = Negatives(parse(f"running n{number}") for number in range(1000))
    held = []
    monkeypatch.setattr(keywords, "_matches", lambda wanted, *_: held.append(wanted))
    negatives.blocking("n7 running shoes")
    assert held == [["running", "n7"]]
