"""The report, in the console and as files. It loads SciPy, so it is imported only when someone asks."""

import io
from typing import TYPE_CHECKING

import flask
import msgspec
from flask.typing import ResponseReturnValue

from keykin.ads.upload_files import write_csv
from keykin.core.backend import Backend
from keykin.core.routes import forms
from keykin.core.routes.api import STAFF
from keykin.core.routes.pages import page, render, without_commands
from keykin.sessions.store.experiments import list_experiments

if TYPE_CHECKING:
    from keykin.experiments.results import Report

pages = flask.Blueprint("experiments", __name__, template_folder="templates")


@pages.get("/report")
@page(STAFF)
def show(backend: Backend) -> ResponseReturnValue:
    from keykin.experiments.views.page import report_body

    report = _chosen_report(backend)
    report.notes = [without_commands(note) for note in report.notes]
    # By name, so that the downloads stay this report's when a later experiment starts.
    chosen = report.experiment.name if report.experiment else ""
    return render("report", body=report_body(report), chosen=chosen, experiments=list_experiments(backend.store))


@pages.get("/report/style.css")
@page(STAFF)
def style(_backend: Backend) -> flask.Response:
    from keykin.experiments.views.page import stylesheet

    return flask.Response(stylesheet(), mimetype="text/css")


@pages.get("/report/download")
@page(STAFF)
def download(backend: Backend) -> flask.Response:
    from keykin.experiments.views.page import report_page
    from keykin.experiments.views.tables import report_rows

    kind = forms.choice("format", ("html", "csv", "json"), "html")
    report, file = _chosen_report(backend), io.BytesIO()
    if kind == "csv":
        write_csv(file, report_rows(report))
    else:
        file.write(msgspec.json.encode(report) if kind == "json" else report_page(report).encode())
    file.seek(0)
    response = flask.send_file(file, as_attachment=True, download_name=f"keykin-report.{kind}")
    response.headers["Cache-Control"] = "no-store"
    return response


def _chosen_report(backend: Backend) -> "Report":
    """An empty `experiment` asks for the traffic outside experiments; none at all, for the latest."""
    from keykin.experiments.report import make_report

    name = forms.text("experiment")
    return make_report(backend.store, name or None, outside=forms.was_sent("experiment") and not name)
