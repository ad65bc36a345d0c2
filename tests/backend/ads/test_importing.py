"""Files with no kind, whose rows they are, and what a page is told."""

import pytest

from keykin.ads.readers.summary import AdvertiserError, ColumnError, UnclearError
from keykin.ads.readers.tables import Options
from keykin.ads.store.documents import read_documents
from keykin.ads.store.queries import read_queries, read_search_terms
from keykin.core.errors import KeykinError
from support.exports import zipped

FIGURES = "Ad ID,Keyword,Impressions,Clicks\nTea / Green,sencha,10,1\n"
TERMS = "Search term,Campaign,Ad group,Impr.,Clicks\nsencha tin,Tea,Green,4,1\n"
ADS = "Campaign,Ad group,Keyword,Labels\nTea,Green,sencha,new\nTea,,lost,\n"
FEED = "title,link\nKettle,https://shop.example/k\n"
OWNED = [
    "Advertiser,Ad group,Keyword,Impressions\n{},G,tea,5\n",
    "Advertiser,Ad group,Negative keyword,Level\n{},G,tea,Account\n",
    "Advertiser,Search term,Ad group,Impr.\n{},tea,G,5\n",
    "Advertiser,Keyword,Search volume\n{},tea,5\n",
    "advertiser,query\n{},tea\n",
    "advertiser,title,link\n{},Kettle,1\n",
    '{{"advertiser": "{}", "id": 1, "keywords": ["tea"], "campaign": {{"name": "C"}}}}',
    '{{"advertiser": "{}", "title": "Kettle", "snippet": ""}}',
]


def test_kinds_are_told_and_taken_in_order(load_on_any):
    load = load_on_any
    files = FIGURES, TERMS, FEED, ADS, '{"url": "u", "title": "Pot"}', '{"id": 2, "keywords": ["pot"]}'
    dry = load("any", *files, dry_run=True)
    assert (load.ads(), read_queries(load.store), list(read_documents(load.store))) == ({}, [], [])
    summary = load("any", *files)
    counts = {"ads": 2, "negatives": 0, "impressions": 10, "clicks": 1, "unmatched": 0, "queries": 1, "documents": 2}
    assert dry.counts == summary.counts == counts
    kinds = "performance", "queries", "documents", "ads", "documents", "ads"
    assert [facts.kinds for facts in summary.files] == [[kind] for kind in kinds]
    facts = summary.files[3]
    assert (facts.layout, facts.encoding) == ("table with one keyword a row", "utf-8")
    assert (facts.columns_read, facts.columns_not_read) == (["Campaign", "Ad group", "Keyword"], ["Labels"])
    assert facts.skipped.causes == {"it has no ad group": 1}


def test_one_file_may_hold_several_kinds_and_reports_a_broken_row_once(load):
    report = "Campaign,Ad group,Keyword,Impr.\nTea,Green,sencha,10\nTea,Green,#NAME?,1\nTea,Green,a,b,1\n"
    summary = load(
        "any", zipped({"keywords.csv": report, "terms.csv": TERMS, "read me.txt": "Hello", "a.png": b"\0\1"})
    )
    assert [facts.kinds for facts in summary.files] == [["ads", "performance"], ["queries"]]
    assert (load.impressions(), len(summary.skipped)) == ({("Tea / Green", "sencha"): 10}, 2)
    assert "read me.txt" in summary.notes[0]


def test_a_late_refusal_takes_back_the_earlier_kinds(load):
    assert "no usable document" in load.refusal("any", ADS, TERMS, "title,link\n,1\n")
    assert (load.ads(), list(read_search_terms(load.store))) == ({}, [])
    assert "No row matches" in load.refusal("any", FIGURES)


@pytest.mark.parametrize(
    ("content", "columns", "chosen"),
    [
        ("Aisle;Wording\nDark;oolong\n", ["Aisle", "Wording"], {"group": "Aisle", "keyword": "Wording"}),
        ("Aisle,Keyword\nDark,oolong\n", ["Aisle", "Keyword"], {"group": "Aisle"}),
        ("Dark,oolong,3\n", ["column 1", "column 2", "column 3"], {"group": "column 1", "keyword": "column 2"}),
    ],
)
def test_a_column_that_cannot_be_told_is_asked_for(load, content, columns, chosen):
    with pytest.raises(ColumnError) as refused:
        load("any", ADS, content)
    error = refused.value
    assert (error.file, error.columns) == ("file2", columns)
    assert set(chosen) <= set(error.fields)
    assert "--" not in str(error)
    load("any", ADS, content, options=Options(chosen))
    assert load.keywords() == {"Tea / Green": ["sencha"], "Dark": ["oolong"]}


def test_a_doubt_names_its_file_and_the_option_that_settles_it(load):
    with pytest.raises(UnclearError, match=r'^file1: "1\.234"') as refused:
        load("any", "Ad group;Keyword;Impressions;Cost\nG;tea;1;1.234\n")
    assert refused.value.option == "decimal"


@pytest.mark.parametrize("content", OWNED)
def test_a_confined_import_writes_for_nobody_else(load, content):
    files = content.format("rival"), content.format("acme")
    with pytest.raises(AdvertiserError):
        load("any", files[0], confined=True)
    mixed = files[0] + "\n" + files[1]
    summary = load("any", mixed, confined=True, options=Options(renamed={"rival": "other"}))
    assert summary.skipped.causes == {"it belongs to another advertiser": 1}
    assert load.owners() == {"acme"}


def test_a_confined_import_is_never_public(load):
    for kind, owner in ("queries", None), ("any", ""):
        with pytest.raises(KeykinError, match="public"):
            load(kind, "query\ntea\n", advertiser=owner, confined=True)


def test_rows_of_another_name_stop_the_import_until_the_name_is_mapped(load):
    table = "Advertiser,Ad group,Keyword\nAcme Ltd,G,tea\nACME,G,chai\n"
    assert "--rename ACME=acme" in load.refusal("ads", table)
    assert load.owners() == set()
    load("ads", table, options=Options(renamed={"Acme Ltd": "acme", "ACME": "acme"}))
    assert (load.owners(), load.keywords()) == ({"acme"}, {"G": ["tea", "chai"]})
    load("ads", table, advertiser="default")
    assert load.owners() == {"acme", "Acme Ltd", "ACME"}


def test_of_googles_overview_cards_the_searches_are_taken(load):
    days = "2026.05.01-2026.05.31"
    cards = {
        f"Searches(Search_{days}).csv": "Search,Cost,Clicks,Impressions\nchai,€1.00,1,30\n",
        f"Searches(Word_{days}).csv": "Word,Cost,Clicks,Impressions,Top Containing Queries\nchai,€1.00,1,30,(chai)\n",
        f"Search_keywords({days}).csv": "Search Keyword,Criterion Status,Cost,Clicks\ntea,Enabled,€1.00,1\n",
    }
    load("any", zipped(cards))
    (term,) = read_search_terms(load.store)
    assert (term.text, str(term.last_day), term.cost, term.currency) == ("chai", "2026-05-31", 1, "EUR")


def test_a_kind_that_is_asked_for_wins_over_a_stray_column(load):
    assert load("documents", "Title,Link,Group\nKettle,1,Kitchen\n").counts == {"documents": 1}
    load("ads", "ID,Name,Type,SKU,Keywords\n7,Kettle,Banner,K-1,kettle\n")
    assert load("performance", "Keyword,Sessions,Impressions\nkettle,1,9\n").counts["impressions"] == 9
