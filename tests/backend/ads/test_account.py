"""Match types, statuses, campaigns, and negatives at every level."""

import json
from pathlib import Path

import msgspec
import pytest

from keykin.ads.readers.tables import Options
from keykin.ads.store.ads import changing, read_ads, save_ads
from keykin.ads.store.performance import Totals, read_totals
from keykin.core.records import MAX_KEYWORDS, AdChange, Campaign
from keykin.ops.backups import restore

TEA = "Campaign,Ad group,Keyword\nTea,Green,sencha\nTea,Dark,oolong\nMugs,Large,big mug\n"

EDITOR = """\
Campaign|Campaign Type|Ad Group|Shared set name|Criterion Type|Keyword|Campaign Status|Ad Group Status|Status
Tea|Search|||||Paused||
Tea|||Bargains|||Paused||Enabled
|||Bargains|Negative Phrase|on sale|||Enabled
Tea||Green||||Paused|Paused|
Tea||Green||Exact|sencha|Paused|Paused|Paused
Tea||Green||Phrase|sencha|Paused|Paused|Enabled
Tea||Green||Broad|sencha|Paused|Paused|Removed
Tea||Green||Broad|matcha|Paused|Paused|Paused
Tea||Green||Negative Exact|green tea|Paused|Paused|Removed
Tea||Empty||||Paused|Enabled|
"""

MICROSOFT = """\
Type,Status,Id,Parent Id,Campaign,Ad Group,Keyword,Match Type,Name,Campaign Type
Campaign Negative Keyword List Association,{used},70,5,,,,,,
Shared Negative Keyword,Active,71,70,,,free,Phrase,,
Negative Keyword List,Active,70,1,,,,,Bargains,
Account Negative Keyword List,Active,80,1,,,,,Everywhere,
Account Shared Negative Keyword,Active,81,80,,,jobs,Exact,,
Campaign,Active,5,1,Tea,,,,,Search
Campaign,Paused,6,1,Mugs,,,,,Shopping
Ad Group,Paused,50,5,,Dark,,,,
Ad Group,Active,60,6,,Large,,,,
Keyword,Active,7,50,,,oolong,Exact,,
Keyword,Paused,8,60,,,big mug,Broad,,
Ad Group Negative Keyword,{used},9,50,,,instant,Phrase,,
"""


def negatives(load):
    return {name: ad.negatives for name, ad in load.ads().items()}


def test_an_editor_export_gives_statuses_and_shared_lists(load_on_any):
    load_on_any("ads", EDITOR)
    (ad,) = load_on_any.ads().values()
    assert (ad.status, ad.campaign) == ("paused", Campaign("Tea", "google", "search", "paused"))
    assert ad.match_types == {"sencha": ["exact", "phrase"], "matcha": ["broad"]}
    assert (ad.statuses, ad.negatives) == ({"matcha": "paused"}, ['"on sale"'])


def test_a_bulk_file_gives_negatives_at_every_level_and_drops_deleted_ones(load_on_any):
    load = load_on_any
    assert not load("ads", MICROSOFT.format(used="Active")).skipped
    assert negatives(load) == {"Tea / Dark": ['"instant"', '"free"', "[jobs]"], "Mugs / Large": ["[jobs]"]}
    dark, large = load.ads().values()
    assert (dark.status, dark.campaign) == ("paused", Campaign("Tea", "microsoft", "search"))
    assert (large.statuses, large.campaign.status) == ({"big mug": "paused"}, "paused")
    load("ads", MICROSOFT.format(used="Deleted"))
    assert negatives(load) == {"Tea / Dark": ["[jobs]"], "Mugs / Large": ["[jobs]"]}


@pytest.mark.parametrize(
    ("table", "green", "dark", "large"),
    [
        ("Campaign,Ad group,Keyword,Match type,Ad group negatives,Campaign negatives,Account negatives\n"
         "Tea,Green,sencha,Exact,a|[b],c,d\n", ["a", "[b]", "c", "d"], ["c", "d"], ["d"]),
        ("Negative keyword,Level,Campaign,Ad group,Match type\na,Campaign,Tea,Green,Exact match\nb,Account,,,Phrase\n",
         ["[a]", '"b"'], ["[a]", '"b"'], ['"b"']),
        ("Negative keyword,Keyword or list,Campaign,Negative keyword list\nSale,List,Mugs,\na,Keyword,,Sale\n",
         [], [], ["a"]),
        ("campaign.name,campaign_criterion.keyword.text,campaign_criterion.keyword.match_type,"
         "campaign_criterion.negative\nMUGS,a b,PHRASE,true\n", [], [], ['"a b"']),
        ("Campaign,Account keyword type,Keyword,Criterion Type\nMugs,None,a,Negative Exact\n,Negative Phrase,b,\n",
         ['"b"'], ['"b"'], ["[a]", '"b"']),
        ("Campaign,Ad group,Keyword,Negative,Negative Exact,Neg. KWs (campaign level; phrase)\n"
         "Tea,Green,sencha,ab,c,d\n", ["ab", "[c]", '"d"'], ['"d"'], []),
        ("Campagne;Advertentiegroep;Uitsluitingszoekwoord;Zoektype\nTea;Dark;a;Exact\n", [], ["[a]"], []),
    ],
)  # fmt: skip
def test_negatives_as_agencies_and_reports_write_them(load, table, green, dark, large):
    assert not load("ads", TEA, table).skipped
    assert list(negatives(load).values()) == [green, dark, large]


