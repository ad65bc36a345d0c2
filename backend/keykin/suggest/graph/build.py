"""The synonymy graph: each keyword's nearest keywords by what they co-occur with."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.suggest.graph.compiled import entry
from keykin.suggest.graph.index import Index, make_index
from keykin.suggest.graph.kernel import Rows, search_block
from keykin.suggest.graph.options import GraphOptions
from keykin.suggest.graph.vectors import Groups, group_twins, weigh, weighting_for

BLOCK = 1024  # groups in one task


class Graph(NamedTuple):
    """Keyword k's neighbours are ids[starts[k] : starts[k + 1]], by falling score, ties by id."""

    starts: NDArray[np.int64]
    ids: NDArray[np.int32]
    scores: NDArray[np.float32]


def build_graph(
    ads: sp.csr_array, shared: NDArray[np.bool_], options: GraphOptions, progress: Callable[[float], None]
) -> Graph:
    """Each keyword's nearest 100 overall, together with its nearest 100 among the shared keywords."""
    groups = group_twins(ads)
    count = len(groups.starts) - 1
    blocks = [range(first, min(first + BLOCK, count)) for first in range(0, count, BLOCK)]
    prepare = partial(_prepare, groups, shared, options)
    search = partial(search_block, jensen_shannon=options.similarity == "jensen-shannon")
    run = _on_threads
    if options.scheduler:
        from keykin.suggest.graph.cluster import on_cluster

        run = partial(on_cluster, options.scheduler)

    parts = []
    for rows in run(prepare, search, blocks) if blocks else ():
        parts.append(rows)
        progress(len(parts) / (len(blocks) + 1))
    graph = _in_keyword_order(parts, groups.members, len(shared))
    progress(1.0)
    return graph


def _prepare(groups: Groups, shared: NDArray[np.bool_], options: GraphOptions) -> Index:
    with _threads() as threads:
        return make_index(groups, weigh(groups, weighting_for(options), threads), shared)


def _on_threads(
    prepare: Callable[[], Index], search: Callable[[Index, range], Rows], blocks: list[range]
) -> Iterator[Rows]:
    with _threads() as threads:
        yield from threads.map(partial(search, prepare()), blocks)


def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count())


def _in_keyword_order(parts: list[Rows], members: NDArray[np.int32], keywords: int) -> Graph:
    """Join the blocks' rows, which follow the order of `members`."""
    sizes = np.zeros(keywords + 1, np.int64)
    if parts:
        sizes[members + 1] = np.concatenate([np.diff(rows.starts) for rows in parts])
    starts = np.cumsum(sizes)
    graph = Graph(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32))
    places = np.split(starts[members], np.cumsum([len(rows.starts) - 1 for rows in parts[:-1]], dtype=np.int64))
    with _threads() as threads:
        list(threads.map(partial(_copy_rows, graph), parts, places))
    return graph


@entry
def _copy_rows(graph: Graph, rows: Rows, places: NDArray[np.int64]) -> None:
    for row in range(len(places)):
        source, target = np.uint64(rows.starts[row]), np.uint64(places[row])
        for offset in range(np.uint64(rows.starts[row + 1]) - source):
            graph.ids[target + offset] = rows.ids[source + offset]
            graph.scores[target + offset] = rows.scores[source + offset]
