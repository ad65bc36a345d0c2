"""Build a model from everything in the store and switch to it."""

from collections.abc import Sequence

from keykin.progress import Steps, quietly
from keykin.services.backend import Backend
from keykin.store.ads import read_ads
from keykin.store.queries import read_queries
from keykin.suggest.build import build_model
from keykin.suggest.corpus import gather
from keykin.suggest.graph.options import GraphOptions
from keykin.suggest.methods import BuildOptions
from keykin.suggest.model import ModelInfo
from keykin.suggest.names import METHODS


def build_options(backend: Backend, graph: GraphOptions | None = None, seed: int = 0) -> BuildOptions:
    settings = backend.settings
    return BuildOptions(settings.min_advertisers, graph or GraphOptions(), seed, settings.thesaurus)


def build(
    backend: Backend, options: BuildOptions | None = None, methods: Sequence[str] = METHODS, steps: Steps = quietly
) -> ModelInfo:
    with backend.models.locked():
        reading = steps("Reading ads")
        corpus = gather(read_ads(backend.store), read_queries(backend.store))
        reading(1)
        model = build_model(corpus, options or build_options(backend), methods, steps)
        saving = steps("Saving the model")
        backend.models.switch_to(model)
        saving(1)
    return model.info
