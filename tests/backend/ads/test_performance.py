from datetime import date

from keykin.ads.readers.days import Period
from keykin.ads.readers.tables import Options
from keykin.ads.store.performance import Totals, read_totals

ADS = "Campaign,Ad group,Keyword\nTea,Green,sencha\nTea,Green,tea\nTea,Dark,oolong\nTea,Dark,tea\n"
GREEN, DARK = ("Tea / Green", "sencha"), ("Tea / Dark", "oolong")


def plain(*rows, more=""):
    return f"Ad ID,Keyword,Impressions,Clicks{more}\n" + "".join(f"{row}\n" for row in rows)


def may(first, last):
    return Period(date(2026, 5, first), date(2026, 5, last))


def test_a_german_report_adds_its_devices_and_match_types(load):
    report = """\
Keyword-Bericht
1. Mai 2026 - 31. Mai 2026
Gerät;Keyword;Kampagne;Anzeigengruppe;Impr.;Impr. (oberste Pos.) %;Klicks;Kosten
Computer;[sencha];Tea;Green;5.981;12,5 %;1.002;1.204,50
Tablets;sencha;Tea;Green;19; --; --;0,25
Computer;Gesamt: Konto;;;6.000;;1.002;1.204,75
"""
    load("ads", ADS)
    assert load("performance", report).counts == {"impressions": 6000, "clicks": 1002, "unmatched": 0}
    assert list(read_totals(load.store)) == [
        Totals("acme", *GREEN, 6000, 1002, 1204.75, None, None, "", date(2026, 5, 1), date(2026, 5, 31), 31)
    ]
    assert load.periods() == [may(1, 31)]


def test_a_microsoft_report_has_its_own_title_names_and_footer(load):
    report = """\
"Report Name: Keywords"
"Report Time: 5/1/2026,5/7/2026"
"Report Aggregation: Summary"

"AccountName","CampaignName","AdGroupName","AdId","Keyword","Impressions","Clicks","Spend"
"Shop","Tea","Green","91","sencha","1,200","3","1.50"
"Shop","Tea","Green","92","sencha","5","0","0.00"

"©2026 Microsoft Corporation. All rights reserved. "
"""
    assert not load("ads", report).skipped
    load("performance", report)
    assert [(*row[:6], row.days) for row in read_totals(load.store)] == [("acme", *GREEN, 1205, 3, 1.5, 7)]
    assert load.periods() == [may(1, 7)]


def test_a_bulk_sheet_counts_only_its_keywords_and_keeps_its_decimals(load):
    rows = [
        ["Entity", "Campaign Name (Informational only)", "Ad Group Name", "Keyword Text", "Impressions", "Spend"],
        ["Ad Group", "Tea", "Green", "", 40, 9.0],
        ["Keyword", "Tea", "Green", "sencha", 30, 1.234],
        ["Negative Keyword", "Tea", "Green", "free", 0, 0],
    ]
    load("ads", ADS)
    load("performance", {"Campaigns": rows}, options=Options(decimal=","))
    assert [(row.keyword, row.impressions, row.cost) for row in read_totals(load.store)] == [("sencha", 30, 1.234)]


def test_rows_match_by_id_then_by_the_one_ad_with_their_keyword(load):
    load("ads", ADS)
    rows = "Tea / Green,tea,1,0", "gone,oolong,20,2", "gone,tea,300,0", ",chai,4000,0", "Tea / Dark,tea,many,0"
    summary = load("performance", plain(*rows), "Campaign,Ad group,Keyword,Impr.\nCoffee,Beans,sencha,9\n")
    assert load.impressions() == {("Tea / Green", "tea"): 1, DARK: 20}
    assert summary.counts == {"impressions": 21, "clicks": 2, "unmatched": 3}
    assert summary.unmatched.causes == {"several ads have its keyword": 1, "no ad fits": 2}
    assert "line 6" in summary.skipped.examples[0]


