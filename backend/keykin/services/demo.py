"""Fill an empty home with made-up data."""

import msgspec

from keykin.progress import Steps
from keykin.records import AdChange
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

DEMO_ADVERTISER = "demo"


def load_demo(backend: Backend, steps: Steps) -> None:
    loading = steps("Loading made-up ads, queries and documents")
    with changing(backend.store) as connection:
        save_ads(connection, msgspec.convert(sample_ads(), list[AdChange]))
        save_queries(connection, sample_queries(), None)
        save_documents(connection, msgspec.convert(sample_documents(), list[Document]), None)
    loading(1)
    build(backend, steps=steps)
    simulating = steps("Simulating traffic")
    simulate(backend)
    simulating(1)
