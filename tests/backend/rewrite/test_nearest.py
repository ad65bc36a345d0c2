import pytest

from keykin.core.records import Document
from keykin.rewrite.rewriter import Rewriter
from support.accounts import store_keyword_figures, store_terms
from support.search_service import store_documents


@pytest.fixture
def rewrites(backend):
    def of(keyword, *shown, advertiser="acme"):
        store_terms(backend, *(("a", text, 40, 1) for text in shown))
        return [rewrite.keyword for rewrite in backend.part(Rewriter).rewrite(keyword, advertiser).rewrites]

    return of


@pytest.mark.parametrize(
    ("keyword", "shown"),
    [
        ("therapy for children in denver", "denver child therapy"),
        ("child therapy near me", "kids therapist nearby"),
        ("how much is boiler servicing", "boiler servicing cost"),
        ("chronic pain relief therapy leeds", "chronic pain therapy leeds"),
        ("house siding contractors", "home siding contractors"),
    ],
)
def test_a_silent_keyword_becomes_a_search_term_that_means_the_same(rewrites, keyword, shown):
    assert rewrites(keyword, shown, "dog grooming") == [shown]


@pytest.mark.parametrize(
    ("keyword", "others"),
    [
        ("child therapy near me", ["child therapy", "therapy near me", "teen therapy near me", "child therapy online"]),
        ("child therapy denver", ["child therapy", "child therapy boulder", "child therapy jobs denver"]),
        ("emergency plumber didsbury", ["emergency plumber", "emergency plumber chorlton", "plumber didsbury"]),
        ("flights from london to paris", ["flights from paris to london"]),
        ("mens running shoes", ["womens running shoes", "running shoes"]),
        ("leather camera case", ["leather camera"]),
        ("dog house", ["house dog", "cat house"]),
        ("iphone 14 screen repair", ["iphone 15 screen repair", "iphone screen repair"]),
    ],
)
def test_place_intent_and_what_is_sought_are_kept(rewrites, keyword, others):
    assert rewrites(keyword, *others) == []


def test_documents_cannot_take_the_place_away(backend, rewrites):
    titles = ["Child therapy near me", "Child therapy: a guide", "What is child therapy?", "Child therapy, explained"]
    store_documents(backend, [Document(str(number), title) for number, title in enumerate(titles)])
    assert rewrites("child therapy near me") == []


def test_excluded_terms_and_other_advertisers_terms_are_no_rewrites(backend, rewrites):
    store_terms(backend, ("a", "kids therapy denver", 900, 9), state="excluded")
    store_keyword_figures(backend, ("a", "denver child therapy", 12, 0))
    assert rewrites("child therapy in denver") == ["denver child therapy"]
    assert rewrites("child therapy in denver", advertiser="rival") == []


def test_the_panel_offers_one_without_documents(backend):
    store_terms(backend, ("a", "denver child therapy", 101, 0))
    offer = backend.part(Rewriter).offer
    (found,) = offer("child therapy in denver", "acme", only_if_rare=True).rewrites
    assert found.snippet == "Your search term, with 101 impressions."
    assert "not rare" in offer("denver child therapy", "acme", only_if_rare=True).reason
