"""The demo's made-up ads, queries and shop pages, drawn from the model-written vocabulary beside this file."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from random import Random
from typing import Any

ADVERTISERS_PER_TOPIC = 7
STRAY_KEYWORD_CHANCE = 0.15
BRAND_KEYWORD_CHANCE = 0.12

# Typical count of the first entry of each list; the nth is searched 1 / n times as often.
HEAD_SEARCHES = 40_000
TOPIC_SEARCHES = 12_000
UNBID_SEARCHES = 1_500

USUAL_NAME_CHANCE = 0.75


@dataclass(frozen=True)
class Trade:
    """One table of a file in `trades/`. Keywords are already normalised, and each list has its commonest first."""

    name: str
    description: str
    offers: list[str]  # short selling points, for titles
    keywords: list[str]  # head terms that suit every topic
    topics: dict[str, list[str]]  # an ad's headline -> the keywords of that sub-topic
    queries: list[str]  # what people search for and no ad bids on


def load_trades() -> list[Trade]:
    # Folder order differs between machines, and a seed must give the same data on all of them.
    paths = sorted((files("keykin.ops.demo") / "trades").iterdir(), key=lambda path: path.name)
    return [
        Trade(name=name, **fields)
        for path in paths
        if path.name.endswith(".toml")
        for name, fields in tomllib.loads(path.read_text(encoding="utf-8")).items()
    ]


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


def sample_queries(seed: int = 0) -> list[tuple[str, int]]:
    """Return distinct queries with their counts, commonest first. Advertisers' own names are not among them."""
    random = Random(seed)
    counts: dict[str, int] = {}
    for trade in load_trades():
        lists = [(trade.keywords, HEAD_SEARCHES), (trade.queries, UNBID_SEARCHES)]
        lists += [(keywords, TOPIC_SEARCHES) for keywords in trade.topics.values()]
        for queries, searches in lists:
            for rank, query in enumerate(queries, start=1):
                counts[query] = counts.get(query, 0) + round(searches / rank * random.uniform(0.6, 1.4))
    return sorted(counts.items(), key=lambda entry: -entry[1])


def sample_documents(seed: int = 0) -> list[dict[str, str]]:
    """Return documents in the JSON Lines import shape. One seed always gives the same documents."""
    random = Random(seed)
    wording = _load("pages.toml")
    documents: list[dict[str, str]] = wording["pages"]
    for part, product in _load("products.toml").items():
        documents.extend(_listings(random, part, product, wording))
    return documents


def _listings(random: Random, part: str, product: dict[str, Any], wording: dict[str, Any]) -> Iterator[dict[str, str]]:
    for shop in random.sample(wording["shops"], product["pages"]):
        name = product["names"][0 if random.random() < USUAL_NAME_CHANCE else -1]
        feature, other_feature = random.sample(product["features"], 2)
        fields = {
            "part": part,
            "brand": product["brand"],
            "name": name,
            "Name": name.title(),
            "detail": random.choice(product["details"]),
            "feature": feature,
            "other_feature": other_feature,
            "shop": shop,
            "boilerplate": random.choice(wording["boilerplate"]),
        }
        yield {
            "url": f"https://{shop.lower().replace(' ', '-')}.example.com/products/{part.lower()}",
            "title": random.choice(wording["titles"]).format_map(fields),
            "snippet": random.choice(wording["snippets"]).format_map(fields),
        }


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("keykin.ops.demo") / name).read_text(encoding="utf-8"))
