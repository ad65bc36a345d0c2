"""Experiments. At most one runs at a time."""

import time
from typing import NamedTuple

import sqlalchemy as sa

from keykin.core.errors import KeykinError
from keykin.core.store.database import TRAFFIC, Store

experiments = sa.Table(
    "experiments",
    TRAFFIC,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("salt", sa.Text, nullable=False),
    sa.Column("weights", sa.JSON, nullable=False),
    sa.Column("by_advertiser", sa.Boolean, nullable=False),
    sa.Column("started", sa.Double, nullable=False),
    sa.Column("stopped", sa.Double),
    sa.Column("simulated", sa.Boolean, nullable=False, server_default=sa.false()),
)

_RUNNING = experiments.c.stopped.is_(None)


class Experiment(NamedTuple):
    name: str
    salt: str
    weights: dict[str, float]
    by_advertiser: bool
    started: float
    stopped: float | None
    simulated: bool = False

    @property
    def shares(self) -> dict[str, float]:
        total = sum(self.weights.values())
        return {method: weight / total for method, weight in self.weights.items()}

    @property
    def split(self) -> str:
        """The shares in words: `blend 90%, legacy 10%`."""
        return ", ".join(f"{method} {100 * share:.3g}%" for method, share in self.shares.items())


def running_experiment(store: Store) -> Experiment | None:
    with store.traffic.read() as connection:
        row = connection.execute(experiments.select().where(_RUNNING)).first()
    return Experiment(*row) if row else None


def list_experiments(store: Store) -> list[Experiment]:
    """Newest first. The running one leads even if another host's clock dated an older one later."""
    query = experiments.select().order_by(_RUNNING.desc(), experiments.c.started.desc())
    with store.traffic.read() as connection:
        return [Experiment(*row) for row in connection.execute(query)]


def add_experiment(store: Store, experiment: Experiment) -> None:
    with store.traffic.write(alone=True) as connection:
        if running := connection.scalar(sa.select(experiments.c.name).where(_RUNNING)):
            raise KeykinError(f"The experiment {running!r} is running. End it first with `keykin experiment stop`.")
        if connection.scalar(sa.select(experiments.c.name).where(experiments.c.name == experiment.name)):
            raise KeykinError(f"There has already been an experiment {experiment.name!r}. Choose a new name.")
        connection.execute(experiments.insert(), experiment._asdict())


def stop_experiment(store: Store) -> str:
    statement = experiments.update().where(_RUNNING).values(stopped=time.time()).returning(experiments.c.name)
    with store.traffic.write() as connection:
        name: str | None = connection.scalar(statement)
    if name is None:
        raise KeykinError("No experiment is running.")
    return name
