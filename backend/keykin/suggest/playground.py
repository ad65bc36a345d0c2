"""The methods side by side, and a neighbourhood laid out as a graph. Nothing here is logged."""

import time
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.access.grants import blocked_phrases
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError, UnavailableError
from keykin.core.records import MAX_LIMIT, METHODS
from keykin.suggest.model import MISSING
from keykin.suggest.suggester import built_suggester, is_blocked, suggest
from keykin.suggest.types import Answer, Request

MAX_SEEDS = 4
_BEST_DRAWN = 24
_NEAREST_DRAWN = 5

HEIGHT = 28
_GAP = 8
_LABEL_LETTERS = 30
_FAINT = 0.25
_NEAREST, _FARTHEST = 90, 240
# Labels are wide, and so is the page.
_STRETCH = 1.5
_SMALLEST_VIEW = (720, 400)

Matrix = NDArray[np.float64]


class Trial(NamedTuple):
    answer: Answer
    seconds: float | None


class Neighbourhood(NamedTuple):
    """Seeds first, then their neighbours in the order in which `synonyms` ranks them."""

    keywords: list[str]
    seeds: int
    # Keyword by keyword; 0 where one is not among the other's nearest.
    similarity: NDArray[np.float64]
    # Whether only the viewer sees each keyword.
    private: list[bool]
    # The typed keywords that have no neighbour to draw.
    isolated: list[str]


def compare_methods(backend: Backend, request: Request, advertiser: str) -> dict[str, Trial]:
    """The default method first."""
    suggester = built_suggester(backend)
    trials = {}
    for method in sorted(METHODS, key=lambda method: method != suggester.default_method):
        try:
            # Timed on a second run, or the first method would pay for warming what all of them read.
            suggest(backend, request, advertiser, method)
            started = time.perf_counter()
            trials[method] = Trial(suggest(backend, request, advertiser, method), time.perf_counter() - started)
        except UnavailableError as error:
            trials[method] = Trial(Answer([], str(error)), None)
    return trials


def neighbourhood(backend: Backend, typed: list[str], advertiser: str) -> Neighbourhood:
    """The best suggestions, and each seed's nearest, so that a sense which the other seeds outvote is there too."""
    if not 0 < len(typed) <= MAX_SEEDS:
        raise KeykinError(f"Give 1 to {MAX_SEEDS} keywords to draw.")
    suggester, blocked = built_suggester(backend), blocked_phrases(backend)
    viewer, known = suggester.privacy.viewer(advertiser), suggester.sources.keywords

    def neighbours(keyword: str) -> dict[str, float]:
        if (number := known.find(keyword)) == MISSING:
            return {}
        edges = suggester.sources.neighbourhoods.of([number], viewer)
        found = zip(map(known.__getitem__, edges["id"].tolist()), edges["score"].tolist(), strict=True)
        return {text: score for text, score in found if text not in typed and not is_blocked(text, blocked)}

    near = {seed: found for seed in typed if (found := neighbours(seed))}
    nearest = {text for found in near.values() for text in list(found)[:_NEAREST_DRAWN]}
    ranked = suggester.suggest("synonyms", Request(typed, limit=MAX_LIMIT), advertiser, blocked).suggestions
    best = _BEST_DRAWN // max(len(near), 1)
    keywords = [*near, *(row.keyword for row in ranked if row.rank <= best or row.keyword in nearest)]
    rows = [neighbours(keyword) for keyword in keywords]
    return Neighbourhood(
        keywords=keywords,
        seeds=len(near),
        similarity=np.array([[row.get(keyword, 0.0) for keyword in keywords] for row in rows]),
        private=[not viewer.advertiser_counts[known.find(keyword)] for keyword in keywords],
        isolated=[seed for seed in typed if seed not in near],
    )


class Node(NamedTuple):
    keyword: str
    label: str
    x: int
    y: int
    width: int
    private: bool
    # To each seed; 0 where it is not that seed's neighbour.
    similarities: list[float]

    @property
    def joined_to(self) -> list[int]:
        """The seeds that get a line. Two senses are linked faintly through the ambiguous keyword itself."""
        return [seed for seed, value in enumerate(self.similarities) if value > _FAINT * max(self.similarities)]


