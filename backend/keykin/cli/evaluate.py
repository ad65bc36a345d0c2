"""`keykin evaluate`."""

from pathlib import Path

import click

from keykin.cli.common import example, json_option, open_backend, print_json, print_table, progress_steps, say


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
    from keykin.services import evaluating

    if chart and not chart.parent.is_dir():
        raise click.BadParameter(f"There is no folder {chart.parent}.", param_hint="--chart")
    with progress_steps() as steps:
        found = evaluating.evaluate(open_backend(), cases, seed, steps)
    if as_json:
        print_json([found])
    else:
        rows = []
        for method, scores in found.methods.items():
            cells = [(getattr(scores, field), form.format) for field, _, form in evaluating.MEASURES]
            rows.append([method, *(f"{show(of.value)} ({show(of.low)} to {show(of.high)})" for of, show in cells)])
        print_table(["Method", *(heading for _, heading, _ in evaluating.MEASURES)], rows)
        click.echo(f"\n{evaluating.verdict(found)}\n{evaluating.how_measured(found)}")
    if chart:
        chart.write_text(evaluating.chart_page(found), encoding="utf-8")
        say(f"Wrote {chart}.")
