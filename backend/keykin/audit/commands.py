"""`keykin audit`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from keykin.ads.upload_files import BULK_LAYOUTS, Platform, write_changes
from keykin.audit import TITLES, Audit, audit
from keykin.core.commands import as_option, example, json_option, open_backend, print_json, print_table, printable, say
from keykin.text.keywords import Keyword

_ADS_NAMED = 3
_LEFT_OUT_NAMED = 20


@click.command(
    "audit",
    epilog=example("keykin audit", "keykin audit --as acme --output changes.csv --platform microsoft"),
)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write the proposed changes to this upload file.",
)
@click.option(
    "--platform",
    type=click.Choice(list(BULK_LAYOUTS)),
    help="Google Ads Editor's file or Microsoft's.  [default: the account's own]",
)
@click.option("--rows", type=click.IntRange(1), default=20, show_default=True, help="Rows printed of each table.")
@as_option
@json_option
def audit_command(output: Path | None, platform: Platform | None, rows: int, advertiser: str, as_json: bool) -> None:
    """List what to add, exclude or fix in an account, with the evidence."""
    if platform and not output:
        raise click.UsageError("--platform goes with --output.")
    if output and not output.parent.is_dir():
        raise click.UsageError(f"There is no folder {output.parent} for --output.")
    found = audit(open_backend(), advertiser)
    if as_json:
        print_json([{name: value for name, value in msgspec.structs.asdict(found).items() if isinstance(value, list)}])
    else:
        _print_tables(found, rows)
    for note in found.notes:
        say(note)
    if output:
        _write(found, output, platform or found.platform)
    elif found.changes and not as_json:
        say(f"Changes proposed: {len(found.changes):,}. To write them to an upload file, add --output FILE.")


def _print_tables(found: Audit, most: int) -> None:
    if found.first_day and found.last_day:
        click.echo(f"Search terms from {found.first_day} to {found.last_day}.\n")
    for name, title in TITLES.items():
        rows: Sequence[Any] = getattr(found, name)
        if needs := [missing for missing in found.missing if missing.list == name]:
            click.echo(f"{title}: cannot be listed.")
            for missing in needs:
                click.echo(printable(f"  Import {missing.report}: keykin import {missing.kind} FILE"))
        elif not rows:
            click.echo(f"{title}: none.")
        else:
            count = f"{most:,} of {len(rows):,}" if len(rows) > most else f"{len(rows):,}"
            print_table(["Keyword", "Ad group", "Evidence"], map(_cells, rows[:most]), f"{title}: {count}")
        click.echo()


def _cells(row: Any) -> tuple[str, str, str]:
    ads = row.ads if hasattr(row, "ads") else [row.ad]
    more = [f"{len(ads) - _ADS_NAMED:,} more"] * (len(ads) > _ADS_NAMED)
    keyword = Keyword(row.keyword, match=getattr(row, "match", None) or "broad")
    return keyword.marked, "; ".join(ads[:_ADS_NAMED] + more), row.evidence


def _write(found: Audit, output: Path, platform: Platform) -> None:
    changes = found.changes
    with output.open("wb") as file:
        left_out = write_changes(file, changes, platform)
    say(f"Changes in {output}: {len(changes) - len(left_out):,}. Any new keywords are paused.")
    if left_out:
        say(f"Left out, to be made by hand: {len(left_out):,}.")
    for change, why in list(left_out.items())[:_LEFT_OUT_NAMED]:
        say(f"  {change.action.replace('_', ' ').capitalize()} “{change.keyword}” in {change.ad_group.as_id()}: {why}.")
