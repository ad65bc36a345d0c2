"""A bounded sample of the log to learn from, the clicks that followed, and the tastes that ranked its rounds."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from datetime import date
from typing import Any, NamedTuple

import sqlalchemy as sa

from keykin.ads.store.performance import performance
from keykin.core.store.bulk import batches
from keykin.core.store.database import TRAFFIC, Store, unpacked
from keykin.sessions.store.experiments import experiments
from keykin.sessions.store.log import events, rounds, sessions

MAX_AGE = 180 * 86_400
NEWEST_SESSIONS, MAX_SESSIONS, MAX_ITERATION = 50_000, 4000, 10
# A session with more events is a script or a pasted list.
MAX_EVENTS = 300
# Rows of keyword results that are searched for later clicks, shared out between the advertisers.
MAX_FIGURES = 1_000_000

tastes = sa.Table(
    "tastes",
    TRAFFIC,
    sa.Column("model", sa.Text, primary_key=True),
    sa.Column("built", sa.Double, nullable=False),
    sa.Column("weights", sa.JSON, nullable=False),
)

_OPINIONS = ("accepted", "dismissed", "typed")


class ShownRound(NamedTuple):
    iteration: int
    keywords: list[str]
    suggestions: list[str]
    sources: list[str]
    model: str


class Use(NamedTuple):
    """One session: its events in order of arrival, and the rounds in which the advertiser gave an opinion."""

    session: int
    advertiser: str
    opened: float
    events: list[sa.Row[*tuple[Any, ...]]]
    rounds: list[ShownRound]


class Results(NamedTuple):
    impressions: int
    clicks: int
    conversions: float


def read_use(store: Store) -> Iterator[Use]:
    """Each advertiser's newest session, then each one's next, so that a busy one cannot crowd out the others."""
    is_choice = events.c.source.is_(None) & ~events.c.mismatch
    of_events = sa.select(*events.c["session", "type", "keyword", "iteration", "rank"]).where(is_choice)
    has_opinion = sa.exists().where(
        events.c.session == rounds.c.session, events.c.iteration == rounds.c.iteration, events.c.type.in_(_OPINIONS)
    )
    # A round without sources is from an earlier release's ranker.
    of_rounds = sa.select(*rounds.c["session", "iteration", "keywords", "suggestions", "sources", "model"]).where(
        rounds.c.iteration <= MAX_ITERATION, rounds.c.sources.is_not(None), has_opinion
    )
    with store.traffic.read() as connection:
        for batch in batches(connection.execute(_sample()).all(), 200):
            found = {key: Use(key, advertiser, opened, [], []) for key, advertiser, opened in batch}
            for event in connection.execute(of_events.where(events.c.session.in_(found)).order_by(events.c.key)):
                found[event.session].events.append(event)
            in_order = of_rounds.where(rounds.c.session.in_(found)).order_by(*rounds.primary_key)
            for key, iteration, keywords, shown, sources, model in connection.execute(in_order):
                logged = ShownRound(iteration, unpacked(keywords), unpacked(shown), unpacked(sources), model)
                found[key].rounds.append(logged)
            yield from found.values()


def _sample() -> sa.Select[*tuple[Any, ...]]:
    simulated = sa.select(experiments.c.name).where(experiments.c.simulated)
    newest = sessions.select().order_by(sessions.c.key.desc()).limit(NEWEST_SESSIONS).subquery()
    own_events = sa.select(events.c.session).where(events.c.session == newest.c.key)
    turn = sa.func.row_number().over(partition_by=newest.c.advertiser, order_by=newest.c.key.desc())
    return (
        sa.select(*newest.c["key", "advertiser", "opened"])
        .where(
            ~newest.c.test,
            newest.c.experiment.is_(None) | newest.c.experiment.not_in(simulated),
            newest.c.method == "blend",
            newest.c.opened > time.time() - MAX_AGE,
            own_events.where(events.c.type.in_(_OPINIONS)).exists(),
            ~own_events.offset(MAX_EVENTS).limit(1).exists(),
        )
        .order_by(turn, newest.c.key.desc())
        .limit(MAX_SESSIONS)
    )


def later_results(store: Store, accepted: Mapping[str, Mapping[str, date]]) -> dict[tuple[str, str], Results]:
    """For each advertiser and keyword, the sums over the periods that end on or after the day of its accept."""
    columns = performance.c["keyword", "last_day", "impressions", "clicks", "conversions"]
    own = sa.select(*columns).where(performance.c.advertiser == sa.bindparam("advertiser"))
    searched = own.limit(MAX_FIGURES // max(len(accepted), 1)).subquery()
    query = searched.select().where(searched.c.keyword.in_(sa.bindparam("keywords", expanding=True)))
    found: dict[tuple[str, str], Results] = defaultdict(lambda: Results(0, 0, 0))
    with store.catalogue.read() as connection:
        for advertiser, days in accepted.items():
            for keywords in batches(days):
                for row in connection.execute(query, {"advertiser": advertiser, "keywords": keywords}):
                    if row.last_day >= days[row.keyword]:
                        impressions, clicks, conversions = found[advertiser, row.keyword]
                        found[advertiser, row.keyword] = Results(
                            impressions + row.impressions, clicks + row.clicks, conversions + (row.conversions or 0)
                        )
    return dict(found)


def read_tastes(store: Store, models: Set[str]) -> dict[str, dict[str, float]]:
    query = sa.select(tastes.c.model, tastes.c.weights)
    with store.traffic.read() as connection:
        return {
            model: weights
            for some in batches(models)
            for model, weights in connection.execute(query.where(tastes.c.model.in_(some)))
        }


def save_taste(store: Store, model: str, weights: Mapping[str, float]) -> None:
    """A taste is forgotten once the model that replaced it is older than any session that is learned from."""
    now = time.time()
    last_old = sa.select(sa.func.max(tastes.c.built)).where(tastes.c.built < now - MAX_AGE).scalar_subquery()
    with store.traffic.write() as connection:
        connection.execute(tastes.delete().where(tastes.c.built < last_old))
        connection.execute(tastes.insert(), {"model": model, "built": now, "weights": weights})
