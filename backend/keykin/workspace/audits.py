"""An advertiser's last audit, kept as rows for tables. Making one takes seconds, so it is a job."""

import time
from typing import Any, NamedTuple

import msgspec

from keykin.ads.store.account import Results
from keykin.ads.upload_files import Change
from keykin.audit import TITLES, Missing, audit
from keykin.core.backend import Backend
from keykin.core.progress import Steps
from keykin.text.keywords import Keyword
from keykin.workspace.jobs import run_job, start_job
from keykin.workspace.store import Job, account_size, find_job, read_basket, remove_job

KIND = "audits"
MOST_ROWS = 5000
_ADS_NAMED = 3
_FRESH_SECONDS = 3600


class Row(msgspec.Struct, array_like=True, gc=False):
    keyword: str
    ads: list[str]
    more_ads: int
    results: Results | None
    # The search terms that a negative blocks, the negative that blocks a keyword, or a silent keyword's rewrite.
    detail: str
    evidence: str
    changes: list[Change]


class Findings(msgspec.Struct):
    counts: dict[str, int]
    # Each list's rows stay undecoded until that list is shown.
    lists: dict[str, msgspec.Raw]
    missing: list[Missing]
    notes: list[str]
    currency: str

    def rows(self, name: str) -> list[Row]:
        return msgspec.json.decode(self.lists[name], type=list[Row])


class Latest(NamedTuple):
    job: Job
    # None while it is being made, or if that failed.
    findings: Findings | None


def latest_audit(backend: Backend, advertiser: str, *, refresh: bool = True) -> Latest | None:
    """With `refresh`, a new one is started unless the last is of the account as it is."""
    store = backend.store
    job = find_job(store, advertiser, KIND)
    if refresh and not (job and job.is_running):
        size = account_size(store, advertiser)
        if job is None or msgspec.json.decode(job.request) != size or time.time() - job.touched > _FRESH_SECONDS:
            start_job(backend, advertiser, KIND, size)
            job = find_job(store, advertiser, KIND)
    return job and Latest(job, msgspec.json.decode(job.result, type=Findings) if job.result else None)


def forget_audit(backend: Backend, advertiser: str) -> None:
    if job := find_job(backend.store, advertiser, KIND):
        remove_job(backend.store, job)


def make_findings(backend: Backend, job: Job, _steps: Steps) -> Findings:
    found = audit(backend, job.advertiser)
    # What the editor has saved cannot have been shown yet.
    waiting = {item.change.keyword for item in read_basket(backend.store, job.advertiser) if item.saved}
    found.silent = [row for row in found.silent if row.keyword not in waiting]
    lists = {name: getattr(found, name) for name in TITLES}
    return Findings(
        {name: len(rows) for name, rows in lists.items()},
        {name: msgspec.Raw(msgspec.json.encode(list(map(_row, rows[:MOST_ROWS])))) for name, rows in lists.items()},
        found.missing,
        found.notes,
        found.currency,
    )


def _row(found: Any) -> Row:
    """The lists' records have different fields."""
    fields = msgspec.structs.asdict(found)
    ads = [ad for ad in fields.get("ads") or [fields.get("ad")] if ad]
    return Row(
        keyword=Keyword(found.keyword, match=fields.get("match") or "broad").marked,
        ads=ads[:_ADS_NAMED],
        more_ads=len(ads[_ADS_NAMED:]),
        results=results if isinstance(results := fields.get("results"), Results) else None,
        detail=fields.get("negative") or fields.get("rewrite") or ", ".join(fields.get("examples", ())),
        evidence=found.evidence,
        changes=fields.get("changes", []),
    )


if __name__ == "__main__":
    run_job(KIND, make_findings)
