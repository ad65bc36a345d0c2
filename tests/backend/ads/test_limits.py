"""Small files that ask for much memory or time."""

import gzip

import openpyxl
import pytest

from keykin.ads import importing
from keykin.ads.readers import grids
from keykin.ads.readers.files import LONGEST_ROW
from support.exports import zipped

HEADER = "Campaign,Ad group,Keyword\n"
LAUGHS = '<!DOCTYPE rss [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><rss><item><title>&b;</title></item></rss>'


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"a.csv": "\n" * 20_000_000}), "times its size"),
        (lambda: gzip.compress(b"\n" * 20_000_000), "times its size"),
        (lambda: HEADER + "x" * (LONGEST_ROW + 2_000_000), "has a line of more than"),
        (lambda: HEADER + "," * 20_000, "2,000 columns"),
        (lambda: LAUGHS, "XML entities"),
        (lambda: "<rss>" + "<a>" * 200, "nested"),
        (lambda: '<rss a="' + "x" * (LONGEST_ROW + 2_000_000), "has a tag of more than"),
    ],
)
def test_what_is_past_a_limit_is_refused(load, make, cause):
    assert cause in load.refusal("any", make())


def test_a_stray_cell_in_a_far_corner_is_named(load, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Ad group", "Keyword"])
    workbook.active["AZ1048576"] = "x"
    workbook.save(tmp_path / "stray.xlsx")
    assert "stray cell" in load.refusal("ads", (tmp_path / "stray.xlsx").read_bytes())


def test_stray_quotes_cost_each_line_only_a_few_readings(load, monkeypatch):
    read, reader = [], grids._reader
    monkeypatch.setattr(grids, "_reader", lambda lines, mark: reader((read.append(1) or one for one in lines), mark))
    summary = load("ads", HEADER + "Tea,Green,sencha\n" + 'Tea",Green,"x\n' * 5000)
    assert len(summary.skipped) == 5000
    assert len(read) < 6 * 5000


def test_an_advertisers_own_upload_has_a_size_once_unpacked(load, monkeypatch):
    monkeypatch.setattr(importing, "MOST_UPLOADED", 1000)
    archive = zipped({f"{number}.csv": HEADER + "Tea,Green,sencha\n" * 30 for number in range(2)})
    assert "of one upload" in load.refusal("any", archive, confined=True)
    assert load("any", archive).counts["ads"] == 1
