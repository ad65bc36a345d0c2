"""The audit, and the basket with its downloads."""

import io
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from typing import cast, get_args

import flask
from flask.typing import ResponseReturnValue

from keykin.ads.store.account import Account, Results
from keykin.ads.upload_files import Platform, why_left_out, write_changes
from keykin.audit import TITLES
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError, NotFoundError
from keykin.core.routes import forms
from keykin.core.routes.forms import ROWS_A_PAGE
from keykin.core.routes.pages import go_to, problem_shown, render
from keykin.workspace.audits import Latest, Row, forget_audit, latest_audit
from keykin.workspace.basket import add_changes, id_of, mark_downloaded, unsettled, withdraw
from keykin.workspace.routes import client_page, section
from keykin.workspace.store import read_basket

pages = section("changes")

_ROW_KEYS: dict[str, Callable[[Row], str]] = {
    "keyword": lambda row: row.keyword.strip('"['),
    "group": lambda row: "".join(row.ads[:1]).casefold(),
}
_LISTS = "new", "pending"


@pages.route("/audit", methods=["GET", "POST"])
@client_page()
def audit(backend: Backend, client: str) -> ResponseReturnValue:
    is_sent, number = flask.request.method == "POST", forms.page_number()
    if is_sent and forms.was_sent("again"):
        forget_audit(backend, client)
        return go_to("changes.audit")
    latest = latest_audit(backend, client, refresh=not is_sent)
    findings = latest and latest.findings
    filled = [name for name, count in findings.counts.items() if count] if findings else []
    name = forms.choice("list", list(TITLES), [*filled, "add"][0])
    column, descending = forms.order(("best", *_ROW_KEYS, *Results.__struct_fields__), "best")
    rows = list(enumerate(findings.rows(name))) if findings else []
    if is_sent:
        with problem_shown():
            _add_ticked(backend, client, latest, dict(rows))
            return go_to("changes.audit", list=name, page=number, sort=forms.text("sort") or None)
    if column != "best":
        key = _ROW_KEYS.get(column, lambda row: getattr(row.results, column, 0) or 0)
        rows.sort(key=lambda numbered: key(numbered[1]), reverse=descending)
    states = {item.id: "pending" if item.batch else "new" for item in read_basket(backend.store, client)}
    return render(
        "audit",
        job=latest and latest.job,
        findings=findings,
        name=name,
        rows=rows[(number - 1) * ROWS_A_PAGE : number * ROWS_A_PAGE],
        kept=len(rows),
        tickable=sum(bool(row.changes) for _, row in rows),
        state_of=lambda change: states.get(id_of(change)),
        order=(column, descending),
        page=number,
        more=len(rows) > number * ROWS_A_PAGE,
    )


def _add_ticked(backend: Backend, client: str, latest: Latest | None, rows: dict[int, Row]) -> None:
    """Rows go by their number, which holds only for the audit that was on the page."""
    if latest is None or latest.job.id != forms.text("audit"):
        raise KeykinError(
            "The audit has been made again since you opened it, so nothing was added. Tick the rows again."
        )
    ticked = set(flask.request.form.getlist("row"))
    chosen = [row for at, row in rows.items() if str(at) in ticked or forms.was_sent("all")]
    if not chosen:
        raise KeykinError("Tick at least one row.")
    add_changes(backend.store, client, (change for row in chosen for change in row.changes))


@pages.route("/basket", methods=["GET", "POST"])
@client_page()
def basket(backend: Backend, client: str) -> ResponseReturnValue:
    store, name, number = backend.store, forms.choice("list", _LISTS, "new"), forms.page_number()
    items = unsettled(store, client)
    listed = [item for item in items if bool(item.batch) == (name == "pending")]
    if flask.request.method == "POST":
        with problem_shown():
            if forms.was_sent("platform"):
                batch = mark_downloaded(store, client, listed, _platform())
                return go_to("changes.basket", list="pending", platform=_platform(), batch=batch)
            ticked = set(flask.request.form.getlist("row"))
            if not (unwanted := [item for item in listed if item.id in ticked or forms.was_sent("all")]):
                raise KeykinError("Tick at least one row.")
            withdraw(store, client, unwanted)
            return go_to("changes.basket", list=name)
    batch, usual = forms.number("batch", 0, 2**62), Account(store, client).upload_platform
    platform = _platform(usual)
    return render(
        "basket",
        name=name,
        counts=Counter("pending" if item.batch else "new" for item in items),
        items=listed[(number - 1) * ROWS_A_PAGE : number * ROWS_A_PAGE],
        page=number,
        more=len(listed) > number * ROWS_A_PAGE,
        platform=platform,
        why_left_out=why_left_out,
        batch=batch,
        in_batch=sum(item.batch == batch for item in items),
    )


@pages.get("/basket/file")
@client_page()
def download(backend: Backend, client: str) -> flask.Response:
    """It changes nothing, so a download that failed can be tried again."""
    batch, platform, file = forms.number("batch", most=2**62), _platform(), io.BytesIO()
    if not (changes := [item.change for item in read_basket(backend.store, client) if item.batch == batch]):
        raise NotFoundError("Those changes are no longer in the basket.")
    write_changes(file, reversed(changes), platform)
    name = f"keykin-{platform}-{datetime.fromtimestamp(batch / 1000, UTC):%Y-%m-%d-%H%M}.csv"
    return flask.Response(
        file.getvalue(), headers={"Content-Disposition": f"attachment; filename={name}"}, mimetype="text/csv"
    )


def _platform(default: str = "") -> Platform:
    return cast(Platform, forms.choice("platform", get_args(Platform), default))
