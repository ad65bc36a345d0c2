"""Every table of a report, with its wording."""

from collections.abc import Iterator, Mapping, Sequence

from keykin.experiments import measures
from keykin.experiments.measures import Measure, Unit
from keykin.experiments.results import Comparison, Estimate, Report
from keykin.experiments.views.table import Column, Row, Table, figure

HEADER = (
    *("experiment", "simulated", "table", "scenario", "measure", "column"),
    *("value", "low", "high", "anytime_low", "anytime_high"),
)


def report_tables(report: Report) -> dict[str, Table]:
    """By name, in reading order."""
    ads = {name: scenario.comparison for name, scenario in report.scenarios.items()}
    sessions = {"": report.funnel}
    return {
        "funnel": _compared("Funnel", "Publishing sessions that reached each stage.", sessions, measures.STAGE_COUNTS),
        "funnel_shares": _compared(
            "Funnel, as shares",
            "Over every assigned publishing session, so a method that often says nothing cannot hide.",
            sessions,
            [*measures.STAGES, measures.KEPT_KEYWORDS],
        ),
        "sample_ratio": _sample_ratio(report),
        "table1": _compared("Table 1. Ads", "Published ads that keep a suggested keyword.", ads, measures.TABLE_1),
        "table2": _compared("Table 2. Use of suggestions", "Means over those ads.", ads, measures.TABLE_2),
        "table3": _compared(
            "Table 3. Prints and clicks per suggested keyword", "A print is an impression.", ads, measures.TABLE_3
        ),
        "table4": _compared(
            "Table 4. Prints and clicks per ad", "Through its suggested keywords alone.", ads, measures.TABLE_4
        ),
        "winsorised": _compared("Table 4, winsorised", _caps(report), ads, measures.WINSORISED),
        "figure3": _ctr_by_limit(report),
        "whole_ads": _whole_ads(report, ads),
        "projection": _projection(report),
        "acceptance_by_rank": _acceptance(report),
        "acceptance_by_source": _by_source(report),
        "no_suggestions": _unanswered(report),
        "rewrites": _rewrites(report),
        "grades": _grades(report),
    }


def _compared(title: str, note: str, comparisons: Mapping[str, Comparison], shown: Sequence[Measure]) -> Table:
    methods = {
        Column(method, scenario): estimates
        for scenario, comparison in comparisons.items()
        for method, estimates in comparison.methods.items()
    }
    pairs = {
        Column(f"{pair.method} − {pair.baseline}", scenario): pair.measures
        for scenario, comparison in comparisons.items()
        for pair in comparison.differences
    }
    gaps = [row._replace(signed=True) for row in _rows([each for each in shown if each.unit != "count"], pairs)]
    differences = Table(f"{title}: differences", "", list(pairs), gaps) if pairs and gaps else None
    return Table(title, note, list(methods), _rows(shown, methods), differences)


def _rows(shown: Sequence[Measure], columns: Mapping[Column, Mapping[str, Estimate]]) -> list[Row]:
    return [
        Row(measure.key, measure.label, measure.unit, [each[measure.key] for each in columns.values()], measure.symbol)
        for measure in shown
    ]


def _caps(report: Report) -> str:
    note = "No ad counts for more than the 95th percentile of those with any"
    if report.scenarios["all"].caps["prints"] is None:
        return f"{note}."
    caps = [
        f"{figure(scenario.caps['prints'], 'number')} prints and {figure(scenario.caps['clicks'], 'number')} clicks"
        for scenario in report.scenarios.values()
    ]
    return f"{note}: {caps[0]} among all ads, {caps[1]} up to 75 keywords."


def _sample_ratio(report: Report) -> Table:
    if not (split := report.sample_ratio):
        return Table("Sample ratio", "", [], [])
    finding = "The split does not match the weights" if split.mismatch else "The split matches the weights"
    rows = [
        Row("observed", f"{split.unit.title()} assigned", "count", list(map(Estimate, split.observed.values()))),
        Row("expected", "Expected", "number", list(map(Estimate, split.expected.values()))),
    ]
    return Table(
        "Sample ratio",
        f"{finding} (p = {split.p_value:.2g}; the alarm is at 0.001).",
        list(map(Column, split.observed)),
        rows,
    )


def _whole_ads(report: Report, ads: Mapping[str, Comparison]) -> Table:
    note = (
        "Ad-level figures, over all of an ad's keywords. Those who take suggestions may differ from those who do not."
    )
    table = _compared("Whole ads, with and without a suggested keyword", note, ads, measures.WHOLE_AD)
    columns = {
        Column(label, name): estimates
        for name, scenario in report.scenarios.items()
        for label, estimates in (*scenario.comparison.methods.items(), ("no suggestion", scenario.without_suggestions))
    }
    return table._replace(columns=list(columns), rows=_rows(measures.WITHOUT_SUGGESTIONS, columns))


