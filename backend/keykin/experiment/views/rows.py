"""A report as one flat table, for a spreadsheet."""

from collections.abc import Iterator, Sequence

from keykin.experiment.results import Report
from keykin.experiment.views.tables import report_tables

HEADER = (
    *("experiment", "simulated", "table", "scenario", "measure", "column"),
    *("value", "low", "high", "anytime_low", "anytime_high"),
)


def report_rows(report: Report) -> Iterator[Sequence[object]]:
    """The header, then one row for each figure, unrounded. None is a missing figure."""
    about = (report.experiment.name if report.experiment else None, "yes" if report.simulated else "no")
    yield HEADER
    for measure, text in [("sentence", report.verdict.sentence), *(("note", note) for note in report.notes)]:
        yield (*about, "summary", None, measure, None, text, None, None, None, None)
    for name, whole in report_tables(report).items():
        for table in filter(None, (whole, whole.differences)):
            for row in table.rows:
                for column, cell in zip(table.columns, row.cells, strict=True):
                    ends = (*(cell.interval or (None, None)), *(cell.anytime or (None, None)))
                    yield (*about, name, column.scenario, row.key, column.label.replace("−", "-"), cell.value, *ends)
