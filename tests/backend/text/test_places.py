import pytest

from keykin.text.places import place_in


@pytest.mark.parametrize(
    ("keyword", "place"),
    [
        ("plumber london", "london"),
        ("boston dentist", "boston"),
        ("aluguel são paulo", "sao paulo"),
        ("salt lake city ski hire", "salt lake city"),
        ("texas land", "texas"),
        ("hotels in reading", "reading"),
        ("cheap flights to london", "london"),
        ("buy www.seatgeek.com show ticket", None),
        ("best wedding deal", None),
        ("mobile phone sale", None),
        ("nice reading lamp", None),
        ("how to buy", None),
        ("turkey roaster", None),
        ("nokia 3310", None),
    ],
)
def test_places_are_found_and_common_words_are_not(keyword, place):
    assert place_in(keyword) == place
