"""Fill an empty home with made-up data."""

import multiprocessing

import msgspec

from keykin.progress import Steps
from keykin.records import Ad, AdChange
from keykin.rewrite.documents import Document
from keykin.samples.ads import sample_ads
from keykin.samples.documents import sample_documents
from keykin.samples.queries import sample_queries
from keykin.services.backend import Backend
from keykin.services.building import build
from keykin.services.simulation import simulate
from keykin.store.ads import changing, save_ads
from keykin.store.documents import save_documents
from keykin.store.queries import save_queries
from keykin.suggest.build import build_model
from keykin.suggest.corpus import gather
from keykin.suggest.methods import BuildOptions

DEMO_ADVERTISER = "demo"

# Enough for `blend` to train on.
_WARM_UP_ADS = 320


def load_demo(backend: Backend, steps: Steps) -> None:
    # Most of a first run is compiling, and a process compiles on one core only.
    other_core = multiprocessing.get_context("spawn").Process(target=_compile, args=["blend"], daemon=True)
    other_core.start()
    loading = steps("Loading made-up ads, queries, documents and traffic")
    with changing(backend.store) as connection:
        save_ads(connection, msgspec.convert(sample_ads(), list[AdChange]))
        save_queries(connection, sample_queries(), None)
        save_documents(connection, msgspec.convert(sample_documents(), list[Document]), None)
    simulate(backend)
    loading(1)
    compiling = steps("Compiling, which is slow only the first time")
    _compile("synonyms")
    other_core.join()
    compiling(1)
    build(backend, steps=steps)


def _compile(method: str) -> None:
    """Build from just enough ads to run every loop, which leaves them compiled on disk."""
    build_model(gather(msgspec.convert(sample_ads()[:_WARM_UP_ADS], list[Ad])), BuildOptions(), [method])
