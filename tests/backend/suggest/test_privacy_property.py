"""On random markets, nothing in any answer shows an advertiser what the privacy rule hides."""

import re
from collections import Counter
from contextlib import closing

import msgspec
import pytest

from keykin.core.cache import Cache
from keykin.suggest.build import build_model
from keykin.suggest.corpus import gather
from keykin.suggest.methods import BuildOptions
from keykin.suggest.suggester import Suggester
from keykin.suggest.types import Request
from support.random_markets import RandomMarket


def probes(market):
    """Ordinary requests, and requests that fish for one secret with a near miss of it."""
    chance = market.chance
    yield Request([market.trades[0][0]])
    for words in market.trades:
        yield Request(chance.sample(words, 1))
        yield Request(chance.sample(words, 3), dismissed=chance.sample(words, 1), language="pt")
    rare = sorted(keyword for keyword, users in market.users.items() if len(users - {"default"}) < 3)
    for secret in chance.sample(rare, 10) + [query.text for query in chance.sample(market.queries, 4)]:
        words = secret.split()
        misses = [secret[:-1], f"{secret}s", f"{secret[:-3]}x{secret[-2:]}", "".join(words), " ".join(words[::-1])]
        yield from (Request([text]) for text in [secret, words[0], *misses])
        yield Request([], title=secret[:-1])
    for ad in chance.sample(market.ads, 4):
        yield Request([], title=ad.title.split()[0])
        yield Request([ad.advertiser[:-1]], title=ad.title[:-1])


def phrases_in(answer):
    phrases = {meaning.meaning for meaning in answer.understood}
    for row in answer.suggestions:
        phrases |= {row.keyword, row.sense, *re.findall(r"“(.+?)”", row.reason)}
    return phrases


class Inspector:
    def __init__(self, market, viewer, min_advertisers):
        self.market, self.min_advertisers = market, min_advertisers
        self.keywords, self.searches = market.keywords_for(viewer, min_advertisers), market.searches_for(viewer)
        self.hidden = {*market.users, *(query.text for query in market.queries)} - self.keywords - set(self.searches)
        self.secret_words = market.secret_words(viewer, min_advertisers)

    def leaks(self, request, answer):
        """Each as its kind and its text. An answer may repeat what was typed."""
        typed = " ".join([*request.keywords, request.title]).lower()
        shown = set(re.findall(r"[a-z]+", msgspec.json.encode(answer).decode().lower()))
        yield from (("word", word) for word in shown & self.secret_words if word not in typed)
        yield from (("phrase", phrase) for phrase in phrases_in(answer) & self.hidden if phrase not in typed)
        for row in answer.suggestions:
            yield from self._count_leaks(row)

    def _count_leaks(self, row):
        searches = self.searches.get(row.keyword, set())
        for count in [row.searches, *map(int, re.findall(r"(\d+) (?:times|vezes)", row.reason))]:
            if count is not None and count not in searches:
                yield "searches", row.keyword
        users = len(self.market.users.get(row.keyword, set()) - {"default"})
        for count in map(int, re.findall(r"(\d+) (?:advertiser|anunciante)", row.reason)):
            if not self.min_advertisers <= count <= users:
                yield "advertisers", row.keyword


def leaks_in(market, suggester, min_advertisers):
    """Everyone asks the same in turn, so what one put in the cache is there for the next."""
    viewers = [*market.advertisers[:3], "newcomer"]
    inspectors = {viewer: Inspector(market, viewer, min_advertisers) for viewer in viewers}
    leaks, answered = [], Counter()
    for request in probes(market):
        request.limit = 500
        for method in suggester.info.methods:
            for viewer, inspector in inspectors.items():
                answer = suggester.suggest(method, request, viewer)
                answered[method] += bool(answer.suggestions)
                leaks += [(*leak, method, request, viewer) for leak in inspector.leaks(request, answer)]
    assert min(answered.values()) >= 20

    # Mending a typo or composing from words that the viewer may see can happen to spell a hidden phrase.
    # That tells nothing, so long as the same is said in a market where nobody uses the phrase.
    def unexplained(doubtful):
        ads, queries = market.without({text for _, text, *_ in doubtful})
        model = build_model(gather(ads, queries), BuildOptions(suggester.info.min_advertisers))
        ask = Suggester(model, Cache(None), min_advertisers).suggest
        return [leak for leak in doubtful if leak[1] not in phrases_in(ask(*leak[2:]))]

    doubtful = [leak for leak in leaks if leak[0] == "phrase"]
    # All at once is quick, but one of them may be the keyword that another was composed from.
    left = unexplained(doubtful) if doubtful else []
    return (
        [leak for leak in leaks if leak[0] != "phrase"]
        + [leak for leak in left[:10] if unexplained([leak])]
        + left[10:]
    )


# An operator may raise the setting without building again.
@pytest.mark.parametrize(("seed", "built_with", "served_with"), [(0, 2, 2), (1, 2, 2), (2, 3, 3), (3, 1, 2), (4, 2, 3)])
def test_no_answer_shows_what_the_rule_hides(seed, built_with, served_with, redis_url):
    market = RandomMarket(seed)
    model = build_model(gather(market.ads, market.queries), BuildOptions(built_with))
    with closing(Cache(redis_url)) as cache:
        assert leaks_in(market, Suggester(model, cache, served_with), served_with)[:5] == []


def test_the_inspection_notices_each_method_when_the_rule_is_too_lax():
    market = RandomMarket(0)
    model = build_model(gather(market.ads, market.queries), BuildOptions(1))
    leaks = leaks_in(market, Suggester(model, Cache(None), 1), 2)
    found = {(method, kind) for kind, _, method, *_ in leaks}
    # `blend` keeps a word that one advertiser uses to them even then.
    assert found >= {(method, kind) for method in model.info.methods for kind in ("word", "phrase")} - {
        ("blend", "word")
    }
