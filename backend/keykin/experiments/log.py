"""The log behind one report, as columns. Texts are numbered, so a million events are a few arrays."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Source(IntEnum):
    """How a keyword came to be in an ad."""

    TYPED = 0
    SUGGESTED = 1
    REWRITE = 2
    # Reported as accepted, but it did not stand at that rank in that round.
    UNVERIFIED = 3
    # There before editing began.
    INITIAL = 4


class Numbering:
    """Gives each distinct text the next number. Threads may share it, since no Python code runs within a look-up."""

    def __init__(self, *first: str) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self.of(first)

    def of(self, texts: Sequence[str]) -> Integers:
        return np.fromiter(map(self._numbers.__getitem__, texts), np.int64, len(texts))

    def texts(self) -> list[str]:
        return list(self._numbers)


class Sessions(NamedTuple):
    """Elsewhere a `session` is a position in these columns."""

    advertiser: Integers
    method: Integers
    opened: Floats


class Rounds(NamedTuple):
    """In order of session and iteration. `shown` counts the rows that came into view, as far as the log tells."""

    session: Integers
    iteration: Integers
    requested: Flags
    shown: Integers


class Additions(NamedTuple):
    """The typed and accepted events, in order of arrival."""

    session: Integers
    keyword: Integers
    source: Integers
    iteration: Integers
    rank: Integers


class RowSources(NamedTuple):
    """Where each shown row came from, in order of round and rank, for the rounds that say."""

    names: list[str]
    # A position in `Log.rounds`.
    round: Integers
    source: Integers


class Publications(NamedTuple):
    """Oldest first. `ad` is a position in `Log.ads`."""

    session: Integers
    ad: Integers
    partial: Flags
    confirmed: Flags


class KeywordsOf(NamedTuple):
    """One row for each keyword of each owner, which is a session, a publication or an ad."""

    owner: Integers
    keyword: Integers

    def pairs(self) -> Integers:
        return pairs(self.owner, self.keyword)


class Log(NamedTuple):
    methods: list[str]
    keywords: Numbering
    # Each published ad's advertiser and id.
    ads: list[tuple[str, str]]
    sessions: Sessions
    rounds: Rounds
    row_sources: RowSources
    additions: Additions
    publications: Publications
    # By session.
    initial: KeywordsOf
    offered_rewrites: KeywordsOf
    unanswered: KeywordsOf
    # By publication.
    published: KeywordsOf

    def only_added_to(self) -> Integers:
        """The ads whose every publication was partial."""
        return np.flatnonzero(totals(self.publications.ad, len(self.ads), ~self.publications.partial) == 0)


class Performance(NamedTuple):
    """One row for each ad, keyword and period. `first_day` is YYYYMMDD; `cost` is NaN if not reported."""

    ad: Integers
    keyword: Integers
    whole_ad: Flags
    first_day: Integers
    impressions: Floats
    clicks: Floats
    cost: Floats


def pairs(owner: Integers, item: Integers) -> Integers:
    """Two numbers as one, so that they can be sorted and looked up together."""
    return owner << 32 | item


def unpair(paired: Integers) -> KeywordsOf:
    return KeywordsOf(paired >> 32, paired & 0xFFFFFFFF)


def last_match(keys: Integers, wanted: Integers) -> Integers:
    """For each wanted key, its last position in `keys`, or -1."""
    if not len(keys) or not len(wanted):
        return np.full(len(wanted), -1)
    order = np.argsort(keys, kind="stable")
    found = order[np.searchsorted(keys[order], wanted, side="right") - 1]
    return np.where(keys[found] == wanted, found, -1)


def pick(column: Integers, positions: Integers, otherwise: int) -> Integers:
    """The column at each position, where -1 stands for `otherwise`."""
    return np.append(column, otherwise)[positions]


def round_of(rounds: Rounds, session: Integers, iteration: Integers) -> Integers:
    """Each round's position, or -1 if there was no such round."""
    return last_match(pairs(rounds.session, rounds.iteration), pairs(session, iteration))


def totals(groups: Integers, size: int, values: Integers | Floats | Flags | None = None) -> Floats:
    """The sum of the values, or the number of rows, in each of `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)
