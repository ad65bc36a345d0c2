"""The ad's keywords in other words: with the usual modifiers, other forms and near meanings, and crossed."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from keykin.suggest.blend.composing import joined, split_location
from keykin.suggest.blend.context import Context
from keykin.suggest.blend.pool import Found, Idea
from keykin.suggest.blend.reading import Reading, Seed
from keykin.suggest.reasons import Wording
from keykin.text.meanings import ACTIVITIES
from keykin.text.phrases import NEARBY, PLACE, Phrase, gist_of, phrase, word_key
from keykin.text.words import inflected_like, singular, word_classes, zipf

COLUMNS = ()
MAX_SEEDS, MAX_HEADLINES = 4, 3
_SENTENCES = ("question", "action")
_NEARNESS = {NEARBY, "local", "nearest"}
_AUDIENCES = gist_of("men mens women womens ladies kids children childrens boys girls baby adults beginners")
_QUESTIONS = ("how", "what", "why", "when", "where", "is", "can", "does", "do")

_USUAL: Wording = {"en": "a usual way to search for “{}”", "pt": "uma forma habitual de pesquisar “{}”"}
_REWORDED: Wording = {"en": "“{}” in other words", "pt": "“{}” por outras palavras"}
_CROSSED: Wording = {"en": "combines words of your ad", "pt": "combina palavras do seu anúncio"}
_MENDED: Wording = {"en": "the usual spelling of “{}”", "pt": "a grafia habitual de “{}”"}

Units = tuple[str, ...]


class Parts(NamedTuple):
    """A keyword such as "best | oak flooring | cost | in leeds"."""

    before: Units
    offer: Units
    after: Units
    location: Units
    # Where the noun for what is sold stands in the offer, and the kind of offer that it names.
    head: int
    kind: str | None

    def but(self, **changed: Units) -> Units:
        one = self._replace(**changed)  # type: ignore[arg-type]
        return (*one.before, *one.offer, *one.after, *one.location)


def find(context: Context) -> Found:
    ad = context.ad
    # The shortest keywords are the ones that people qualify.
    seeds = sorted((seed for seed in ad.seeds if _takes_modifiers(seed, ad)), key=lambda seed: len(seed.core))
    mended = [
        Idea(seed.phrase.text, 0.9, _MENDED, (seed.typed,), assured=0.6)
        for seed in ad.typed_seeds
        if seed.phrase.text != seed.typed
    ]
    if not seeds:
        return Found(mended)
    parts = [_parts(context, seed.phrase) for seed in seeds[:MAX_SEEDS]]
    located = sum(bool(one.location) for one in parts) / (len(parts) + 0.3)
    location = next((one.location for one in parts if one.location and located > 0.5), ())
    titled = [found for found, clause in ad.topical_phrases if not clause.in_description and ad.typed_seeds]
    titled = [found for found in titled if _kind(context, found.units[-1]) in {one.kind for one in parts} | ACTIVITIES]
    headlines = [_parts(context, found)._replace(location=location) for found in titled[:MAX_HEADLINES]]
    kinds = Counter(one.kind for one in parts + headlines if one.kind)

    found: list[tuple[Units, float, Wording, str]] = []
    for one, weight in [*((one, 1.0) for one in parts), *((one, 0.4) for one in headlines)]:
        # Work on software is sold as software is, not as a local trade.
        kind = "software" if one.kind == "service" and "software" in kinds else one.kind
        kind = kind or (kinds.most_common(1)[0][0] if kinds else "any")
        # People add little to a keyword that is long already.
        brevity, offer = weight * 0.7 ** max(len(one.offer) - 2, 0), " ".join(one.offer)
        found += [(units, chance * brevity, _USUAL, offer) for units, chance in _modified(context, one, kind, located)]
        for other, chance in _reworded(context, one):
            # "flights to rome", but "rome airlines".
            units = (
                (*one.before, one.location[1], *other, *one.after)
                if one.location[:1] == ("to",)
                else one.but(offer=other)
            )
            found.append((units, weight * chance, _REWORDED, offer))
            if not (one.location or context.sells_anywhere) and kind in ACTIVITIES:
                found.append(((*other, ad.usage.listed.nearby[0]), 0.3 * weight * chance, _REWORDED, offer))
    found += [(units, chance, _CROSSED, "") for units, chance in _crossed(context, parts, headlines)]
    ideas = [
        Idea(text, chance, why, (about,)) for units, chance, why, about in found if (text := joined(units, ad.usage))
    ]
    return Found([*ideas, *mended])


def _takes_modifiers(seed: Seed, ad: Reading) -> bool:
    """Not in a language whose modifiers are unknown: nobody searches for "best кроссовки"."""
    offer = [unit for unit in seed.phrase.units if unit != seed.phrase.place]
    is_readable = all(unit.isascii() or zipf(unit, ad.language) > 1 for unit in offer)
    return seed.makes_sense and bool(seed.core) and is_readable


def _parts(context: Context, keyword: Phrase) -> Parts:
    usage = context.ad.usage
    units, keys, location = split_location(keyword)
    if keys[0] == PLACE and not location and len(keys) > 1 and keys[1]:
        location, units, keys = ("to",) * (_kind(context, units[-1]) == "booking") + units[:1], units[1:], keys[1:]
    start, end = 0, len(units)
    # "buy" in "buy to let" and "company" in "limited company" are no modifiers.
    while start + 1 < end and keys[start] in usage.modifiers and units[start + 1] not in usage.edges:
        start += 1
    while end - 1 > start and keys[end - 1] in usage.modifiers:
        end -= 1
    if not (usage.listed.head_first or _kind(context, units[end - 1]) in ACTIVITIES | {"software", "booking"}):
        end = len(units)
    offer = units[start:end]
    # In English it is last, or before the first preposition.
    head = next((at - 1 for at, unit in enumerate(offer) if at and unit in usage.edges), len(offer) - 1)
    head = 0 if usage.listed.head_first else head - (head > 0 and offer[head].isdigit())
    kind = _kind(context, offer[head])
    if context.ad.language == "en" and offer[0] in _QUESTIONS:
        kind = "question"
    elif context.ad.language == "en" and offer[1:2] and offer[1] in ("a", "an", "my", "your", "to"):
        kind = (
            "action" if "VERB" in word_classes(offer[0]) and offer[1] != "to" and not offer[0].endswith("ing") else kind
        )
    return Parts(units[:start], offer, units[end:], location, head, kind)


def _kind(context: Context, unit: str) -> str | None:
    key = word_key(unit.rpartition("-")[2])
    return context.meanings.kind(key) if context.meanings else context.ad.usage.kinds.get(key)


def _modified(context: Context, one: Parts, kind: str, located: float) -> Iterator[tuple[Units, float]]:
    ad, usage = context.ad, context.ad.usage
    has = {usage.modifiers.get(key, key) for key in gist_of(" ".join(one.but(location=())))}
    in_text = {usage.modifiers.get(key) for key in ad.words - ad.seed_words}
    is_plain = usage.listed.head_first or usage.edges.isdisjoint(one.offer)
    for pattern, chance in usage.listed.patterns.get(kind, {}).items():
        before, after = (tuple(filter(None, [part.strip()])) for part in pattern.split("{}"))
        added = phrase(" ".join([*before, *after]), ad.language).shape
        families = {usage.modifiers.get(key, key) for key in added}
        if (
            families & has
            or (added & _AUDIENCES and has & _AUDIENCES)
            or (after and not is_plain and not added & {NEARBY, "online"})
        ):
            continue
        chance *= 1.5 if families & in_text else 1
        chance *= 0.3 if context.sells_anywhere and added & _NEARNESS else 1
        offer = one.offer
        if before == ("find a",):
            if offer[-1].endswith("s") or one.location:
                continue
            before = ("find an" if offer[0][0] in "aeiou" else "find a",)
        if (
            after
            and ad.language == "en"
            and kind not in ("goods", "personal", "consumable")
            and after[0].endswith("s")
            and " " not in after[0]
        ):
            # "flight deals", not "flights deals".
            offer = (*offer[:-1], singular(offer[-1]) if word_classes(singular(offer[-1])) else offer[-1])
        if NEARBY in added:
            yield one.but(location=after), chance * (0.6 if one.location else 1)
            continue
        if one.location:
            # It takes the place of a modifier on the same side, and may stand with one on the other.
            both = one._replace(before=before or one.before, offer=offer, after=after or one.after)
            is_journey = one.location[0] == "to" and both.after
            units = (one.location[1], *both.but(location=())) if is_journey and not both.before else both.but()
            yield units, chance * (0.3 + 0.7 * located) * (0.5 if added & {"online", *_NEARNESS} else 1)
        if one.location[:1] != ("to",):
            # One word alone would say less than "private investigator" or "welding services" did.
            kept = one if len(offer) == 1 and not one.location else one._replace(before=(), after=())
            opening = (*before, *kept.before) if before == ("best",) != kept.before else before or kept.before
            yield (*opening, *offer, *(after or kept.after)), chance * (1 - 0.8 * located)
        if not (one.location or context.sells_anywhere or "online" in added) and chance > 0.1 and kind in ACTIVITIES:
            yield (*before, *offer, *after, usage.listed.nearby[0]), 0.25 * chance


def _reworded(context: Context, one: Parts) -> Iterator[tuple[Units, float]]:
    """The head noun may become a near one. The topic's words need true synonyms: "cat" is near to "dog"."""
    if one.kind in _SENTENCES:
        return
    word, usage = one.offer[one.head], context.ad.usage
    has_topic = len(one.offer) > 1 or one.location[:1] == ("to",)
    others = {other: 0.2 * 0.75**rank for rank, other in enumerate(usage.roles.get(word_key(word), ())) if has_topic}
    for other, cosine in (
        context.lexicon.alternatives(word_key(word), has_topic) if context.meanings and not others else ()
    ):
        others.setdefault(inflected_like(other, word), 0.22 * cosine)
    if has_topic and one.kind in ACTIVITIES:
        # The ad's text says what else is done.
        for other in context.ad.text_words:
            if (
                other not in usage.selling
                and len(other) > 4
                and _kind(context, other) == one.kind
                and word_classes(other) & {"NOUN", "ADJ"} == {"NOUN"}
            ):
                others[other] = 0.15 + others.get(other, 0)
    for other, chance in others.items():
        yield (*one.offer[: one.head], other, *one.offer[one.head + 1 :]), chance
    # In a longer name, as in "hot air balloon", the words go together.
    for at, unit in enumerate(one.offer) if context.meanings and len(one.offer) <= 2 else ():
        if at != one.head and usage.edges.isdisjoint(one.offer) and "NOUN" in word_classes(unit):
            for other, cosine in context.lexicon.same_things(unit):
                yield (*one.offer[:at], other, *one.offer[at + 1 :]), 0.16 * cosine