def _projection(report: Report) -> Table:
    columns = {
        Column(method, name): projection
        for name, scenario in report.scenarios.items()
        for method, projection in scenario.projection.items()
    }
    found = columns.values()
    rows = [
        Row("extra_prints", "Extra prints", "number", [each.prints for each in found], signed=True),
        Row("extra_clicks", "Extra clicks", "number", [each.clicks for each in found], signed=True),
        Row("prints_share", "Prints, relative", "rate", [Estimate(each.prints_share) for each in found]),
        Row("clicks_share", "Clicks, relative", "rate", [Estimate(each.clicks_share) for each in found]),
    ]
    note = (
        "The gain if the other methods' ads had this method's averages from Table 4, and its size relative to "
        "the totals of the ads with no suggested keyword."
    )
    return Table("Projection: one method for all", note, list(columns), rows)


def _ctr_by_limit(report: Report) -> Table:
    rows = [
        Row(
            f"max{at.limit}" if at.limit else "all",
            f"Up to {at.limit}" if at.limit else "All",
            "rate",
            [*at.ctr.values()],
        )
        for at in report.ctr_by_keyword_limit
    ]
    note = "Of suggested keywords, over the ads with at most so many keywords."
    return Table("Figure 3. CTR against the keyword limit", note, list(map(Column, report.methods)), rows)


def _acceptance(report: Report) -> Table:
    rows = [
        Row(
            f"rank{ranks[0].rank}",
            f"Rank {ranks[0].rank}" + ("" if ranks[0].last_rank else " and deeper"),
            "rate",
            [Estimate(rank.share) for rank in ranks],
        )
        for ranks in zip(*report.acceptance_by_rank.values(), strict=True)
        if any(rank.shown for rank in ranks)
    ]
    note = "Accepts at each rank, out of the rounds in which that row was shown."
    return Table("Acceptance by rank", note, list(map(Column, report.methods)), rows)


def _by_source(report: Report) -> Table:
    rows = [
        Row(row.source, row.source, "count", [*map(Estimate, (row.shown, row.accepted, round(1000 * row.share)))])
        for row in report.acceptance_by_source
    ]
    note = "Where the ideas of blend came from. A source that ranks higher is accepted more for that alone."
    return Table("Accepts by source", note, [*map(Column, ("Shown", "Accepted", "Per 1,000 shown"))], rows)


def _unanswered(report: Report) -> Table:
    rows = [
        Row(
            row.keyword,
            row.keyword,
            "count",
            [*map(Estimate, (row.sessions, row.advertisers, *row.by_method.values()))],
        )
        for row in report.no_suggestions
    ]
    note = "The commonest in empty rounds, counted once a publishing session."
    return Table(
        "Keywords that got no suggestions", note, [*map(Column, ("Sessions", "Advertisers", *report.methods))], rows
    )


def _rewrites(report: Report) -> Table:
    routes = {"In the panel": report.rewrites, "Exported": report.exported_rewrites}
    used = {Column(label): found for label, found in routes.items() if found.offered}
    figures: list[tuple[str, str, Unit]] = [
        ("offered", "Offered", "count"),
        ("accepted", "Accepted", "count"),
        ("acceptance", "Acceptance", "share"),
        ("in_ads", "Now in ads", "count"),
        ("ads_with_data", "Those ads with keyword data", "count"),
        ("first_impression_ads", "Ads first shown through one", "count"),
        ("rpm", "RPM of rewrites", "number"),
        ("other_rpm", "RPM of other keywords", "number"),
        ("rpm_difference", "Difference in RPM", "number"),
    ]
    rows = []
    for key, label, unit in figures:
        cells = [Estimate(getattr(found, key)) if unit == "count" else getattr(found, key) for found in used.values()]
        rows.append(Row(key, label, unit, cells, signed=key == "rpm_difference"))
    note = "RPM is revenue per thousand impressions."
    if report.exported_rewrites.offered:
        note += " Exported rewrites cover all time, and count as accepted once an import shows them in their ad."
    return Table("Rewrites", note, list(used), rows)


def _grades(report: Report) -> Table:
    grades = report.grades
    rows = [Row(grade, grade.replace("_", " ").capitalize(), "count", [Estimate(grades[grade])]) for grade in grades]
    return Table("Grades of rewrites", "From the review queue, over all time.", [Column("Rewrites")], rows)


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
