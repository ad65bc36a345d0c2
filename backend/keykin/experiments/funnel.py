"""What happened in every assigned publishing session, whether or not it took a suggestion."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from keykin.experiments.log import Floats, Integers, Log, Source, last_match, pairs, round_of, totals, unpair
from keykin.experiments.measures import DECIDING, Observations
from keykin.experiments.results import Look, RankAcceptance, SourceAcceptance, Unanswered
from keykin.experiments.statistics import Clusters

SINGLE_RANKS = 20
LOOKS = 15
COMMONEST = 25


def tabulate_sessions(log: Log, kept: Floats, clusters: Clusters) -> Observations:
    size = len(log.sessions.method)
    reached = {
        "got_suggestions": totals(log.rounds.session, size, log.rounds.shown),
        "accepted": totals(log.additions.session, size, log.additions.source == Source.SUGGESTED),
        "published": totals(log.publications.session, size),
        "kept": kept,
    }
    columns = {stage: np.minimum(times, 1) for stage, times in reached.items()}
    columns |= {"opened": np.ones(size), "kept_keywords": kept, "time": log.sessions.opened}
    return Observations(log.sessions.method, clusters, columns)


def history(sessions: Observations, methods: Sequence[str]) -> list[Look]:
    """The deciding measure at even steps, from the first publishing session to the last."""
    times = sessions.columns["time"]
    if not len(times):
        return []
    needed = sessions._replace(columns={name: sessions.columns[name] for name in ("time", "kept", "opened")})
    by_method = needed.by_method(methods)
    return [
        Look(
            datetime.fromtimestamp(end, UTC),
            {name: rows.where(rows.columns["time"] <= end).estimate(DECIDING) for name, rows in by_method.items()},
        )
        for end in np.unique(np.linspace(times.min(), times.max(), LOOKS + 1)[1:])
    ]


def _accepted_rows(log: Log) -> tuple[Integers, Integers]:
    """Rounds and ranks. A suggestion that is accepted, undone and accepted again in one round counts once."""
    additions = log.additions
    valid = additions.source == Source.SUGGESTED
    round_number = round_of(log.rounds, additions.session[valid], additions.iteration[valid])
    return unpair(np.unique(pairs(round_number, additions.rank[valid])[round_number >= 0], sorted=False))


def acceptance_by_source(log: Log) -> list[SourceAcceptance]:
    """The most accepted first."""
    names, row_round, source = log.row_sources
    accepted_round, accepted_rank = _accepted_rows(log)
    first_rows = np.flatnonzero(np.diff(row_round, prepend=-1))
    at = last_match(row_round[first_rows], accepted_round)
    accepted_rows = first_rows[at[at >= 0]] + accepted_rank[at >= 0] - 1
    shown, accepted = (totals(rows, len(names)).astype(int).tolist() for rows in (source, source[accepted_rows]))
    found = [
        SourceAcceptance(name or "unknown", seen, taken, taken / seen)
        for name, seen, taken in zip(names, shown, accepted, strict=True)
    ]
    return sorted(found, key=lambda row: (-row.accepted, row.source))


def acceptance_by_rank(log: Log) -> dict[str, list[RankAcceptance]]:
    accepted_round, accepted_rank = _accepted_rows(log)
    round_method = log.sessions.method[log.rounds.session]

    def row(rank: int, last_rank: int | None, shown: int, accepted: int) -> RankAcceptance:
        return RankAcceptance(rank, last_rank, shown, accepted, accepted / shown if shown else None)

    result = {}
    for number, method in enumerate(log.methods):
        lengths = log.rounds.shown[round_method == number]
        ranks = accepted_rank[round_method[accepted_round] == number]
        result[method] = [
            row(rank, rank, int((lengths >= rank).sum()), int((ranks == rank).sum()))
            for rank in range(1, SINGLE_RANKS + 1)
        ]
        deeper = int(np.maximum(lengths - SINGLE_RANKS, 0).sum())
        result[method].append(row(SINGLE_RANKS + 1, None, deeper, int((ranks > SINGLE_RANKS).sum())))
    return result


def commonest_unanswered(log: Log) -> list[Unanswered]:
    """The keywords of rounds that came back empty, each counted once a publishing session."""
    session, keyword = unpair(np.unique(log.unanswered.pairs()))
    counts = np.bincount(keyword)
    texts = log.keywords.texts()
    commonest = sorted(counts.nonzero()[0].tolist(), key=lambda number: (-counts[number], texts[number]))
    found = []
    for number in commonest[:COMMONEST]:
        sessions = session[keyword == number]
        by_method = np.bincount(log.sessions.method[sessions], minlength=len(log.methods)).tolist()
        advertisers = len(np.unique(log.sessions.advertiser[sessions]))
        found.append(
            Unanswered(texts[number], len(sessions), advertisers, dict(zip(log.methods, by_method, strict=True)))
        )
    return found
