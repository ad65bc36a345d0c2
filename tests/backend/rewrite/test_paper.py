import pytest

from keykin.rewrite import paper
from keykin.rewrite.answers import Trace
from keykin.rewrite.filters import (
    breaks_entity,
    count_ngrams,
    find_entities,
    keep_similar,
    keep_usable,
    meaning_of,
    threshold,
)
from support.search_service import Results, shop_pages


def test_ngrams_have_two_to_four_words_and_span_no_punctuation():
    counts = count_ngrams(Results("One two three four five // five, One two").results)
    assert counts["one two"] == 2
    assert counts["two three four five"] == 1
    assert {len(phrase.split()) for phrase in counts} == {2, 3, 4}
    assert "five five" not in counts
    assert "five one" not in counts


@pytest.mark.parametrize(
    ("words", "expected"), [(1, [8, 6, 5]), (5, [8, 6, 5]), (6, [9.6, 7.2, 6]), (10, [16, 12, 10])]
)
def test_thresholds_rise_linearly_after_five_words(words, expected):
    assert [threshold(size, words) for size in (2, 3, 4)] == pytest.approx(expected)


@pytest.mark.parametrize(("count", "kept"), [(7, []), (8, ["air fryer"])])
def test_a_bigram_must_be_seen_eight_times(encoder, count, kept):
    trace = paper.rewrite("af55", Results(*["Air fryer"] * count), encoder, 0.5)
    assert trace.steps[0].kept == kept


@pytest.mark.parametrize(
    ("titles", "entities"),
    [
        (["world cup"] * 9 + ["tickets"], {("world", "cup")}),
        (["world cup"] * 8 + ["tickets"] * 2, set()),
        (["world cup"] * 9 + ["cup final"], set()),
    ],
)
def test_an_entity_is_in_over_80_percent_and_never_apart(titles, entities):
    assert find_entities(Results(*titles).results) == entities


def test_half_an_entity_breaks_it():
    phrases = ["cup tickets", "buy world", "world cup tickets", "final tickets"]
    assert [breaks_entity(phrase, [("world", "cup")]) for phrase in phrases] == [True, True, False, False]


def test_the_keyword_itself_and_fragments_are_unusable():
    phrases = ["readers ab-1234", "ab1234 black", "reader for", "of the", "card reader"]
    assert keep_usable(Trace([]), phrases, "ab-1234 reader") == ["card reader"]


def test_similarity_to_the_results_tells_the_product_from_boilerplate(encoder):
    meaning = meaning_of(encoder, shop_pages())
    phrases = ["free shipping", "memory card reader", "washing machine"]
    assert list(keep_similar(Trace([]), phrases, encoder, meaning, 0.5)) == ["memory card reader"]


def test_the_papers_example_step_by_step(encoder):
    trace = paper.rewrite("35fcread20bk", Results(*shop_pages()), encoder, 0.5)
    removed = {step.name: step.removed for step in trace.steps}
    assert trace.answer.rewrites[0].keyword == "memory card reader"
    assert "card reader" in removed["Entities"]
    assert "free shipping" in removed["Similarity"]


@pytest.mark.parametrize("saying", [10, 20])
@pytest.mark.parametrize("talk", ["Free shipping", "Lowest price guaranteed"])
def test_shop_talk_is_no_rewrite_however_many_results_say_it(encoder, talk, saying):
    results = [f"35FCREAD20BK Card Reader // {talk if shop < saying else 'USB'}" for shop in range(20)]
    answer = paper.rewrite("35fcread20bk", Results(*results), encoder, 0.5).answer
    assert [rewrite.keyword for rewrite in answer.rewrites] == ["card reader"]


def test_a_phrase_that_half_of_the_results_say_is_judged_by_the_other_half(encoder):
    results = ["35FCREAD20BK Card Reader // 2 year warranty"] * 10 + ["35FCREAD20BK Card Reader"] * 10
    steps = paper.rewrite("35fcread20bk", Results(*results), encoder, 0.5).steps
    assert "2 year warranty" in {step.name: step.removed for step in steps}["Similarity"]


def test_no_results_have_a_reason(encoder):
    assert "found nothing" in paper.rewrite("zz999", Results(), encoder, 0.5).answer.reason
