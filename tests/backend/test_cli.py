import csv
import subprocess
import sys

import click
import pytest

from keykin.cli import keykin as root
from keykin.core.commands import printable
from support.markets import SECRET, small_market


def all_commands(command=root, path="keykin"):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from all_commands(command.get_command(context, name), f"{path} {name}")


@pytest.mark.parametrize(
    ("path", "command"), list(all_commands()), ids=lambda value: value if isinstance(value, str) else ""
)
def test_every_help_has_an_example_of_its_command(path, command):
    assert path in command.get_help(click.Context(command)).partition("Example")[2]


def test_help_loads_nothing_heavy():
    program = "import sys, keykin.cli; print({'numpy', 'sqlalchemy', 'flask', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_an_empty_home_says_what_to_do_next(keykin):
    assert "best shoes" in keykin.run("suggest", "shoes")
    assert "No model yet" in keykin.run("doctor")
    assert "no ads yet" in keykin.attempt("build").stderr
    assert len(keykin.lines("suggest", "shoes", "--json")[0]["suggestions"]) >= 10
    assert "keykin import ads" in keykin.run("doctor")
    assert "keykin build" in keykin.attempt("import", "ads", keykin.file("ads.jsonl", small_market())).stderr
    assert "added since the last build: 73" in keykin.run("doctor")


def test_build_says_when_the_privacy_rule_leaves_nothing_to_share(keykin):
    keykin.run("import", "ads", keykin.file("ads.jsonl", [ad | {"advertiser": "default"} for ad in small_market()]))
    assert "Nothing can be shared" in keykin.attempt("build", "--only", "synonyms").stderr
    assert SECRET in keykin.run("suggest", "trainers")
    assert keykin.run("suggest", "trainers", "--as", "newcomer") == ""
    assert "built without blend" in keykin.refusal("suggest", "trainers", "--method", "blend")


def test_the_block_list_reaches_suggestions(keykin):
    keykin.load(small_market(), "--only", "synonyms")
    keykin.run("block", "add", "Shoes")
    assert keykin.run("block", "list") == "shoes\n"
    [answer] = keykin.lines("suggest", "trainers", "--json")
    assert {row["keyword"] for row in answer["suggestions"]} == {"sneakers", "shoe shop"}


def test_an_argument_that_is_not_text_is_refused(keykin):
    assert "not valid UTF-8" in keykin.refusal("suggest", "caf\udce9")


def test_an_error_does_not_pass_on_a_files_escape_codes(keykin, tmp_path):
    (file := tmp_path / "ads.csv").write_text("Campaign,\x1b]0;title\x07\nTea,x\n")
    assert "Campaign, \ufffd]0;title\ufffd" in keykin.refusal("import", "ads", file)


def test_a_table_keeps_the_joiners_that_persian_is_spelled_with():
    assert printable("کفش\u200cها\u202e") == "کفش\u200cها\ufffd"


def test_rewriting_with_no_documents_leaves_an_earlier_file_alone(keykin, tmp_path):
    keykin.run("import", "ads", keykin.file("ads.jsonl", [{"id": "1", "keywords": ["35fcread20bk"]}]))
    (earlier := tmp_path / "rewrites.csv").write_text("earlier")
    assert "no documents" in keykin.refusal("rewrite", "--rare", "--output", earlier)
    assert earlier.read_text() == "earlier"


def test_a_backup_replaces_no_file_unasked_and_none_with_an_empty_home(keykin, tmp_path):
    (file := tmp_path / "monday.zip").write_bytes(b"earlier")
    assert "holds nothing" in keykin.refusal("backup", file, "--yes")
    keykin.run("block", "add", "casino")
    assert "--yes" in keykin.attempt("backup", file, input="").stderr
    assert file.read_bytes() == b"earlier"
    keykin.run("backup", file, "--yes")
    assert file.read_bytes().startswith(b"PK")


def test_suggest_points_out_an_unknown_advertiser_and_an_empty_request(keykin):
    keykin.load(small_market(), "--only", "synonyms")
    batch = keykin.file("batch.jsonl", [{"keywords": ["trainers"]}, {"keyword": "trainers"}])
    said = keykin.attempt("suggest", "--batch", batch, "--as", "shoes-0").stderr
    assert said == 'Line 2: it has no "keywords", "title", "description" or "url".\n'
    assert "newcomer" in keykin.attempt("suggest", "trainers", "--as", "shoes-O").stderr


def test_an_upload_file_holds_only_new_keywords_for_live_groups_each_once(keykin):
    def group(city, **more):
        frames = ["{} flights", "{} airfare", "fly to {}", "{} t-shirt"]
        return {"id": f"Trips / {city}", "keywords": [frame.format(city) for frame in frames], **more}

    ads = [group("paris"), group("athens"), group("lisbon", status="paused")]
    ads += [{"id": f"Trips / London {n}", "keywords": ["london flights"], "negatives": ["t shirt"]} for n in "12"]
    keykin.load(ads)
    rows = list(csv.DictReader(keykin.run("suggest", "--every-ad", "google").lstrip("\ufeff").splitlines()))
    written = [row["Keyword"] for row in rows]
    assert "london airfare" in written
    assert len(written) == len(set(written))
    assert not {"london t-shirt", *(keyword for ad in ads for keyword in ad["keywords"])} & set(written)
    assert "lisbon" not in {row["Ad Group"] for row in rows}
