"""Seeded random markets full of secrets, with the privacy rule worked out again in plain Python."""

import random
from collections import defaultdict

from msgspec.structs import replace

from keykin.core.records import Ad, Query


class RandomMarket:
    """Words are made up and far apart in spelling, so one in an answer can only have come from where it was put."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.advertisers = ["default", *(self._word() for _ in range(chance.randint(3, 14)))]
        ambiguous = self._word()
        self.trades = [[ambiguous, *(self._word() for _ in range(7))] for _ in range(3)]
        self.ads, self.users, logged = [], defaultdict(set), {}
        for words in self.trades:
            keywords = words + [self._phrase(words) for _ in range(12)]
            for _ in range(chance.randint(25, 45)):
                self._add_ad(chance.choice(self.advertisers), chance.sample(keywords, chance.randint(1, 6)), words)
            # Keywords on either side of the threshold, in many ads, where they are the likeliest to be suggested.
            for count in 1, 1, 2, 2, 3:
                edge = chance.choice([self._word(), f"{chance.choice(words)} {self._word()}"])
                for advertiser in chance.sample(self.advertisers[1:], count) + ["default"] * chance.randint(0, 1):
                    for _ in range(3):
                        self._add_ad(advertiser, [edge, ambiguous, *chance.sample(keywords, 3)], words)
            texts = {f"{chance.choice(keywords)} {self._word()}" for _ in range(12)} | set(chance.sample(keywords, 5))
            for text in sorted(texts):
                for log in chance.sample([None, *self.advertisers[:3]], chance.randint(1, 2)):
                    logged[text, log] = chance.choice([1, 4, 5, chance.randint(100, 999)])
        self.queries = [Query(text, searches, log) for (text, log), searches in logged.items()]

    def without(self, texts):
        """The ads and queries as they would be had nobody used these."""
        ads = [replace(ad, keywords=[keyword for keyword in ad.keywords if keyword not in texts]) for ad in self.ads]
        return ads, [query for query in self.queries if query.text not in texts]

    def keywords_for(self, viewer, min_advertisers):
        return {
            keyword
            for keyword, users in self.users.items()
            if viewer in users or len(users - {"default"}) >= min_advertisers
        }

    def searches_for(self, viewer):
        counts = defaultdict(set)
        for text, searches, log in self.queries:
            if log == viewer or (log is None and searches >= 5):
                counts[text].add(searches)
        return dict(counts)

    def secret_words(self, viewer, min_advertisers):
        """Words that stand only in others' names and ad text, or in keywords and queries hidden from the viewer."""
        texts = [f"{ad.advertiser} {ad.title} {ad.description} {' '.join(ad.keywords)}" for ad in self.ads]
        known = [text for text, ad in zip(texts, self.ads, strict=True) if ad.advertiser == viewer]
        known += [*self.keywords_for(viewer, min_advertisers), *self.searches_for(viewer), "default"]
        return _words(texts + [query.text for query in self.queries]) - _words(known)

    def _add_ad(self, advertiser, keywords, words):
        chance = self.chance
        if chance.random() < 0.3:
            keywords = [*keywords, chance.choice([f"{advertiser} {chance.choice(words)}", self._phrase(words)])]
        title = f"{chance.choice(words)} {self._word()} {advertiser}".title()
        description = f"{self._word()} {chance.choice(keywords)}"
        self.ads.append(Ad(str(len(self.ads)), advertiser, list(dict.fromkeys(keywords)), title, description))
        for keyword in keywords:
            self.users[keyword].add(advertiser)

    def _phrase(self, words):
        return " ".join(self.chance.sample(words, self.chance.randint(2, 3)))

    def _word(self):
        return "".join(self.chance.choice("bdfgklmnprtvz") + self.chance.choice("aeiou") for _ in range(5))


def _words(texts):
    return set(" ".join(texts).lower().split())
