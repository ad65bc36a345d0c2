"""One experiment's log and its ads' results, read as arrays."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import sqlalchemy as sa

from keykin.ads.store.ads import ads
from keykin.ads.store.performance import WHOLE_AD, performance
from keykin.ads.store.publications import publications
from keykin.core.store.bulk import batches
from keykin.core.store.database import Store, unpacked
from keykin.experiments.log import (
    Additions,
    Integers,
    KeywordsOf,
    Log,
    Numbering,
    Performance,
    Publications,
    Rounds,
    RowSources,
    Sessions,
    Source,
    round_of,
)
from keykin.sessions.store.log import events, rounds, sessions

_CHUNK = 10_000

# Beside the sources, the other kinds of event that a report reads.
_OFFERED, _SEEN = -1, -2
# Events are read a slice at a time, which bounds the memory that their texts take.
_EVENTS_A_SLICE = 50_000
_ROWS_AT_ONCE = 200

# Cost travels in whole millionths, since a database is slow to write out fractions.
_MICROS = 1e6
_NO_COST = -(2**31)
_ADS_A_BATCH = 200

# The ads to read, by advertiser and id, each with the number that its rows will carry.
AdNumbers = Mapping[tuple[str, str], int]


def joined(column: sa.ColumnElement[Any], separator: str = "\n") -> sa.ColumnElement[str]:
    """NULLs are left out. A query's aggregates see its rows in one order, so its columns line up."""
    text = column if isinstance(column.type, sa.Text) else sa.cast(column, sa.Text)
    return sa.func.coalesce(sa.func.aggregate_strings(text, separator), "")


