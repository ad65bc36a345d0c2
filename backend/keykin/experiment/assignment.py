"""Which method a publishing session gets."""

import hashlib
from bisect import bisect
from itertools import accumulate
from typing import NamedTuple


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


def assign(experiment: Experiment, session_id: str, advertiser: str) -> str:
    """The salt is secret, so nobody can pick a session id that leads to the method they like."""
    unit = advertiser if experiment.by_advertiser else session_id
    share = int.from_bytes(hashlib.sha256(f"{experiment.salt}:{unit}".encode()).digest()[:6]) / 2**48
    bounds = list(accumulate(experiment.weights.values()))
    return list(experiment.weights)[bisect(bounds, share * bounds[-1])]
