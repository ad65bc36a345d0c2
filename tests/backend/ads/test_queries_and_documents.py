from datetime import date

import pytest

from keykin.ads.store.documents import find_documents, read_documents, visible_version
from keykin.ads.store.queries import Estimate, SearchTerm, read_estimates, read_queries, read_search_terms
from keykin.core.records import Document
from support.exports import zipped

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


def terms(title, *rows):
    header = "Search term,Added/Excluded,Campaign,Ad group,Impr.,Clicks,Cost (EUR),Conversions,Conv. value"
    return "\n".join([title, header, *rows])


def test_search_terms_keep_their_ad_period_figures_and_state(load_on_any):
    load = load_on_any
    load("ads", "Ad ID,Campaign,Ad group,Keyword\n7,Tea,Green,sencha\n")
    rows = "tin,Added,Tea,Green,10,2,1.50,0.5,9", "Tin,None,Tea,Green,5,1,-0.25,0,0", "free,Excluded,tea,Dark,3,0,0,0,0"
    load("queries", terms("2026-05-01 - 2026-05-31", *rows))
    may = date(2026, 5, 1), date(2026, 5, 31)
    assert sorted(read_search_terms(load.store)) == [
        SearchTerm("acme", "7", "tin", *may, 15, 3, 1.25, 0.5, 9, "EUR", "added"),
        SearchTerm("acme", "Tea / Dark", "free", *may, 3, 0, 0, 0, 0, "EUR", "excluded"),
    ]


def test_a_search_is_never_counted_twice(load_on_any):
    load, row = load_on_any, "tin,,Tea,Green,10,2,1,0,0"
    may, june = terms("2026-05-01 - 2026-05-31", row, "pot,,Tea,Green,1,0,0,0,0"), terms("2026-06-01 - 2026-06-30", row)
    load("queries", may)
    load("ads", "Ad ID,Campaign,Ad group,Keyword\n7,Tea,Green,sencha\n")
    load("queries", may, june, terms("2026-06-01 - 2026-06-07", row))
    assert counts(load) == {("acme", "tin"): 20, ("acme", "pot"): 1}
    load("queries", terms("2026-06-15 - 2026-07-15", row), terms("2026-05-01 - 2026-05-31", row.replace("Green", "B")))
    assert counts(load) == {("acme", "tin"): 30, ("acme", "pot"): 1}
    load("queries", "Search term,Impr.,Cost\ntin,44,1\n")
    assert counts(load) == {("acme", "tin"): 44, ("acme", "pot"): 1}


def test_planner_figures_are_estimates_and_an_unknown_volume_is_not_zero(load_on_any):
    header = "Keyword\tCurrency\tAvg. monthly searches\tMin search volume\tCompetition\tTop of page bid (low range)"
    load_on_any(
        "any", f"1 May 2025 - 30 April 2026\n{header}\nchai\tEUR\tN/A\t1,000\tHigh\t0.40\ntin\tEUR\t\t\tUnknown\t\n"
    )
    year = date(2025, 5, 1), date(2026, 4, 30)
    assert list(read_estimates(load_on_any.store)) == [
        Estimate("acme", "chai", *year, 1000, 0.4, None, "EUR", "high"),
        Estimate("acme", "tin", *year, None, None, None, "EUR"),
    ]


