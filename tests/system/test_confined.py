"""Keykin on a disk that is really full, and in folders that are really read-only. Each test has its own mounts."""

import json
import random
import re
import shlex
import subprocess
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

import keykin as package
from keykin.ops.demo.loading import simulate
from support.logs import let_pass
from support.markets import small_market
from support.product import COMMAND, Session, free_port, http_client

RELEASED = Path(__file__).parents[1] / "backend/core/released/e1e1ac1.zip"


@contextmanager
def mounted(keykin, *mounts):
    """Runs `keykin` among these mounts, and gives a shell that sees them too."""
    script = " && ".join([*(f"mount {mount}" for mount in mounts), "echo ready", "read _"])
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("This system does not let users make mounts of their own.")
        inside = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        keykin.command = [*inside, COMMAND]
        yield lambda line: subprocess.run([*inside, "sh", "-c", line], capture_output=True, text=True).stdout


def read_only(folder):
    return f"--bind -o ro {shlex.quote(str(folder))} {shlex.quote(str(folder))}"


class Disk:
    def __init__(self, shell, folder):
        self.shell, self.folder = shell, folder

    def fill(self):
        self.shell(f"cat /dev/zero >> {self.folder}/filler")
        assert self.free_megabytes() == 0

    def free_megabytes(self):
        return int(self.shell(f"df --output=avail -k {self.folder}").split()[1]) / 1024


@pytest.fixture
def disk(keykin):
    folder = keykin.folder / "disk"
    folder.mkdir()
    keykin.env["KEYKIN_HOME"] = str(folder / "home")
    with mounted(keykin, f"-t tmpfs -o size=150m tmpfs {folder}") as shell:
        yield Disk(shell, folder)


def words(chance, count):
    return [chance.randbytes(20).hex() for _ in range(count)]


@pytest.mark.parametrize("home", ["new", "released"])
def test_a_full_disk_lets_tokens_be_revoked_and_erasing_frees_more_than_the_reserve(keykin, disk, home):
    if home == "released":
        with zipfile.ZipFile(RELEASED) as backup:
            backup.extractall(keykin.folder / "released")
        disk.shell(f"cp -r {keykin.folder}/released {disk.folder}/home")
    chance = random.Random(0)
    ads = [
        {"id": str(n), "advertiser": "huge" if n % 9 else "small", "keywords": words(chance, 999)} for n in range(700)
    ]
    keykin.run("import", "ads", keykin.file("ads.jsonl", ads))
    pages = [{"url": f"https://huge.example/{n}", "title": " ".join(words(chance, 4))} for n in range(3000)]
    keykin.run("import", "documents", keykin.file("pages.jsonl", pages), "--advertiser", "huge")
    token = keykin.token("small")

    disk.fill()
    assert "is full" in keykin.attempt("doctor").stdout
    disk.fill()
    keykin.run("token", "revoke", token)
    disk.fill()
    assert keykin.lines("token", "list", "--json")[0][-1]["state"] == "revoked"
    disk.fill()
    keykin.run("erase", "huge", "--yes")
    assert disk.free_megabytes() > 20
    assert disk.shell(f"stat -c %s {disk.folder}/home/reserve").strip() == str(16 << 20)
    assert len(keykin.lines("export", "ads", "--advertiser", "small")) == 78
    assert disk.shell(f"grep -rlE '{pages[7]['title'][:40]}|{ads[1]['keywords'][0]}' {disk.folder}/home") == ""


def test_a_server_on_a_full_disk_drops_a_revoked_token_and_recovers_by_erasing(keykin, disk):
    keykin.load(small_market(), "--only", "synonyms")
    keykin.env["KEYKIN_BUILD_MINUTES"] = "0"
    chance, tokens = random.Random(0), [keykin.token(name) for name in ("acme", "leaked", "huge")]
    with keykin.serving() as server, http_client(base_url=server.url) as http:
        acme, leaked, huge = (Session(http, token) for token in tokens)
        for _ in range(30):
            huge.round(*words(chance, 2000))
        disk.fill()
        assert http.get("/health").json()["database"] == "full"
        keykin.run("token", "revoke", tokens[1])
        disk.fill()
        keykin.run("erase", "huge", "--yes")
        assert [session.post("rounds", keywords=["trainers"]).status_code for session in (leaked, huge)] == [401, 401]
        assert acme.round("trainers")["suggestions"]
        assert http.get("/health").json()["database"] == "ok"


def test_archiving_to_another_disk_makes_room_on_a_full_one(backend, keykin, disk):
    simulate(backend, 1000)
    let_pass(backend.store, days=2)
    backend.close()
    disk.shell(f"cp -r {backend.settings.home} {disk.folder}/home")
    keykin.run("token", "list")
    disk.fill()
    keykin.run("archive", keykin.folder / "old.zip", "--before", time.strftime("%Y-%m-%d", time.gmtime()), "--yes")
    assert disk.free_megabytes() > 1
    assert keykin.run("export", "events") == ""


def test_a_service_user_needs_no_writable_folder_but_the_home(keykin, encoder):
    # This user's folder holds the encoder, as that of an image would.
    encoder.encode(["ready"])
    cache = Path(keykin.env.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    keykin.env.pop("NUMBA_CACHE_DIR", None)
    with mounted(keykin, read_only(cache), read_only(Path(package.__file__).parent)):
        keykin.load(small_market())
        assert keykin.run("suggest", "trainers")
        findings = keykin.lines("doctor", "--json")[0]
        assert [findings[part]["state"] for part in ("files", "encoder")] == ["ok", "ok"]
        with keykin.serving() as server, http_client(base_url=server.url) as http:
            assert Session(http, keykin.token("acme")).round("trainers")["suggestions"]
    assert list(keykin.home.glob("cache/numba/*/*.nbi"))
    assert list(keykin.home.glob("cache/keykin/meanings-*"))


@pytest.mark.parametrize("part", [".", "traffic.db", "rate.counters"])
def test_a_read_only_home_gets_one_clear_error(keykin, part):
    keykin.token("acme")
    (keykin.home / "rate.counters").touch()
    with mounted(keykin, read_only(keykin.home / part)):
        for command in ["serve", "--port", free_port()], ["build"]:
            assert re.fullmatch(r"Error: Cannot write to .*KEYKIN_HOME.*\n", keykin.refusal(*command))
        doctor = keykin.attempt("doctor", "--json")
    assert doctor.returncode == 1
    assert str(keykin.home / part) in json.loads(doctor.stdout)["set-up"]["message"]


def test_doctor_notes_a_missing_encoder_and_model_without_failing(keykin):
    keykin.env["KEYKIN_REWRITE_ENCODER"] = str(keykin.folder)
    findings = keykin.lines("doctor", "--json")[0]
    assert [findings[part]["state"] for part in ("model", "encoder")] == ["note", "note"]
    assert "suggestions work less well" in findings["encoder"]["message"]
