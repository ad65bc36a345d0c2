import pytest

from keykin.suggest.blend.words import words_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("running shoes", "shoe running"),
        ("women's dresses", "dress womens"),
        ("t-shirts", "t shirt"),
        ("cities", "city"),
        ("movies", "movie"),
        ("boxes", "box"),
        ("watches", "watch"),
        ("quiches", "quiche"),
        ("promoções", "promoção"),
    ],
)
def test_plurals_and_reorderings_have_one_gist(one, other):
    assert words_of(one).gist == words_of(other).gist


@pytest.mark.parametrize(("one", "other"), [("c++", "c#"), ("c++", "c"), ("news", "new"), ("avó", "avô"), ("as", "a")])
def test_different_words_have_different_gists(one, other):
    assert words_of(one).gist != words_of(other).gist


@pytest.mark.parametrize("text", ["दौड़ने के जूते", "حِذَاء رياضي", "беговые кроссовки", "giày chạy bộ"])
def test_words_are_split_at_spaces_in_any_script(text):
    assert words_of(text).texts == text.split()
