"""What every method promises, whichever way it ranks."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import pytest

from keykin.core.cache import Cache
from keykin.core.records import METHODS, Ad, Query
from keykin.suggest.build import build_model
from keykin.suggest.corpus import gather
from keykin.suggest.methods import BuildOptions
from keykin.suggest.model import ModelFolder
from keykin.suggest.suggester import Suggester
from keykin.suggest.types import Request, Rules
from keykin.text.keywords import fault, parse
from support.markets import COLOURS, FRUIT, SECRET, SHOES, small_market

SEED = "shoes"
# Each method finds these from SEED: they share its ads and contain it.
PLANTED = ["running shoes", "trail shoes", "sports shoes", "jogging shoes"]
PRIVATE = "hidden track shoes"
QUERIES = [Query("shoes for hiking", 70, None), Query("shoes of ann lee", 1, None), Query("shoes ltd", 90, "shoes-0")]


def market():
    ads = [Ad(**ad) for ad in small_market()]
    for ad in ads[48:72:2] + ads[49:72:6]:
        ad.keywords.append(SEED)
    return [*ads, Ad("private", "shoes-0", [PRIVATE, *SHOES[:3], SEED], "Zephyr clearance")]


def model_of(ads, queries=()):
    return build_model(gather(ads, queries), BuildOptions())


@pytest.fixture(scope="module")
def model():
    return model_of(market(), QUERIES)


@pytest.fixture(scope="module")
def suggester(model):
    return Suggester(model, Cache(None), 2)


@pytest.fixture(params=METHODS)
def method(request):
    return request.param


@pytest.fixture
def ask(suggester, method):
    def answer(*keywords, by="newcomer", blocked=frozenset(), using=suggester, **more):
        return using.suggest(method, Request(list(keywords), **more), by, blocked)

    return answer


def texts(answer):
    return [suggestion.keyword for suggestion in answer.suggestions]


def test_it_finds_the_planted_keywords_and_no_other_trade_before_them(ask):
    found = texts(ask(SEED, limit=500))
    assert set(PLANTED) <= set(found)
    assert not set(found[: max(map(found.index, PLANTED))]) & {*COLOURS, *FRUIT}


def test_suggestions_are_distinct_keywords_numbered_from_one_with_a_reason(ask):
    answer = ask(SEED, "trainers")
    assert answer.reason is None
    assert [row.rank for row in answer.suggestions] == list(range(1, len(set(texts(answer))) + 1))
    for row in answer.suggestions:
        assert (parse(row.keyword).text, fault(row.keyword)) == (row.keyword, None)
        assert row.reason
    # Encoding refuses NumPy's numbers, and turns NaN into a null that decoding refuses.
    assert msgspec.json.decode(msgspec.json.encode(answer), type=type(answer)) == answer


def test_a_shorter_list_is_the_start_of_a_longer_one(ask):
    assert texts(ask(SEED, limit=3)) == texts(ask(SEED, limit=500))[:3]


@pytest.mark.parametrize(
    "refusal",
    [
        {"dismissed": ["trail shoes"]},
        {"negatives": [parse("trail")]},
        {"negatives": [parse("[trail shoes]")]},
        {"blocked": frozenset({"trail"})},
        {"rules": Rules(forbidden_symbols="l")},
    ],
)
def test_what_is_refused_is_left_out_before_numbering(ask, refusal):
    answer = ask(SEED, **refusal)
    assert "trail shoes" not in texts(answer)
    assert "running shoes" in texts(answer)
    assert [row.rank for row in answer.suggestions] == list(range(1, len(answer.suggestions) + 1))


def test_the_ads_own_keywords_are_not_suggested(ask):
    found = texts(ask(SEED, *PLANTED[:2], accepted=PLANTED[:1]))
    assert found
    assert not {SEED, *PLANTED[:2]} & set(found)


@pytest.mark.parametrize("keywords", [[], ["qzxv wqkj"], ["-"], ["'; --"], ["🙂"], ["x" * 255], ["a " * 127 + "qz"]])
def test_with_nothing_to_go_on_it_says_why(ask, keywords):
    answer = ask(*keywords)
    assert answer.suggestions == []
    assert answer.reason


def test_reasons_come_in_the_language_asked_for(ask):
    english, portuguese = ask(SEED), ask(SEED, language="pt")
    assert texts(english) == texts(portuguese)
    assert all(en.reason != pt.reason for en, pt in zip(english.suggestions, portuguese.suggestions, strict=True))


def test_a_private_keyword_is_shown_to_its_owner_alone(ask):
    assert PRIVATE in texts(ask(SEED, by="shoes-0", limit=500))
    for other in "shoes-1", "newcomer", "default":
        shown = msgspec.json.encode(ask(SEED, by=other, limit=500)).decode().lower()
        assert not [text for text in (PRIVATE, SECRET, "shoes ltd", "ann lee", "zephyr", "shoes-0") if text in shown]


def test_a_single_account_gets_suggestions_from_its_own_ads(ask):
    ads = [msgspec.structs.replace(ad, advertiser="default") for ad in market()]
    alone = Suggester(model_of(ads), Cache(None), 2)
    assert set(PLANTED) <= set(texts(ask(SEED, by="default", using=alone, limit=500)))
    assert not set(PLANTED) & set(texts(ask(SEED, using=alone, limit=500)))


@pytest.mark.parametrize("ads", [[], [Ad("1", "a", ["qzxv1"])]])
def test_it_works_on_next_to_no_ads(ask, ads):
    assert ask("qzxv1", by="a", using=Suggester(model_of(ads), Cache(None), 2)).reason


def test_an_ad_group_of_the_largest_size_is_answered(ask):
    assert texts(ask(SEED, *(f"model {number}" for number in range(20_000))))


def test_the_answer_is_the_same_cached_saved_and_rebuilt(ask, model, redis_url, tmp_path):
    expected = ask(SEED, "trainers")
    folder = ModelFolder(tmp_path)
    folder.switch_to(model_of(market(), QUERIES))
    with closing(Cache(redis_url)) as cache:
        saved = Suggester(folder.open(folder.current_version()), cache, 2)
        assert [ask(SEED, "trainers", using=saved) for _ in range(2)] == [expected] * 2


def test_threads_do_not_disturb_each_other(ask):
    requests = [(keyword, by) for keyword in [SEED, *SHOES, *FRUIT] for by in ("shoes-0", "newcomer")] * 4

    def answer(request):
        return ask(request[0], by=request[1])

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answer, requests)) == list(map(answer, requests))


def test_the_request_is_left_as_it_was(suggester, method):
    request = Request([SEED, "trainers"], "Shoes", accepted=["trainers"], dismissed=["sneakers"])
    before = msgspec.json.encode(request)
    suggester.suggest(method, request, "shoes-0")
    assert msgspec.json.encode(request) == before
