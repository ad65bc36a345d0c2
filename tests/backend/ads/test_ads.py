import json

from keykin.ads.readers import ads as ad_tables
from keykin.core.records import Ad, Campaign

EDITOR = """\
Campaign|Ad Group|Criterion Type|Keyword#Original|Keyword|Headline 2|Headline 1|Headline 1 position|Description|URL
Tea||Campaign Negative Broad||recipe|||||
Tea|Green|Phrase|old name|Sencha|||||https://tea.example/sencha
Tea|Green|Exact||sencha|||||
Tea|Green|Negative Exact||green tea diet|||||
Tea|Green||||{KeyWord:Loose Leaf}|Fresh Sencha|1|Picked in May.|https://tea.example/
Tea|Green|||||||A sitelink's line|https://tea.example/about
Gifts|Green|Broad||'+tea +set|||||
"""

MICROSOFT = """\
Type,Id,Parent Id,Campaign,Ad Group,Keyword,Match Type,Headline,Name
Format Version,,,,,,,,6.0
Keyword,7,50,,,oolong,Exact,,
Keyword Best Position Bid,7,50,,,bid decoy,,,
Campaign,5,1,Tea,,,,,
Ad Group,50,5,,Dark,,,,
Campaign Negative Keyword,8,5,,,bags,Phrase,,
Ad Group Negative Keyword,9,50,,,instant,Phrase,,
Headline Extension,12,1,,,,,Not an ad,
Shared Negative Keyword,10,77,,,jobs,Phrase,,
Responsive Search Ad,11,50,,,,,"[{""id"":1,""text"":""Dark Teas""},{""text"":""Shop Now""}]",
"""


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_an_editor_export_gives_groups_with_their_text_and_negatives(load_on_any):
    for _ in range(2):
        summary = load_on_any("ads", EDITOR)
    assert (summary.counts, len(summary.skipped)) == ({"ads": 2, "negatives": 2}, 0)
    text = "Fresh Sencha | Loose Leaf", "Picked in May.", "https://tea.example/"
    assert list(load_on_any.ads().values()) == [
        Ad(
            "Tea / Green",
            "acme",
            ["sencha"],
            *text,
            ["[green tea diet]", "recipe"],
            "enabled",
            {"sencha": ["exact", "phrase"]},
            {},
            Campaign("Tea", "google"),
        ),
        Ad(
            "Gifts / Green",
            "acme",
            ["tea set"],
            match_types={"tea set": ["broad"]},
            campaign=Campaign("Gifts", "google"),
        ),
    ]


def test_a_microsoft_row_may_name_its_group_by_number_alone(load):
    summary = load("ads", MICROSOFT)
    expected = Ad("Tea / Dark", "acme", ["oolong"], "Dark Teas | Shop Now", negatives=['"instant"', '"bags"'])
    expected.match_types, expected.campaign = {"oolong": ["exact"]}, Campaign("Tea", "microsoft")
    assert list(load.ads().values()) == [expected]
    assert summary.notes == ['No campaign is known to use the list "77", so it blocks nothing yet.']


def test_amazon_sheets_old_and_current(load):
    old = [
        ["Record Type", "Campaign", "Ad Group", "Keyword or Product Targeting", "Match Type"],
        ["Keyword", "Mugs", "Large", "big mug", "exact"],
        ["Keyword", "Mugs", "", "plastic", "campaign negative phrase"],
        ["Product Targeting", "Mugs", "Large", 'asin="B000000001"', "Targeting Expression"],
    ]
    current = [
        ["Entität", "Kampagnen-ID", "Anzeigengruppen-ID", "Kampagnenname", "Name der Anzeigengruppe", "Keyword-Text"],
        ["Kampagne", 1, "", "Tassen", "", ""],
        ["Anzeigengruppe", 1, 20, "", "Klein", ""],
        ["Keyword", 1, 20, "", "", "Espressotasse"],
        ["Negatives Keyword", 1, 20, "", "", "papier"],
    ]
    names = [["Campaign", "Ad Group", "Keyword"], ["Create", "Update", "Archive"]]
    load("ads", {"Campaigns": old}, {"Kampagnen": current, "Config": names})
    assert list(load.ads().values()) == [
        Ad(
            "Mugs / Large",
            "acme",
            ["big mug"],
            negatives=['"plastic"'],
            match_types={"big mug": ["exact"]},
            campaign=Campaign("Mugs", "amazon"),
        ),
        Ad("Tassen / Klein", "acme", ["espressotasse"], negatives=["papier"], campaign=Campaign("Tassen", "amazon")),
    ]


