import csv
import io

import pytest

from keykin.ads.upload_files import write_csv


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
