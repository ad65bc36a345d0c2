"""What a source returns, and all the sources' candidates as one table with a row for each gist."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.composing import is_awkward
from keykin.suggest.blend.context import Context
from keykin.suggest.blend.index import distinct
from keykin.suggest.blend.reading import Reading
from keykin.suggest.model import MISSING
from keykin.suggest.reasons import Wording
from keykin.suggest.types import Floats, Ids
from keykin.text.phrases import Gist, gist_of

# Besides the ideas that come as text, this many of the market's keywords are described and scored.
SHORTLIST = 150
# Past this many keywords in the ad, it is quicker to test each candidate than to look them all up.
MAX_TAKEN = 2000

Columns = Mapping[str, NDArray[np.floating]]


class Idea(NamedTuple):
    """A candidate that comes as text."""

    text: str
    # The source's own estimate that the advertiser wants it. With 0, only a fitted ranker can bring it up.
    chance: float
    why: Wording
    details: tuple[object, ...] = ()
    # Set where the idea is on topic by its origin, such as the ad's own converting search term. Its least score.
    assured: float = 0.0
    theme: str | None = None
    # Overrides the name of the source that found it.
    origin: str | None = None


class Found(NamedTuple):
    """Either ideas, or gists of the market, which may repeat. Each column has one number for each of them."""

    ideas: Sequence[Idea] = ()
    gists: Ids = np.empty(0, np.int32)
    # A repeated candidate's numbers are added up in `sums`; in `peaks` the greatest counts.
    sums: Columns = MappingProxyType({})
    peaks: Columns = MappingProxyType({})


class Pool(NamedTuple):
    """The rows that came as text are first. A column that no source gave is all zero."""

    # For those rows: the likeliest wording, its source, and its gist.
    ideas: list[Idea]
    sources: list[str]
    words: list[Gist]
    # For all rows. MISSING where the viewer knows of no such keyword.
    gists: Ids
    columns: dict[str, Floats]


def make_pool(context: Context, found: Mapping[str, Found]) -> Pool:
    """A source of ideas gets a column of its own name, with its chances. `rough_score` picks the shortlist."""
    ideas, sources, words, rows_by_source = _merged(found, context.ad)
    numbers = context.view.find_gists(words) if words else np.empty(0, np.int32)
    # A text that the market lacks gets a number of its own after the market's.
    beyond = len(context.view.gists)
    own_numbers = np.where(numbers == MISSING, beyond + np.arange(len(numbers), dtype=np.int32), numbers)
    taken = context.view.find_gists(context.ad.taken) if len(context.ad.taken) <= MAX_TAKEN else np.empty(0, np.int32)
    gists, row = distinct(np.concatenate([own_numbers, taken, *(one.gists for one in found.values())]))
    text_rows, taken_rows, at = (
        row[: len(numbers)],
        row[len(numbers) : len(numbers) + len(taken)],
        len(numbers) + len(taken),
    )

    columns: dict[str, NDArray[np.floating]] = {"rough_score": np.zeros(len(gists))}
    for name, one in found.items():
        if one.ideas:
            given, kept = rows_by_source[name]
            rows, chances = text_rows[given], np.array([one.ideas[number].chance for number in kept])
            columns[name] = -np.expm1(np.bincount(rows, np.log1p(-chances), len(gists)))
            _add(columns, rows, len(gists), *({key: part[key][kept] for key in part} for part in (one.sums, one.peaks)))
        elif len(one.gists):
            _add(columns, row[at : at + len(one.gists)], len(gists), one.sums, one.peaks)
            at += len(one.gists)

    rough_score = columns.pop("rough_score")
    rough_score[taken_rows] = rough_score[text_rows] = 0
    rough_score[context.view.gists.take(gists, mode="clip") == 0] = 0
    best = np.flatnonzero(rough_score)
    if len(best) > SHORTLIST:
        best = np.sort(best[rough_score[best].argpartition(-SHORTLIST)[-SHORTLIST:]])
    rows = np.concatenate([text_rows, best])
    table = np.array(list(columns.values()), np.float32).reshape(len(columns), len(gists))[:, rows]
    return Pool(ideas, sources, words, np.concatenate([numbers, gists[best]]), dict(zip(columns, table, strict=True)))


def _merged(
    found: Mapping[str, Found], ad: Reading
) -> tuple[list[Idea], list[str], list[Gist], dict[str, tuple[list[int], list[int]]]]:
    """One row for each gist. For each source, the row of each idea that was kept, and that idea's position."""

    def merit(idea: Idea) -> tuple[float, bool, float]:
        return idea.assured, bool(idea.chance) and not is_awkward(idea.text, ad.usage), idea.chance

    rows: dict[Gist, int] = {}
    ideas: list[Idea] = []
    sources: list[str] = []
    by_source: dict[str, tuple[list[int], list[int]]] = {}
    for name, one in found.items():
        given, kept = by_source[name] = [], []
        for position, idea in enumerate(one.ideas):
            if (gist := gist_of(idea.text)) and gist not in ad.taken:
                row = rows.setdefault(gist, len(rows))
                if row == len(ideas):
                    ideas.append(idea)
                    sources.append(name)
                elif merit(idea) > merit(ideas[row]):
                    ideas[row], sources[row] = idea, name
                given.append(row)
                kept.append(position)
    return ideas, sources, list(rows), by_source


def _add(columns: dict[str, NDArray[Any]], rows: NDArray[np.int64], size: int, sums: Columns, peaks: Columns) -> None:
    for name, values in sums.items():
        total = np.bincount(rows, values, size)
        columns[name] = columns[name] + total if name in columns else total
    for name, values in peaks.items():
        np.maximum.at(columns.setdefault(name, np.zeros(size, values.dtype)), rows, values)
