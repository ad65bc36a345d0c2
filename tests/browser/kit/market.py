"""A planted market that is deep enough for "Show more", with phrases, single words and awkward keywords."""

import random

from support.markets import small_market

KINDS = "trail road track racing walking hiking gym tennis kids womens mens wide light cheap red waterproof"
FOOTWEAR = [
    "running shoes",
    *(f"{kind} {thing}" for kind in KINDS.split() for thing in ("shoes", "boots")),
    *["sneakers", "trainers", "sandals", "insoles", "laces", "socks", "spikes", "slippers", "loafers", "clogs"],
    "shoes 50% off!",
]
MARKUP = "<img src=x onerror=alert(1)>"


def market():
    chance = random.Random(1)
    footwear = [chance.sample(FOOTWEAR, 7) for _ in range(400)]
    tools = [["hammer", "chisel", "mallet", MARKUP, f"tool {number}"] for number in range(6)]
    # Mutual information only ties the footwear together against a background of other trades.
    others = [[f"trade {number % 50} item {chance.randrange(9)}" for _ in range(5)] for number in range(1200)]
    ads = [
        {"id": f"ad-{number}", "advertiser": f"shop-{number % 20}", "keywords": keywords}
        for number, keywords in enumerate(footwear + tools + others)
    ]
    return ads + [ad for ad in small_market() if ad["id"].startswith(("colours", "fruit"))]
