"""Fill an empty home with made-up data and a finished experiment."""

import multiprocessing
import secrets
import shutil
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from random import Random

import msgspec

from keykin.access.grants import create_token, valid_token
from keykin.ads.importing import Import, import_any
from keykin.ads.readers.days import Period
from keykin.ads.store.ads import changing, save_ads
from keykin.ads.store.documents import save_documents
from keykin.ads.store.performance import Figures, save_performance
from keykin.ads.store.queries import save_queries
from keykin.core.backend import Backend
from keykin.core.progress import Steps
from keykin.core.records import Ad, AdChange, Document, Role
from keykin.core.settings import Settings
from keykin.core.store.bulk import batches
from keykin.core.store.database import Store
from keykin.ops.demo.samples import sample_ads, sample_documents, sample_queries
from keykin.ops.demo.store import SimulatedSession, add_sessions
from keykin.ops.demo.traffic import HABITS, RARE_KEYWORDS, sample_traffic
from keykin.rewrite.answers import Rewrite
from keykin.rewrite.store import GRADES, add_proposal, grade_proposal, list_proposals
from keykin.sessions.learning import build
from keykin.sessions.store.experiments import Experiment, add_experiment
from keykin.suggest.build import build_model
from keykin.suggest.corpus import gather
from keykin.suggest.methods import BuildOptions
from keykin.suggest.suggester import open_lexicon

DEMO_ADVERTISER = "demo"
_ROLES: tuple[Role, ...] = ("advertiser", "admin")

# Enough for `blend` to train on.
_WARM_UP_ADS = 320

NAME = "simulated"
DAYS = 28
SESSIONS_AN_ADVERTISER = 8
# How often each of `GRADES` is drawn.
GRADE_WEIGHTS = (0, 2, 8, 3, 1)


def open_demo(settings: Settings, steps: Steps, *, fresh: bool = False) -> dict[Role, str]:
    """Fill the demo's home unless it is complete, and give its tokens: the same as last time, while they are valid."""
    # Written last, so a home without it was left half filled.
    file = settings.home / "tokens.json"
    tokens = msgspec.json.decode(file.read_bytes(), type=dict[Role, str]) if file.exists() and not fresh else {}
    if not tokens:
        shutil.rmtree(settings.home, ignore_errors=True)
    with closing(Backend(settings)) as backend:
        if not tokens:
            load_demo(backend, steps)
        for role in _ROLES:
            if not valid_token(backend, tokens.get(role, "")):
                tokens[role] = create_token(backend.store, role, DEMO_ADVERTISER)
    file.with_suffix(".new").write_bytes(msgspec.json.encode(tokens))
    file.with_suffix(".new").replace(file)
    return tokens


def load_demo(backend: Backend, steps: Steps) -> None:
    # Most of a first run is compiling and reading word lists, and a process does that on one core only.
    other_core = multiprocessing.get_context("spawn").Process(
        target=_prepare_blend, args=[backend.settings], daemon=True
    )
    other_core.start()
    loading = steps("Loading made-up ads, queries, documents and traffic")
    with changing(backend.store) as connection:
        save_ads(connection, msgspec.convert(sample_ads(), list[AdChange]))
        save_queries(connection, sample_queries(), None)
        save_documents(connection, msgspec.convert(sample_documents(), list[Document]), None)
    load_account(backend.store)
    simulate(backend)
    loading(1)
    compiling = steps("Compiling, which is slow only the first time")
    _compile("synonyms")
    other_core.join()
    compiling(1)
    build(backend, steps=steps)


def load_account(store: Store) -> None:
    """The demo's own advertiser gets figures and something to audit."""
    paths, today = sorted(Path(__file__).with_name("account").glob("*.csv")), date.today()
    import_any(Import(store, paths), DEMO_ADVERTISER, Period(today - timedelta(30), today - timedelta(1)))


def _prepare_blend(settings: Settings) -> None:
    open_lexicon(Backend(settings)).meanings()
    _compile("blend")


def _compile(method: str) -> None:
    """Build from just enough ads to run every loop, which leaves them compiled on disk."""
    build_model(gather(msgspec.convert(sample_ads()[:_WARM_UP_ADS], list[Ad])), BuildOptions(), [method])


def simulate(backend: Backend, sessions: int = 2000, seed: int = 0) -> None:
    """Its advertisers are its own, and its ads never enter mining."""
    store, end = backend.store, time.time() - 600
    start = end - DAYS * 86_400
    weights = dict.fromkeys(HABITS, 1.0)
    add_experiment(store, Experiment(NAME, secrets.token_hex(16), weights, False, start, end, simulated=True))
    first_day, last_day = date.fromtimestamp(start), date.fromtimestamp(end)
    for visits in batches(sample_traffic(sessions, 1 + sessions // SESSIONS_AN_ADVERTISER, start, end, seed=seed)):
        made_up = [
            SimulatedSession(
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
    for advertiser in "simulated-1", "simulated-2", "simulated-3":
        for rare, rewrite in RARE_KEYWORDS.items():
            add_proposal(store, advertiser, rare, Rewrite(rewrite, round(random.uniform(0.6, 0.95), 2)), "panel")
    made_up = [proposal for proposal in list_proposals(store, graded=False) if proposal.advertiser == "simulated-1"]
    for proposal in made_up[len(made_up) // 3 :]:
        grade_proposal(store, proposal.id, random.choices(GRADES, GRADE_WEIGHTS)[0])
