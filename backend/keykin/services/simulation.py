"""Write a finished experiment of made-up traffic."""

import secrets
import time
from datetime import date
from random import Random

from keykin.experiment.assignment import Experiment
from keykin.rewrite.answers import Rewrite
from keykin.samples.traffic import HABITS, RARE_KEYWORDS, sample_traffic
from keykin.services.backend import Backend
from keykin.store.ads import changing
from keykin.store.bulk import batches
from keykin.store.database import Store
from keykin.store.experiments import add_experiment
from keykin.store.performance import Figures, save_performance
from keykin.store.rewrites import GRADES, add_proposal, grade_proposal, list_proposals
from keykin.store.simulated import WholeSession, add_sessions

NAME = "simulated"
DAYS = 28
SESSIONS_AN_ADVERTISER = 8
# How often each of `GRADES` is drawn.
GRADE_WEIGHTS = (0, 2, 8, 3, 1)


def simulate(backend: Backend, sessions: int = 2000, seed: int = 0) -> None:
    """Its advertisers are its own, and its ads never enter mining."""
    store, end = backend.store, time.time() - 600
    start = end - DAYS * 86_400
    weights = dict.fromkeys(HABITS, 1.0)
    add_experiment(store, Experiment(NAME, secrets.token_hex(16), weights, False, start, end, simulated=True))
    first_day, last_day = date.fromtimestamp(start), date.fromtimestamp(end)
    for visits in batches(sample_traffic(sessions, 1 + sessions // SESSIONS_AN_ADVERTISER, start, end, seed=seed)):
        made_up = [
            WholeSession(
                v.id, v.advertiser, v.method, v.opened, v.rounds, v.events, [*v.keywords] if v.published else None
            )
            for v in visits
        ]
        add_sessions(store, NAME, made_up)
        figures = (
            Figures(visit.advertiser, visit.id, keyword, first_day, last_day, impressions, clicks, cost)
            for visit in visits
            for keyword, impressions, clicks, cost in visit.figures
        )
        with changing(store) as connection:
            save_performance(connection, figures)
    _review_rewrites(store, Random(seed))


def _review_rewrites(store: Store, random: Random) -> None:
    """Most get a grade, and a few stay in the queue. None is Bad, which would keep it from real advertisers too."""
    advertisers = ["simulated-1", "simulated-2", "simulated-3"]
    for advertiser in advertisers:
        for rare, rewrite in RARE_KEYWORDS.items():
            add_proposal(store, advertiser, rare, Rewrite(rewrite, round(random.uniform(0.6, 0.95), 2)), "panel")
    for proposal in list_proposals(store, graded=False, limit=1000):
        if proposal.advertiser in advertisers[1:]:
            grade_proposal(store, proposal.id, random.choices(GRADES, GRADE_WEIGHTS)[0])
