import csv
import json

import pytest
from click.testing import CliRunner

from keykin.cli import keykin as command
from support.markets import store_ads
from support.search_service import shop_pages, store_documents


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
