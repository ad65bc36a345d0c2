import pytest

from keykin.rewrite import adaptive
from keykin.rewrite.answers import Rewrite
from support.search_service import Results, shop_pages


@pytest.fixture
def answer(encoder):
    return lambda keyword, *results: adaptive.rewrite(keyword, Results(*results), encoder, 0.5).answer


def phrases(answer):
    return [rewrite.keyword for rewrite in answer.rewrites]


@pytest.mark.parametrize(
    ("offer", "expected"),
    [
        ("Halvenna QX-4410 Dishwasher, Stainless Steel", "dishwasher"),
        ("halvenna qx-4410 14 place dishwasher white", "dishwasher"),
        ("Velmorix QX-4410 2TB Hard Drive - Free Shipping", "hard drive"),
        ("Velmorix QX-4410 Camera Bag, Black", "camera bag"),
        ("QX-4410 Wall Bracket for 55 inch TV", "wall bracket"),
        ("Torvanek QX-4410 Cordless Drill with Battery and Charger", "cordless drill"),
        ("Stridewick QX-4410 Jumpsuits Summer Short Sleeve", "jumpsuits"),
        ("Candy QX-4410 8kg Washing Machine", "washing machine"),
        ("Aurelvo QX-4410 Bluetooth Speaker, Red", "bluetooth speaker"),
        ("Fernhollow QX-4410 // A roomy hiking backpackHolds 40 litres.", "hiking backpack"),
        ("Fernhollow QX-4410 Lawn Aerator // This lawn aerator lets roots breathe.", "lawn aerator"),
        ("Oskavell QX-4410 Leather Saddle // A leather saddle for long rides.", "leather saddle"),
        ("Velmorix QX-4410 Digital Camera Case, Black", "digital camera case"),
        ("Velmorix QX-4410 Compact Case for Digital Cameras", "compact case"),
        ("Velmorix QX-4410 Camera Large Black Case", "camera case"),
        ("Velmorix QX-4410 Camera Harness", "camera harness"),
        ("Velmorix QX-4410 Camera Sling, Black", "camera sling"),
        ("Torvanek 8-Port Rack Mount KVM Switch QX-4410", "kvm switch"),
        ("Aurelvo QX-4410 Bluetooth-Compatible Keyboard for Tablets", "keyboard"),
        ("Halvenna QX-4410 Armband, Black", "armband"),
    ],
)
def test_one_offer_names_the_product(answer, offer, expected):
    assert phrases(answer("qx-4410", offer))[0] == expected


@pytest.mark.parametrize("count", [1, 3, 20])
def test_the_papers_example_from_one_result_or_twenty(answer, count):
    (best, *_) = answer("35fcread20bk", *shop_pages(count=count)).rewrites
    assert best.keyword == "memory card reader"
    assert best.snippet == shop_pages()[0].title


@pytest.mark.parametrize(
    ("results", "reason"),
    [
        ([], "found nothing"),
        (["Velmorix QX-9999 Dishwasher"], "No result is an offer"),
        (["Cutlery Basket for Halvenna QX-4410"], "No result is an offer"),
        (["Velmorix QX-4410 2TB Drive"], "do not say"),
        (["QX-4410 Black - Free Shipping, Best Price"], "do not say"),
        (["Halvenna QX-4410 Electric Kettle", "Torvanek QX-4410 Cordless Drill"], "disagree"),
    ],
)
def test_doubt_gives_a_reason_and_no_rewrite(answer, results, reason):
    found = answer("qx-4410", *results)
    assert not found.rewrites
    assert reason in found.reason


def test_a_maker_and_a_foreign_word_name_nothing(answer):
    assert not answer("qx-4410", "Siemens Stand Gefrierschrank QX-4410").rewrites


def test_a_part_number_that_looks_like_a_word_and_a_number_stays_whole(answer):
    assert phrases(answer("power40", "Velmorix Power40 Wall Mount"))[0] == "wall mount"


@pytest.mark.parametrize("around", ["{} near me", "{} in denver", "london {}"])
def test_the_place_is_put_back(answer, around):
    assert phrases(answer(around.format("qx-4410"), "Halvenna QX-4410 Dishwasher")) == [around.format("dishwasher")]


def test_a_model_name_with_ordinary_words_is_a_name_too(answer):
    assert phrases(answer("comet x9", "Quillora Comet X9 Smartphone, Blue")) == ["smartphone"]


def test_accessories_do_not_outvote_the_product(answer):
    accessories = [f"{part} Filter, fits Halvenna QX4410" for part in ("Water", "Drain", "Mesh")]
    assert phrases(answer("qx-4410", *accessories, "Halvenna QX-4410 Dishwasher")) == ["dishwasher"]


def test_synonyms_are_no_disagreement(answer):
    assert answer("qx-4410", "Halvenna QX-4410 55 inch TV", "Halvenna QX-4410 55 inch Television").rewrites


@pytest.mark.parametrize(
    ("keyword", "results", "expected"),
    [
        ("casinoroulettegame", [], ["casino roulette game"]),
        ("007fragrances", [], ["007 fragrances"]),
        ("buy www.seatgeek.com show ticket", [], ["buy seatgeek show ticket"]),
        ("https://www.cheapcarinsurance.co.uk/young-drivers.html?a=1", [], ["cheap car insurance young drivers"]),
        ("weddingdresses", [], ["wedding dresses"]),
        ("gardenhose", ["Garden hose sale"], ["garden hose"]),
        ("smartwater", ["Smartwater: our story"], []),
        ("therapist", [], []),
        ("node.js", [], []),
    ],
)
def test_run_together_words_are_parted_and_names_are_not(answer, keyword, results, expected):
    assert phrases(answer(keyword, *results))[:1] == expected


def test_ordinary_words_are_reworded(answer):
    results = [
        "Dog eye cancer: signs to watch for // Iris melanoma is a tumour of the eye.",
        "What is dog eye cancer? // Book a free consultation today.",
        "Treating dog eye cancer // Vets can remove small tumours. Book a free consultation today.",
        "Dog eye cancer explained // Canine iris melanoma grows slowly.",
        "Tumours in pets // A guide for owners.",
    ]
    assert phrases(answer("canine iris melanoma", *results))[0] == "dog eye cancer"


def test_a_rewording_keeps_the_intent(answer):
    results = [f"Great blue heron: {topic}" for topic in ("habitat", "diet", "nesting", "range")]
    assert not answer("great blue heron sound", *results).rewrites


def test_a_wording_that_people_use_comes_first():
    rewrites = [Rewrite("integrated dishwasher", 0.9), Rewrite("dishwasher", 0.4)]
    assert adaptive.prefer_common(rewrites, {}) == rewrites
    best, second = adaptive.prefer_common(rewrites, {"dishwasher": 500})
    assert (best.keyword, best.score) == ("dishwasher", 0.9)
    assert second.score < 0.9


def test_wordings_whose_scores_round_to_nothing_keep_their_order():
    faint = [Rewrite("dish washer", 0.0), Rewrite("dishwasher", 0.0)]
    assert adaptive.prefer_common(faint, {"dishwasher": 500}) == faint
