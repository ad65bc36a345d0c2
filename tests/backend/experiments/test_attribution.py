"""Which keywords count as typed or suggested, above all in an ad that is published more than once."""

import pytest

from keykin.experiments.report import make_report
from keykin.sessions.assignment import start_experiment
from keykin.sessions.store.experiments import stop_experiment
from support.logs import Editors, fillers
from support.markets import store_ads


def summary(editors, method="blend", scenario="all", **options):
    found = make_report(editors.store, **options).methods[method][scenario]
    return found["ads"], found["keywords_mean"], found["suggested_mean"], found["suggestion_ratio"]


def test_the_last_typed_or_accepted_event_decides(editors):
    edit = editors.open().type("a").show("a", "b", "c").accept("a", "b", "c").type("b")
    edit.show("c").accept("c").publish("a", "b", "c", "no event")
    found = make_report(editors.store).methods["blend"]["all"]
    assert (found["suggestion_ratio"], found["rank"], found["iteration"]) == (0.5, 1, 1.5)


def test_an_initial_keyword_stays_neither_typed_nor_suggested(editors):
    editors.open(initial=["a", "b"]).type("b").show("a", "c").accept("a", "c").publish("a", "b", "c")
    assert summary(editors) == (1, 3, 1, 1)


def test_an_accept_that_does_not_match_its_round_is_left_out_and_counted(editors):
    edit = editors.open().show("a", "b").accept("a")
    edit.log("accepted", "b", 1, 1)
    edit.publish("a", "b", confirmed=False)
    report = make_report(editors.store)
    assert summary(editors) == (1, 2, 1, 1)
    assert (report.counts.unverified_accepts, report.counts.unconfirmed_publications) == (1, 1)
    assert report.acceptance_by_rank["blend"][0].accepted == 1


def test_accepting_twice_counts_once(editors):
    editors.open().show("a").accept("a", "a").publish("a")
    assert make_report(editors.store).acceptance_by_rank["blend"][0].share == 1


@pytest.mark.parametrize("initial", [["a", "b", "t"], []])
def test_a_later_edit_keeps_what_it_leaves_and_drops_what_it_removes(editors, initial):
    editors.open().type("t").show("a", "b").accept("a", "b").publish("a", "b", "t", id="ad")
    editors.open(initial=initial).show("c").accept("c").publish("a", "c", "t", id="ad")
    editors.figures("ann", "ad", {"a": (1, 0), "b": (10, 0), "c": (100, 0)})
    assert summary(editors) == (1, 3, 2, pytest.approx(2 / 3))
    assert make_report(editors.store).methods["blend"]["all"]["ad_prints"] == 101


def test_a_keyword_that_was_dropped_does_not_get_its_origin_back(editors):
    editors.open().show("a").accept("a").publish("a", id="ad")
    editors.open(initial=["a"]).publish("t", id="ad")
    editors.open(initial=["a", "t"]).publish("a", "t", id="ad")
    report = make_report(editors.store)
    assert report.methods["blend"]["all"]["ads"] == 0
    assert report.funnel.methods["blend"]["kept"].value == 1


def test_partial_publications_add_to_the_ad_as_it_was_imported(any_backend):
    editors = Editors(any_backend)
    store_ads(any_backend, [{"id": "ad", "advertiser": "ann", "keywords": fillers(74)}])
    editors.open().show("a").accept("a").publish("a", id="ad", partial=True)
    assert summary(editors, scenario="max75") == (1, 75, 1, 1)
    editors.open().type("t").show("a", "b").accept("a", "b").publish("a", "b", "t", id="ad", partial=True)
    assert summary(editors) == (1, 77, 2, pytest.approx(2 / 3))
    assert summary(editors, scenario="max75")[0] == 0
    editors.open(initial=["b"]).publish("b", id="ad")
    assert summary(editors) == (1, 1, 1, 1)


def test_two_methods_in_one_ad_each_get_their_own_keywords(editors):
    start_experiment(editors.store, "spring", {"blend": 1, "legacy": 1})
    editors.open(method="blend").type("t").show("a").accept("a").publish("a", "t", id="ad")
    editors.open(method="legacy", initial=["a", "t"]).show("b").accept("b").publish("a", "b", "t", id="ad")
    editors.figures("ann", "ad", {"a": (1, 0), "b": (10, 0), "t": (100, 0)})
    report = make_report(editors.store)
    assert (summary(editors, "blend"), summary(editors, "legacy")) == ((1, 3, 1, 0.5), (1, 3, 1, 1))
    assert [report.methods[method]["all"]["ad_prints"] for method in ("blend", "legacy")] == [1, 10]
    assert report.methods["blend"]["all"]["whole_ad_prints"] is None
    assert report.counts.ads_with_several_methods == 1


def test_each_report_sees_its_own_traffic_alone(editors):
    editors.open().show("a").accept("a").publish("a", id="ad")
    start_experiment(editors.store, "first", {"blend": 1})
    editors.open().show(keywords=["qzx", "zzq"]).show()
    editors.open().show("a", "b").accept("a", "b").publish("a", "b", id="ad")
    stop_experiment(editors.store)
    editors.open().show("a", "b", "c").accept("a", "b", "c").publish("a", "b", "c", id="another")
    start_experiment(editors.store, "second", {"blend": 1})
    assert summary(editors)[0] == 0
    assert summary(editors, name="first") == (1, 2, 2, 1)
    assert summary(editors, outside=True) == (2, 2, 2, 1)
    assert make_report(editors.store, outside=True).acceptance_by_rank["blend"][0].shown == 2
    assert make_report(editors.store, outside=True).no_suggestions == []
    assert [row.keyword for row in make_report(editors.store, "first").no_suggestions] == ["qzx", "zzq"]


def test_rows_count_as_shown_as_far_as_they_were_seen_and_accepts_go_to_their_source(editors):
    rows, sources = "abcd", ["page", "model", "page", "graph"]
    editors.open(role="support").show(*rows, sources=sources).accept("d")
    watched = editors.open().show(*rows, sources=sources)
    watched.log("seen", "a", 1, 1)
    watched.log("seen", "b", 1, 2)
    watched.log("seen", "b", 9, 4)
    watched.accept("b", "b")
    # One round was replaced before it was painted, and the next one's `seen` event was lost.
    watched.show(*rows, sources=sources).show(*rows, sources=sources).accept("c")
    editors.open().show("x").accept("x").show(*rows, sources=sources).accept("a")

    report = make_report(editors.store)
    assert [rank.shown for rank in report.acceptance_by_rank["blend"][:5]] == [4, 3, 2, 1, 0]
    by_source = [(row.source, row.accepted, row.shown) for row in report.acceptance_by_source]
    assert by_source == [("page", 2, 5), ("model", 1, 3), ("graph", 0, 1)]
