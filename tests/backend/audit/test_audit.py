import json
from datetime import date

import numpy as np
import pytest
from click.testing import CliRunner

from keykin.ads.store.ads import changing, save_list
from keykin.audit import TITLES, audit
from keykin.cli import keykin as command
from support.accounts import store_campaign, store_keyword_figures, store_terms
from support.markets import store_ads
from support.search_service import shop_pages, store_documents

CPR = "Courses / CPR"
ORDINARY = [(CPR, f"cpr classes in town{number}", 400, 40, 80.0, 4) for number in range(20)]
FREE = [(CPR, f"free cpr {what}", 500, 50, 100.0, 0) for what in ("video", "poster", "quiz", "booklet", "app")]


def ad(ad_id, *keywords, **more):
    return {"id": ad_id, "advertiser": "acme", "keywords": list(keywords), **more}


def keywords(rows):
    return [row.keyword for row in rows]


def changes(rows):
    return [(c.action, c.ad_group.as_id(), c.keyword, c.match) for row in rows for c in row.changes]


def test_a_converting_term_is_added_and_an_excluded_one_is_only_a_fact(any_backend):
    store_ads(any_backend, [ad(CPR, "cpr classes")])
    store_terms(any_backend, (CPR, "cpr classes free online", 9000, 300, 450.0, 0), state="excluded")
    store_terms(any_backend, (CPR, "cpr classes for daycare staff", 90, 15, 20.0, 8), currency="USD")
    store_terms(any_backend, (CPR, "a rival's term", 90, 15, 20.0, 9), advertiser="rival")
    found = audit(any_backend, "acme")
    assert changes(found.add) == [("add_keyword", CPR, "cpr classes for daycare staff", "exact")]
    assert found.add[0].evidence == "90 impressions, 15 clicks, cost 20.00 USD, 8 conversions."
    assert (found.exclude, keywords(found.costly)) == ([], ["cpr classes free online"])
    assert "already excluded" in found.costly[0].evidence


def test_only_what_is_new_and_could_serve_is_added(backend):
    store_campaign(backend, "Old", status="paused")
    own = ad(CPR, "cpr class", "aed class", statuses={"aed class": "removed"}, negatives=['"first aid"'])
    store_ads(backend, [own, ad("Old / CPR", "cpr"), ad("Courses / Paused", "bls", status="paused")])
    old = ["cpr classes", "aed class", "first-aid course"]
    store_terms(backend, *((CPR, text, 50, 5, 5.0, 1) for text in [*old, "cpr renewal"]))
    store_terms(backend, ("Old / CPR", "cpr renewal", 50, 5, 5.0, 3), ("Courses / Paused", "bls exam", 50, 5, 5.0, 1))
    store_terms(backend, (CPR, "cpr today", 50, 5, 5.0, 1), state="added")
    assert changes(audit(backend, "acme").add) == [("add_keyword", CPR, "cpr renewal", "exact")]


def test_a_long_record_leads_a_lucky_click_and_a_poor_record_earns_nothing(backend):
    store_terms(backend, *ORDINARY, (CPR, "lucky", 1, 1, 1.0, 1), (CPR, "proven", 300, 30, 9.0, 9))
    store_terms(backend, (CPR, "poor", 9000, 400, 900.0, 1))
    added = keywords(audit(backend, "acme").add)
    assert (added[0], added[-1], "poor" in added) == ("proven", "lucky", False)


def test_without_conversions_clicks_decide_and_no_negative_is_proposed(backend):
    store_terms(backend, (CPR, "clicked", 50, 9, 9.0), (CPR, "ignored", 900, 4, 500.0), (CPR, "once", 1, 1, 1.0))
    found = audit(backend, "acme")
    assert keywords(found.add) == ["clicked"]
    assert {"exclude", "costly"} <= {missing.list for missing in found.missing}


