"""A table reads the same however it was saved, and what cannot be read is named."""

import csv
import gzip
import io

import pytest

from keykin.ads.readers.tables import Options
from support.exports import zipped

ROWS = [
    ["Campaign", "Ad group", "Keyword"],
    ["Total: Shoes", "Größen", '"café; crème, à 2"'],
    ["Total: Shoes", "Größen", "007"],
    ["Code", "1e5", "NULL"],
    ["Code", "1e5", "[C++]"],
    ["Code", "1e5", "total"],
]
KEYWORDS = {"Total: Shoes / Größen": ["café; crème, à 2", "007"], "Code / 1e5": ["null", "c++", "total"]}


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


FORMS = {
    "plain": saved(),
    "Google's UTF-16": saved(delimiter="\t").encode("utf-16"),
    "Windows": saved(delimiter=";").encode("cp1252"),
    "marked and quoted": saved(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "old Mac": saved(lineterminator="\r"),
    "separator line": "sep=|\n" + saved(delimiter="|"),
    "titles and totals": saved(
        [["Keyword report"], ["All time"], [], *ROWS, [], ["", "", "Total: Account"], ["Total"]]
    ),
    "other case": saved([[" CAMPAIGN ", "ad_group", "KeyWord"], *ROWS[1:]]),
    "separator after each row": saved([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "joined": saved(ROWS[:3]) + "\ufeff" + saved([ROWS[0], *ROWS[3:]]),
    "gzip": gzip.compress(saved().encode()),
    "zip": zipped({"report.csv": saved()}),
    "zipped folder": zipped({"May/": "", "May/report.csv": saved()}),
    "workbook": {"Notes": [["Made in May"]], "Keywords": [["Report"], [], *ROWS]},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_ads(load, form):
    assert not load("ads", FORMS[form]).skipped
    assert load.keywords() == KEYWORDS


def test_a_broken_row_is_reported_and_costs_no_other(load):
    rows = [
        "Ad group,Keyword,Status",
        "g,red, shoes,on",
        "g,boots",
        'g,"open,on',
        "g,#NAME?,on",
        "g,clogs,on",
        ",hats,on",
    ]
    summary = load("ads", "\n".join(rows))
    assert load.keywords() == {"g": ["boots", "clogs"]}
    assert "too few cells (1, from line 3)" in summary.notes[0]
    causes = ["2: too many cells", "4: its quotes", "5: a spreadsheet", "7: it has no ad group"]
    assert all(f"line {cause}" in line for cause, line in zip(causes, summary.skipped.examples, strict=True))


def test_a_sheet_gives_numbers_as_typed_and_errors_by_row(load):
    summary = load("ads", {"S": [[], ["Ad group", "Keyword"], [12, 501], [12, "#NAME?"], [12, 3.5]]})
    assert load.keywords() == {"12": ["501", "3.5"]}
    assert "[S] line 4: a spreadsheet" in summary.skipped.examples[0]


def test_options_name_the_columns_of_any_table(load):
    options = Options({"group": "theme", "keyword": "Phrase"})
    load("ads", "Theme;Keyword;Phrase\nShoes;decoy;red shoes\n", options=options)
    assert load.keywords() == {"Shoes": ["red shoes"]}
    assert 'no column named "Phrase"' in load.refusal("ads", "Theme,Keyword\nShoes,boots\n", options=options)


def test_a_refusal_names_the_cause_and_changes_nothing(load):
    for content, cause in [
        ("Campaign,Keyword,Clicks\nShoes,boots,3\n", "no ad group column"),
        ("Campaign,Ad group,Status\nShoes,Boots,on\n", "no keywords or negatives"),
        ("ID,Campaign,Keyword\n1,Shoes,boots\n", "no ad group column"),
        ("Search term,Keyword,Ad group,Impr.\nboots cheap,boots,g,3\n", "keykin import queries"),
        ("Keyword,Avg. monthly searches\nboots,50\n", "keykin import queries"),
        ("Ad group,Keyword\n", "no usable keywords"),
        ("", "is empty"),
        (gzip.compress(saved().encode())[:-12], "cut short"),
        (b"\xd0\xcf\x11\xe0 and no more", "cannot be read as a workbook"),
        (b'{"id": "a", "keywords": ["caf\xe9"]}', "UTF-8"),
        ('{"name": "a"}\n{"id": "b"}\n', "no usable ad"),
        ('[\n{"id": "a", "keywords": ["x"]}\n]', "one JSON array"),
    ]:
        assert cause in load.refusal("ads", saved(), content)
        assert load.ads() == {}


def test_a_dry_run_counts_and_changes_nothing(load_on_any):
    assert load_on_any("ads", saved(), dry_run=True).counts == {"ads": 2, "negatives": 0}
    assert load_on_any.ads() == {}


def test_a_zip_that_windows_packed_with_deflate64_is_refused(load):
    data = bytearray(zipped({"report.csv": saved()}))
    data[data.index(b"PK\x01\x02") + 10] = 9
    assert "Unzip it" in load.refusal("ads", bytes(data))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
def test_a_short_file_full_of_signs_keeps_its_encoding(load, encoding):
    load("ads", 'Ad group;Keyword\n$1,204.75;DW60-448SS\nUSB-C™;"café"\n'.encode(encoding))
    assert load.keywords() == {"$1,204.75": ["dw60-448ss"], "USB-C™": ["café"]}


def test_another_encoding_is_named_with_a_sample_and_can_be_overridden(load):
    words = ["żółta herbata", "herbata liściasta", "dzbanek z sitkiem do herbaty", "filiżanki łódź", "świeża mięta"]
    content = "".join(f"{row}\n" for row in ["Ad group,Keyword", *(f"g,{word}" for word in words)]).encode("cp1250")
    (facts,) = load("ads", content).files
    assert (load.keywords(), facts.encoding, facts.sample) == ({"g": words}, "cp1250", "g,żółta herbata")
    assert load("ads", content, options=Options(encoding="latin-1")).files[0].sample == "g,¿ó³ta herbata"


def test_one_row_in_another_encoding_is_refused_by_line(load):
    assert "line 3 is not UTF-8" in load.refusal("ads", "Ad group,Keyword\ng,thé\n".encode() + b"g,caf\xe9\ng,tea\n")


def test_two_stray_quotes_do_not_swallow_the_rows_between_them(load):
    load("ads", 'Campaign,Ad group,Keyword\nc,g,"open\nc,g,boots\nc,g,pipe 12"\n')
    assert load.keywords() == {"c / g": ["boots", 'pipe 12"']}
