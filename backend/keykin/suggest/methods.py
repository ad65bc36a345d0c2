"""The contract that each method in `METHODS` meets.

A method is a module, imported only when needed, with a `Builder` named `build` and a `Ranker` class of that name.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol

from keykin.core.progress import Progress
from keykin.suggest.account import Accounts
from keykin.suggest.graph.options import GraphOptions
from keykin.suggest.model import Model, Strings
from keykin.suggest.neighbourhoods import Neighbourhoods
from keykin.suggest.privacy import Viewer
from keykin.suggest.types import Arrays, Ranking, Request
from keykin.text.meanings import Lexicon

if TYPE_CHECKING:
    from keykin.suggest.corpus import Corpus


_MODULES = {
    "synonyms": "keykin.suggest.synonyms",
    "legacy": "keykin.suggest.legacy.method",
    "blend": "keykin.suggest.blend.ranker",
}


class BuildOptions(NamedTuple):
    min_advertisers: int = 2
    graph: GraphOptions = GraphOptions()
    seed: int = 0
    # A MyThes file, or None for the ones that the system has.
    thesaurus: str | None = None
    lexicon: Lexicon = Lexicon()


class Sources(NamedTuple):
    """What a ranker reads. It is made once for each model and shared between threads."""

    model: Model
    keywords: Strings
    queries: Strings
    neighbourhoods: Neighbourhoods
    accounts: Accounts
    lexicon: Lexicon


class Ranker(Protocol):
    def rank(self, request: Request, viewer: Viewer) -> Ranking:
        """Only what the viewer may see, in suggestions, reasons and meanings alike."""


# Given the corpus and the arrays of the methods before it, the arrays that this method adds to the model.
Builder = Callable[["Corpus", Arrays, BuildOptions, Progress], Arrays]


def builder(method: str) -> Builder:
    build: Builder = import_module(_MODULES[method]).build
    return build


def ranker(method: str, sources: Sources) -> Ranker:
    made: Ranker = import_module(_MODULES[method]).Ranker(sources)
    return made
