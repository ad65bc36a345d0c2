import csv
import io

import msgspec
import pytest

from keykin.ads.upload_files import AdGroup, Change, write_changes, write_csv


def written(*cells):
    output = io.BytesIO()
    write_csv(output, [cells])
    return next(csv.reader(io.StringIO(output.getvalue().decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+tea", "-tea", "@SUM(A1)", " =1", "\tx", "＝1"])
def test_text_cannot_run_as_a_formula(text):
    assert written(text) == ["'" + text]


def test_nor_where_semicolons_separate_cells():
    assert written("tea;=1+1") == ["tea;'=1+1"]


def test_numbers_and_plain_text_stay_as_they_are():
    assert written(-3, -0.5, None, "c++", "thé, vert") == ["-3", "-0.5", "", "c++", "thé, vert"]


REPAIRS, BIKES = AdGroup("Bikes", "Repairs"), AdGroup("Bikes", "")
CHANGES = [
    Change("add_keyword", REPAIRS, "wheel truing", "exact"),
    Change("add_negative", REPAIRS, "diy", "phrase"),
    Change("add_negative", BIKES, "jobs", "phrase"),
    Change("pause_keyword", REPAIRS, "bike shop", "broad"),
    Change("remove_negative", BIKES, "puncture", "broad"),
]


def upload_file(changes, platform):
    output = io.BytesIO()
    left_out = write_changes(output, changes, platform)
    return output.getvalue().decode("utf-8-sig").splitlines(), left_out


def test_google_ads_editor_takes_every_change_once():
    assert upload_file(CHANGES * 2, "google") == (
        [
            "Campaign,Ad Group,Keyword,Criterion Type,Status",
            "Bikes,Repairs,wheel truing,Exact,Paused",
            "Bikes,Repairs,diy,Negative Phrase,Enabled",
            "Bikes,,jobs,Campaign Negative Phrase,Enabled",
            "Bikes,Repairs,bike shop,Broad,Paused",
            "Bikes,,puncture,Campaign Negative Broad,Removed",
        ],
        {},
    )


def test_microsoft_gets_no_deleted_row_which_would_delete_all_of_a_campaigns_negatives():
    lines, left_out = upload_file(CHANGES, "microsoft")
    assert lines[1:] == [
        "Format Version,,,,,,,6.0",
        "Keyword,Paused,,Bikes,Repairs,wheel truing,Exact,",
        "Ad Group Negative Keyword,Active,,Bikes,Repairs,diy,Phrase,",
        "Campaign Negative Keyword,Active,,Bikes,,jobs,Phrase,",
    ]
    assert list(left_out) == CHANGES[3:]


@pytest.mark.parametrize(
    ("platform", "change", "why"),
    [
        ("google", Change("add_keyword", BIKES, "tyres", "exact"), "ad group is not known"),
        ("google", Change("add_negative", AdGroup("", ""), "jobs", "exact"), "ad group is not known"),
        ("google", Change("add_negative", AdGroup("Bikes", "", "21"), "jobs", "exact"), "name is not known"),
        ("google", Change("add_keyword", REPAIRS, "tyres?", "exact"), "refuses ?"),
        ("google", Change("add_keyword", REPAIRS, "a " * 10 + "tyre", "exact"), "10 words"),
        ("microsoft", Change("add_keyword", REPAIRS, "a" * 101, "exact"), "100 characters"),
        ("microsoft", Change("add_negative", REPAIRS, "free tyres", "broad"), "no broad negatives"),
    ],
)
def test_what_a_platform_would_refuse_or_misplace_is_left_out_with_its_reason(platform, change, why):
    lines, left_out = upload_file([change], platform)
    assert why in left_out[change]
    assert lines == upload_file([], platform)[0]


def test_changes_can_be_stored_as_json():
    assert msgspec.json.decode(msgspec.json.encode(CHANGES), type=list[Change]) == CHANGES
