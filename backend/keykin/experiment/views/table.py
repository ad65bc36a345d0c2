"""A table of estimates, which the terminal, the CSV file and the page each lay out in their own way."""

from itertools import groupby
from typing import NamedTuple

from keykin.experiment.measures import Unit
from keykin.experiment.results import Estimate
from keykin.experiment.views.formats import figure, span

SCENARIO_HEADINGS = {"all": "All ads", "max75": "Up to 75 keywords"}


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
