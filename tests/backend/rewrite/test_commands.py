import csv
import json

import pytest
from click.testing import CliRunner

from keykin.cli import keykin as command
from support.markets import store_ads
from support.search_service import Reply, search_service, searxng_reply, shop_pages, store_documents


@pytest.fixture
def run(backend, tmp_path, monkeypatch):
    store_documents(backend, shop_pages())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KEYKIN_HOME", str(backend.settings.home))
    return lambda *arguments, **options: CliRunner().invoke(command, ["rewrite", *arguments], **options)


def test_keywords_are_answered_in_a_table(run):
    table = run("35fcread20bk", "zz-9999").stdout
    assert "memory card reader" in table
    assert "found nothing" in table


def test_a_batch_answers_every_line_in_order(run, tmp_path):
    lines = '{"keyword": "zz-9999"}\nnot json\n{"keyword": ""}\n{"keyword": "35fcread20bk"}\n'
    (tmp_path / "batch.jsonl").write_text(lines)
    done = run("--batch", "batch.jsonl", "--method", "paper")
    unknown, broken, empty, known = map(json.loads, done.stdout.splitlines())
    assert unknown == {"rewrites": [], "reason": "The search found nothing for this keyword."}
    assert "Line 2" in broken["reason"]
    assert "is empty" in empty["reason"]
    assert known["rewrites"][0]["keyword"] == "memory card reader"


def test_rare_keywords_go_to_a_file_for_the_editor(run, backend, tmp_path):
    store_ads(
        backend, [{"id": "=1+1 / Readers", "advertiser": "default", "keywords": ["35fcread20bk", "paris pc repair"]}]
    )
    done = run("--rare")
    assert "no performance data" in done.stderr
    assert "paris pc repair" in done.stdout
    assert list(csv.reader((tmp_path / "keykin-rewrites.csv").read_text("utf-8-sig").splitlines())) == [
        ["Campaign", "Ad Group", "Keyword", "Criterion Type", "Status"],
        ["'=1+1", "Readers", "memory card reader", "Phrase", "Paused"],
    ]


@pytest.mark.parametrize("status", [400, 401])
@pytest.mark.parametrize("mode", [["--rare", "--json"], ["--batch", "batch.jsonl"]])
def test_one_failed_keyword_does_not_end_a_batch(run, backend, tmp_path, monkeypatch, mode, status):
    monkeypatch.setattr("keykin.outside.client._REST_SECONDS", 0.3)
    monkeypatch.setattr("keykin.rewrite.rare._REST_SECONDS", 0.31)
    keywords = ["zz-9999", "kt-17gl"]
    store_ads(backend, [{"id": "Home / Parts", "advertiser": "default", "keywords": keywords}])
    (tmp_path / "batch.jsonl").write_text("".join(json.dumps({"keyword": keyword}) + "\n" for keyword in keywords))
    with search_service(Reply(b"", status), searxng_reply(shop_pages("KT-17GL", "Electric Kettle"))) as server:
        web = {"KEYKIN_SEARCH_PROVIDER": "searxng", "KEYKIN_SEARCH_URL": server.url, "KEYKIN_SEARCH_RATE": "100"}
        done = run(*mode, env=web)
    failed, answered = map(json.loads, done.stdout.splitlines())
    assert (str(status) in failed["reason"], answered["rewrites"][0]["keyword"]) == (True, "electric kettle")
    assert (done.exit_code, "Failed: 1 of 2" in done.stderr) == (0, True)
    assert "--batch" in mode or "electric kettle" in (tmp_path / "keykin-rewrites.csv").read_text("utf-8-sig")


def test_with_nothing_to_rewrite_from_the_rare_keywords_are_still_named(keykin):
    keykin.run("import", "ads", keykin.file("ads.jsonl", [{"id": "a", "keywords": ["emdr therapy for teens"]}]))
    done = keykin.attempt("rewrite", "--rare")
    assert (done.returncode, "emdr therapy for teens" in done.stdout, "no documents" in done.stderr) == (1, True, True)


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ([], {}, "Give keywords"),
        (["a", "--rare"], {}, "Give keywords"),
        (["--rare", "--output", "nowhere/new.csv"], {}, "no folder"),
        (["35fcread20bk"], {"KEYKIN_REWRITE_ENCODER": "./nowhere"}, "Cannot load the sentence encoder"),
        (["35fcread20bk"], {"KEYKIN_SEARCH_PROVIDER": "bing"}, "KEYKIN_SEARCH_PROVIDER"),
    ],
)
def test_a_mistake_gets_one_clear_message(run, arguments, settings, message):
    done = run(*arguments, env=settings)
    assert done.exit_code != 0
    assert message in done.stderr
