"""A report as HTML: its body and stylesheet apart for the console, or together as one file."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from keykin.core.records import METHODS
from keykin.experiments.funnel import SINGLE_RANKS
from keykin.experiments.measures import AD_CLICKS, STAGES, WINSORISED_CLICKS, Measure
from keykin.experiments.results import Comparison, Report
from keykin.experiments.views import table as formats
from keykin.experiments.views.charts import Bar, Point, interval_bars, lines
from keykin.experiments.views.table import SCENARIO_HEADINGS
from keykin.experiments.views.tables import report_tables

_TEMPLATES = Environment(
    loader=PackageLoader("keykin.experiments.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["methods"] = METHODS
_HOURS_ONLY = 3 * 86_400


def report_body(report: Report) -> Markup:
    """One `article`, with no script and no inline style."""
    template = _TEMPLATES.get_template("report.html")
    return Markup(template.render(report=report, tables=report_tables(report), charts=_charts(report), formats=formats))


@cache
def stylesheet() -> str:
    folder = files("keykin.experiments.views") / "templates"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in ("charts.css", "report.css"))


def report_page(report: Report) -> str:
    return standalone_page(formats.title(report) + " (simulated)" * report.simulated, report_body(report))


def standalone_page(title: str, body: Markup) -> str:
    """A whole document that loads nothing else."""
    return _TEMPLATES.get_template("page.html").render(title=title, css=Markup(stylesheet()), body=body)


def _charts(report: Report) -> dict[str, Markup]:
    funnel = _bars((stage.label, report.funnel, stage) for stage in STAGES)
    clicks = _bars(
        (SCENARIO_HEADINGS[name] + variant, scenario.comparison, measure)
        for name, scenario in report.scenarios.items()
        for variant, measure in (("", AD_CLICKS), (", winsorised", WINSORISED_CLICKS))
    )
    grades = [Bar(grade.replace("_", " ").capitalize(), count) for grade, count in report.grades.items()]
    return {
        "funnel": interval_bars(funnel, "Share of publishing sessions at each stage", "{:.1%}".format),
        "history": _history(report),
        "acceptance_by_rank": _acceptance(report),
        "clicks": interval_bars(clicks, "Clicks per ad", lambda value: formats.figure(value, "number")),
        "figure3": _ctr_by_limit(report),
        "grades": interval_bars(grades, "Rewrites with each grade", "{:,.0f}".format),
    }


def _bars(groups: Iterable[tuple[str, Comparison, Measure]]) -> list[Bar]:
    bars = []
    for label, comparison, measure in groups:
        for method, estimates in comparison.methods.items():
            if (found := estimates[measure.key]).value is not None:
                low, high = found.interval or (None, None)
                bars.append(Bar(label, found.value, low, high, method))
    return bars


def _history(report: Report) -> Markup:
    looks = [look.methods for look in report.history]
    series = {name: [Point(look[name].value, look[name].anytime) for look in looks] for name in report.methods}
    title = "Share of publishing sessions published with a suggestion, over time"
    return lines(series, _dates(report), "Sessions opened up to (UTC)", title, _percent)


def _acceptance(report: Report) -> Markup:
    series = {name: [Point(rank.share) for rank in ranks[:-1]] for name, ranks in report.acceptance_by_rank.items()}
    labels = [str(rank) if rank == 1 or rank % 5 == 0 else "" for rank in range(1, SINGLE_RANKS + 1)]
    return lines(series, labels, "Rank", "Share of suggestions accepted at each rank", _percent)


def _ctr_by_limit(report: Report) -> Markup:
    limits = report.ctr_by_keyword_limit
    series = {name: [Point(at.ctr[name].value, at.ctr[name].interval) for at in limits] for name in report.methods}
    labels = [str(at.limit or "all") for at in limits]
    return lines(series, labels, "Most keywords in an ad", "Click-through rate against the keyword limit", _percent)


def _dates(report: Report) -> list[str]:
    times = [look.time for look in report.history]
    hours = bool(times) and (times[-1] - times[0]).total_seconds() < _HOURS_ONLY
    labels = [f"{time:%a %H:%M}" if hours else f"{time.day} {time:%b}" for time in times]
    every_fourth = {labels[at]: at for at in range(1, len(labels), 4)}
    return [label if every_fourth.get(label) == at else "" for at, label in enumerate(labels)]


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