QUERIES = {
    "a list": "chai\n" * 30 + "tin\n" * 12,
    "a list with a header": "Search terms\n" + "chai\n" * 30 + "tin\n" * 12,
    "a list of keywords": "Ideas\n\nKeyword\n" + "chai\n" * 30 + "tin\n" * 12,
    "no header": "chai\t30\ntin\t12\n",
    "Search Console": zipped({
        "Seiten.csv": "Seiten,Klicks\n/,1",
        "S.csv": "Häufigste Suchanfragen,Klicks,Impressionen,CTR,Position\nchai,1,30,3%,2\ntin,0,12,0%,9",
    }),
    "an overview card": "Search,Cost,Clicks,Impressions\nchai,€1.00,1,30\ntin,€0.00,0,12\n",
    "Apple": "Search Term,Ad Group Name,Impressions,Taps\nchai,A,30,1\n(Low volume terms),A,99,0\ntin,A,12,0\n",
    "Amazon": "Ad Group Name,Customer Search Term,Impressions\nA,chai,30\nA,b01abcd234,9\nA,012345678x,9\nA,tin,12\n",
    "Amazon's brands": "Search Query,Search Query Score,Search Query Volume\nchai,1,30\ntin,2,12\n",
    "a shop": "query_text,num_results,popularity\nchai,400,30\ntin,7,12\n",
    "Dutch": "Zoekterm;Campagne;Vertoningen;Klikken\nchai;A;30;1\ntin;A;12;0\nTotaal: account;;42;1\n",
    "unknown totals": "query,count\nchai,30\ntin,12\nYhteensä: muut,5\nYhteensä: tili,47\n",
    "unknown totals by campaign": "Search term,Campaign,Impr.\nchai,A,30\ntin,A,12\n合計: その他,,5\n",
    "a bare total": "query,count\nRazem,42\nchai,20\nChai,10\ntin,6\nTin,6\n",
}  # fmt: skip


@pytest.mark.parametrize("form", QUERIES)
def test_every_source_of_queries_gives_only_the_queries(load, form):
    load("queries", QUERIES[form])
    assert counts(load) == {("acme", "chai"): 30, ("acme", "tin"): 12}


def test_a_query_with_a_colon_is_no_total(load):
    load("queries", "query,count\nDune: part two,50\nchai,40\ntin,20\n")
    assert counts(load)["acme", "dune: part two"] == 50


def test_search_console_is_not_taken_for_paid_searches(load):
    load("any", QUERIES["Search Console"])
    assert list(read_search_terms(load.store)) == []


BODY = "<p>Boils <b>fast</b> &amp; quietly.</p><style>p {}</style>"
PRODUCTS = {
    "Shopify": "Handle,Title,Body (HTML),Type,Variant SKU,Variant Barcode\n"
    f"k,Kettle,{BODY},Kettles,K-1,\nk,,,,K-2,'4006381333931\nk,,,,,\n",
    "new Shopify": "Title,URL handle,Description,Type,SKU,Barcode\n"
    f"Kettle,k,{BODY},Kettles,K-1,\n,k,,,K-2,4.006381333931E+12\n",
    "WooCommerce": f'ID,Type,SKU,"GTIN, UPC, EAN, or ISBN",Name,Short description,Description,Categories,Parent\n'
    f'9,variation,K-2,4006381333931,Kettle - Red,,,,id:8\n8,variable,K-1,,Kettle,,{BODY},"Home > Kettles, Sale",\n',
    "RSS": '<rss xmlns:g="g"><channel><title>Shop</title><item><g:id>K-1</g:id><title>Kettle</title>'
    f'<description><![CDATA[{BODY}]]>'
    "</description><g:mpn>K-2</g:mpn><g:gtin>4006381333931</g:gtin>"
    "<g:product_type>Kettles</g:product_type></item></channel></rss>",
}  # fmt: skip


@pytest.mark.parametrize("form", PRODUCTS)
def test_a_shops_product_keeps_its_variants_codes_and_loses_its_html(load, form):
    assert not load("any", PRODUCTS[form]).skipped
    ((_, product),) = read_documents(load.store)
    assert product == Document(product.url, "Kettle", "Boils fast & quietly.", "K-1 K-2 4006381333931", "Kettles")


def test_a_code_that_a_spreadsheet_rounded_is_left_out_and_named(load):
    summary = load("documents", "title,link,gtin\nKettle,1,4.00638E+12\n")
    assert "rounded" in summary.skipped.examples[0]
    assert [product.codes for _, product in read_documents(load.store)] == [""]


@pytest.mark.parametrize("form", ["Shopify", "WooCommerce"])
def test_a_product_with_a_new_variant_is_the_same_document(load, form):
    load("any", PRODUCTS[form])
    load("any", PRODUCTS[form].replace("K-2", "K-3"))
    assert [product.codes for _, product in read_documents(load.store)] == ["K-1 K-3 4006381333931"]
