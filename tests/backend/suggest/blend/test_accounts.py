"""Ideas for the groups of one account. The accounts are model-written."""

from datetime import date

import pytest

from keykin.ads.store.queries import SearchTerm
from keykin.core.records import Ad
from keykin.suggest.types import OutsideIdea
from keykin.text.phrases import FUNCTION_WORDS, gist_of

FRAMES = ["{} flights", "cheap flights to {}", "{} airfare", "fly to {}", "{} plane tickets"]
AIRLINE = [
    Ad(f"Routes / {city.title()}", "default", [frame.format(city) for frame in FRAMES])
    for city in ("paris", "athens", "barcelona", "lisbon")
]
PRACTICE = [
    Ad(
        topic,
        "default",
        [f"{frame.format(topic)} toronto" for frame in ("{} therapy", "{} counselling", "therapist for {}")] + extra,
    )
    for topic, extra in {
        "trauma": ["childhood trauma therapy toronto", "first responder trauma therapy toronto"],
        "anxiety": ["social anxiety therapy toronto"],
        "grief": ["pet grief therapy toronto"],
    }.items()
]


@pytest.fixture(scope="module")
def empty(make_market, lexicon):
    return make_market([], lexicon=lexicon)


def words_in(texts):
    return {word for text in texts for word in text.split()}


def test_a_new_destination_gets_its_siblings_patterns(make_market):
    rows = make_market(AIRLINE).rows("london flights", by="default")
    assert {"cheap flights to london", "london airfare", "fly to london", "london plane tickets"} <= set(list(rows)[:5])
    assert rows["fly to london"].reason in {f"your {ad.id[9:]} group has “{ad.keywords[3]}”" for ad in AIRLINE}
    assert not words_in(rows) & {"paris", "athens", "barcelona", "lisbon"}


def test_a_new_topic_takes_the_frames_but_not_the_topics_or_the_city(make_market, lexicon):
    found = make_market(PRACTICE, lexicon=lexicon).texts("couples therapy", by="default", limit=10)
    assert {"couples counselling", "therapist for couples"} <= set(found)
    assert not words_in(found) & {"toronto", "trauma", "anxiety", "grief", "childhood", "responder", "pet"}


def test_the_ads_own_city_takes_the_place_of_the_groups(make_market):
    assert "couples counselling ottawa" in make_market(PRACTICE).texts("couples therapy ottawa", by="default", limit=5)


def test_another_trade_gets_nothing_of_the_account(make_market, lexicon):
    market = make_market(PRACTICE, lexicon=lexicon)
    found = market.texts("emergency plumber leeds", title="Leeds Plumbers | No Call Out Fee", by="default")
    assert len(found) >= 10
    assert all("plumb" in text for text in found)
    assert not words_in(found) & {"therapy", "counselling", "toronto", "fee", "call"}


def test_one_general_word_is_no_match(make_market):
    cafes = [Ad("1", f"cafe {n}", ["coffee shop", "cappuccino", "latte", f"cafe{n}"]) for n in range(4)]
    market = make_market(cafes)
    assert "latte" in market.texts("coffee shop")
    assert all("pawn" in text for text in market.texts("pawn shop"))


def test_what_the_account_has_is_marked_and_takes_two_of_ten_places_at_most(make_market):
    keywords = [f"{colour} oak bench" for colour in ("red", "blue", "dark", "pale", "grey", "white")]
    rows = make_market([Ad("Garden / Benches", "default", ["oak bench", *keywords])]).rows("oak bench", by="default")
    assert {text: row.already_in for text, row in rows.items() if row.already_in} == {
        text: ["Garden / Benches"] for text in keywords
    }
    assert sum(bool(row.already_in) for row in list(rows.values())[:10]) <= 2


def test_a_paused_keyword_and_its_close_variants_are_never_offered(make_market):
    paused = Ad("Old", "default", ["airfares london", "ski hire"], statuses={"airfares london": "paused"})
    found = make_market([*AIRLINE, paused]).texts("london flights", by="default")
    assert "fly to london" in found
    assert gist_of("london airfare") not in map(gist_of, found)


def test_a_clients_brand_and_city_stay_theirs_when_everything_is_shared(make_market):
    keywords = ["boiler repair", "boiler repair leeds", "zanthor boiler repair", "gas boiler repair"]
    found = make_market([Ad("1", "client", keywords)], least=1).texts("boiler repair")
    assert "gas boiler repair" in found
    assert not words_in(found) & {"leeds", "zanthor"}


def test_search_terms_that_convert_lead_and_excluded_ones_never_come(make_market):
    def term(text, clicks, cost, conversions, state=""):
        return SearchTerm("default", "CPR", text, date.min, date.max, 1000, clicks, cost, conversions, state=state)

    terms = [
        term("cpr classes free online", 300, 450, 0, "excluded"),
        term("cpr classes for daycare staff", 12, 20, 8),
        term("first aid certificate", 3, 5, 0),
        term("cpr classes on video", 900, 900, 0),
    ]
    market = make_market([Ad("CPR", "default", ["cpr classes", "cpr training"])], terms=terms)
    found = market.texts("cpr classes", by="default")
    assert found[:2] == ["cpr classes for daycare staff", "first aid certificate"]
    assert not {"cpr classes free online", "cpr classes on video"} & set(found)
    assert market.texts("cpr classes") == make_market([Ad("CPR", "default", ["cpr classes", "cpr training"])]).texts(
        "cpr classes"
    )