def test_a_word_that_wastes_in_many_terms_is_one_negative_and_a_single_term_is_exact(backend):
    store_terms(backend, *ORDINARY, *FREE, (CPR, "cpr song lyrics", 3000, 300, 600.0, 0))
    found = audit(backend, "acme").exclude
    assert changes(found) == [
        ("add_negative", "Courses", "free cpr", "phrase"),
        ("add_negative", "Courses", "cpr song lyrics", "exact"),
    ]
    assert (found[0].search_terms, found[0].results.cost) == (5, 500)


@pytest.mark.parametrize("protected", ["keyword", "converting term", "already excluded"])
def test_no_negative_blocks_a_keyword_or_a_converting_term_or_repeats_one(backend, protected):
    store_terms(backend, *ORDINARY, *FREE)
    if protected == "keyword":
        store_ads(backend, [ad("Other / Gifts", "stress–free cpr", statuses={"stress–free cpr": "paused"})])
    elif protected == "converting term":
        store_terms(backend, ("Other / Gifts", "hassle-free cpr", 1, 0, 0.0, 0.5))
    else:
        store_campaign(backend, "Courses", ["free"])
    assert audit(backend, "acme").exclude == []


def test_a_report_without_conversions_is_no_evidence_of_waste(backend):
    store_terms(backend, *ORDINARY)
    store_terms(backend, *(row[:5] for row in FREE), period=(date(2020, 1, 1), date(2020, 1, 31)))
    found = audit(backend, "acme")
    assert found.exclude == found.costly == []


def test_costs_in_two_currencies_are_not_added_up(backend):
    store_terms(backend, *ORDINARY, currency="JPY")
    store_terms(backend, *FREE, currency="EUR")
    found = audit(backend, "acme")
    assert found.exclude[0].results.cost is None
    assert any("one currency" in missing.report for missing in found.missing)


def simulated_terms(seed, bad_word=None):
    """Campaigns convert at different rates, and no word matters unless it is the `bad_word`."""
    random, size = np.random.default_rng(seed), 1500
    texts = [" ".join(f"w{word}" for word in words) for words in random.zipf(1.3, (size, 3)) % 400]
    campaigns, clicks = random.integers(3, size=size), random.zipf(1.8, size).clip(max=300)
    rates = np.array([0.01, 0.04, 0.15])[campaigns] * [bad_word not in text.split() for text in texts]
    figures = clicks * 20, clicks, clicks * random.lognormal(0, 0.5, size), random.binomial(clicks, rates)
    return zip((f"c{campaign} / g" for campaign in campaigns), texts, *(f.tolist() for f in figures), strict=True)


def test_where_no_word_is_worse_under_5_percent_of_accounts_get_a_negative(backend):
    accounts = [str(seed) for seed in range(100)]
    for name in accounts:
        store_terms(backend, *simulated_terms(int(name)), advertiser=name)
    assert sum(bool(audit(backend, name).exclude) for name in accounts) < 5


def test_a_planted_word_is_found_among_hundreds(backend):
    store_terms(backend, *simulated_terms(0, bad_word="w3"))
    assert keywords(audit(backend, "acme").exclude) == ["w3"]


def test_duplicates_are_live_unblocked_copies_with_one_match_type(backend):
    exact = {"match_types": {"cpr": ["exact"]}}
    store_campaign(backend, "Bing", platform="microsoft")
    store_campaign(backend, "A", platform="google")
    store_campaign(backend, "B", platform="google")
    competing = [ad(name, "cpr", **exact) for name in ("A / Worse", "A / Best", "A / Clicked", "B / Elsewhere")]
    apart = [
        ad("A / Phrase", "cpr", match_types={"cpr": ["phrase"]}),
        ad("A / Paused", "cpr", statuses={"cpr": "paused"}, **exact),
        ad("A / Blocked", "cpr", negatives=["cpr"], **exact),
        ad("Bing / CPR", "cpr", **exact),
    ]
    store_ads(backend, competing + apart)
    assert changes(audit(backend, "acme").duplicates) == []
    store_keyword_figures(backend, ("A / Worse", "cpr", 90, 0, 0.0, 0), ("A / Best", "cpr", 80, 8, 9.0, 2))
    store_keyword_figures(backend, ("A / Clicked", "cpr", 900, 12, 9.0, 0))
    (found,) = audit(backend, "acme").duplicates
    assert (found.ads[0], len(found.ads)) == ("A / Best", 4)
    assert changes([found]) == [("pause_keyword", "A / Worse", "cpr", "exact")]