class Drawing(NamedTuple):
    seeds: list[Node]
    neighbours: list[Node]
    view_box: str
    height: int = HEIGHT


def draw(found: Neighbourhood) -> Drawing:
    labels = [text if len(text) <= _LABEL_LETTERS else f"{text[: _LABEL_LETTERS - 1]}…" for text in found.keywords]
    sizes = np.array([(_width(label), HEIGHT) for label in labels], float)
    places = _without_overlaps(_placed(*_target_distances(found)) * (_STRETCH, 1), sizes + _GAP)
    low, high = (places - sizes / 2).min(axis=0), (places + sizes / 2).max(axis=0)
    view = np.maximum(high - low + 3 * _GAP, _SMALLEST_VIEW)
    places += (view - low - high) / 2

    to_seeds = found.similarity[: found.seeds].T.tolist()
    nodes = [
        Node(keyword, labels[n], round(x), round(y), round(sizes[n, 0]), found.private[n], to_seeds[n])
        for n, (keyword, (x, y)) in enumerate(zip(found.keywords, places, strict=True))
    ]
    return Drawing(nodes[: found.seeds], nodes[found.seeds :], f"0 0 {view[0]:.0f} {view[1]:.0f}")


def _width(label: str) -> int:
    return 24 + sum(13 if unicodedata.east_asian_width(letter) == "W" or letter in "mw" else 7 for letter in label)


def _target_distances(found: Neighbourhood) -> tuple[Matrix, Matrix]:
    """The distance wanted between each two keywords, and how much it matters. Those to a seed matter most."""
    similarity = np.maximum(found.similarity, found.similarity.T)
    seeds = found.seeds
    strongest = similarity[:seeds].max(axis=0)
    linked = similarity > _FAINT * np.minimum.outer(strongest, strongest)
    to_seeds = similarity[:seeds][linked[:seeds]]
    # The drawn neighbours are often much alike, so their range of similarity is spread over all distances.
    weakness = (to_seeds.max() - similarity) / max(float(np.ptp(to_seeds)), 0.05)
    distances = np.where(linked, _NEAREST + (_FARTHEST - _NEAREST) * weakness.clip(0, 1.3), 1.7 * _FARTHEST)
    weights = np.ones_like(distances)
    weights[:seeds] = weights[:, :seeds] = 3
    weights[:seeds][linked[:seeds]] = weights[:, :seeds][linked[:, :seeds]] = len(distances)
    # Seeds stand apart, to leave room for the neighbours that they share.
    distances[:seeds, :seeds], weights[:seeds, :seeds] = 1.25 * _FARTHEST, len(distances) ** 2
    for matrix in distances, weights:
        np.fill_diagonal(matrix, 0)
    return distances, weights


def _placed(distances: Matrix, weights: Matrix) -> Matrix:
    """Stress majorisation from classical scaling, with the widest direction across."""
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    places: Matrix = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
    places += np.random.default_rng(0).normal(size=places.shape)
    inverse = np.linalg.pinv(_laplacian(weights), hermitian=True, rtol=1e-9)
    for _ in range(150):
        apart = np.linalg.norm(places[:, None] - places, axis=2).clip(1e-6)
        places = inverse @ _laplacian(weights * distances / apart) @ places
    turned: Matrix = places @ np.linalg.svd(places, full_matrices=False).Vh.T
    return turned


def _laplacian(weights: Matrix) -> Matrix:
    degrees: Matrix = np.diag(weights.sum(axis=1))
    return degrees - weights


def _without_overlaps(places: Matrix, sizes: Matrix) -> Matrix:
    """Push overlapping boxes apart, each pair along the axis that takes less."""
    needed = (sizes[:, None] + sizes) / 2
    others = ~np.eye(len(places), dtype=bool)
    for _ in range(1000):
        apart = places[:, None] - places
        overlap = needed - abs(apart)
        colliding = (overlap > 1).all(axis=2) & others
        if not colliding.any():
            break
        effort = overlap / (_STRETCH, 1)
        shorter = effort == effort.min(axis=2, keepdims=True)
        places = places + 0.4 * (np.sign(apart) * overlap * shorter * colliding[..., None]).sum(axis=1)
    return places