def test_a_period_replaces_those_in_it_and_is_refused_where_it_cuts_one(load_on_any):
    load = load_on_any
    load("ads", ADS)
    for period in may(1, 10), may(1, 10), may(11, 20):
        load("performance", plain("Tea / Green,sencha,10,1", "Tea / Green,tea,1,0"), period=period)
    assert load.impressions()[GREEN] == 20
    refusal = load.refusal("performance", plain("Tea / Green,sencha,7,1"), period=may(1, 15))
    assert "2026-05-11 to 2026-05-20" in refusal
    assert load.impressions()[GREEN] == 20
    load("performance", plain("Tea / Green,sencha,25,1"))
    assert load.impressions() == {GREEN: 25}
    assert "all time" in load.refusal("performance", plain("Tea / Green,sencha,7,1"), period=may(1, 15))
    load("performance", plain("Tea / Green,sencha,7,1"), period=may(1, 15), replace=True)
    assert load.impressions() == {GREEN: 7}


def test_other_advertisers_ads_and_levels_keep_their_periods(load_on_any):
    load = load_on_any
    for advertiser, period in ("acme", may(1, 10)), ("rival", may(5, 15)):
        load("ads", ADS, advertiser=advertiser)
        load("performance", plain("Tea / Green,sencha,10,1"), advertiser=advertiser, period=period)
    load("performance", plain("Tea / Dark,oolong,3,0"))
    load("performance", "Campaign,Ad group,Impressions,Clicks\nTea,Green,50,2\n")
    assert load.impressions() == {GREEN: 10, DARK: 3, ("Tea / Green", ""): 50}
    assert load.impressions("rival") == {GREEN: 10}


def test_the_day_column_gives_the_period(load):
    load("ads", ADS)
    load("performance", plain(*(f"Tea / Green,sencha,1,0,2026-05-0{day}" for day in (1, 2, 3)), more=",Day"))
    unclear = plain("Tea / Green,sencha,10,0,03/05/2026", "Tea / Green,sencha,100,0,04/05/2026", more=",Day")
    assert "--day-first" in load.refusal("performance", unclear)
    assert "Leave out --from" in load.refusal("performance", unclear, period=may(1, 3), options=Options(day_first=True))
    assert "2026-05-01" in load.refusal("performance", unclear, options=Options(day_first=True))
    assert load.impressions() == {GREEN: 3}
    load("performance", unclear, options=Options(day_first=True), replace=True)
    assert load.impressions() == {GREEN: 112}


def test_files_of_one_command_never_count_twice(load):
    load("ads", ADS)
    sencha, tea = plain("Tea / Green,sencha,10,1"), plain("Tea / Green,tea,5,0")
    one_day = plain("Tea / Green,sencha,4,1,2026-05-01", "Tea / Dark,oolong,2,0,2026-05-01", more=",Day")
    assert load("performance", sencha, tea, sencha, one_day).counts["impressions"] == 17
    assert load.impressions() == {GREEN: 10, ("Tea / Green", "tea"): 5, DARK: 2}


def test_what_cannot_be_read_is_refused(load):
    assert "no impressions" in load.refusal("performance", ADS)
    assert "no usable row" in load.refusal("performance", plain("a,tea,lots,0"))
    assert "--decimal" in load.refusal("performance", "Ad ID;Keyword;Impressions;Cost\na;tea;1;1.234\n")
    assert "import queries" in load.refusal("performance", "Search term,Keyword,Ad group,Impr.\nt,tea,Green,1\n")


def test_a_tag_is_a_day_only_in_german(load):
    load("ads", ADS)
    load("performance", plain("Tea / Green,sencha,5,1,spring", more=",Tag"))
    load("performance", "Tag;Keyword;Impressionen;Klicks\n04.05.26;oolong;3;0\n")
    assert [first for first, _ in load.periods()] == [date(2026, 5, 4), date.min]
