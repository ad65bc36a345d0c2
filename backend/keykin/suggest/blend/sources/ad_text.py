"""Candidates made of the ad's own words.

The noun phrases of its text are offered in any market. Every other run of words, and pairs of runs, have no chance
of their own: they come up only where a ranker has learned that this market's advertisers bid on such things.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.context import Context
from keykin.suggest.blend.pool import Found, Idea
from keykin.suggest.blend.reading import Clause
from keykin.suggest.reasons import Wording
from keykin.suggest.types import Floats
from keykin.text.phrases import FUNCTION_WORDS, gist_of
from keykin.text.words import has_digit

COLUMNS = (
    *("from_text", "from_description", "from_seed", "is_pair", "opens_clause", "closes_clause", "is_clause"),
    *("capitals", "earliness", "first_word_opens", "last_word_closes", "has_function_word_at_edge"),
    # The words on either side, where no punctuation parts them from the run: is it a piece of something longer?
    *("previous_rarity", "previous_closes", "previous_in_seed", "next_rarity", "next_opens", "next_in_seed"),
    # The second run of a pair.
    *("added_words", "added_is_clause", "added_from_text", "added_closes"),
    "repeats",
)
MAX_RUN_WORDS, MAX_CLAUSE_WORDS, MAX_PIECE_WORDS, MAX_PAIR_WORDS = 5, 8, 4, 6
MAX_RUNS, MAX_PAIRS, MAX_PAIRS_WITHOUT_TEXT = 200, 100, 20

_TITLE: Wording = {"en": "from your title", "pt": "do seu título"}
_DESCRIPTION: Wording = {"en": "from your description", "pt": "da sua descrição"}
_PART: Wording = {"en": "part of “{}”", "pt": "parte de “{}”"}
_PAIR: Wording = {"en": "combines words of your ad", "pt": "combina palavras do seu anúncio"}


class Tokens(NamedTuple):
    """The words of the text and then of the seeds, and which clause each is in. A last, empty one ends them."""

    words: list[str]
    clause: list[int]
    in_seed: list[bool]
    clauses: list[Clause]
    text_end: int


def find(context: Context) -> Found:
    ideas = list(_noun_phrases(context))
    if not context.is_fitted or not (context.ad.clauses or any(seed.makes_sense for seed in context.ad.seeds)):
        return Found(ideas)
    tokens = _tokens(context)
    spans = _spans(tokens)
    if not spans:
        return Found(ideas)
    table = np.hstack([np.zeros((len(COLUMNS), len(ideas)), np.float32), _describe(context, tokens, np.array(spans).T)])
    opens, closes = context.word_statistic(tokens.words, "opens", "closes")
    for start, end, added, added_end in spans:
        lead, other = " ".join(tokens.words[start:end]), " ".join(tokens.words[added:added_end])
        clause = tokens.clauses[tokens.clause[start]]
        if other:
            goes_before = (
                added < start
                if tokens.clause[start] == tokens.clause[added]
                else added_end - added == 1 and opens[added] > closes[added]
            )
            ideas.append(Idea(f"{other} {lead}" if goes_before else f"{lead} {other}", 0, _PAIR))
        else:
            why = _PART if start >= tokens.text_end else _DESCRIPTION if clause.in_description else _TITLE
            ideas.append(Idea(lead, 0, why, (" ".join(clause.words),)))
    columns = dict(zip(COLUMNS, table, strict=True))
    return Found(ideas, sums={"repeats": columns.pop("repeats")}, peaks=columns)


def _noun_phrases(context: Context) -> Iterator[Idea]:
    ad = context.ad
    located = sum(bool(seed.phrase.place) for seed in ad.typed_seeds) / (len(ad.typed_seeds) + 0.3)
    for found, clause in ad.topical_phrases:
        chance = 0.6 if any(found == seed.phrase for seed in ad.seeds) else 0.15 if clause.in_description else 0.3
        noun = found.keys[-1].rpartition(" ")[2]
        if context.meanings and not (context.meanings.kind(noun) or noun in ad.seed_words or noun in ad.usage.general):
            chance *= 0.3
        why = _DESCRIPTION if clause.in_description else _TITLE
        yield Idea(found.text, chance * (1 - 0.7 * located), why)
        for place in ad.places[:1]:
            yield Idea(f"{found.text} {place}", chance * max(located, 0.7), why)


def _tokens(context: Context) -> Tokens:
    ad = context.ad
    seeds = [
        Clause(words, [False] * len(words), False) for words in (seed.phrase.text.split() for seed in ad.typed_seeds)
    ]
    clauses = [*ad.clauses, *seeds]
    words = [word for clause in clauses for word in clause.words]
    numbers = [number for number, clause in enumerate(clauses) for _ in clause.words]
    in_seed = [bool(ad.typed_seeds) and gist_of(word) <= ad.seed_words for word in words]
    return Tokens([*words, ""], [*numbers, -1], [*in_seed, False], clauses, len(ad.text_words))


def _spans(tokens: Tokens) -> list[tuple[int, int, int, int]]:
    """Each candidate as two ranges of words, of which a plain run's second is empty."""
    words, clause, in_seed, clauses, text_end = tokens
    runs, leads, singles = [], [], []
    for start in range(len(words) - 1):
        opens = clause[start - 1] != clause[start]
        for end in range(start + 1, min(start + MAX_CLAUSE_WORDS, len(words) - 1) + 1):
            closes = clause[end] != clause[start]
            dangles = words[end - 1] in FUNCTION_WORDS or (words[start] in FUNCTION_WORDS and not (opens and closes))
            if not dangles and (end - start <= MAX_RUN_WORDS or (opens and closes)):
                runs.append((start, end, 0, 0))
                if end - start <= MAX_PIECE_WORDS and not clauses[clause[start]].in_description:
                    # A seed that the title repeats is a unit of meaning, like a whole clause.
                    is_echo = (
                        start < text_end
                        and all(in_seed[start:end])
                        and (opens or not in_seed[start - 1])
                        and (closes or not in_seed[end])
                    )
                    if (opens and closes) or is_echo:
                        leads.append((start, end))
                    elif end - start == 1:
                        singles.append((start, end))
            if closes:
                break
    pairs = [(*one, *other) for one, other in combinations(leads, 2) if one[0] < text_end]
    pairs += [(*one, *other) for one in leads for other in singles if not has_digit(words[other[0]]) or text_end]
    pairs = [
        (a, b, c, d)
        for a, b, c, d in pairs
        if b - a + d - c <= MAX_PAIR_WORDS and set(words[a:b]).isdisjoint(words[c:d])
    ]
    return runs[:MAX_RUNS] + pairs[: MAX_PAIRS if text_end else MAX_PAIRS_WITHOUT_TEXT]


