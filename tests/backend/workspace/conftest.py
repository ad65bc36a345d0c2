import csv
import io

import msgspec
import pytest

from keykin.workspace import audits, jobs, uploads
from keykin.workspace.store import find_job, update_job
from support.console import Console, fields
from support.exports import Importer

WORK = {"uploads": uploads.import_files, "audits": audits.make_findings}
EXPORT = """Campaign,Ad Group,Criterion Type,Keyword,Status
Bikes,,Campaign Negative Phrase,free,Enabled
Bikes,Road,Phrase,road bikes,Enabled
Bikes,Road,Exact,road bikes,Enabled
Bikes,Road,Broad,racing bikes,Enabled
Bikes,Road,Broad,old bikes,Paused
Bikes,Road,Negative Phrase,toy,Enabled
Bikes,Repairs,Phrase,bike repair,Enabled
"""


class Workspace(Console):
    """An advertiser's login, on an account of two groups."""

    export = EXPORT

    def __init__(self, backend, folder, advertiser="acme"):
        super().__init__(backend, "advertiser", advertiser)
        self.imports = Importer(backend, folder)

    def get(self, path="", **query):
        return super().get(path if path == "sign-in" else f"workspace/{path}", **query)

    def post(self, path, headers=None, **sent):
        return super().post(path if path.startswith("sign-") else f"workspace/{path}", headers, **sent)

    def save(self, ad="Bikes / Road", add="", remove="", **more):
        form = fields(self.get("group", ad=ad))
        for name in "keywords", "negatives":
            form[name] = "\n".join(line for line in form[name].splitlines() if line != remove)
        return self.post("group", **form | {"keywords": f"{form['keywords']}\n{add}"} | more)

    def download(self, platform="google", **more):
        """The file's rows, less its header."""
        page = self.post("basket", platform=platform, **more).location
        text = self.http.get(page.replace("basket?", "basket/file?")).data.decode("utf-8-sig")
        return [",".join(row) for row in csv.reader(io.StringIO(text))][1:]

    def send(self, *contents, name="export.csv"):
        self.post("upload", files=[(io.BytesIO(content.encode()), name) for content in contents])
        return self.read("upload")

    def answer(self, do, **choices):
        self.post("upload", job=fields(self.get("upload"))["job"], do=do, **choices)
        return self.read("upload")


@pytest.fixture
def workspace(any_backend, tmp_path, monkeypatch):
    """Its jobs run in this process, which saves starting one. The browser and system tests start real ones."""

    class Finished:
        def __init__(self, _settings, module, advertiser, _id):
            job = find_job(any_backend.store, advertiser, module.rpartition(".")[2])
            result = WORK[job.kind](any_backend, job, lambda _step: lambda _done: None)
            update_job(any_backend.store, job, result=msgspec.json.encode(result).decode())

        def wait(self):
            return 0

    monkeypatch.setattr(jobs, "start_apart", Finished)
    opened = Workspace(any_backend, tmp_path)
    opened.imports("any", EXPORT)
    opened.rival = lambda: Workspace(any_backend, tmp_path, "rival")
    opened.backend = any_backend
    return opened