def test_a_blocked_keyword_names_each_negative_and_where_it_is(backend):
    store_campaign(backend, "Courses", ["online", '"cpr online"'], lists=["Shared"])
    with changing(backend.store) as connection:
        save_list(connection, "acme", "Shared", ["jobs"])
        save_list(connection, "acme", "Unused", ["cpr"])
    texts = "cpr online", "cpr jobs", "cpr t-shirt", "cpr", "cpr job"
    store_ads(backend, [ad(CPR, *texts, negatives=['"t shirt"', "[cpr]"], match_types={"cpr": ["broad"]})])
    found = audit(backend, "acme").blocked
    assert [(row.keyword, row.negative, row.level) for row in found] == [
        ("cpr online", "online", "campaign"),
        ("cpr online", '"cpr online"', "campaign"),
        ("cpr t-shirt", '"t shirt"', "ad group"),
        ("cpr jobs", "jobs", "list"),
        ("cpr", "[cpr]", "ad group"),
    ]
    assert changes(found) == [
        ("remove_negative", "Courses", "online", "broad"),
        ("remove_negative", "Courses", "cpr online", "phrase"),
        ("remove_negative", CPR, "t shirt", "phrase"),
    ]


def test_silent_keywords_get_a_rewrite_from_the_account_or_its_documents(backend):
    texts = "cpr classes", "bls renewal", "cpr class prices in denver", "35fcread20bk", "zz-9999"
    store_ads(backend, [ad(CPR, *texts), ad("Courses / Unreported", "aed class")])
    store_keyword_figures(backend, (CPR, "cpr classes", 50, 1))
    store_terms(backend, (CPR, "bls renewal", 101, 0), (CPR, "denver cpr class cost", 30, 0))
    store_documents(backend, shop_pages())
    found = audit(backend, "acme")
    assert [(row.keyword, row.rewrite) for row in found.silent] == [
        ("cpr class prices in denver", "denver cpr class cost"),
        ("35fcread20bk", "memory card reader"),
        ("zz-9999", None),
    ]
    assert len(changes(found.silent)) == 2
    assert "no keyword report covers them: 1" in found.notes[0]


@pytest.fixture
def run(backend, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KEYKIN_HOME", str(backend.settings.home))
    return lambda *arguments, **options: CliRunner().invoke(command, ["audit", "--as", "acme", *arguments], **options)


def test_an_empty_account_is_told_what_to_import(run):
    assert {missing["list"] for missing in json.loads(run("--json").stdout)["missing"]} == set(TITLES)
    assert "keykin import queries FILE" in run().stdout


def test_the_command_prints_evidence_and_writes_the_accounts_own_file(run, backend, tmp_path):
    store_campaign(backend, "Courses", ['"online"'], platform="microsoft")
    store_ads(backend, [ad(CPR, "cpr online")])
    store_terms(backend, *ORDINARY, *FREE)
    done = run("--output", "changes.csv", "--rows", "2")
    assert "Search terms to add as keywords: 2 of 20" in done.stdout
    assert "Remove negative “online” in Courses" in done.stderr
    lines = (tmp_path / "changes.csv").read_text("utf-8-sig").splitlines()
    assert (len(lines), lines[-1]) == (23, "Campaign Negative Keyword,Active,,Courses,,free cpr,Phrase,")


def test_the_audit_goes_on_without_the_encoder(run, backend):
    store_ads(backend, [ad(CPR, "35fcread20bk")])
    store_keyword_figures(backend, (CPR, "35fcread20bk", 0, 0))
    store_documents(backend, shop_pages())
    done = run(env={"KEYKIN_REWRITE_ENCODER": "./nowhere"})
    assert (done.exit_code, "35fcread20bk" in done.stdout, "without rewrites" in done.stderr) == (0, True, True)
