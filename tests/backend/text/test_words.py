import pytest

from keykin.text.words import WORD, language_of, singular, stem

PLURALS = (
    "hoodie hoodies, movie movies, city cities, box boxes, dress dresses, lens lenses, men men's, sapato sapatos, "
)
PLURALS += (
    "cartão cartões, abogado abogados, chaussure chaussures, schuh schuhe, küche küchen, scarpa scarpe, fiets fietsen"
)


@pytest.mark.parametrize("pair", PLURALS.split(", "))
def test_a_noun_shares_a_key_with_its_plural(pair):
    assert len({*map(singular, pair.split())}) == 1


@pytest.mark.parametrize("pair", ["new news", "wed wedding", "pari paris", "organ organic", "win wine", "ga gas"])
def test_other_words_do_not(pair):
    assert len({*map(singular, pair.split())}) == 2


def test_forms_of_a_word_share_a_stem():
    assert stem("cleaning") == stem("cleaned") != stem("cleanser")


def test_words_keep_their_signs_and_marks():
    assert WORD.findall("c++ c# men's t-shirt हिन्दी") == ["c++", "c#", "men's", "t", "shirt", "हिन्दी"]


@pytest.mark.parametrize(
    ("text", "language"),
    [("emergency plumber", "en"), ("pizza", "en"), ("aluguel de carros", "pt"), ("zahnarzt berlin", "de")],
)
def test_the_language_is_told_from_the_words(text, language):
    assert language_of(text.split()) == language
