"""Figures as people read them, and a table of them that the terminal, CSV and page each lay out."""

from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from keykin.experiments.measures import Unit
from keykin.experiments.results import Estimate, Interval, Report

MISSING = "–"
SIMULATED = "Simulated traffic. Every figure here is made up, and says nothing about the methods."

SCENARIO_HEADINGS = {"all": "All ads", "max75": "Up to 75 keywords"}


def figure(value: float | None, unit: Unit, *, signed: bool = False) -> str:
    """A signed share or rate is a difference, in percentage points."""
    if value is None:
        return MISSING
    return _digits(value, unit, signed) + _suffix(unit, signed)


def span(interval: Interval | None, unit: Unit, *, signed: bool = False) -> str:
    """Without the unit, which stands beside the figure above it."""
    return " to ".join(_brief(end, unit, signed) for end in interval) if interval else ""


def day(time: datetime) -> str:
    return f"{time.day} {time:%b %Y}"


def title(report: Report) -> str:
    return f"Experiment: {report.experiment.name}" if report.experiment else "Traffic outside experiments"


def facts(report: Report) -> list[str]:
    """What the report covers, in a few words each."""
    counts, about = report.counts, report.experiment
    sizes = {
        "publishing session": counts.sessions,
        "advertiser": counts.advertisers,
        "published ad": counts.published_ads,
    }
    found = [f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in sizes.items()]
    if about:
        days = (
            f"{day(about.started)} to {day(about.stopped)}" if about.stopped else f"Running since {day(about.started)}"
        )
        found[:0] = [days, f"{about.split}, by {'advertiser' if about.by_advertiser else 'session'}"]
    return found


def _brief(value: float, unit: Unit, signed: bool) -> str:
    for size, letter in (1e9, "B"), (1e6, "M"), (1e3, "k"):
        if abs(value) >= max(size, 10_000):
            return _digits(value / size, unit, signed) + letter
    return _digits(value, unit, signed)


def _digits(value: float, unit: Unit, signed: bool) -> str:
    value *= 100 if unit in ("share", "rate") else 1
    size = abs(value)
    if unit == "count" or (unit == "median" and value == round(value)):
        decimals = 0
    elif unit in ("share", "median"):
        decimals = 1
    else:
        decimals = 0 if size >= 100 else 1 if size >= 10 else 2 if size >= 0.1 or not size else 3
    return f"{value:{'+' * (signed and value != 0)},.{decimals}f}".replace("-", "−")


def _suffix(unit: Unit, signed: bool) -> str:
    return (" pts" if signed else "%") if unit in ("share", "rate") else ""


class Column(NamedTuple):
    label: str
    scenario: str = ""


class Row(NamedTuple):
    key: str
    label: str
    unit: Unit
    cells: list[Estimate]
    symbol: str = ""
    # A signed row holds differences, for which the any-time interval is the one to go by.
    signed: bool = False

    def figure(self, cell: Estimate) -> str:
        return figure(cell.value, self.unit, signed=self.signed)

    def interval(self, cell: Estimate) -> str:
        return span(cell.interval, self.unit, signed=self.signed)

    def anytime(self, cell: Estimate) -> str:
        return span(cell.anytime, self.unit, signed=self.signed)


class Table(NamedTuple):
    title: str
    note: str
    columns: list[Column]
    rows: list[Row]
    differences: "Table | None" = None

    @property
    def has_figures(self) -> bool:
        """Counts of zero alone are not worth a table."""
        values = [(row.unit, cell.value) for row in self.rows for cell in row.cells]
        return any(value if unit == "count" else value is not None for unit, value in values)

    @property
    def scenarios(self) -> list[tuple[str, int]]:
        """Each scenario's heading and how many columns it spans."""
        groups = groupby(column.scenario for column in self.columns)
        return [(SCENARIO_HEADINGS[scenario], len(list(columns))) for scenario, columns in groups if scenario]

    def only(self, scenario: str) -> "Table":
        kept = [at for at, column in enumerate(self.columns) if column.scenario == scenario]
        rows = [row._replace(cells=[row.cells[at] for at in kept]) for row in self.rows]
        return self._replace(columns=[self.columns[at] for at in kept], rows=rows)