def _describe(context: Context, tokens: Tokens, spans: NDArray[np.int64]) -> Floats:
    start, end, added, added_end = spans
    clause, in_seed = np.array(tokens.clause), np.array(tokens.in_seed)
    rarity, opens, closes = context.word_statistic(tokens.words, "rarity", "opens", "closes")
    capitals = np.cumsum([0, *(flag for one in tokens.clauses for flag in one.capitalised)])
    is_edge = np.array([word in context.ad.usage.edges for word in tokens.words])
    first, last = clause != np.roll(clause, 1), clause != np.roll(clause, -1)
    is_pair, in_text = added_end > 0, start < tokens.text_end
    has_previous, has_next = ~first[start], ~last[end - 1]
    described = {
        "from_text": in_text & ~is_pair,
        "from_description": np.array([one.in_description for one in tokens.clauses])[clause[start]],
        "from_seed": ~in_text & ~is_pair,
        "is_pair": is_pair,
        "opens_clause": first[start],
        "closes_clause": last[end - 1],
        "is_clause": first[start] & last[end - 1] & in_text & ~is_pair,
        "capitals": (capitals[end] - capitals[start]) / (end - start),
        "earliness": in_text / (1 + 0.3 * start),
        "first_word_opens": opens[start],
        "last_word_closes": closes[end - 1],
        "has_function_word_at_edge": is_edge[start] | is_edge[end - 1],
        "previous_rarity": has_previous * rarity[start - 1],
        "previous_closes": has_previous * closes[start - 1],
        "previous_in_seed": has_previous & in_seed[start - 1] & in_text,
        "next_rarity": has_next * rarity[end],
        "next_opens": has_next * opens[end],
        "next_in_seed": has_next & in_seed[end] & in_text,
        "added_words": added_end - added,
        "added_is_clause": is_pair & first[added] & last[added_end - 1],
        "added_from_text": is_pair & (added < tokens.text_end),
        "added_closes": is_pair * closes[added_end - 1],
        "repeats": ~is_pair,
    }
    return np.array([described[name] for name in COLUMNS], np.float32)
