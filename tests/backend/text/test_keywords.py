import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keykin.core.settings import SHARED
from keykin.text.keywords import Keyword, Negatives, fault, parse, positives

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
