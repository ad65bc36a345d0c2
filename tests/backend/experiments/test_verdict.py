import pytest

from keykin.experiments.report import make_report
from keykin.ops.demo.store import SimulatedSession, add_sessions
from keykin.sessions.assignment import start_experiment


def run(backend, results, by_advertiser=False, sessions_each=1):
    """`results` holds, for each method, how many advertisers it got and how many of them kept a suggestion."""
    start_experiment(backend.store, "trial", dict.fromkeys(results, 1), by_advertiser=by_advertiser)
    shown, accepted = [("requested", [], ["a"])], [("accepted", "a", 1, 1, None)]
    log = [
        SimulatedSession(
            f"{method} {number} {again}", f"{method} {number}", method, number, shown, accepted, ["a"] * (number < kept)
        )
        for method, (advertisers, kept) in results.items()
        for number in range(advertisers)
        for again in range(sessions_each if method == "blend" else 1)
    ]
    add_sessions(backend.store, "trial", log)
    return make_report(backend.store)


@pytest.mark.parametrize(
    ("results", "state", "words"),
    [
        ({"legacy": (200, 40), "blend": (200, 120)}, "leads", "blend leads. With blend, 60.0% of"),
        ({"blend": (200, 40), "legacy": (200, 120)}, "leads", "against 20.0% with blend."),
        ({"blend": (200, 110), "legacy": (200, 100)}, "too_early", "could still be chance"),
        ({"blend": (2, 2), "legacy": (2, 0)}, "too_early", "too early"),
        ({"blend": (3, 3), "legacy": (0, 0)}, "too_early", "too early"),
        ({"blend": (200, 110), "synonyms": (200, 100), "legacy": (200, 9)}, "too_early", "It is ahead of legacy"),
        ({"blend": (300, 200), "legacy": (200, 10)}, "mismatch", "(blend 300, legacy 200)"),
        ({"blend": (5, 1)}, "not_compared", "Only blend was used"),
    ],
)
def test_the_sentence_says_what_the_data_support(backend, results, state, words):
    verdict = run(backend, results).verdict
    assert verdict.state == state
    assert words in verdict.sentence


def test_a_split_by_advertiser_is_checked_on_advertisers(backend):
    split = run(backend, {"blend": (50, 9), "legacy": (50, 9)}, by_advertiser=True, sessions_each=5).sample_ratio
    assert (split.unit, split.observed, split.mismatch) == ("advertisers", {"blend": 50, "legacy": 50}, False)


def test_traffic_outside_experiments_names_no_leader(editors):
    editors.open(method="blend").show("a").accept("a").publish("a")
    editors.open(method="synonyms")
    assert "not split at random" in make_report(editors.store).verdict.sentence
