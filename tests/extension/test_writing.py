"""`keykin extension`, and the data that ships in it."""

import json
import re
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from keykin.cli import keykin
from keykin.core.settings import EXTENSION

BACKEND = ["--backend", "https://keykin.example.com/api/"]


def run(*arguments):
    return CliRunner().invoke(keykin, ["extension", *map(str, arguments)])


def read(path):
    return json.loads(path.read_text())


def test_it_asks_for_the_backend_and_the_sites_alone(tmp_path):
    sites = ["--site", "HTTPS://Ads.Example.com:443/new?x", "http://[::1]:81", "--site", "https://anúncios.example"]
    assert run(tmp_path, *BACKEND, *sites, "--token", "secret\n").exit_code == 0
    origins = ["https://ads.example.com", "https://xn--anncios-71a.example", "http://[::1]:81"]
    manifest = read(tmp_path / "manifest.json")
    assert manifest["content_scripts"][0]["matches"] == [f"{origin}/*" for origin in origins]
    assert manifest["host_permissions"] == [f"{origin}/*" for origin in ["https://keykin.example.com", *origins]]
    assert read(tmp_path / "config.json") == {"backend": BACKEND[1][:-1], "sites": origins, "token": "secret"}
    assert (tmp_path / "config.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--backend", "localhost:8000"], "is not an address"),
        (["--site", "https://*.example.com"], "is not an address"),
        (["--site", "<all_urls>"], "is not an address"),
        (["--site", "https://example.com:port"], "is not an address"),
        (["--version", "1.02"], "is not one to four numbers"),
        (["--version", "70000"], "is not one to four numbers"),
        (["--firefox-id", "keykin"], "is not like keykin@example.com"),
        (["--token", ""], "token is empty"),
        (["https://example.com"], "Sites follow --site"),
    ],
)
def test_a_mistake_writes_nothing(tmp_path, arguments, message):
    result = run(tmp_path / "new", *arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert not (tmp_path / "new").exists()


def test_it_replaces_an_earlier_copy_but_no_other_folder(tmp_path):
    assert "does not look like a token" in run(tmp_path / "copy", *BACKEND, "--token", "old").stderr
    assert run(tmp_path / "copy", *BACKEND).exit_code == 0
    assert read(tmp_path / "copy/config.json")["token"] is None
    assert "holds other files" in run(tmp_path, *BACKEND).stderr


def test_a_store_zip_never_holds_a_token(tmp_path):
    assert "cannot hold --token" in run(tmp_path / "store.zip", "--token", "secret").stderr
    assert run(tmp_path / "store.zip").exit_code == 0
    with ZipFile(tmp_path / "store.zip") as archive:
        manifest = json.loads(archive.read("manifest.json"))
        assert set(manifest["icons"].values()) <= set(archive.namelist())
    assert manifest["host_permissions"] == []


def test_a_store_zip_has_the_operators_id_version_and_privacy_statement(tmp_path):
    def manifest(*arguments):
        assert run(tmp_path / "store.zip", *BACKEND, "--contact", "privacy@example.com", *arguments).exit_code == 0
        with ZipFile(tmp_path / "store.zip") as archive:
            return json.loads(archive.read("manifest.json"))

    assert manifest("--firefox")["browser_specific_settings"]["gecko"]["id"] == "keykin@keykin.example.com"
    statement = tmp_path / "store-privacy.md"
    for fact in BACKEND[1][:-1], "privacy@example.com", *manifest()["permissions"]:
        assert fact in statement.read_text()

    statement.write_text("Our lawyer's version")
    own = manifest("--firefox-id", "ideas@example.com", "--version", "3.1")
    assert (own["browser_specific_settings"]["gecko"]["id"], own["version"]) == ("ideas@example.com", "3.1")
    assert statement.read_text() == "Our lawyer's version"
    assert "an id of your own" in run(tmp_path / "other.zip", "--firefox").stderr


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        ({"name": "Ours"}, "`field`"),
        ({"name": "Ours", "field": "#k", "seperators": ","}, "seperators"),
        ({"name": "Ours", "field": "#k", "saved": {}}, "`address` or `selector`"),
        ({"name": "Ours", "field": "#k", "id_in_address": "("}, "not a regular expression"),
    ],
)
def test_a_faulty_profile_is_refused(tmp_path, profile, message):
    (tmp_path / "ours.json").write_text(json.dumps(profile))
    assert message in run(tmp_path / "new", "--profile", tmp_path / "ours.json").stderr


def test_an_operators_profile_comes_first(tmp_path):
    (tmp_path / "ours.json").write_text('{"name": "Ours", "field": "#k"}', "utf-8-sig")
    assert run(tmp_path / "new", "--profile", tmp_path / "ours.json").exit_code == 0
    names = [profile["name"] for profile in read(tmp_path / "new/editors/profiles.json")]
    assert names == ["Ours", "Amazon Ads", "Keykin demo editor", "EthicalAds", "Google Ads", "Revive Adserver"]


def test_both_languages_have_every_message_with_the_same_blanks():
    english, portuguese = (
        {name: sorted(re.findall(r"\$\d", entry["message"])) for name, entry in read(path / "messages.json").items()}
        for path in (EXTENSION / "_locales/en", EXTENSION / "_locales/pt_BR")
    )
    assert english == portuguese
    used = {name for path in EXTENSION.rglob("*.js") for name in re.findall(r'\bt\("(\w+)"', path.read_text())}
    assert used <= set(english)