def _crossed(context: Context, parts: list[Parts], headlines: list[Parts]) -> Iterator[tuple[Units, float]]:
    """One keyword's offer with another's modifiers or place, and its topic with another's noun."""
    for one in parts:
        if one.kind not in _SENTENCES and not phrase(" ".join(one.offer), context.ad.language).place:
            for rank, place in enumerate(context.ad.places):
                if place not in one.location and one.location[:1] != ("to",):
                    yield one.but(location=(place,)), 0.25 / (1 + rank)
    for one, other in permutations([one for one in parts + headlines if one.kind not in _SENTENCES], 2):
        weight = 1 if one in parts else 0.5
        for name in "before", "after", "location":
            if getattr(other, name) and (name != "after" or one.kind == other.kind):
                yield one.but(**{name: getattr(other, name)}), 0.2 * weight
        noun = other.offer[other.head]
        if len(one.offer) > 1 and len(other.offer) > 1 and _play_one_part(context, one, other):
            yield one.but(offer=(*one.offer[: one.head], noun, *one.offer[one.head + 1 :])), 0.25 * weight


def _play_one_part(context: Context, one: Parts, other: Parts) -> bool:
    """Whether their nouns can stand after the same topics."""
    keys = [word_key(parts.offer[parts.head]) for parts in (one, other)]
    # "hair removal" cannot become "hair packages".
    is_work = [parts.kind == "service" for parts in (one, other)]
    if (context.ad.usage.general.issuperset(keys) and is_work[0] <= is_work[1]) or {
        one.kind,
        other.kind,
    } <= ACTIVITIES | {"venue", "software"}:
        return True
    likeness = context.meanings and context.meanings.likeness(frozenset(keys[:1]), frozenset(keys[1:]))
    return (likeness or 0) >= 0.5
