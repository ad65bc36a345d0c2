import pytest

from keykin.core.records import Query

QUERIES = [
    Query("waterproof trail shoes", 900, None),
    Query("trail shoe waterproof", 40, None),
    Query("trail shoes for wide feet", 60, None),
    Query("trail shoes of ann lee", 2, None),
    Query("trail shoes outlet", 3, "shoes-0"),
    Query("sneakers", 1234, None),
    Query("kayak paddle", 50, None),
    Query("orange mango", 500, None),
    Query("orange pink", 300, None),
]


@pytest.fixture(scope="module")
def market(make_market, small_ads):
    return make_market(small_ads, QUERIES)


def test_queries_that_contain_a_keyword_are_suggested_with_their_counts(market):
    rows = market.rows("trail shoes")
    counts = {text: row.searches for text, row in rows.items() if row.searches}
    assert counts == {"waterproof trail shoes": 900, "trail shoes for wide feet": 60, "sneakers": 1234}
    assert rows["waterproof trail shoes"].reason == "contains “trail shoes”, searched for 900 times"
    assert rows["waterproof trail shoes"].rank <= 10


def test_an_advertisers_queries_are_theirs_however_rare(market):
    assert market.rows("trail shoes", by="shoes-0")["trail shoes outlet"].searches == 3
    assert "trail shoes outlet" not in market.texts("trail shoes", by="shoes-1")


def test_queries_keep_to_the_sense(market):
    found = market.texts("orange", "blue")
    assert found.index("orange pink") < found.index("orange mango")


def test_queries_are_enough_without_any_ads(make_market):
    market = make_market([], QUERIES)
    assert market.texts("kayak")[0] == "kayak paddle"
    assert "kayak paddle" in market.texts("kayyak")[:2]
    assert not [text for text in market.texts("ann lee") if "shoes" in text]


def test_others_queries_do_not_crowd_out_visible_ones(make_market):
    hidden = [Query(f"kayak model{number}", 1000, "rival") for number in range(6000)]
    assert make_market([], [*hidden, Query("kayak paddle", 5, None)]).texts("kayak")[0] == "kayak paddle"
