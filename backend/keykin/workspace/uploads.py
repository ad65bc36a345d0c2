"""Files sent from a browser: tried in a dry run, read again with the user's choices, and imported on confirmation."""

import re
import secrets
import time
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import msgspec

from keykin.ads.readers.summary import AdvertiserError, ColumnError, OverlapError, Summary, UnclearError
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError, UnavailableError
from keykin.core.progress import Steps
from keykin.workspace.audits import forget_audit
from keykin.workspace.basket import settling
from keykin.workspace.builds import ask_for_build
from keykin.workspace.jobs import run_job, start_job
from keykin.workspace.store import Job, find_job, read_file, remove_files, remove_job, save_file

KIND = "uploads"
MOST_BYTES = 50 << 20
MOST_FILES = 20
_KEPT_SECONDS = 24 * 3600
_BUSY = "Keykin is still working on the last upload. Wait for it to end."


class Choices(msgspec.Struct):
    """What the user has said about the files. The first six are the readers' `Options`."""

    columns: dict[str, str] = {}
    decimal: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    values: dict[str, str] = {}
    renamed: dict[str, str] = {}
    period: tuple[date, date] | None = None
    replace: bool = False


class Request(msgspec.Struct):
    files: str
    names: list[str]
    sent: float
    choices: Choices = msgspec.field(default_factory=Choices)
    confirmed: bool = False


class Outcome(msgspec.Struct):
    """A summary, or a refusal with the choice that would settle it and that choice's options."""

    files: list[dict[str, object]] = []
    counts: dict[str, int] = {}
    notes: list[str] = []
    unmatched: list[str] = []
    settled: int = 0
    refusal: str = ""
    question: str = ""
    options: list[str] = []


class Upload(NamedTuple):
    job: Job
    request: Request
    # None while it runs, or if it died.
    outcome: Outcome | None


def current_upload(backend: Backend, advertiser: str) -> Upload | None:
    job = find_job(backend.store, advertiser, KIND)
    if job is None or time.time() - (request := msgspec.json.decode(job.request, type=Request)).sent > _KEPT_SECONDS:
        return None
    return Upload(job, request, msgspec.json.decode(job.result, type=Outcome) if job.result else None)


def receive(backend: Backend, advertiser: str, files: Sequence[tuple[str, IO[bytes]]]) -> None:
    """They take the place of the advertiser's last upload."""
    if not 0 < len(files) <= MOST_FILES:
        raise KeykinError("Choose 1 to 20 files.")
    discard(backend, advertiser)
    request = Request(secrets.token_hex(8), [_plain_name(name) for name, _ in files], time.time())
    for number, (_, content) in enumerate(files):
        save_file(backend.store, advertiser, request.files, number, content)
    read(backend, advertiser, request)


def read(backend: Backend, advertiser: str, request: Request) -> None:
    if not start_job(backend, advertiser, KIND, request):
        raise KeykinError(_BUSY)


def discard(backend: Backend, advertiser: str) -> None:
    if job := find_job(backend.store, advertiser, KIND):
        if job.is_running:
            raise KeykinError(_BUSY)
        remove_job(backend.store, job)
    remove_files(backend.store, advertiser, time.time() - _KEPT_SECONDS)


def import_files(backend: Backend, job: Job, steps: Steps) -> Outcome:
    from keykin.ads.importing import Import, import_any
    from keykin.ads.readers.days import Period
    from keykin.ads.readers.tables import Options

    store, advertiser, request = backend.store, job.advertiser, msgspec.json.decode(job.request, type=Request)
    *options, days, replace = msgspec.structs.astuple(request.choices)
    # In the home, which is closed to other users.
    with TemporaryDirectory(prefix="upload-", dir=backend.settings.home) as folder:
        paths = [Path(folder, str(number), name) for number, name in enumerate(request.names)]
        for number, path in enumerate(paths):
            path.parent.mkdir()
            path.write_bytes(b"".join(read_file(store, advertiser, request.files, number)))
        run = Import(store, paths, Options(*options), not request.confirmed, steps, confined=True)
        try:
            with ExitStack() as around:
                settled = around.enter_context(settling(store, advertiser)) if request.confirmed else []
                summary = import_any(run, advertiser, days and Period(*days), replace=replace)
        except UnavailableError:
            raise
        except KeykinError as error:
            return _refusal(error)
    if request.confirmed:
        ask_for_build(backend.settings)
        forget_audit(backend, advertiser)
        remove_files(store, advertiser, time.time() - _KEPT_SECONDS)
    return _success(summary, len(settled))


def _success(summary: Summary, settled: int) -> Outcome:
    columns = dict.fromkeys(name for facts in summary.files for name in facts.columns_read + facts.columns_not_read)
    files = msgspec.to_builtins(summary.files)
    return Outcome(files, summary.counts, summary.notes, summary.unmatched.examples, settled, options=list(columns))


def _refusal(error: KeykinError) -> Outcome:
    outcome = Outcome(refusal=str(error))
    if isinstance(error, ColumnError):
        outcome.question, outcome.options = "columns", error.columns
    elif isinstance(error, AdvertiserError):
        outcome.question, outcome.options = "renamed", error.names[:1000]
    elif isinstance(error, UnclearError):
        outcome.question = error.option
    elif isinstance(error, OverlapError):
        outcome.question = "replace"
    return outcome


def _plain_name(sent: str) -> str:
    """A browser's name for a file, as one harmless part of a path. Its ending is kept."""
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", sent)[-1])).encode()[-200:].decode(errors="ignore")
    return name.strip(". ") or "file"


if __name__ == "__main__":
    run_job(KIND, import_files)
