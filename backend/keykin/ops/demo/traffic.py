"""Made-up publishing sessions and performance data, so that a report has something to show.

No method runs here. Each gets invented habits, and its lists are drawn from the sample vocabulary.
"""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from random import Random
from typing import NamedTuple

from keykin.core.records import EventType, Trigger
from keykin.ops.demo.samples import load_trades

LIST_LENGTH = 20
CATCH_ALL_CHANCE = 0.04
# Rare keywords, commonest first, each with its rewrite.
RARE_KEYWORDS = {
    "35fcread20bk": "memory card reader",
    "dw60-448ss": "built in dishwasher",
    "casinoroulettegame": "casino roulette game",
    "kt-17gl": "glass kettle",
    "sunnyvaleflorist": "flower delivery",
    "xr2000 pro": "cordless drill",
    "ultralite 2p": "two person tent",
    "hb-750w": "hand blender",
}


class Habits(NamedTuple):
    """The chances that a method answers, that its first suggestion is taken, and that a keyword of its is shown."""

    answers: float
    appeal: float
    reach: float


HABITS = {"blend": Habits(0.96, 0.34, 0.6), "synonyms": Habits(0.7, 0.3, 0.5), "legacy": Habits(0.88, 0.12, 0.3)}


class Round(NamedTuple):
    trigger: Trigger
    keywords: list[str]
    suggestions: list[str]


class Event(NamedTuple):
    type: EventType
    keyword: str
    iteration: int
    rank: int | None = None
    # The rare keyword, if this is about its rewrite.
    original: str | None = None


class Figure(NamedTuple):
    keyword: str
    impressions: int
    clicks: int
    cost: float


@dataclass
class Visit:
    """One publishing session. `keywords` maps each keyword in the ad to its chance of being shown."""

    id: str
    advertiser: str
    method: str
    opened: float
    keywords: dict[str, float] = field(default_factory=dict)
    rounds: list[Round] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    published: bool = False
    figures: list[Figure] = field(default_factory=list)


def sample_traffic(
    sessions: int, advertisers: int, start: float, end: float, habits: Mapping[str, Habits] = HABITS, seed: int = 0
) -> Iterator[Visit]:
    """In order of time, split evenly at random. Advertisers differ in how busy and how keen they are."""
    random = Random(seed)
    trades = load_trades()
    vocabularies = [list(dict.fromkeys(chain(trade.keywords, *trade.topics.values()))) for trade in trades]
    everything = list(dict.fromkeys(chain(*vocabularies)))
    keenness = [random.betavariate(2, 1.5) for _ in range(advertisers)]
    owners = random.choices(range(advertisers), [random.lognormvariate(0, 0.7) for _ in keenness], k=sessions)
    for number, owner in enumerate(owners):
        session_id = str(uuid.UUID(int=random.getrandbits(128), version=4))
        opened = start + (end - start) * number / sessions
        visit = Visit(session_id, f"simulated-{owner + 1}", random.choice(list(habits)), opened)
        catch_all = random.random() < CATCH_ALL_CHANCE
        vocabulary = everything if catch_all else vocabularies[owner % len(trades)]
        typed = random.randint(60, 260) if catch_all else min(1 + int(random.expovariate(1 / 4)), len(vocabulary))
        _edit(random, visit, habits[visit.method], keenness[owner] * (4 if catch_all else 1), vocabulary, typed)
        visit.published = random.random() < 0.78
        if visit.published and random.random() < 0.93:
            visit.figures = list(_figures(random, visit.keywords, 0.45 if catch_all else 1))
        yield visit


def _edit(random: Random, visit: Visit, habits: Habits, keenness: float, vocabulary: list[str], typed: int) -> None:
    answered = random.random() < habits.answers
    if not answered and random.random() < 0.3:
        _type_rare_keyword(random, visit)
        return
    visit.keywords = dict.fromkeys(random.sample(vocabulary, typed), 0.5)
    visit.events = [Event("typed", keyword, 0) for keyword in visit.keywords]
    for iteration in range(1, 5):
        drawn = random.sample(vocabulary, min(LIST_LENGTH, len(vocabulary))) if answered else []
        suggestions = [keyword for keyword in drawn if keyword not in visit.keywords]
        trigger: Trigger = "requested" if iteration > 1 and random.random() < 0.6 else "typed"
        visit.rounds.append(Round(trigger, list(visit.keywords), suggestions))
        for rank, keyword in enumerate(suggestions, 1):
            if random.random() < keenness * habits.appeal * rank**-0.7:
                visit.events.append(Event("accepted", keyword, iteration, rank))
                if random.random() < 0.07:
                    visit.events.append(Event("removed", keyword, iteration))
                else:
                    visit.keywords[keyword] = habits.reach
        if not answered or random.random() < 0.55:
            break


def _type_rare_keyword(random: Random, visit: Visit) -> None:
    (rare,) = random.choices(list(RARE_KEYWORDS), [1 / rank for rank, _ in enumerate(RARE_KEYWORDS, 1)])
    visit.keywords[rare] = 0.1
    visit.rounds.append(Round("typed", [rare], []))
    visit.events += [Event("typed", rare, 0), Event("offered", RARE_KEYWORDS[rare], 1, 1, rare)]
    if random.random() < 0.6:
        visit.events.append(Event("accepted", RARE_KEYWORDS[rare], 1, 1, rare))
        visit.keywords[RARE_KEYWORDS[rare]] = 0.8


def _figures(random: Random, keywords: Mapping[str, float], relevance: float) -> Iterator[Figure]:
    """Long-tailed, as real traffic is: a few keywords bring most impressions."""
    for keyword, reach in keywords.items():
        impressions = int(random.lognormvariate(5.5, 1.2)) if random.random() < reach else 0
        clicks = int(impressions * relevance * (0.01 + 0.03 * reach) * random.lognormvariate(0, 0.4) + random.random())
        yield Figure(keyword, impressions, clicks, round(clicks * random.uniform(0.3, 0.9), 2))
