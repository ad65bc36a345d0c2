"""Starting experiments, and who gets which method."""

import math
from collections import Counter
from contextlib import closing

import pytest
from scipy import stats

from keykin.access.grants import create_token
from keykin.app import create_app
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.sessions.assignment import assign, start_experiment
from keykin.sessions.store.experiments import Experiment, list_experiments, stop_experiment
from keykin.sessions.store.log import find_session
from support.product import Session

SPLIT = Experiment("spring", "salt", {"blend": 7, "synonyms": 2, "legacy": 1}, False, 0, None)


def methods(experiment, advertiser="ann"):
    return [assign(experiment, f"session {number}", advertiser) for number in range(5000)]


def test_sessions_are_split_by_weight():
    counts = Counter(methods(SPLIT))
    assert stats.chisquare([counts[method] for method in SPLIT.weights], [3500, 1000, 500]).pvalue > 0.01


def test_another_salt_gives_an_independent_split():
    table = stats.contingency.crosstab(methods(SPLIT), methods(SPLIT._replace(salt="pepper"))).count
    assert stats.chi2_contingency(table).pvalue > 0.01


def test_a_split_by_advertiser_gives_each_one_method():
    experiment = SPLIT._replace(by_advertiser=True)
    assert len(set(methods(experiment))) == 1
    assert {assign(experiment, "session", f"advertiser {number}") for number in range(100)} == set(SPLIT.weights)


def test_a_session_keeps_its_method_and_cannot_see_or_choose_it(backend, client):
    start_experiment(backend.store, "spring", {"legacy": 1})
    session = Session(client, create_token(backend.store, "advertiser", "ann"), method="synonyms")
    assert "method" not in session.opened
    stop_experiment(backend.store)
    start_experiment(backend.store, "summer", {"blend": 1})
    with closing(Backend(backend.settings)) as restarted:
        assert (
            create_app(restarted).test_client().put(session.path, json={}, headers=session.headers).status_code == 200
        )
        assert find_session(restarted.store, session.id).method == "legacy"


def test_experiments_run_one_at_a_time_under_new_names(any_backend):
    store = any_backend.store
    start_experiment(store, "spring", {"legacy": 1, "blend": 3, "synonyms": 0})
    with pytest.raises(KeykinError, match="'spring' is running"):
        start_experiment(store, "summer", {"blend": 1})
    assert stop_experiment(store) == "spring"
    with pytest.raises(KeykinError, match="No experiment is running"):
        stop_experiment(store)
    with pytest.raises(KeykinError, match="already been"):
        start_experiment(store, " spring ", {"blend": 1})
    start_experiment(store, "summer", {"blend": 1})
    found = [(each.name, each.split, each.stopped is None) for each in list_experiments(store)]
    assert found == [("summer", "blend 100%", True), ("spring", "legacy 25%, blend 75%", False)]


@pytest.mark.parametrize(
    ("name", "weights", "message"),
    [
        (" ", {"blend": 1}, "name has 1 to 100"),
        ("a\x00b", {"blend": 1}, "printable"),
        ("x" * 101, {"blend": 1}, "name has 1 to 100"),
        ("blend=50", {"legacy": 50}, "a name first"),
        ("spring", {"blnd": 1}, "no method 'blnd'"),
        ("spring", {"blend": -1}, "weight of blend"),
        ("spring", {"blend": math.nan}, "weight of blend"),
        ("spring", {"blend": math.inf}, "weight of blend"),
        ("spring", {"blend": 0}, "at least one"),
    ],
)
def test_a_bad_experiment_is_refused(backend, name, weights, message):
    with pytest.raises(KeykinError, match=message):
        start_experiment(backend.store, name, weights)
    assert list_experiments(backend.store) == []
