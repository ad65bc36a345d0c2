import re
from collections import Counter, defaultdict
from urllib.parse import urlsplit

import pytest

from keykin.ads.store.queries import read_estimates
from keykin.audit import TITLES, audit
from keykin.ops.demo.loading import DEMO_ADVERTISER, load_account
from keykin.ops.demo.samples import load_trades, sample_ads, sample_documents, sample_queries
from keykin.text.keywords import positives

EVERYDAY_KEYWORDS = (
    "shoes, running shoes, pizza, plumber, dentist, laptop, car insurance, hotel, flights, coffee, yoga, wedding, "
    "flowers, lawyer, mortgage, dog food, sofa, phone, bike, gym, haircut, toys, books, jewellery, jewelry, t-shirt, "
    "cleaning, tênis, aluguel"
)


@pytest.fixture(scope="module")
def ads():
    return sample_ads()


@pytest.fixture(scope="module")
def advertisers_of(ads):
    advertisers = defaultdict(set)
    for ad in ads:
        for keyword in ad["keywords"]:
            advertisers[keyword].add(ad["advertiser"])
    return advertisers


@pytest.mark.parametrize("generate", [sample_ads, sample_queries, sample_documents])
def test_the_seed_decides_the_data(generate):
    assert generate(1) == generate(1) != generate(2)


def test_ads_are_many_distinct_and_plainly_made_up(ads):
    assert len({ad["id"] for ad in ads}) == len(ads) > 4500
    assert all(re.fullmatch(r"sample-[a-z-]+-\d+", ad["advertiser"]) for ad in ads)
    assert all(len(set(ad["keywords"])) == len(ad["keywords"]) >= 3 for ad in ads)


def test_the_demos_own_account_has_dated_figures_and_a_row_in_every_list_of_the_audit(backend):
    load_account(backend.store)
    found = audit(backend, DEMO_ADVERTISER)
    assert [name for name in TITLES if not getattr(found, name)] == []
    assert (found.last_day - found.first_day).days == 29
    assert {(row.advertiser, row.first_day.year) for row in read_estimates(backend.store)} == {(DEMO_ADVERTISER, 2026)}


def test_every_trade_has_its_own_name_and_a_full_vocabulary():
    trades = load_trades()
    assert len({trade.name for trade in trades}) == len(trades) >= 60
    for trade in trades:
        assert 2 <= len(trade.topics) <= 4, trade.name
        assert 35 <= len(set(trade.keywords).union(*trade.topics.values())) <= 60, trade.name


def test_the_vocabulary_is_already_normalised():
    for trade in load_trades():
        for keywords in (trade.keywords, trade.queries, *trade.topics.values()):
            assert positives(keywords) == keywords


def test_everyday_keywords_are_used_by_several_advertisers(advertisers_of):
    assert [keyword for keyword in EVERYDAY_KEYWORDS.split(", ") if len(advertisers_of[keyword]) < 5] == []


def test_an_advertisers_name_is_a_keyword_of_theirs_alone(advertisers_of):
    owners = [owners for keyword, owners in advertisers_of.items() if keyword.startswith("sample ")]
    assert {len(owner) for owner in owners} == {1}


@pytest.mark.parametrize(
    ("word", "one_sense", "other_sense"),
    [
        ("orange", "blue", "banana"),
        ("jaguar", "bmw", "lion"),
        ("mouse", "keyboard", "rat"),
        ("apple", "iphone", "fruit"),
        ("java", "python", "coffee beans"),
    ],
)
def test_ambiguous_words_have_separate_senses(ads, word, one_sense, other_sense):
    company = Counter(
        (one_sense in ad["keywords"], other_sense in ad["keywords"]) for ad in ads if word in ad["keywords"]
    )
    assert company[True, False] >= 3
    assert company[False, True] >= 3
    assert company[True, True] == 0


def test_queries_cover_shared_keywords_and_go_beyond_the_ads(advertisers_of):
    queries = sample_queries()
    counts = dict(queries)
    assert len(counts) == len(queries)
    assert min(counts.values()) > 0
    assert {keyword for keyword, owners in advertisers_of.items() if len(owners) > 1} <= counts.keys()
    assert len(counts.keys() - advertisers_of.keys()) > 400
    assert not any(query.startswith("sample ") for query in counts)


def test_documents_have_distinct_addresses_on_reserved_domains():
    urls = [document["url"] for document in sample_documents()]
    assert len(set(urls)) == len(urls) > 300
    assert all(urlsplit(url).hostname.endswith((".example.com", ".example.org", ".example.net")) for url in urls)


@pytest.mark.parametrize(
    ("keyword", "pages", "product"),
    [("35fcread20bk", 20, "card reader"), ("casinoroulettegame", 8, "roulette"), ("ag115-9", 1, "angle grinder")],
)
def test_a_rare_keywords_pages_name_its_product(keyword, pages, product):
    texts = [f"{document['title']} {document['snippet']}".lower() for document in sample_documents()]
    found = [text for text in texts if keyword in text]
    assert len(found) == pages
    assert all(product in text for text in found)
