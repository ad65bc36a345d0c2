from functools import partial

from keykin.ads.store.documents import find_documents, visible_version
from keykin.core.records import Document
from keykin.ops.store import erase_advertiser
from keykin.rewrite.catalogue import Catalogue
from support.search_service import store_documents

HYPHENATED = Document("1", "Halvenna DW60-448SS-2Pack Dishwashers")
CLOSED_UP = Document("2", "Torvanek CD18V220K drill", "Café \0edition")
SPACED = Document("3", "Brevanto GP 2433 freezer")
FROM_FEED = Document("4", "Trail shoes", codes="SKU-771 04012345678901")


def catalogue(backend, advertiser="acme"):
    return Catalogue(partial(find_documents, backend.store, advertiser))


def test_part_numbers_are_found_however_they_are_written(any_backend):
    store_documents(any_backend, [HYPHENATED, CLOSED_UP, SPACED, FROM_FEED])
    expected = {
        "dw60-448ss": ["1"],
        "dw60448ss": ["1"],
        "dw60 448ss": ["1"],
        "halvenna dishwasher": ["1"],
        "cd18v-220k": ["2"],
        "cheap cd18v220k spares": ["2"],
        "cafe drill": ["2"],
        "gp2433": ["3"],
        "sku771": ["4"],
        "www.trailshoes.com": ["4"],
        "dw60-2433": [],
        # Search syntax is text.
        "drill or freezer": [],
        'dw*" | terms:drill': [],
        "'); ^ (near": [],
        "한" * 255: [],
        "!!! ☃ ㈱ ½": [],
    }
    search = catalogue(any_backend).search
    assert {keyword: [found.url for found in search(keyword)] for keyword in expected} == expected


def test_products_on_one_page_are_all_kept(backend):
    for _ in range(2):
        store_documents(backend, [Document("1", "KT-17GL kettle"), Document("1", "KT-18GL kettle")])
    assert len(catalogue(backend).search("kettle")) == 2


def test_many_matches_are_sampled_from_the_whole_feed(any_backend):
    kinds = ["kettle"] * 200 + ["drill"] * 200
    store_documents(any_backend, [Document(str(number), f"Halvenna {kind}") for number, kind in enumerate(kinds)])
    titles = [found.title for found in catalogue(any_backend).search("halvenna")]
    assert len(titles) == 20
    assert 7 <= titles.count("Halvenna drill") <= 13


def test_relatives_share_a_start_and_a_maker(any_backend):
    bare, kin = Document("1", "halvenna kgn39vw35"), Document("2", "halvenna kgn36xi20 fridge freezer")
    store_documents(any_backend, [bare, kin, Document("3", "torvanek kgn77 drill")])
    assert catalogue(any_backend).relatives("kgn39vw35", [bare]) == [kin]


def test_documents_are_their_owners_until_replaced_or_erased(any_backend):
    store = any_backend.store
    store_documents(any_backend, [SPACED])
    public = visible_version(store, "rival")
    assert store_documents(any_backend, [HYPHENATED, HYPHENATED], "acme") == 1
    assert catalogue(any_backend).search("dw60448ss") == [HYPHENATED]
    assert catalogue(any_backend, "rival").search("dw60448ss") == []
    assert visible_version(store, "rival") == public != visible_version(store, "acme")

    store_documents(any_backend, [Document("1", "KT-17GL kettle")], "acme")
    assert catalogue(any_backend).search("dw60448ss") == []
    assert len(catalogue(any_backend).search("kt17gl")) == 1

    erase_advertiser(store, "acme")
    assert catalogue(any_backend).search("kt17gl") == []
    assert catalogue(any_backend).search("gp2433") == [SPACED]
    assert visible_version(store, "acme") == public
