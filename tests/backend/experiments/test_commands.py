"""`keykin experiment` and `keykin report`, in every format."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from keykin.access.grants import create_token
from keykin.ads.store.ads import read_ads
from keykin.cli import keykin as command
from keykin.experiments.report import make_report
from keykin.experiments.views.page import report_body, stylesheet
from keykin.ops.demo.loading import simulate
from support.markets import build_market
from support.product import Session

HOSTILE = '=<img src=x onerror="alert(1)">'


@pytest.fixture
def run(backend):
    def invoke(*arguments, succeeds=True):
        result = CliRunner().invoke(
            command, arguments, env={"KEYKIN_HOME": str(backend.settings.home)}, catch_exceptions=False
        )
        assert (result.exit_code == 0) == succeeds, result.output
        return result.stdout if succeeds else result.stderr

    return invoke


def test_from_real_rounds_and_an_imported_file_to_the_report(backend, client, keykin, run, tmp_path):
    build_market(backend, methods=["synonyms"])
    run("experiment", "start", "spring", "synonyms=100%")
    session = Session(client, create_token(backend.store, "advertiser", "ann"))
    session.log("typed", "trainers")
    taken = session.round("trainers")["suggestions"][1]["keyword"]
    session.log("accepted", taken, 1, 2)
    session.publish("trainers", taken, id="ad-1")
    figures = tmp_path / "figures.csv"
    figures.write_text(f"Ad ID,Keyword,Impressions,Clicks\nad-1,{taken},200,5\nad-1,trainers,900,1\n")
    for _ in range(2):
        run("import", "performance", str(figures), "--advertiser", "ann")
    run("experiment", "stop")

    (report,) = keykin.lines("report", "--json")
    found = report["methods"]["synonyms"]["max75"]
    assert [found[key] for key in ("ads", "rank", "suggestion_ratio", "ad_prints", "ctr")] == [1, 2, 0.5, 200, 0.025]
    assert "salt" not in json.dumps(report) + run("experiment", "list", "--json")
    assert re.search(r"spring +synonyms 100%", run("experiment", "list"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("experiment start spring blend", "with its weight"),
        ("experiment start spring blend=half", "must be a number"),
        ("experiment start spring blend=1 blend=2", "given twice"),
        ("report autumn", "no experiment 'autumn'"),
        ("report autumn --outside", "not both"),
        ("report --json --csv", "Choose one"),
    ],
)
def test_a_mistake_gets_one_clear_message(run, arguments, message):
    assert message in run(*arguments.split(), succeeds=False)


def test_a_split_by_advertiser_cannot_be_clustered_by_ad(run):
    run("experiment", "start", "spring", "blend=1", "legacy=1", "--by-advertiser")
    assert "split by advertiser" in run("report", "--cluster", "ad", succeeds=False)


@pytest.mark.parametrize("options", [[], ["--json"], ["--csv"], ["--html"]])
def test_every_format_copes_with_little_or_no_traffic(run, editors, options):
    assert "too early" in run("report", *options)
    run("experiment", "start", "spring", "blend=1", "legacy=1")
    editors.open().show("a").accept("a").publish("a")
    output = run("report", *options)
    assert "too early" in output
    assert not re.search(r"\b(nan|inf|None)\b", output)


def test_simulated_traffic_is_labelled_in_every_format_and_never_mined(backend, run):
    simulate(backend)
    assert list(read_ads(backend.store)) == []
    report = json.loads(run("report", "--json"))
    assert (report["simulated"], report["verdict"]["leader"]) == (True, "blend")
    assert report["rewrites"]["first_impression_ads"] > 0

    assert "include simulated ones" in run("report", "--outside")

    text, page = run("report"), run("report", "--html")
    for output in text, page:
        for expected in "Simulated traffic", "blend leads.", "Table 4, winsorised", "Figure 3", "Projection", "RPM":
            assert expected in output
    assert page.count("<svg") == 6
    assert not re.search(r"<script|<link|src=|href=|url\(|@import", page)

    rows = list(csv.DictReader(io.StringIO(run("report", "--csv").removeprefix("\ufeff"))))
    assert {row["simulated"] for row in rows} == {"yes"}
    listed = {(row["column"], row["scenario"], row["measure"]): row["value"] for row in rows}
    for method, scenarios in report["methods"].items():
        for scenario, measures in scenarios.items():
            assert {key: float(listed[method, scenario, key]) for key in measures} == measures


def test_the_body_is_well_formed_and_needs_no_inline_style(any_backend):
    simulate(any_backend, sessions=150)
    body = ElementTree.fromstring(re.sub(r"<details open>", "<details>", report_body(make_report(any_backend.store))))
    assert not [element for element in body.iter() if element.tag in ("style", "script") or "style" in element.attrib]
    assert ".kk-report" in stylesheet()


def test_users_text_stays_text(run, editors):
    run("experiment", "start", HOSTILE, "blend=1")
    editors.open().show(keywords=[HOSTILE, "red \x1b[31m"])
    assert "<img" not in run("report", "--html")
    assert "\x1b" not in run("report")
    cells = [cell for row in csv.reader(io.StringIO(run("report", "--csv"))) for cell in row if "img" in cell]
    assert set(cells) == {f"'{HOSTILE}"}
