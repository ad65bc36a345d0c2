import io
import time

import pytest

from keykin.workspace.builds import Builder
from keykin.workspace.store import find_job, read_file, update_job
from keykin.workspace.uploads import MOST_BYTES, current_upload
from support.console import alert, fields

on_sqlite = pytest.mark.parametrize("any_backend", ["sqlite"], indirect=True)

TENTS = "Campaign,Ad group,Keyword,Colour\nCamp,Tents,dome tent,red\nCamp,Tents," + "x" * 300 + ",red\n"
TERMS = "Campaign,Ad group,Search term,Impr.,Clicks\nCamp,Tents,big tent,10,2\n"


def test_files_are_shown_first_and_imported_on_confirmation(workspace):
    before, backend = workspace.imports.ads(), workspace.backend
    Builder(backend, 0).build_if_due()
    page = workspace.send(TERMS, TENTS, name="../../<b>a.csv")
    story = (
        "Ad groups 1",
        "Search terms 1",
        "search-terms report",
        "Columns not read Colour",
        "1 row skipped",
        " <b>a.csv",
    )
    assert [text for text in story if text not in page] == []
    assert workspace.imports.ads() == before

    form, files = fields(workspace.get("upload")), current_upload(backend, "acme").request.files
    assert "until the next build" in workspace.answer("import")
    assert workspace.imports.keywords()["Camp / Tents"] == ["dome tent"]
    assert ((backend.settings.home / "build.wanted").exists(), read_file(backend.store, "acme", files, 0)) == (True, [])
    assert "has changed" in alert(workspace.post("upload", **form, do="import"))


@on_sqlite
@pytest.mark.parametrize(
    ("content", "question", "choices", "keywords"),
    [
        (
            "Aisle,Wording,Note\nTents,dome tent,a\n",
            "Which column",
            {"column_group": "Aisle", "column_keyword": "Wording"},
            "Tents",
        ),
        ("dome tent\n", "Which column", {"ad": "Camp / Tents"}, "Camp / Tents"),
        (
            "Advertiser,Ad group,Keyword\nAcme Ltd,Tents,dome tent\nOther,Tents,x\n",
            "Your name",
            {"renamed": "Acme Ltd"},
            "Tents",
        ),
        (
            "Ad group,Keyword,Day,Impressions\nTents,dome tent,01/02/2026,5\n",
            "Dates are",
            {"day_first": "yes"},
            "Tents",
        ),
    ],
)
def test_what_cannot_be_told_is_asked(workspace, content, question, choices, keywords):
    assert question in workspace.send(content).partition("More choices")[0]
    assert "Ready to import" in workspace.answer("read", **choices)
    workspace.answer("import")
    assert workspace.imports.keywords()[keywords] == ["dome tent"]
    assert workspace.imports.ads("Other") == {}


@on_sqlite
def test_a_failed_upload_changes_nothing_and_gives_no_advice_about_commands(workspace):
    workspace.save(add="carbon bikes")
    before = workspace.imports.ads()
    page = workspace.send(TENTS, "")
    assert ("cannot be imported" in page, "--" in page) == (True, False)
    workspace.post("upload", job=find_job(workspace.backend.store, "acme", "uploads").id, do="import")
    assert "cannot be imported" in workspace.read("upload")
    assert workspace.imports.ads() == before


@on_sqlite
def test_too_much_is_refused(workspace):
    too_large = workspace.http.post(
        "/console/workspace/upload", data=bytes(MOST_BYTES + 70_000), content_type="multipart/form-data; boundary=x"
    )
    assert "at most 50 MB" in alert(too_large)
    assert "1 to 20 files" in alert(workspace.post("upload", files=[(io.BytesIO(b"a"), "a.csv") for _ in range(21)]))


def test_one_upload_runs_at_a_time_and_one_that_died_can_be_sent_again(workspace, monkeypatch):
    store = workspace.backend.store
    workspace.send(TENTS)
    update_job(store, find_job(store, "acme", "uploads"), result=None)
    assert "still working" in alert(workspace.post("upload", files=(io.BytesIO(b"a"), "a.csv")))
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 60)
    assert "stopped before it was done" in workspace.read("upload")
    assert "Ready to import" in workspace.send(TENTS)
