"""Starting an experiment, and which of its methods a publishing session gets."""

import hashlib
import math
import secrets
import time
from bisect import bisect
from collections.abc import Mapping
from itertools import accumulate

from keykin.core.errors import KeykinError
from keykin.core.records import METHODS
from keykin.core.store.database import Store
from keykin.sessions.store.experiments import Experiment, add_experiment

MAX_NAME = 100
MAX_WEIGHT = 1_000_000


def start_experiment(
    store: Store, name: str, weights: Mapping[str, float], *, by_advertiser: bool = False
) -> Experiment:
    """A method with a weight of 0 is left out."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise KeykinError(f"An experiment's name has 1 to {MAX_NAME} printable characters.")
    if name.partition("=")[0] in METHODS and "=" in name:
        raise KeykinError(f"{name!r} is a method's weight. Give the experiment a name first.")
    for method, weight in weights.items():
        if method not in METHODS:
            raise KeykinError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
        if not 0 <= weight <= MAX_WEIGHT:
            raise KeykinError(f"The weight of {method} must be a number from 0 to {MAX_WEIGHT:,}.")
    taking_part = {method: float(weight) for method, weight in weights.items() if weight}
    if not taking_part:
        raise KeykinError("Give at least one method a weight above 0.")
    experiment = Experiment(name, secrets.token_hex(16), taking_part, by_advertiser, time.time(), None)
    add_experiment(store, experiment)
    return experiment


def parse_weight(method: str, text: str) -> float:
    try:
        weight = float(text.strip().removesuffix("%"))
    except ValueError:
        weight = math.nan
    if not math.isfinite(weight):
        raise KeykinError(f"The weight of {method} must be a number, such as 50 or 0.5, not {text!r}.")
    return weight


def assign(experiment: Experiment, session_id: str, advertiser: str) -> str:
    """The salt is secret, so nobody can pick a session id that leads to the method they like."""
    unit = advertiser if experiment.by_advertiser else session_id
    share = int.from_bytes(hashlib.sha256(f"{experiment.salt}:{unit}".encode()).digest()[:6]) / 2**48
    bounds = list(accumulate(experiment.weights.values()))
    return list(experiment.weights)[bisect(bounds, share * bounds[-1])]