def test_partial_reports_only_add_in_whichever_order_they_come(load_on_any):
    load = load_on_any
    negatives = "Negative keyword,Keyword or list,Campaign,Ad group\n[free],Keyword,Tea, --\nBrands,List,Tea, --\n"
    load("ads", negatives + "cold,Keyword,Tea,Green\n")
    load("ads", EDITOR)
    load("ads", "Campagne;Groupe d’annonces;Mot-clé;Clics\nTea;Green;matcha;1\nTea / Old;Green;bancha;0\n")
    load("ads", "Campaign,Ad group,Keyword\nTea,Green,matcha\n", advertiser="rival")
    green = load.ads()["Tea / Green"]
    assert (green.keywords, green.description) == (["sencha", "matcha"], "Picked in May.")
    assert green.negatives == ["cold", "[green tea diet]", "[free]", "recipe"]
    assert load.ads()["Tea / Old / Green"].negatives == load.ads("rival")["Tea / Green"].negatives == []


def test_replace_drops_only_what_the_table_carries(load):
    load("ads", EDITOR)
    load(
        "ads",
        "Campaign,Ad group,Keyword\nTea,Green,matcha\n",
        "Campaign,Ad group,Keyword\nTea,Green,gyokuro\n",
        replace=True,
    )
    assert load.keywords() == {"Tea / Green": ["matcha", "gyokuro"], "Gifts / Green": ["tea set"]}
    assert "[green tea diet]" in load.ads()["Tea / Green"].negatives


def test_a_group_without_its_campaign_is_the_namesake_that_shares_a_keyword(load):
    load("ads", "Ad group,Keyword\nGreen,sencha\n")
    load("ads", EDITOR)
    load("ads", "Ad group,Keyword\nGreen,sencha\nGreen,matcha\n")
    assert load.keywords() == {"Green": ["sencha", "matcha"], "Gifts / Green": ["tea set"]}
    assert "recipe" in load.ads()["Green"].negatives


def test_a_group_is_one_ad_under_its_number_and_under_its_names(load):
    load("ads", lines({"id": 50, "keywords": ["pu-erh"]}), MICROSOFT, "Campaign,Ad group,Keyword\nTea,Dark,assam\n")
    assert load.keywords() == {"50": ["pu-erh", "oolong", "assam"]}


def test_a_row_that_is_a_whole_ad_replaces_its_keywords(load):
    load("ads", 'id,advertiser,title,keywords\n007,acme,Tea,"sencha, -bags; matcha"\n8,rival,,"[""a, b""]"\n')
    load("ads", "id,keywords\n007,sencha|oolong\n")
    assert load.ads() == {"007": Ad("007", "acme", ["sencha", "oolong"], "Tea", negatives=["bags"])}
    assert load.ads("rival")["8"].keywords == ["a, b"]


def test_a_large_table_is_saved_in_parts_that_add_up(load, monkeypatch):
    monkeypatch.setattr(ad_tables, "_HELD_GROUPS", 2)
    summary = load("ads", "Ad group,Keyword\na,1\nb,2\nc,3\na,4\nb,5\n", replace=True)
    assert load.keywords() == {"a": ["1", "4"], "b": ["2", "5"], "c": ["3"]}
    assert summary.counts["ads"] == 3


def test_json_lines_replace_the_fields_that_they_carry(load_on_any):
    load = load_on_any
    load("ads", lines({"id": "a", "title": "T\0ea", "keywords": ["Sencha", "[matcha]"], "negatives": ["free"]}))
    broken = lines({"id": "a", "keywords": ["Oolong", 7, "x" * 300]}) + "{oops\n" + lines({"id": "a", "keywords": [""]})
    summary = load("ads", broken.encode("utf-16"))
    assert load.ads() == {"a": Ad("a", "acme", ["oolong"], "Tea", negatives=["free"])}
    assert [line.split()[2] for line in summary.skipped.examples] == ["1:", "1:", "2:", "3:"]
