"""`keykin import`."""

from pathlib import Path

import click

from keykin.cli.common import NAME, example, json_option, open_backend, print_json, say
from keykin.imports.ad_lines import read_ad_lines
from keykin.records import DEFAULT_ADVERTISER
from keykin.store.ads import changing, save_ads


@click.group("import", epilog=example("keykin import ads ads.jsonl"))
def import_() -> None:
    """Read ads, performance data, queries or documents from files."""


@import_.command(epilog=example("keykin import ads ads.jsonl --advertiser acme"))
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--advertiser", type=NAME, default=DEFAULT_ADVERTISER, help="Whose ads they are, unless the file says.")
@json_option
def ads(files: tuple[Path, ...], advertiser: str, as_json: bool) -> None:
    """Add ads, or replace the fields that FILES carry."""
    skipped: list[str] = []
    changes = [change for path in files for change in read_ad_lines(path, advertiser, skipped)]
    with changing(open_backend().store) as connection:
        save_ads(connection, changes)
    for line in skipped:
        say(f"Skipped {line}")
    count = len({(change.advertiser, change.id) for change in changes})
    negatives = sum(len(change.negatives or []) for change in changes)
    if as_json:
        print_json([{"ads": count, "negatives": negatives, "skipped": len(skipped)}])
    else:
        click.echo(f"Imported {count:,} ads and {negatives:,} negatives; skipped {len(skipped):,}.")
