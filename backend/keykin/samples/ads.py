"""Made-up ads for the demo, drawn from a model-written vocabulary."""

from collections.abc import Iterator
from random import Random
from typing import Any

from keykin.samples.vocabulary import Trade, load_trades

ADVERTISERS_PER_TOPIC = 7
STRAY_KEYWORD_CHANCE = 0.15
BRAND_KEYWORD_CHANCE = 0.12


def sample_ads(seed: int = 0) -> list[dict[str, Any]]:
    """Return ads in the JSON Lines import shape. One seed always gives the same ads."""
    random = Random(seed)
    ads: list[dict[str, Any]] = []
    for trade in load_trades():
        # Every topic is the speciality of several advertisers, so the privacy rule lets its keywords be shared.
        for number, speciality in enumerate(list(trade.topics) * ADVERTISERS_PER_TOPIC, start=1):
            ads.extend(_advertiser_ads(random, trade, f"sample-{trade.name}-{number}", speciality))
    return ads


def _advertiser_ads(random: Random, trade: Trade, advertiser: str, speciality: str) -> Iterator[dict[str, Any]]:
    sidelines = random.choices(list(trade.topics), k=random.choice((0, 0, 1, 1, 3, 5)))
    for number, headline in enumerate([speciality, *sidelines], start=1):
        keywords = _draw_keywords(random, trade, headline)
        if random.random() < BRAND_KEYWORD_CHANCE:
            # Nobody else bids on an advertiser's own name, which gives the privacy rule something to hide.
            keywords.append(advertiser.replace("-", " "))
        offer, other_offer = random.sample(trade.offers, 2)
        yield {
            "id": f"{advertiser}-ad-{number}",
            "advertiser": advertiser,
            "title": random.choice((headline, f"{headline} | {offer}", f"{offer} | {headline}")),
            "description": f"{trade.description} {other_offer}.",
            "keywords": keywords,
        }


def _draw_keywords(random: Random, trade: Trade, headline: str) -> list[str]:
    keywords = _zipf_sample(random, trade.topics[headline], random.randint(3, 8))
    keywords += _zipf_sample(random, trade.keywords, random.randint(0, 3))
    if random.random() < STRAY_KEYWORD_CHANCE:
        keywords += _zipf_sample(random, random.choice(list(trade.topics.values())), 1)
    return list(dict.fromkeys(keywords))


def _zipf_sample(random: Random, keywords: list[str], count: int) -> list[str]:
    """Draw without replacement, with weight 1 / rank: the first to finish a race of exponential clocks."""
    clocks = [(random.expovariate(1 / rank), keyword) for rank, keyword in enumerate(keywords, start=1)]
    return [keyword for _, keyword in sorted(clocks)[:count]]
