"""In and out again through the real command."""

import csv
import gzip
import io

from keykin.sessions.learning import build

OTHERS = "id,advertiser,keywords\n" + "".join(
    f'{number},shop {number},"{keywords}"\n'
    for number, keywords in enumerate(
        ["sencha,matcha,tea bags,tea (loose),sencha leaves", "sencha,matcha,tea bags,tea (loose),sencha leaves,cups"]
        + [f"boots,clogs,size {size}" for size in range(8)]
    )
)
OWN = "Campaign,Ad group,Keyword,Match type\n=Tea,Green,sencha,Exact\n=Tea,,bags,Negative phrase\n"


def test_an_import_ends_with_a_summary(keykin, load):
    done = keykin.attempt("import", "ads", load.file(OWN + "=Tea,Green,a,b,c\n"), "--dry-run")
    assert done.stdout == "Dry run, nothing changed: ads 1, negatives 1, skipped 1.\n"
    assert "table with one keyword a row, in English" in done.stderr
    assert "line 4: too many cells" in done.stderr
    load("ads", OWN)
    figures = load.file("Keyword,Views,Clicks\nsencha,5,1\nchai,2,0\n")
    options = "--advertiser", "acme", "--column", "impressions=Views", "--from", "2026-05-01", "--to", "2026-05-02"
    assert keykin.lines("import", "performance", figures, *options, "--json") == [
        {"impressions": 5, "clicks": 1, "unmatched": 1, "skipped": 0}
    ]


def test_ideas_go_out_paused_and_a_batch_answers_every_line(keykin, backend, load):
    load("ads", OTHERS, OWN)
    build(backend, methods=["synonyms"])
    written = keykin.run("suggest", "--every-ad", "google", "--as", "acme")
    rows = list(csv.DictReader(io.StringIO(written.removeprefix("\ufeff"))))
    assert {row.pop("Keyword") for row in rows} == {"matcha", "sencha leaves"}
    assert rows[0] == {"Campaign": "'=Tea", "Ad Group": "Green", "Criterion Type": "Phrase", "Status": "Paused"}

    load("ads", keykin.run("suggest", "--every-ad", "microsoft", "--as", "acme"))
    assert sorted(load.keywords()["=Tea / Green"]) == ["matcha", "sencha", "sencha leaves", "tea (loose)"]

    batch = '{"keywords": ["boots"]}\r\nnonsense\r\n\r\n{"keywords": ["sencha"]}'
    answers = keykin.lines("suggest", "--batch", load.file(gzip.compress(batch.encode("utf-16"))))
    assert [bool(answer["suggestions"]) for answer in answers] == [True, False, True]
    assert "Line 2" in answers[1]["reason"]


def test_files_with_no_kind_go_in_and_come_out_again(keykin, load):
    report = "Campaign,Ad group,Keyword,Impr.,Clicks,Cost,Conversions,Notes\nTea,Green,sencha,9,2,1.5,1,\n"
    files = load.file(report), load.file("Keyword,Search volume\nchai,50\ntin,N/A\n"), load.file("title,sku\nPot,P-1\n")
    done = keykin.attempt("import", *files, "--advertiser", "acme")
    assert "(ads, performance)" in done.stderr
    assert "Not read: Notes" in done.stderr
    figures = {"impressions": 9, "clicks": 2, "cost": 1.5, "conversions": 1, "value": None, "currency": ""}
    figures |= dict.fromkeys(["first_day", "last_day", "days"])
    assert keykin.lines("export", "performance") == [
        {"advertiser": "acme", "ad": "Tea / Green", "keyword": "sencha", **figures}
    ]
    assert [(row["query"], row["count"]) for row in keykin.lines("export", "queries")] == [("chai", 50), ("tin", None)]
    documents = keykin.run("export", "documents")
    assert '"codes":"P-1"' in documents
    load("any", documents)
    assert keykin.run("export", "documents") == documents
    words = load.file("free\n")
    assert "--ad ID" in keykin.refusal("import", "ads", words)
    keykin.run("import", "ads", words, "--ad", "Tea / Green", "--negatives", "--advertiser", "acme")
    assert load.ads()["Tea / Green"].negatives == ["free"]
