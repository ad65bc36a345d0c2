"""Made-up inputs of any size. Their words are random syllables, so they say nothing about quality."""

from collections.abc import Iterator
from itertools import accumulate, islice
from random import Random
from typing import Any

Row = dict[str, Any]

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_PRODUCTS = ["card reader", "electric kettle", "office chair", "dishwasher", "cordless drill", "garden hose"]
_ADS_A_TRADE = 150
_KEYWORDS_A_TRADE = 400
_LONG_TAIL = list(accumulate(1 / rank for rank in range(1, _KEYWORDS_A_TRADE + 1)))


def made_up_ads(count: int, seed: int = 0) -> list[Row]:
    """Trades of very different sizes, each with a long tail of keywords. Most ads have few, about 14 on average."""
    chance = Random(seed)
    everyday = [_word(chance) for _ in range(_KEYWORDS_A_TRADE)]
    trades = [_trade(chance, everyday) for _ in range(1 + count // _ADS_A_TRADE)]
    chosen = chance.choices(trades, [rank**-0.6 for rank in range(1, len(trades) + 1)], k=count)
    ads = []
    for number, trade in enumerate(chosen):
        size = min(500, 1 + int(chance.lognormvariate(1.7, 1.5)))
        keywords = chance.choices(trade, cum_weights=_LONG_TAIL, k=size)
        keywords += chance.choices(everyday, cum_weights=_LONG_TAIL, k=size // 8)
        title = f"{chance.choice(keywords)}, {chance.choice(trade)}".title()
        ad = {"id": f"Campaign / Group {number}", "advertiser": f"advertiser-{number // 5}", "title": title}
        ads.append(ad | {"keywords": list(dict.fromkeys(keywords))})
    return ads


def keyword_report(ads: list[Row], rows: int) -> Iterator[str]:
    """Lines of CSV, one for each ad, keyword and day, as far as the ads reach in four weeks."""
    yield "Advertiser,Campaign,Ad group,Keyword,Day,Impressions,Clicks,Cost\n"
    lines = (
        f"{ad['advertiser']},Campaign,Group {number},{keyword},2026-02-{day:02},{number % 900},{number % 7},0.25\n"
        for day in range(1, 29)
        for number, ad in enumerate(ads)
        for keyword in ad["keywords"]
    )
    yield from islice(lines, rows)


def search_terms_report(ads: list[Row], rows: int) -> Iterator[str]:
    """Lines of CSV for one account: each term is one of its ad's keywords with another word."""
    yield "Search term,Campaign,Ad group,Impr.,Clicks,Cost,Conversions\n"
    chance = Random(0)
    words = [_word(chance) for _ in range(5000)]
    for row in range(rows):
        number = row % len(ads)
        term, clicks = f"{chance.choice(ads[number]['keywords'])} {chance.choice(words)}", int(chance.paretovariate(1))
        figures = f"{20 * clicks},{clicks - 1},{(clicks - 1) / 2:.2f},{int(chance.random() < (clicks - 1) / 20)}"
        yield f"{term},Campaign,Group {number},{figures}\n"


def landing_page(sections: int, seed: int = 0) -> str:
    chance = Random(seed)
    body = "".join(
        f"<h2>{name} Repair</h2><p>{f'We offer {name} repair and {_word(chance)} installation in Leeds. ' * 5}</p>"
        for name in (f"{_word(chance)} {chance.choice(_PRODUCTS)}".title() for _ in range(sections))
    )
    return f'<html lang="en"><title>Appliance Repair in Leeds</title><h1>Appliance Repair</h1>{body}</html>'


def part_number(number: int) -> str:
    return f"kx{number * 7919 % 1_000_003}-b"


def made_up_documents(count: int, seed: int = 0) -> Iterator[Row]:
    """Four shop pages for each part number."""
    chance = Random(seed)
    for number in range(count):
        part, product = part_number(number // 4), _PRODUCTS[number // 4 % len(_PRODUCTS)]
        title = f"{_word(chance).title()} {part} {chance.choice(['Black', 'Compact', 'New'])} {product}"
        snippet = f"Buy the {part} {product} at {_word(chance)}. Free delivery and easy returns."
        yield {"url": f"https://shop.example/{number}", "title": title, "snippet": snippet}


def _trade(chance: Random, everyday: list[str]) -> list[str]:
    words = [_word(chance) for _ in range(120)] + chance.sample(everyday, 20)
    return [" ".join(chance.sample(words, chance.choice([1, 2, 2, 3]))) for _ in range(_KEYWORDS_A_TRADE)]


def _word(chance: Random) -> str:
    return "".join(chance.choices(_SYLLABLES, k=chance.choice([2, 3, 3, 4])))
