import pytest

from keykin.core.cache import Cache
from keykin.core.records import Ad
from keykin.suggest.build import build_model
from keykin.suggest.corpus import gather
from keykin.suggest.legacy.thesaurus import Thesaurus, pack_thesaurus, thesaurus_files
from keykin.suggest.methods import BuildOptions
from keykin.suggest.suggester import Suggester
from keykin.suggest.types import Request
from keykin.text.meanings import Lexicon
from support.markets import small_market


class Market:
    def __init__(self, ads, queries=(), seed=0, terms=(), least=2, lexicon=None):
        self.model = build_model(gather(ads, queries, terms), BuildOptions(least, seed=seed), ["synonyms", "blend"])
        self.suggester = Suggester(self.model, Cache(None), least, lexicon)

    def answer(self, *keywords, by="newcomer", limit=500, **more):
        return self.suggester.suggest("blend", Request(list(keywords), limit=limit, **more), by)

    def rows(self, *keywords, **more):
        return {row.keyword: row for row in self.answer(*keywords, **more).suggestions}

    def texts(self, *keywords, **more):
        return list(self.rows(*keywords, **more))

    def meanings(self, *keywords, **more):
        return {meaning.keyword: meaning.meaning for meaning in self.answer(*keywords, **more).understood}


@pytest.fixture(scope="session")
def make_market():
    return Market


@pytest.fixture(scope="session")
def small_ads():
    return [Ad(**ad) for ad in small_market()]


@pytest.fixture(scope="session")
def market(small_ads):
    return Market(small_ads)


@pytest.fixture(scope="session")
def lexicon(encoder):
    return Lexicon(encoder, Thesaurus(pack_thesaurus(thesaurus_files(None))).related)
