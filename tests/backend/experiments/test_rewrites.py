from datetime import date

import pytest

from keykin.experiments.report import make_report
from keykin.rewrite.answers import Rewrite
from keykin.rewrite.store import add_proposal, grade_proposal, list_proposals, save_exported
from support.logs import Editors
from support.markets import store_ads

JANUARY, FEBRUARY = (date(2026, 1, 1), date(2026, 1, 31)), (date(2026, 2, 1), date(2026, 2, 28))


def test_panel_rewrites_agree_with_a_worked_case(any_backend):
    editors = Editors(any_backend)
    for ad in "first", "later", "together", "no data":
        edit = editors.open().type("x1").rewrite("offered", "x1", "kettle").rewrite("offered", "x1", "kettle")
        edit.rewrite("accepted", "x1", "kettle").publish("x1", "kettle", id=ad)
    editors.open().rewrite("offered", "x1", "kettle").publish("x1", id="declined")
    editors.figures("ann", "first", {"x1": (0, 0, 0), "kettle": (100, 2, 1.1)}, *JANUARY)
    editors.figures("ann", "first", {"x1": (500, 1, 0.29)}, *FEBRUARY)
    editors.figures("ann", "later", {"": (9, 0, 50)}, *JANUARY)
    editors.figures("ann", "later", {"kettle": (100, 1, 0.7)}, *FEBRUARY)
    editors.figures("ann", "together", {"x1": (500, 0, 0.01), "kettle": (999, 9, None)}, *JANUARY)
    add_proposal(editors.store, "ann", "x1", Rewrite("kettle", 0.9), "panel")
    grade_proposal(editors.store, list_proposals(editors.store)[0].id, "good")

    report = make_report(editors.store)
    found = report.rewrites
    assert (found.offered, found.accepted, found.acceptance.value, found.in_ads) == (5, 4, 0.8, 4)
    assert (found.ads_with_data, found.first_impression_ads) == (3, 1)
    assert [found.rpm.value, found.other_rpm.value, found.rpm_difference.value] == pytest.approx([9, 0.3, 8.7])
    assert report.grades == {"bad": 0, "fair": 0, "good": 1, "excellent": 0, "not_sure": 0}
    assert report.methods["blend"]["all"]["ads"] == 0


def test_exported_rewrites_are_accepted_once_an_import_shows_them(any_backend):
    editors = Editors(any_backend)
    keywords = {"imported": ["x1", "kettle"], "reported": ["x1"], "ignored": ["x1"], "had it": ["x1", "kettle"]}
    store_ads(any_backend, [{"id": ad, "advertiser": "ann", "keywords": each} for ad, each in keywords.items()])
    for _ in range(2):
        save_exported(editors.store, "ann", [(ad, "kettle") for ad in ("imported", "reported", "ignored")])
    editors.figures("ann", "reported", {"kettle": (200, 3, 4)})
    editors.figures("ann", "had it", {"kettle": (7, 3, 4)})
    found = make_report(editors.store).exported_rewrites
    assert (found.offered, found.accepted, found.first_impression_ads, found.rpm.value) == (3, 2, 1, 20)