@pytest.mark.parametrize(
    ("ad", "wanted"),
    [
        ({"keywords": ["piano lessons"]}, {"piano lessons near me", "piano classes"}),
        ({"keywords": ["divorce lawyer"]}, {"divorce attorney"}),
        ({"keywords": ["london flights"]}, {"cheap flights to london"}),
        ({"keywords": ["wedding photographer"]}, {"wedding photography"}),
        ({"keywords": ["aluguel de carros"]}, {"aluguel de carros perto de mim"}),
        ({"keywords": [], "title": "$40 Facials Promo | Book Online Today"}, {"facials near me"}),
    ],
)
def test_an_empty_home_gives_ten_ideas_without_debris(empty, ad, wanted):
    found = empty.texts(*ad["keywords"], title=ad.get("title", ""), limit=10)
    assert len(found) == 10
    assert wanted <= set(found)
    assert not words_in(found) & {"40", "promo", "today"}
    assert all(len(gist_of(text)) == len([w for w in text.split() if w not in FUNCTION_WORDS]) for text in found)
    assert not set(found) & words_in(ad["keywords"])


def test_without_the_encoder_there_are_still_ideas(make_market):
    assert len(make_market([]).texts("gutter cleaning", limit=10)) == 10


@pytest.mark.parametrize("typed", ["welding services", "bail bonds", "tanner"])
def test_a_real_word_is_not_a_typo(make_market, typed):
    market = make_market([Ad("1", name, ["wedding services", "bali bonds", "banners", name]) for name in "abc"])
    assert market.meanings(typed) == {}
    assert not words_in(market.texts(typed)) & {"wedding", "bali", "banners"}


def test_a_typo_is_mended_from_the_language_alone(empty):
    assert empty.meanings("cofee beans") == {"cofee beans": "coffee beans"}


def test_outside_ideas_must_be_on_topic_and_name_their_source(empty):
    ideas = [OutsideIdea("plumber rates per hour", "completion"), OutsideIdea("casino bonus", "model")]
    rows = empty.rows("plumber", outside=[*ideas, OutsideIdea("burst pipe repair", "page", "Leaks")])
    assert "casino bonus" not in rows
    assert rows["plumber rates per hour"].source == "completion"
    assert (rows["burst pipe repair"].source, rows["burst pipe repair"].theme) == ("page", "Leaks")


def test_a_local_ad_gets_its_trades_keywords_in_its_own_place(make_market):
    trade = ["emergency plumber", "burst pipe", "blocked drain", "boiler repair"]
    ads = [Ad("1", name, [*trade, f"{name} heating"]) for name in ("aqua", "flow", "tapp")]
    rows = make_market(ads).rows("emergency plumber leeds", limit=10)
    assert {"burst pipe leeds", "blocked drain leeds", "boiler repair leeds"} <= set(rows)
    assert rows["burst pipe leeds"].reason == "similar ads have “burst pipe”"
    assert all("leeds" in text or "near me" in text for text in list(rows)[:5])


def test_a_narrow_ad_gets_its_own_offer_among_the_rest_of_the_trade(make_market):
    trade = [f"{one} lessons" for one in ("piano", "drum", "violin", "guitar", "flute", "cello", "harp", "oboe")]
    market = make_market([Ad("1", name, [*trade, f"{name} music"]) for name in ("forte", "tempo", "coda")])
    narrow, broad = market.texts("piano lessons", limit=5), market.texts("piano lessons", "drum lessons", limit=5)
    assert any("piano" in text for text in narrow)
    assert set(broad) <= set(trade)


def test_an_account_that_sells_anywhere_is_not_led_by_near_me(make_market, empty):
    topics = ("claims", "billing", "policy", "audit")
    ads = [Ad(one, "default", [f"{one} consulting", f"{one} consulting firm", f"insurance {one}"]) for one in topics]
    assert empty.texts("claims training")[0] == "claims training near me"
    assert not [text for text in make_market(ads).texts("claims training", by="default", limit=3) if "near" in text]


def test_a_repairer_is_not_offered_a_shops_keywords(make_market):
    stock = [f"{kind} watches" for kind in ("mens", "womens", "luxury", "diving", "gold", "pocket")]
    market = make_market([Ad("1", name, [*stock, "watch repair", name]) for name in ("tick", "tock", "dial")])
    assert not set(market.texts("watch repair", limit=5)) & set(stock)
    assert set(market.texts("gold watches", limit=5)) & set(stock)


def test_what_the_advertiser_put_beside_a_keyword_is_offered_with_its_group(make_market):
    groups = {"a": ["running shoes", "trainers"], "b": ["running shoes", "trainers", "jogging"], "c": ["oak bench"]}
    rows = make_market([Ad(name, "default", one) for name, one in groups.items()]).rows("running shoes", by="default")
    assert rows["trainers"].already_in == ["a", "b"]
    assert "oak bench" not in rows
