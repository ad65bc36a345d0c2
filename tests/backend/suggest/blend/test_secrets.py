"""Hidden words are unknown words. The privacy property test beside the contract covers all the methods."""

import random

import pytest
from msgspec.structs import replace

from keykin.core.records import Ad, Query
from support.markets import SECRET, SHOES
from support.random_markets import RandomMarket


def respelt(market, old, new):
    def text(written):
        return written.replace(old, new).replace(old.title(), new.title())

    ads = [
        replace(ad, keywords=list(map(text, ad.keywords)), title=text(ad.title), description=text(ad.description))
        for ad in market.ads
    ]
    return ads, [query._replace(text=text(query.text)) for query in market.queries]


@pytest.mark.parametrize(("seed", "copies"), [(0, 1), (1, 1), (2, 3)])
def test_markets_that_differ_in_a_hidden_words_spelling_give_the_same_answers(make_market, seed, copies):
    market, chance = RandomMarket(seed), random.Random(seed)
    # With three times the ads, a ranker is fitted too.
    market.ads += [
        replace(ad, keywords=[*ad.keywords, chance.choice(market.trades[0][1:])][-3:])
        for ad in market.ads * (copies - 1)
    ]
    market.ads = [replace(ad, keywords=list(dict.fromkeys(ad.keywords))) for ad in market.ads]
    rival, words = market.advertisers[1], market.trades[0]
    market.ads += [Ad("x", rival, [f"zorbagon {words[1]}", "zorbagon", *words[2:5]], f"Zorbagon {words[1]}")] * 2
    market.queries.append(Query(f"zorbagon {words[2]}", 500, rival))
    one, other = (make_market(*respelt(market, "zorbagon", new)) for new in ("zorbagon", "plumbing"))
    assert one.model.arrays["blend.fitted"].any() == (copies > 1)
    for viewer in "newcomer", market.advertisers[2]:
        for hidden in "zorbagon", "plumbing", "zorbagn":
            for keywords, title in ([hidden], ""), ([f"{hidden} {words[1]}"], ""), (words[1:3], hidden), ([], hidden):
                assert one.answer(*keywords, title=title, by=viewer) == other.answer(*keywords, title=title, by=viewer)
        assert one.answer(*words[1:3], by=viewer).suggestions


def test_using_a_keyword_does_not_show_whether_a_rival_uses_it(make_market, small_ads):
    def rows(rivals):
        guesses = Ad("1", "prober", ["trainers", "track spikes", "track socks"])
        found = make_market([*small_ads, guesses, Ad("1", "rival", [rivals, "kiwi", "mango"])])
        return [
            [(row.keyword, row.reason) for row in found.answer(seed, by="prober").suggestions]
            for seed in ("track spikes", "track socks")
        ]

    assert rows("track spikes") == rows("road spikes")


@pytest.mark.parametrize(
    "guesses",
    [
        [Ad("1", "prober", [SECRET, *(f"guess {number}" for number in range(80))])],
        [Ad(str(ad), "prober", [SECRET, *(f"guess {ad} {number}" for number in range(60))]) for ad in range(20)],
        [Ad("copy", "second name", [SECRET, *SHOES[:3]])],
    ],
    ids=["catch-all", "bulk", "copy"],
)
def test_guesses_and_copies_do_not_make_a_keyword_shared(make_market, small_ads, guesses):
    assert SECRET not in make_market([*small_ads, *guesses]).texts(*SHOES[:2], "sprint boots")
    honest = Ad("1", "second user", [SECRET, *SHOES[:2]])
    assert SECRET in make_market([*small_ads, honest]).texts(*SHOES[:2], "sprint boots")


def test_a_spelling_hint_names_a_private_word_to_its_owner_alone(make_market, small_ads):
    market = make_market([*small_ads, Ad("1", "mine", ["marathon trainers", "sneakers"])])
    assert market.meanings("marethon trainers", by="mine") == {"marethon trainers": "marathon trainers"}
    assert market.meanings("marethon trainers", by="shoes-1") == {}


def test_hidden_keywords_do_not_crowd_out_shared_ones(make_market):
    secretive = [Ad("1", f"shop {n}", ["trainers", f"trainers brand{n}"]) for n in range(280)]
    found = make_market([*secretive, *(Ad("1", name, [*SHOES, name]) for name in "ab")]).texts("trainers")
    assert set(SHOES) - {"trainers"} <= set(found)
    assert not [text for text in found if "brand" in text and text[-1].isdigit()]


def test_a_gist_is_shown_in_a_form_that_the_viewer_may_see(make_market, small_ads):
    ads = [
        Ad("1", "mine", ["trainers", "track trainer", "spikes"]),
        Ad("1", "rival", ["trainers", "trainers track", "laces"]),
    ]
    market = make_market([*small_ads, *ads])
    for viewer, forms in {"mine": ["track trainer"], "rival": ["trainers track"], "newcomer": []}.items():
        assert [
            text
            for text in market.texts("trainers", by=viewer)
            if set(text.split()) <= {"track", "trainer", "trainers"}
        ] == forms
