"""A sibling group's keywords with this ad's topic and place in the stead of its own.

Each way of mapping a group onto the ad is weighed by how well it explains the keywords that the ad already has.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from keykin.suggest.blend.composing import joined, likeliest, relocated, split_location
from keykin.suggest.blend.context import Context
from keykin.suggest.blend.market import Group, Shape
from keykin.suggest.blend.pool import Found, Idea
from keykin.suggest.reasons import sibling_reason
from keykin.text.phrases import LOCATIONS, NEARBY, PLACE, Phrase

COLUMNS = ()
MAX_SEEDS, MAX_TOPIC_UNITS, MAX_MAPPINGS, MAX_FRAMES, MAX_IDEAS = 4, 3, 12, 80, 60
# Even a true sibling has keywords that this ad does not want.
BEST_CHANCE = 0.8


class Mapping(NamedTuple):
    weight: float
    group: Group
    # The group's words that give way, and the ad's that take their place, as keys and as text. Either may be empty.
    old: Shape
    new: Shape
    text: str
    # How many of the seeds it maps onto a keyword of the group.
    matches: int


class Setting(NamedTuple):
    """Where the ad sells, and the chance that a further keyword of its says so."""

    key: str | None
    text: str | None
    chance: float


def find(context: Context) -> Found:
    if not context.groups:
        return Found()
    seeds = [seed.phrase for seed in context.ad.seeds if seed.makes_sense][-MAX_SEEDS:]
    mappings = sorted(_mappings(context, seeds), key=lambda mapping: -mapping.weight)[:MAX_MAPPINGS]
    total = sum(mapping.weight for mapping in mappings) + 0.25 * 0.4 ** (min(len(seeds), 3) - 1)
    setting = _setting(context, seeds)
    fixed = [context.fixed_keys(seed) - LOCATIONS for seed in seeds]
    chances: dict[Shape, float] = defaultdict(float)
    examples: dict[Shape, list[tuple[Mapping, Phrase, str | None]]] = defaultdict(list)
    for mapping in mappings:
        own: dict[Shape, float] = {}
        for shape, typical in mapping.group.frames[:MAX_FRAMES]:
            if mapping.old and mapping.old.isdisjoint(shape):
                continue
            body = shape - mapping.old - LOCATIONS | mapping.new
            if not any(kept <= body for kept in fixed):
                continue
            worth = mapping.weight * typical * _portability(context, mapping, body)
            for location, chance in _locations(mapping, shape, setting):
                result = body | {location} if location else body
                if worth * chance > own.get(result, 0):
                    own[result] = worth * chance
                    examples[result] += [(mapping, one, location) for one in mapping.group.by_shape[shape]]
        for result, worth in own.items():
            chances[result] += worth
    ideas = []
    for result in sorted(chances, key=lambda result: -chances[result])[:MAX_IDEAS]:
        found = examples[result]
        if worded := likeliest(((_worded(context, *one, setting), one) for one in found[:6]), context.ad):
            text, (mapping, example, _) = worded
            # A frame that one other topic has may be that topic's own, unless this ad is known to follow it.
            is_shown = len({one.old for one, *_ in found}) > 1 or any(
                not one.new or one.matches > 1 for one, *_ in found
            )
            chance = BEST_CHANCE * chances[result] / total * (1 if is_shown else 0.4)
            ideas.append(Idea(text, chance, *sibling_reason(context.market.name_of(mapping.group), example.text)))
    return Found(ideas)


def _mappings(context: Context, seeds: list[Phrase]) -> Iterator[Mapping]:
    ad, general = context.ad, context.ad.usage.general
    bodies = [seed.shape - LOCATIONS for seed in seeds]
    named = frozenset[str]().union(*bodies)
    topics = {frozenset[str](): "", **_topics(context, seeds)}
    for group in context.groups:
        alien = [key for key in group.topic if key not in named and key not in LOCATIONS]
        main = frozenset(alien[:1] + [key for key in alien[1:] if group.shares[key] >= 0.6 * group.shares[alien[0]]])
        olds = [main, frozenset([PLACE])] if PLACE in group.topic and not ad.places else [main]
        for old in olds:
            frames = group.bodies_without(old)
            for new, text in topics.items():
                if (
                    (new and not old)
                    or (PLACE in old and not new)
                    or any(group.shares.get(key, 0) >= 0.3 for key in new)
                ):
                    continue
                weight = 1.0
                for body in bodies:
                    rest = body - new
                    unknown = [key for key in rest if key not in group.shares]
                    fit = 1.0 if rest in frames else 0.4 * 0.5 ** len(unknown) * 0.3 ** len(set(unknown) - general)
                    weight *= fit if new <= body else 0.25 * fit
                weight **= min(1, 3 / len(bodies))
                if weight > 0.001:
                    yield Mapping(
                        weight * _plausibility(context, group, old, new, named),
                        group,
                        old,
                        new,
                        text,
                        sum(body - new in frames for body in bodies),
                    )


def _topics(context: Context, seeds: list[Phrase]) -> dict[Shape, str]:
    """The runs of the seeds that could be what the ad is about."""
    usage, found = context.ad.usage, dict[Shape, str]()
    for seed in seeds:
        for start in range(len(seed.keys)):
            for end in range(start + 1, min(start + MAX_TOPIC_UNITS, len(seed.keys)) + 1):
                if not seed.keys[end - 1] or seed.keys[end - 1] in usage.modifiers or seed.keys[end - 1] == PLACE:
                    break
                if seed.keys[end - 1] not in usage.general or end - start > 1:
                    found.setdefault(frozenset(seed.keys[start:end]), " ".join(seed.units[start:end]))
    return found


def _plausibility(context: Context, group: Group, old: Shape, new: Shape, named: Shape) -> float:
    """That these two topics play the same part, whatever the keywords so far."""
    ad = context.ad
    has_places = bool(ad.places) and PLACE in group.topic
    shared = [key for key in named - new if key in group.shares and key not in ad.usage.modifiers]
    likeness = (context.meanings and context.meanings.likeness(old, new)) or 0.0
    if not (shared or (has_places and not named) or likeness >= 0.5):
        return 0.0
    if not old:
        return 1.0
    if not new:
        # What is left must still say what is sold.
        return 0.5 * any(key not in ad.usage.general and group.shares[key] >= 0.3 for key in shared)
    # A word that the account puts beside many topics is part of the frame, not a topic.
    is_topic = all(key in context.topic_words or len(context.topics_with(key)) < 2 for key in new)
    return (0.3 if PLACE in old else 0.3 + max(likeness, 0.2)) * (1.0 if is_topic else 0.2)


def _portability(context: Context, mapping: Mapping, body: Shape) -> float:
    """A word seen with one topic alone may belong to it: "childhood" goes with "trauma", not with "couples"."""
    if not mapping.old:
        return 1.0
    added = body - context.ad.words - context.ad.usage.general
    return 0.2 ** sum(len(context.topics_with(key)) < 2 for key in added)


def _setting(context: Context, seeds: list[Phrase]) -> Setting:
    placed, nearby = (sum(key in seed.shape for seed in seeds) for key in (PLACE, NEARBY))
    if nearby > placed or not context.ad.places:
        # Many ads have one "near me" among their keywords; few have nothing else.
        return Setting(NEARBY, context.ad.usage.listed.nearby[0], nearby / (len(seeds) + 1))
    return Setting(PLACE, context.ad.places[0], (placed + 0.3) / (len(seeds) + 0.5))


def _locations(mapping: Mapping, shape: Shape, setting: Setting) -> Iterator[tuple[str | None, float]]:
    """The location that a frame gets in this ad, with its chance."""
    has = next((key for key in (PLACE, NEARBY) if key in shape and key not in mapping.old), None)
    is_habit = max(mapping.group.shares.get(key, 0) for key in LOCATIONS) >= 0.5
    if has == NEARBY and not is_habit:
        yield NEARBY, 1.0
    elif has == setting.key and setting.chance:
        yield has, 1.0 if setting.chance > 0.4 else 0.5
    elif has or not is_habit:
        if setting.chance:
            yield setting.key, setting.chance
        yield None, (1 - setting.chance) * (0.8 if has else 1)
    else:
        yield None, 1 - setting.chance


def _worded(context: Context, mapping: Mapping, example: Phrase, location: str | None, setting: Setting) -> str | None:
    spots = [at for at, key in enumerate(example.keys) if key in mapping.old]
    if spots and (spots[-1] - spots[0] >= len(spots) or (PLACE in mapping.old and "" in example.keys)):
        return None
    pairs = list(zip(example.units, example.keys, strict=True))
    if spots:
        pairs[spots[0] : spots[-1] + 1] = [(mapping.text, "topic")] * bool(mapping.text)
    units: list[str] | None = [unit for unit, _ in pairs]
    keys = [key for _, key in pairs]
    had = next((key for key in keys if key in LOCATIONS), None)
    if units and had and (had, location) != (NEARBY, NEARBY):
        units = relocated(units, keys, had, setting.text if location else None, location == PLACE)
    elif units and location and not had:
        units += _tail(context, setting)
    return joined(units, context.ad.usage) if units else None


def _tail(context: Context, setting: Setting) -> list[str]:
    """The ad's location as its keywords write it, with or without "in"."""
    tails = (split_location(seed.phrase)[2] for seed in context.ad.seeds)
    return next((list(tail) for tail in tails if tail and tail[-1] == setting.text), [setting.text or ""])
