"""Made-up shop pages for the demo, so that a rare keyword has something to be rewritten from."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from random import Random
from typing import Any

USUAL_NAME_CHANCE = 0.75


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
    return tomllib.loads((files("keykin.samples") / name).read_text(encoding="utf-8"))
