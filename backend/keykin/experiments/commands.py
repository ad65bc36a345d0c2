"""`keykin report` and `keykin evaluate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from keykin.core.commands import (
    example,
    json_option,
    open_backend,
    print_json,
    print_table,
    printable,
    progress_steps,
    say,
)

if TYPE_CHECKING:
    from keykin.experiments.results import Estimate, Report
    from keykin.experiments.views.table import Row, Table


@click.command(epilog=example("keykin report", "keykin report spring --html > spring.html"))
@click.argument("name", required=False)
@click.option("--outside", is_flag=True, help="Report on the traffic outside experiments.")
@click.option(
    "--cluster",
    type=click.Choice(["advertiser", "ad"]),
    default="advertiser",
    help="What intervals take as independent. By ad, they describe only the advertisers in the log.",
)
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, one figure a row.")
@click.option("--html", "as_html", is_flag=True, help="Print one self-contained page, with charts.")
def report(name: str | None, outside: bool, cluster: str, as_json: bool, as_csv: bool, as_html: bool) -> None:
    """Compare the methods of an experiment, by default the latest. With no experiment, report on all traffic."""
    from keykin.experiments.report import make_report

    if as_json + as_csv + as_html > 1:
        raise click.UsageError("Choose one of --json, --csv and --html.")
    made = make_report(open_backend().store, name, outside=outside, by_ad=cluster == "ad")
    if as_json:
        print_json([made])
    elif as_csv:
        from keykin.ads.upload_files import write_csv
        from keykin.experiments.views.tables import report_rows

        write_csv(sys.stdout.buffer, report_rows(made))
    elif as_html:
        from keykin.experiments.views.page import report_page

        click.echo(report_page(made).encode())
    else:
        _print_report(made)


def _print_report(made: "Report") -> None:
    from keykin.experiments.views import table as formats
    from keykin.experiments.views.tables import report_tables

    if made.simulated:
        click.secho(formats.SIMULATED, fg="yellow", bold=True)
    click.echo(f"{click.style(made.verdict.headline, bold=True)} {made.verdict.evidence}\n")
    click.echo(printable(formats.title(made)))
    click.echo(" · ".join(formats.facts(made)))
    if made.counts.sessions:
        click.echo(f"Under each figure is its 95% interval, clustered by {made.clustered_by}, if there is enough data.")
        click.echo("Under a difference is its any-time interval, valid however often you look; * if it excludes zero.")
    for note in made.notes:
        click.echo(note)
    for whole in report_tables(made).values():
        for table in whole, whole.differences:
            if table and table.has_figures:
                _print_table(table)
    if made.counts.sessions and sys.stdout.isatty():
        # By now the top has scrolled away.
        click.secho(f"\n{made.verdict.sentence}", bold=True)
    if made.simulated:
        click.secho(f"\n{formats.SIMULATED}", fg="yellow", bold=True)


def _print_table(table: "Table") -> None:
    click.secho(f"\n\n{table.title}", bold=True)
    if table.note:
        click.echo(table.note)
    # Side by side, two scenarios would overflow most terminals.
    for scenario in dict.fromkeys(column.scenario for column in table.columns):
        part = table.only(scenario)
        rows = [[_label(row), *(_cell(row, cell) for cell in row.cells)] for row in part.rows]
        click.echo()
        print_table([part.scenarios[0][0] if scenario else "", *(column.label for column in part.columns)], rows)


def _label(row: "Row") -> str:
    return f"{row.label} ({row.symbol})" if row.symbol else row.label


def _cell(row: "Row", cell: "Estimate") -> str:
    mark = " *" if row.signed and cell.clear_sign else ""
    interval = row.anytime(cell) if row.signed else row.interval(cell)
    return row.figure(cell) + mark + f"\n({interval})" * bool(interval)


@click.command(epilog=example("keykin evaluate", "keykin evaluate --cases 5000 --chart quality.html"))
@click.option("--cases", type=click.IntRange(10, 100_000), default=1000, show_default=True, help="Most ads to test.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Same ads and seed, same result.")
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="Also write charts to this HTML file.")
@json_option
def evaluate(cases: int, seed: int, chart: Path | None, as_json: bool) -> None:
    """Measure each method on your own ads.

    Withholds some advertisers (or ads, if there are few), builds a trial model from the rest, and counts how many of
    a withheld ad's keywords each method finds from a few of them. The model in use is not changed.
    """
    from keykin.experiments import evaluation

    if chart and not chart.parent.is_dir():
        raise click.BadParameter(f"There is no folder {chart.parent}.", param_hint="--chart")
    with progress_steps() as steps:
        found = evaluation.evaluate_store(open_backend(), cases, seed, steps)
    if as_json:
        print_json([found])
    else:
        rows = []
        for method, scores in found.methods.items():
            cells = [(getattr(scores, field), form.format) for field, _, form in evaluation.MEASURES]
            rows.append([method, *(f"{show(of.value)} ({show(of.low)} to {show(of.high)})" for of, show in cells)])
        print_table(["Method", *(heading for _, heading, _ in evaluation.MEASURES)], rows)
        click.echo(f"\n{evaluation.verdict(found)}\n{evaluation.how_measured(found)}")
    if chart:
        chart.write_text(evaluation.chart_page(found), encoding="utf-8")
        say(f"Wrote {chart}.")
