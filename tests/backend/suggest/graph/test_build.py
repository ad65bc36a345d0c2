from itertools import pairwise

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import jensenshannon
from scipy.stats import chi2_contingency

from keykin.suggest.graph import build, index, vectors
from keykin.suggest.graph.build import build_graph
from keykin.suggest.graph.options import NEAREST, GraphOptions
from keykin.suggest.graph.vectors import log_likelihood_ratio
from support.graphs import matrix_of, random_ads, same_graph

TOLERANCE = 2e-5
EVERY_OPTION = [
    GraphOptions(),
    GraphOptions(weighting="tfidf"),
    GraphOptions(weighting="llr"),
    GraphOptions(similarity="jensen-shannon"),
]


def built(ads, shared=None, options=EVERY_OPTION[0]):
    return build_graph(ads, np.ones(ads.shape[1], bool) if shared is None else shared, options, lambda _: None)


def row_of(graph, keyword):
    span = slice(graph.starts[keyword], graph.starts[keyword + 1])
    return graph.ids[span], graph.scores[span]


def all_similarities(ads, options):
    """The definitions, on dense matrices."""
    counts = (ads.T @ ads).toarray().astype(float)
    uses = counts.diagonal().copy()
    np.fill_diagonal(counts, 0)
    if options.similarity == "jensen-shannon":
        used = np.flatnonzero(counts.any(axis=1))
        scores = np.zeros_like(counts)
        for keyword in used:
            scores[keyword, used] = 1 - jensenshannon(counts[[keyword]], counts[used], base=2, axis=1) ** 2
        scores = np.nan_to_num(scores, nan=1)  # SciPy takes the root of a rounding error for equal rows
    else:
        left, right = np.nonzero(counts)
        together, total = counts[left, right], ads.shape[0]
        counts[left, right] = {
            "mi": np.log2((together * total) / (uses[left] * uses[right])),
            "tfidf": together * np.log(total / uses[right]),
            "llr": log_likelihood_ratio(together, uses[left], uses[right], total),
        }[options.weighting]
        units = counts / np.linalg.norm(counts, axis=1, keepdims=True).clip(1e-30)
        scores = units @ units.T
    np.fill_diagonal(scores, 0)
    return scores


def assert_exact(ads, shared, options):
    graph = built(ads, shared, options)
    assert [array.dtype for array in graph] == [np.int64, np.int32, np.float32]
    assert len(graph.starts) == ads.shape[1] + 1
    for keyword, truth in enumerate(all_similarities(ads, options)):
        ids, scores = row_of(graph, keyword)
        assert keyword not in ids
        assert (scores > 0).all()
        assert all(better < worse for better, worse in pairwise(zip(-scores, ids, strict=True)))
        assert np.abs(scores - truth[ids]).max(initial=0) < TOLERANCE
        for found, wanted in (scores[:NEAREST], truth), (scores[shared[ids]], truth[shared]):
            assert len(found) <= NEAREST
            best = np.sort(wanted.clip(0))[::-1][:NEAREST]
            assert np.abs(np.pad(found, (0, len(best) - len(found))) - best).max(initial=0) < TOLERANCE
        assert shared[ids[NEAREST:]].all()


@pytest.mark.parametrize("options", EVERY_OPTION, ids=["mi", "tfidf", "llr", "jensen-shannon"])
@pytest.mark.parametrize("head_share", [index.HEAD_SHARE, 0.5])
def test_every_option_matches_brute_force(options, head_share, monkeypatch):
    monkeypatch.setattr(index, "HEAD_SHARE", head_share)
    ads = random_ads(seed=1, ads=250, topics=5)
    assert_exact(ads, ads.sum(axis=0) >= 3, options)


@pytest.mark.parametrize("least_uses", [0, 2, 12, 10**6])
def test_any_share_of_keywords_may_be_shared(least_uses):
    ads = random_ads(seed=least_uses, ads=1200, topics=20)
    assert_exact(ads, ads.sum(axis=0) >= least_uses, GraphOptions())


@pytest.mark.parametrize("options", EVERY_OPTION, ids=["mi", "tfidf", "llr", "jensen-shannon"])
def test_tiny_markets_with_twins_and_zero_or_negative_weights(options):
    random = np.random.default_rng(0)
    for _ in range(100):
        ads = sp.csr_array(random.random(random.integers(1, 9, 2)) < random.random(), dtype=np.float32)
        assert_exact(ads, random.random(ads.shape[1]) < 0.5, options)


def test_ties_go_to_the_lowest_ids():
    brand = 400
    graph = built(matrix_of([[part, brand] for part in range(brand)] + [[401]]), np.arange(402) % 2 == 1)
    ids, scores = row_of(graph, 3)
    assert ids.tolist() == [0, 1, 2, *range(4, 101), *range(101, 202, 2)]
    assert scores == pytest.approx(1)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (2, 2)])
def test_nothing_to_mine_gives_empty_rows(shape):
    graph = built(sp.csr_array(shape, dtype=np.float32))
    assert graph.starts.tolist() == [0] * (shape[1] + 1)
    assert len(graph.ids) == len(graph.scores) == 0


@pytest.mark.parametrize("kind", [bool, np.int8, np.float64])
def test_blocks_threads_and_types_change_nothing(kind, monkeypatch):
    ads = random_ads(seed=2, ads=1200, topics=20)
    shared = ads.sum(axis=0) >= 2
    expected = built(ads, shared)
    monkeypatch.setattr(build, "BLOCK", 37)
    monkeypatch.setattr(vectors, "PAIRS_AT_ONCE", 5000)
    monkeypatch.setattr("os.cpu_count", lambda: 5)
    assert same_graph(built(ads.astype(kind), shared), expected)


def test_progress_rises_to_one(monkeypatch):
    monkeypatch.setattr(build, "BLOCK", 50)
    ads, reported = random_ads(seed=3, ads=250, topics=5), []
    build_graph(ads, np.ones(ads.shape[1], bool), GraphOptions(), reported.append)
    assert len(reported) > 3
    assert reported == sorted(set(reported))
    assert reported[-1] == 1


@pytest.mark.parametrize("table", [[[10, 5], [3, 400]], [[1, 0], [0, 90_000]], [[1, 60], [70, 2]]])
def test_log_likelihood_ratio_is_the_g_statistic(table):
    (both, left_only), (right_only, _) = table
    counts = np.float32([[both], [both + left_only], [both + right_only]])
    expected = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    assert log_likelihood_ratio(*counts, np.sum(table)) == pytest.approx([expected])
