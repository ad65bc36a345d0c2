"""Words that replace or join each other within ad groups: the first paper's local synonyms, one level down.

If the groups that have "X repair" mostly have "X restoration" too, an ad with "clock repair" may want
"clock restoration".
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from keykin.suggest.blend.composing import joined, likeliest, split_location
from keykin.suggest.blend.context import Context
from keykin.suggest.blend.market import Group, Shape
from keykin.suggest.blend.pool import Found, Idea
from keykin.suggest.blend.reading import Seed
from keykin.suggest.reasons import sibling_reason
from keykin.text.phrases import LOCATIONS, NEARBY, PLACE, Phrase

COLUMNS = ()
MAX_SEEDS, MAX_PARALLELS, PARALLELS_PER_GROUP, MAX_COMPLETIONS, IDEAS_PER_SEED = 5, 24, 3, 30, 24
# As if a parallel of this weight had shown no swap at all: one example proves little.
DOUBT = 0.5


class Example(NamedTuple):
    """A group has both keywords. They differ by the swap."""

    group: Group
    before: Shape
    after: Shape


def find(context: Context) -> Found:
    seeds = [seed for seed in context.ad.seeds if seed.makes_sense][-MAX_SEEDS:] if context.groups else []
    return Found([idea for seed in seeds for idea in _ideas(context, seed)])


def _ideas(context: Context, seed: Seed) -> Iterator[Idea]:
    shape, ad = seed.phrase.shape, context.ad
    tried: dict[Shape, float] = defaultdict(float)
    seen: dict[tuple[Shape, Shape], float] = defaultdict(float)
    examples: dict[tuple[Shape, Shape], list[Example]] = defaultdict(list)
    for weight, group, parallel in _parallels(context, shape):
        common = sorted(shape & parallel)
        for out in (frozenset(some) for size in range(3) for some in combinations(common, size)):
            if kept := parallel - out:
                tried[out] += weight
                for other in group.by_context.get(kept, ())[:MAX_COMPLETIONS]:
                    if (into := other - kept) and into.isdisjoint(shape):
                        seen[out, into] += weight
                        examples[out, into].append(Example(group, parallel, other))

    chances = {}
    fixed = context.fixed_keys(seed.phrase)
    for (out, into), weight in seen.items():
        if out.isdisjoint(fixed) and shape - out - ad.usage.modifiers.keys() and (ad.places or PLACE not in into):
            contexts = [example.before - out - ad.usage.general for example in examples[out, into]]
            # A word seen with one other topic alone may belong to that topic.
            is_general = into <= ad.usage.general | ad.words or any(one <= ad.words for one in contexts)
            is_general = is_general or not frozenset.intersection(*contexts) - ad.words
            chances[out, into] = weight / (tried[out] + DOUBT) * (1 if is_general else 0.2)
    for swap in sorted(chances, key=lambda swap: -chances[swap])[:IDEAS_PER_SEED]:
        wordings = ((_worded(context, seed.phrase, *swap, one), one) for one in examples[swap][:4])
        if found := likeliest(wordings, ad):
            text, (group, _, after) = found
            yield Idea(
                text, 0.8 * chances[swap], *sibling_reason(context.market.name_of(group), group.by_shape[after][0].text)
            )


def _parallels(context: Context, shape: Shape) -> list[tuple[float, Group, Shape]]:
    """The keywords most like the seed, a few from each group."""
    telling, found = shape - context.ad.usage.modifiers.keys(), []
    for group in context.groups:
        if telling.isdisjoint(group.shares):
            continue
        # A group that knows all of the ad's words is a better guide than one that shares a single keyword's.
        kinship = sum(key in group.shares for key in context.ad.seed_keys) / len(context.ad.seed_keys)
        scored = [
            (len(shape & other) / len(shape | other), other)
            for other in group.by_shape
            if not telling.isdisjoint(other)
        ]
        scored.sort(key=lambda pair: -pair[0])
        found += [
            (overlap**1.5 * kinship / (1 + rank), group, other)
            for rank, (overlap, other) in enumerate(scored[:PARALLELS_PER_GROUP])
        ]
    return sorted(found, key=lambda parallel: -parallel[0])[:MAX_PARALLELS]


def _worded(context: Context, seed: Phrase, out: Shape, into: Shape, example: Example) -> str | None:
    """The seed's remaining words take the place that the example gives to its own."""
    before, after = (example.group.by_shape[shape][0] for shape in (example.before, example.after))
    usage, place = context.ad.usage, seed.place or next(iter(context.ad.places), "")
    template = [place if key == PLACE else unit for unit, key in zip(after.units, after.keys, strict=True)]
    if before.shape == seed.shape:
        return joined(template, usage)
    units, keys, tail = split_location(seed)
    if out & LOCATIONS or into & LOCATIONS:
        tail = () if NEARBY in out or NEARBY not in into else tail
    end = len(split_location(after)[0])
    new_tail = template[end:] if into & LOCATIONS else []
    if new_tail and tail:
        return None
    stays = [at for at, key in enumerate(after.keys[:end]) if key and key not in into]
    own = [at for at, key in enumerate(keys) if key and key not in out]
    gone = [at for at, key in enumerate(keys) if key in out]
    if not (stays and own):
        return None
    comes = [at for at, key in enumerate(after.keys[:end]) if key in into]
    new_words = template[comes[0] : comes[-1] + 1] if comes else []
    is_in_place = gone and comes and gone[-1] - gone[0] < len(gone) and comes[-1] - comes[0] < len(comes)
    if is_in_place and _side(before.keys, out) == _side(after.keys, into):
        middle = [*units[: gone[0]], *new_words, *units[gone[-1] + 1 :]]
        return (
            joined([*middle, *(tail or new_tail)], usage)
            if _side(keys, out) == _side(before.keys, out) or "" in keys + before.keys
            else None
        )
    if any(stays[0] < at < stays[-1] for at in comes) or any(own[0] < at < own[-1] for at in gone):
        return None
    if gone and _side(keys, out) != _side(before.keys, out):
        return None
    # "best" stays in front of whatever is put before the rest.
    lead = own[0] + (keys[own[0]] in usage.modifiers and len(own) > 1)
    words = [*units[own[0] : lead], *template[: stays[0]], *units[lead : own[-1] + 1], *template[stays[-1] + 1 : end]]
    return joined([*words, *(tail or new_tail)], usage)


def _side(keys: tuple[str, ...], some: Shape) -> bool:
    """Whether they end the keyword, as the noun for what is sold does in English."""
    return [key for key in keys if key and (key not in LOCATIONS or key in some)][-1] in some
