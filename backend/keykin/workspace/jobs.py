"""Work that takes too long for a page. It runs in a process of its own, and any host can tell how far it is."""

import secrets
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

import msgspec

from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.progress import Progress, Steps
from keykin.core.settings import Settings, from_environment
from keykin.workspace.builds import start_apart
from keykin.workspace.store import Job, add_job, find_job, update_job

_REPORT_SECONDS = 0.5


def start_job(backend: Backend, advertiser: str, kind: str, request: object) -> bool:
    """`kind` names the module that does it. False if the advertiser has such a job running."""
    job = Job(advertiser, kind, secrets.token_hex(8), msgspec.json.encode(request).decode(), "", 0, time.time(), None)
    if not add_job(backend.store, job):
        return False
    process = start_apart(backend.settings, f"keykin.workspace.{kind}", advertiser, job.id)

    def watch() -> None:
        if process.wait():
            with suppress(KeykinError):
                update_job(backend.store, job, result="")

    threading.Thread(target=watch, daemon=True).start()
    return True


def run_job(kind: str, work: Callable[[Backend, Job, Steps], object]) -> None:
    """The other process's whole life. What `work` returns is the job's result; a job that dies has an empty one."""
    advertiser, job_id = sys.argv[1:]
    with closing(Backend(from_environment(Settings))) as backend:
        job = find_job(backend.store, advertiser, kind)
        if job is None or job.id != job_id:
            return
        state: dict[str, object] = {}
        over = threading.Event()

        def steps(step: str) -> Progress:
            state.update(step=step, done=0)
            return lambda done: state.update(step=step, done=done)

        def report() -> None:
            while not over.wait(_REPORT_SECONDS):
                with suppress(KeykinError):
                    update_job(backend.store, job, **state)

        reporter = threading.Thread(target=report)
        reporter.start()
        try:
            result = work(backend, job, steps)
        finally:
            over.set()
            reporter.join()
        update_job(backend.store, job, result=msgspec.json.encode(result).decode())
