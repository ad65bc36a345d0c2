"""Fill an empty home with made-up data."""

import msgspec

from keykin.records import AdChange
from keykin.samples.ads import sample_ads
from keykin.services.backend import Backend
from keykin.services.building import build
from keykin.store.ads import changing, save_ads
from keykin.suggest.build import Steps

DEMO_ADVERTISER = "demo"


def load_demo(backend: Backend, steps: Steps) -> None:
    loading = steps("Loading made-up ads")
    with changing(backend.store) as connection:
        save_ads(connection, msgspec.convert(sample_ads(), list[AdChange]))
    loading(1)
    build(backend, steps=steps)
