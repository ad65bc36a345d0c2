import pytest

from keykin.ads.store.documents import find_documents, visible_version
from keykin.ads.store.queries import read_queries
from keykin.core.records import Document

TERMS = """\
Informe de términos de búsqueda
Término de búsqueda,Palabra clave,Grupo de anuncios,Clics,Impr.
Té verde,té,A,1,"1.200"
té verde,té,B,0,5
Total: Otros términos de búsqueda, --, --,9,900
"""


def counts(load):
    return {(query.advertiser, query.text): query.searches for query in read_queries(load.store)}


def test_search_terms_add_up_within_an_import_and_never_across_imports(load_on_any):
    assert load_on_any("queries", TERMS, TERMS).counts == {"queries": 1}
    assert counts(load_on_any) == {("acme", "té verde"): 1205}
    load_on_any("queries", TERMS, TERMS.replace(",5\n", ",15\n").replace("1.200", "0"))
    assert counts(load_on_any) == {("acme", "té verde"): 1220}


def test_planner_volumes_are_not_added(load):
    header = "Keyword Stats\nKeyword\tAvg. monthly searches\tSearches: Jul 2025\n"
    load("queries", header + "\t5500\t1\nsencha\t500\t1\nchai\t\t\n", header + "sencha\t500\t2\n")
    assert counts(load) == {("acme", "sencha"): 500}


def test_a_public_log_keeps_its_inches_and_says_what_is_too_rare(load):
    summary = load("queries", 'query\tcount\n"12 pipe\t9\n3" nail\t2\npipe 12"\t7\nbolt\tsome\n', advertiser=None)
    assert counts(load) == {(None, '"12 pipe'): 9, (None, '3" nail'): 2, (None, 'pipe 12"'): 7}
    assert "1 of 3 public queries have fewer than 5 searches" in summary.notes[0]
    assert "line 5" in summary.skipped.examples[0]


def test_a_log_keeps_each_advertisers_queries_apart(load):
    load("queries", "advertiser,query\nrival,chai\nrival,chai\n,chai\n")
    assert counts(load) == {("rival", "chai"): 2, ("acme", "chai"): 1}


def test_a_keyword_report_is_no_query_log(load):
    assert "keykin import ads" in load.refusal("queries", "Ad group,Keyword,Impr.\nA,tea,5\n")


def test_documents_come_from_a_feed_or_json_lines(load):
    feed = "id\ttitle\tdescription\tlink\tmpn\tproduct_type\n"
    feed += "007\tSteel kettle\tBoils.\thttps://a.example/\tK-9\tHome > Kettles\n"
    summary = load("documents", feed, '{"url": "https://b.example/", "title": "Glass kettle"}\n{"url": "x"}\n')
    assert (summary.counts, len(summary.skipped)) == ({"documents": 2}, 1)
    assert find_documents(load.store, "acme", ["kettle"], 5) == [
        Document("https://a.example/", "Steel kettle", "Boils.", "007 K-9", "Kettles"),
        Document("https://b.example/", "Glass kettle"),
    ]
    assert find_documents(load.store, "rival", ["kettle"], 5) == []


@pytest.mark.parametrize(
    "content",
    [
        "advertiser,title,link\nrival,Secret kettle,1\n,Glass kettle,1\n",
        '{"advertiser": "rival", "title": "Secret kettle", "url": "1"}\n{"title": "Glass kettle", "url": "1"}\n',
    ],
)
def test_documents_belong_to_the_advertiser_that_the_file_names(load_on_any, content):
    assert load_on_any("documents", content).counts == {"documents": 2}
    for owner, title in ("rival", "Secret kettle"), ("acme", "Glass kettle"):
        assert find_documents(load_on_any.store, owner, ["kettle"], 5) == [Document("1", title)]
        assert visible_version(load_on_any.store, owner)


def test_ads_are_not_taken_for_documents(load):
    assert "keykin import ads" in load.refusal("documents", '{"id": "1", "title": "Kettles", "keywords": ["kettle"]}')
