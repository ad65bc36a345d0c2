"""A report as HTML: its body and stylesheet apart for the console, or together as one file."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from keykin.experiment.measures import STAGES
from keykin.experiment.results import Report
from keykin.experiment.views import formats
from keykin.experiment.views.charts import Bar, Point, interval_bars, lines
from keykin.experiment.views.tables import report_tables

_TEMPLATES = Environment(
    loader=PackageLoader("keykin.experiment.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_HOURS_ONLY = 3 * 86_400


def report_body(report: Report) -> Markup:
    """One `article`, with no script and no inline style."""
    template = _TEMPLATES.get_template("report.html")
    return Markup(template.render(report=report, tables=report_tables(report), charts=_charts(report), formats=formats))


@cache
def stylesheet() -> str:
    folder = files("keykin.experiment.views") / "templates"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in ("charts.css", "report.css"))


def report_page(report: Report) -> str:
    return standalone_page(formats.title(report) + " (simulated)" * report.simulated, report_body(report))


def standalone_page(title: str, body: Markup) -> str:
    """A whole document that loads nothing else."""
    return _TEMPLATES.get_template("page.html").render(title=title, css=Markup(stylesheet()), body=body)


def _charts(report: Report) -> dict[str, Markup]:
    methods, limits, grades = list(report.methods), report.ctr_by_keyword_limit, report.rewrites.grades
    ranks = {method: [rank for rank in found if rank.last_rank] for method, found in report.acceptance_by_rank.items()}
    return {
        "funnel": interval_bars(
            list(_funnel_bars(report)), "Share of publishing sessions at each stage", "{:.1%}".format
        ),
        "history": lines(
            {
                name: [Point(look.methods[name].value, look.methods[name].anytime) for look in report.history]
                for name in methods
            },
            _dates(report),
            "Sessions opened up to (UTC)",
            "Share of publishing sessions published with a suggestion, over time",
            _percent,
        ),
        "figure3": lines(
            {name: [Point(at.ctr[name].value, at.ctr[name].interval) for at in limits] for name in methods},
            [str(at.limit or "all") for at in limits],
            "Most keywords an ad",
            "Click-through rate against the keyword limit",
            _percent,
        ),
        "acceptance_by_rank": lines(
            {name: [Point(rank.share) for rank in found] for name, found in ranks.items()},
            [str(rank.rank) if rank.rank == 1 or rank.rank % 5 == 0 else "" for rank in ranks[methods[0]]],
            "Rank",
            "Share of suggestions accepted at each rank",
            _percent,
        ),
        "grades": interval_bars(
            [Bar(grade.replace("_", " ").capitalize(), count) for grade, count in grades.items()],
            "Rewrites with each grade",
            "{:,.0f}".format,
        ),
    }


def _funnel_bars(report: Report) -> Iterator[Bar]:
    for stage in STAGES:
        for method, estimates in report.funnel.methods.items():
            if (found := estimates[stage.key]).value is not None:
                yield Bar(stage.label, found.value, *(found.interval or (None, None)), series=method)


def _dates(report: Report) -> list[str]:
    times = [look.time for look in report.history]
    hours = bool(times) and (times[-1] - times[0]).total_seconds() < _HOURS_ONLY
    labels = [f"{time:%a %H:%M}" if hours else f"{time.day} {time:%b}" for time in times]
    return [label if (len(labels) - at) % 4 == 2 else "" for at, label in enumerate(labels)]


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