def test_a_match_type_corrects_only_a_negative_that_was_stored_without_one(any_backend, load_on_any):
    load, header = load_on_any, "Campaign,Ad group,Negative keyword\n"
    restore(any_backend, Path(__file__).parents[1] / "core" / "released" / "e1e1ac1.zip")
    load("ads", header + "Shop,Hoodies,kids\n")
    assert negatives(load)["Shop / Hoodies"] == ["used", "kids", "free"]
    load("ads", header + "Shop,Hoodies,[used]\nShop,Hoodies,[kids]\nShop,,[free]\n")
    assert negatives(load)["Shop / Hoodies"] == ["kids", "[used]", "[kids]", "[free]"]


def test_a_report_tells_a_paused_campaign_and_a_filtered_one_pauses_nothing_else(load):
    header = "Keyword status,Keyword,Match type,Campaign,Ad group,Status,Status reasons,Currency code\n"
    load("ads", header + "Enabled,sencha,Exact match,Tea,Green,Not eligible,campaign paused; rarely served,EUR\n")
    assert load.ads()["Tea / Green"].campaign == Campaign("Tea", "google", status="paused")
    load(
        "ads",
        header + "Paused,sencha,Phrase match,Tea,Green,Paused,,EUR\nEnabled,tea,Broad match,Tea,Green,Eligible,,EUR\n",
    )
    ad = load.ads()["Tea / Green"]
    assert (ad.campaign.status, ad.statuses, ad.match_types["sencha"]) == ("enabled", {}, ["exact", "phrase"])


def test_an_api_dump_has_one_ad_a_group_and_costs_in_millionths(load):
    dump = """\
id,ad_group.id,ad_group_criterion.keyword.text,ad_group_criterion.negative,metrics.impressions,metrics.cost_micros,\
metrics.conversions,metrics.conversions_value,customer.currency_code
1,9,sencha,false,10,1500000,0.5,20,EUR
1,9,sencha,false,10,-250000,1,5.5,EUR
2,9,matcha,false,0,0,0,0,EUR
3,9,bags,true,0,0,0,0,EUR
"""
    load("any", dump)
    assert (load.keywords(), negatives(load)) == ({"9": ["sencha", "matcha"]}, {"9": ["bags"]})
    assert list(read_totals(load.store))[1] == Totals("acme", "9", "sencha", 20, 0, 1.25, 1.5, 25.5, "EUR")


def test_names_in_another_case_are_the_same_ad(load):
    load("ads", TEA + "TEA,green,matcha\n", "Campaign,Ad group,Keyword\ntea,Dark,assam\ntea,White,peony\ntea,,-bags\n")
    assert list(load.keywords()) == ["Tea / Green", "Tea / Dark", "Mugs / Large", "Tea / White"]
    assert (load.keywords()["Tea / Green"], negatives(load)["Tea / White"]) == (["sencha", "matcha"], ["bags"])


def test_an_export_of_ads_alone_gives_groups_their_text(load):
    texts = """\
Campaign;Ad Group;Headline 1;Headline 2;Description 1;Status
Tea;Green;Tea In {LOCATION(City):Town};{CUSTOMIZER.Kind:Sencha};Ends {COUNTDOWN(2026-05-01 00:00:00,5)} soon;Enabled
Tea;Green;An Old Text;;;Removed
"""
    load("any", texts, TEA)
    ad = load.ads()["Tea / Green"]
    assert (ad.keywords, ad.title, ad.description) == (["sencha"], "Tea In Town | Sencha", "Ends soon")


def test_a_plain_list_is_one_ads_keywords_or_negatives(load):
    words = 'sencha\n"green tea"\nkeyword\ntea, loose\n'
    assert "--ad ID" in load.refusal("ads", words)
    load("ads", words, options=Options(values={"ad": "7"}))
    load("any", "Negative keywords\n[free]\n", options=Options(values={"ad": "7"}))
    load("ads", "jobs\n", options=Options(values={"level": "account", "is_negative": "yes"}))
    ad = load.ads()["7"]
    assert (ad.keywords, ad.negatives) == (["sencha", "green tea", "keyword", "tea, loose"], ["[free]", "jobs"])
    assert ad.match_types["green tea"] == ["phrase"]


def test_whatever_is_exported_imports_again_whole(load):
    load("ads", EDITOR, MICROSOFT.format(used="Active"), f"Campaign,Ad group,Keyword\n{'c' * 255},{'g' * 255},long\n")
    load("ads", '{"id": "60b", "keywords": ["x"], "campaign": {"name": "Cups", "status": "paused"}}')
    published = [
        AdChange(" ", "acme", ["#n/a", "'-x", '="y"'], " Padded "),
        AdChange(" 7 ", "acme", []),
        AdChange("7", "acme", [f"tea {number}" for number in range(MAX_KEYWORDS + 1)]),
    ]
    with changing(load.store) as connection:
        save_ads(connection, published)
    exported = list(read_ads(load.store, "acme"))
    lines = b"\n".join(map(msgspec.json.encode, exported))
    assert not load("ads", lines, advertiser="copy", options=Options(renamed={"acme": "copy"})).skipped
    assert [msgspec.structs.replace(ad, advertiser="acme") for ad in read_ads(load.store, "copy")] == exported
    assert load.ads("copy")["60b"].campaign == Campaign("Cups", status="paused")
    assert "25,000 keywords" in load("ads", lines, confined=True).skipped.examples[0]


def test_a_line_may_carry_a_status_or_campaign_in_a_form_of_its_own(load):
    load("ads", json.dumps({"id": 1, "keywords": ["[a]", "b"], "status": "PAUSED", "campaign": "Tea"}))
    ad = load.ads()["1"]
    assert (ad.status, ad.match_types) == ("paused", {"a": ["exact"], "b": ["broad"]})
