"""Over random markets, an advertiser's rewrites are exactly what they would be had nobody else any secrets."""

from contextlib import closing
from itertools import product

import msgspec
import pytest

from keykin.ads.store.ads import changing
from keykin.ads.store.queries import save_queries
from keykin.core.backend import Backend
from keykin.core.records import Ad, Document
from keykin.core.settings import Settings
from keykin.rewrite.answers import METHODS
from keykin.rewrite.rewriter import Rewriter
from support.markets import build_market
from support.random_markets import RandomMarket
from support.search_service import store_documents

PRODUCTS = ["fridge", "refrigerator", "electric kettle", "kettle", "memory card reader", "card reader", "dishwasher"]
CODES = ["zq77-100", "zq77-200", "wx5-90b", "kd310xl"]


def market_with_products(seed):
    """Products and part numbers turn up in everyone's documents, and now and then in their keywords."""
    market = RandomMarket(seed)
    chance, owners = market.chance, market.advertisers[:4]
    documents = {owner: [] for owner in [None, *owners]}
    for code, owner in product(CODES, documents):
        name = chance.choice(PRODUCTS)
        for number in range(chance.choice([0, 0, 2, 9])):
            page = Document(f"{code}/{number}", f"{owner or 'Shop'} {code} {name}", f"The {code} {name} from {owner}.")
            documents[owner].append(page)
    for keyword in PRODUCTS + CODES:
        for advertiser in chance.sample(owners, chance.randint(1, 4)):
            market.ads.append(Ad(f"bid on {keyword}", advertiser, [keyword]))
            market.users[keyword].add(advertiser)
    searches = {
        owner: [(text, chance.choice([1, 4, 900])) for text in chance.sample(PRODUCTS + CODES, 4)]
        for owner in documents
    }
    return market, documents, searches


def filled(backend, ads, documents, searches):
    for owner in documents:
        store_documents(backend, documents[owner], owner)
        with changing(backend.store) as connection:
            save_queries(connection, searches[owner], owner)
    build_market(backend, map(msgspec.structs.asdict, ads), ["synonyms"])
    return backend.part(Rewriter)


def answers(rewriter, viewer):
    offered = [rewriter.offer(code, viewer, only_if_rare=True) for code in CODES + PRODUCTS]
    return offered + [rewriter.rewrite(code, viewer, method) for code in CODES for method in METHODS]


@pytest.mark.parametrize("seed", range(3))
def test_others_secrets_change_no_rewrite_cached_or_not(backend, tmp_path, seed):
    market, documents, searches = market_with_products(seed)
    rewriter = filled(backend, market.ads, documents, searches)
    viewers = [*market.advertisers[:2], "newcomer"]
    seen = {viewer: answers(rewriter, viewer) for viewer in viewers}
    assert any(answer.rewrites for found in seen.values() for answer in found)

    for viewer in viewers:
        ads, _ = market.without(set(market.users) - market.keywords_for(viewer, 2))
        own = {owner: pages for owner, pages in documents.items() if owner in (None, viewer)}
        known = searches | {None: [(text, count) for text, count in searches[None] if count >= 5]}
        with closing(Backend(Settings(home=tmp_path / viewer))) as innocent:
            assert seen[viewer] == answers(rewriter, viewer) == answers(filled(innocent, ads, own, known), viewer)