def flag(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[int]:
    return sa.case((condition, 1), else_=0)


def integers(lines: str) -> Integers:
    return np.fromstring(lines, np.int64, sep="\n")


def keywords_of(owners: Integers, lists: Sequence[str], numbering: Numbering) -> KeywordsOf:
    """Unpack one column of keywords for each owner. An empty column has none."""
    sizes = np.array([packed.count("\n") + 1 if packed else 0 for packed in lists], np.int64)
    numbers = [numbering.of("\n".join(chunk).split("\n")) for chunk in batches(filter(None, lists), _CHUNK)]
    return KeywordsOf(np.repeat(owners, sizes), np.concatenate([np.zeros(0, np.int64), *numbers]))


@contextmanager
def reading_log(store: Store, experiment: str | None) -> Iterator["LogReader"]:
    """With no `experiment`, the traffic outside experiments."""
    with store.traffic.read() as connection:
        yield LogReader(connection, experiment)


class LogReader:
    """Knows its `ads` at once, so that their performance data can be read while `read` does the rest.

    Rounds and events are read by their range of sessions, which is cheaper than a join, and then sifted.
    """

    def __init__(self, connection: sa.Connection, experiment: str | None) -> None:
        self.connection = connection
        self.keywords = Numbering()
        self.chosen = (sessions.c.experiment == experiment) & ~sessions.c.test
        query = sa.select(*sessions.c["key", "advertiser", "method", "opened", "initial_keywords"])
        keys, *self.about_sessions = self._columns(query.where(self.chosen).order_by(sessions.c.key))
        self.first: int = keys[0] if keys else 0
        self.last: int = keys[-1] if keys else 0
        self.positions: Integers = np.full(self.last - self.first + 1, -1)
        self.positions[np.array(keys, np.int64) - self.first] = np.arange(len(keys))
        self.ads, self.saves, self.published = self._publications(self.about_sessions[0])

    def read(self, methods: Sequence[str]) -> Log:
        """`methods` come first in the log's own list."""
        advertiser, method, opened, initial = self.about_sessions
        numbered_methods = Numbering(*methods)
        about = Sessions(Numbering().of(advertiser), numbered_methods.of(method), np.array(opened, np.float64))
        listed, unanswered = self._rounds()
        additions, seen, offered = self._events()
        shown = _as_far_as_seen(listed, seen, additions)
        return Log(
            methods=numbered_methods.texts(),
            keywords=self.keywords,
            ads=list(self.ads),
            sessions=about,
            rounds=shown,
            row_sources=self._row_sources(shown),
            additions=additions,
            publications=self.saves,
            initial=keywords_of(np.arange(len(initial)), initial, self.keywords),
            offered_rewrites=offered,
            unanswered=unanswered,
            published=self.published,
        )

    def _publications(self, advertisers: Sequence[str]) -> tuple[dict[tuple[str, str], int], Publications, KeywordsOf]:
        query = sa.select(*publications.c["session", "ad", "keywords", "partial", "confirmed"])
        query = query.join(sessions, sessions.c.key == publications.c.session).where(self.chosen)
        keys, ids, keywords, partial, confirmed = self._columns(query.order_by(*publications.c["time", "session"]))
        session = self._position(np.array(keys, np.int64))
        ads: dict[tuple[str, str], int] = {}
        ad = [
            ads.setdefault((advertisers[at], ad_id), len(ads)) for at, ad_id in zip(session.tolist(), ids, strict=True)
        ]
        saves = Publications(session, np.array(ad, np.int64), np.array(partial, bool), np.array(confirmed, bool))
        return ads, saves, keywords_of(np.arange(len(ad)), keywords, self.keywords)

    def _rounds(self) -> tuple[Rounds, KeywordsOf]:
        """With the keywords of the empty ones, in one pass: their lists make this by far the largest table."""
        columns = rounds.c.session, rounds.c.iteration, flag(rounds.c.trigger == "requested"), rounds.c.shown
        is_empty = (rounds.c.shown == 0) & (rounds.c.keywords != "")
        empty = joined(sa.case((is_empty, rounds.c.session))), joined(sa.case((is_empty, rounds.c.keywords)), "\n\n")
        query = sa.select(*map(joined, columns), *empty).where(rounds.c.session.between(self.first, self.last))
        *numbers, lists = self.connection.execute(query).one()
        key, iteration, requested, shown, empty_key = map(integers, numbers)
        session = self._position(key)
        order = np.lexsort([iteration, session])
        order = order[session[order] >= 0]
        asker, keyword = keywords_of(self._position(empty_key), lists.split("\n\n") if lists else [], self.keywords)
        return (
            Rounds(session[order], iteration[order], requested[order] == 1, shown[order]),
            KeywordsOf(asker[asker >= 0], keyword[asker >= 0]),
        )

    def _row_sources(self, shown: Rounds) -> RowSources:
        query = sa.select(*rounds.c["session", "iteration", "sources"]).where(rounds.c.sources.is_not(None))
        keys, iterations, lists = self._columns(query.where(rounds.c.session.between(self.first, self.last)))
        at = round_of(shown, self._position(np.array(keys, np.int64)), np.array(iterations, np.int64))
        order = np.argsort(at)
        order = order[at[order] >= 0]
        sizes, names = shown.shown[at[order]], Numbering()
        rows = (lists[row].split("\n", size)[:size] for row, size in zip(order.tolist(), sizes.tolist(), strict=True))
        sources = [names.of(chunk) for chunk in batches(chain.from_iterable(rows), _CHUNK)]
        return RowSources(names.texts(), np.repeat(at[order], sizes), np.concatenate([np.zeros(0, np.int64), *sources]))

    def _events(self) -> tuple[Additions, Additions, KeywordsOf]:
        """The additions, the `seen` events in the same shape, and the rewrites offered."""
        kind = sa.case(
            (events.c.type == "typed", int(Source.TYPED)),
            (events.c.type == "offered", _OFFERED),
            (events.c.type == "seen", _SEEN),
            (events.c.source == "rewrite", int(Source.REWRITE)),
            (events.c.mismatch, int(Source.UNVERIFIED)),
            else_=int(Source.SUGGESTED),
        )
        columns = events.c.key, events.c.session, kind, events.c.iteration, sa.func.coalesce(events.c.rank, 0)
        query = sa.select(joined(events.c.keyword), *map(joined, columns)).where(
            events.c.type.in_(["typed", "accepted", "offered", "seen"]),
            # Adding nothing keeps SQLite off the index by session, which would visit the rows out of order.
            (events.c.session + 0).between(self.first, self.last),
        )
        slices = []
        for start in range(0, (self.connection.scalar(sa.func.max(events.c.key)) or 0) + 1, _EVENTS_A_SLICE):
            in_slice = events.c.key.between(start, start + _EVENTS_A_SLICE - 1)
            keywords, *numbers = self.connection.execute(query.where(in_slice)).one()
            slices.append([self.keywords.of(unpacked(keywords)), *map(integers, numbers)])
        keyword, key, session_key, source, iteration, rank = map(np.concatenate, zip(*slices, strict=True))
        session = self._position(session_key)
        order = np.argsort(key, kind="stable")
        order = order[session[order] >= 0]
        added, seen, offered = (
            Additions(session[rows], keyword[rows], source[rows], iteration[rows], rank[rows])
            for rows in (order[source[order] >= 0], order[source[order] == _SEEN], order[source[order] == _OFFERED])
        )
        return added, seen, KeywordsOf(offered.session, offered.keyword)

    def _position(self, session_keys: Integers) -> Integers:
        """-1 for a session that is not part of the report."""
        return self.positions[session_keys - self.first]

    def _columns(self, query: sa.Select[*tuple[Any, ...]]) -> list[list[Any]]:
        """Rows are let go a few at a time: holding them all keeps the garbage collector busy."""
        columns: list[list[Any]] = [[] for _ in query.selected_columns]
        for rows in self.connection.execute(query).partitions(_ROWS_AT_ONCE):
            for column, values in zip(columns, zip(*rows, strict=True), strict=True):
                column.extend(values)
        return columns


def _as_far_as_seen(listed: Rounds, seen: Additions, additions: Additions) -> Rounds:
    """A session with no `seen` event keeps its whole lists. An accepted row was seen, whether or not it was told."""
    furthest = np.zeros(len(listed.shown) + 1, np.int64)  # The last one takes the events of no round.
    np.maximum.at(furthest, round_of(listed, seen.session, seen.iteration), seen.rank)
    accepted = additions.rank * (additions.source == Source.SUGGESTED)
    np.maximum.at(furthest, round_of(listed, additions.session, additions.iteration), accepted)
    tells = np.isin(listed.session, seen.session)
    return listed._replace(shown=np.where(tells, np.minimum(listed.shown, furthest[:-1]), listed.shown))


def read_performance(store: Store, numbers: AdNumbers, numbering: Numbering) -> Performance:
    columns = performance.c
    # SQLite truncates and PostgreSQL rounds; with a quarter added, both land on the whole number.
    cost = sa.func.coalesce(sa.cast(columns.cost * _MICROS + 0.25, sa.BigInteger), _NO_COST)
    figures = columns.keyword, columns.first_day, columns.impressions, columns.clicks, cost
    query = sa.select(columns.advertiser, columns.ad, sa.func.count(), *map(joined, figures))
    query = query.group_by(columns.advertiser, columns.ad).execution_options(yield_per=_ADS_A_BATCH)
    batches = [[np.zeros(0, np.int64)] * 6]
    with store.catalogue.read() as connection:
        for rows in connection.execute(query).partitions() if numbers else ():
            if wanted := [(numbers[owner, ad], *rest) for owner, ad, *rest in rows if (owner, ad) in numbers]:
                ad, sizes, *texts = zip(*wanted, strict=True)
                keywords, days, impressions, clicks, costs = map("\n".join, texts)
                batches.append(
                    [
                        np.repeat(ad, sizes),
                        numbering.of(keywords.split("\n")),
                        integers(days.replace("-", "")),
                        integers(impressions),
                        integers(clicks),
                        integers(costs),
                    ]
                )
    ad_number, keyword, day, shown, clicked, micros = map(np.concatenate, zip(*batches, strict=True))
    whole_ad = keyword == numbering.of([WHOLE_AD])[0]
    amounts = np.where(micros == _NO_COST, np.nan, micros / _MICROS)
    return Performance(ad_number, keyword, whole_ad, day, shown * 1.0, clicked * 1.0, amounts)


def read_catalogued(store: Store, numbers: AdNumbers, numbering: Numbering) -> KeywordsOf:
    """The keywords that these ads have in the catalogue."""
    query = sa.select(ads.c.advertiser, ads.c.id, ads.c.keywords).execution_options(yield_per=_ADS_A_BATCH)
    with store.catalogue.read() as connection:
        rows = connection.execute(query) if numbers else ()
        found = {numbers[name]: row.keywords for row in rows if (name := (row.advertiser, row.id)) in numbers}
    return keywords_of(np.array(list(found), np.int64), list(found.values()), numbering)
