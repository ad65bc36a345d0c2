"""Small made-up markets with planted answers."""

import random

from keykin.ads.store.ads import changing, save_ads
from keykin.core.records import METHODS, AdChange
from keykin.sessions.learning import build

COLOURS = ["orange", "blue", "red", "green", "yellow", "purple", "pink"]
FRUIT = ["orange", "apple", "banana", "pear", "mango", "kiwi", "lemon"]
SHOES = ["running shoes", "trainers", "sneakers", "trail shoes", "sports shoes", "jogging shoes", "shoe shop"]
SECRET = "secret sprint boots"


def small_market():
    """Three trades, with "orange" in two of them, and one keyword that only `shoes-0` uses."""
    chance = random.Random(0)
    ads = [
        {"id": f"{trade}-{number}", "advertiser": f"{trade}-{number % 6}", "keywords": chance.sample(keywords, 4)}
        for trade, keywords in {"colours": COLOURS, "fruit": FRUIT, "shoes": SHOES}.items()
        for number in range(24)
    ]
    return [*ads, {"id": "secret", "advertiser": "shoes-0", "keywords": [SECRET, *SHOES[:3]]}]


def store_ads(backend, ads):
    with changing(backend.store) as connection:
        save_ads(connection, [AdChange(**{name: ad[name] for name in ad if name != "campaign"}) for ad in ads])


def build_market(backend, ads=None, methods=METHODS):
    store_ads(backend, small_market() if ads is None else ads)
    return build(backend, methods=methods)
