"""`keykin import`."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from keykin.core.commands import NAME, example, json_option, open_backend, print_json, progress_steps, say
from keykin.core.records import DEFAULT_ADVERTISER

if TYPE_CHECKING:
    from keykin.ads.importing import Import
    from keykin.ads.readers.summary import Summary, Tally

_GROUP_FIELDS = "advertiser", "ad", "campaign", "group", "group_id"
_DAY = click.DateTime(["%Y-%m-%d"])

_advertiser_option = click.option("--advertiser", type=NAME, help="Whose they are, unless the file says.")
_public_option = click.option("--public", is_flag=True, help="Let every advertiser use them.")


@click.group("import", epilog=example("keykin import ads keywords.csv", "keykin import performance keywords.csv"))
def import_() -> None:
    """Read ads, performance data, queries or documents from files, as they were downloaded."""


def _importing(*fields: str) -> Callable[[Callable[..., "Summary"]], Callable[..., None]]:
    """What the four commands share: files, column options, progress and the summary."""

    def decorate(command: Callable[..., "Summary"]) -> Callable[..., None]:
        @click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
        @click.option(
            "--column", "columns", multiple=True, metavar="FIELD=NAME", help=f"The column of: {', '.join(fields)}."
        )
        @click.option("--dry-run", is_flag=True, help="Show the summary and change nothing.")
        @json_option
        @wraps(command)
        def run(files: tuple[Path, ...], columns: tuple[str, ...], dry_run: bool, as_json: bool, **own: Any) -> None:
            from keykin.ads.importing import Import
            from keykin.ads.readers.tables import Options

            options = Options(_chosen(columns, fields), own.pop("decimal", None), own.pop("day_first", None))
            with progress_steps() as steps:
                summary = command(Import(open_backend().store, files, options, dry_run, steps), **own)
            _show(summary, dry_run, as_json)
            if not dry_run and summary.counts.keys() & {"ads", "queries"}:
                say("Suggestions will use them after `keykin build`.")

        return run

    return decorate


@import_.command(
    epilog=example(
        "keykin import ads editor-export.csv --advertiser acme",
        "keykin import ads sheet.xlsx --column group=Theme --column keyword=Phrase --dry-run",
    )
)
@_importing(*_GROUP_FIELDS, "keyword", "keywords", "negative", "negatives", "match", "title", "description", "url")
@_advertiser_option
@click.option("--replace", is_flag=True, help="Drop the keywords and negatives that a table's ads no longer have.")
def ads(run: "Import", advertiser: str | None, replace: bool) -> "Summary":
    """Add ads from an ad platform's export, a table or JSON Lines."""
    from keykin.ads.importing import import_ads

    return import_ads(run, advertiser or DEFAULT_ADVERTISER, replace=replace)


@import_.command(epilog=example("keykin import performance keywords.csv --from 2026-05-01 --to 2026-05-31"))
@_importing(*_GROUP_FIELDS, "keyword", "day", "impressions", "clicks", "cost")
@_advertiser_option
@click.option("--from", "first", type=_DAY, metavar="YYYY-MM-DD", help="The first day that the files cover.")
@click.option("--to", "last", type=_DAY, metavar="YYYY-MM-DD", help="The last day that the files cover.")
@click.option("--replace", is_flag=True, help="Drop earlier periods that this one partly overlaps.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where costs leave it unclear.")
@click.option("--day-first/--month-first", default=None, help="How to read 01/02/2026, where dates leave it unclear.")
def performance(
    run: "Import", advertiser: str | None, first: datetime | None, last: datetime | None, replace: bool
) -> "Summary":
    """Add impressions, clicks and cost to ads that Keykin already has."""
    from keykin.ads.importing_performance import import_performance
    from keykin.ads.readers.days import Period

    period = Period(first.date(), last.date()) if first and last else None
    if (first or last) and not (period and period.first <= period.last):
        raise click.UsageError("Give both --from and --to, the earlier day first.")
    return import_performance(run, advertiser or DEFAULT_ADVERTISER, period, replace=replace)


@import_.command(
    epilog=example("keykin import queries search-terms.csv --advertiser acme", "keykin import queries log.tsv --public")
)
@_importing("advertiser", "query", "count")
@_advertiser_option
@_public_option
def queries(run: "Import", advertiser: str | None, public: bool) -> "Summary":
    """Add a query log, a search-terms report or a Keyword Planner list."""
    from keykin.ads.importing import import_queries

    return import_queries(run, _owner(advertiser, public))


@import_.command(epilog=example("keykin import documents merchant-feed.tsv --advertiser acme"))
@_importing("advertiser", "url", "title", "description", "id", "mpn", "gtin", "category")
@_advertiser_option
@_public_option
def documents(run: "Import", advertiser: str | None, public: bool) -> "Summary":
    """Add product pages to rewrite rare keywords from: JSON Lines or a product feed."""
    from keykin.ads.importing import import_documents

    return import_documents(run, _owner(advertiser, public))


def _owner(advertiser: str | None, public: bool) -> str | None:
    if advertiser and public:
        raise click.UsageError("Give --advertiser or --public, not both.")
    return None if public else advertiser or DEFAULT_ADVERTISER


def _chosen(columns: tuple[str, ...], fields: tuple[str, ...]) -> dict[str, str]:
    chosen = {field.strip().lower(): name for field, _, name in (column.partition("=") for column in columns)}
    if not all(field in fields and name.strip() for field, name in chosen.items()):
        raise click.UsageError(f"--column takes FIELD=NAME, where FIELD is one of: {', '.join(fields)}.")
    return chosen


def _show(summary: "Summary", dry_run: bool, as_json: bool) -> None:
    for line in *summary.layouts, *summary.notes:
        say(line)
    _show_left_out("Skipped", summary.skipped)
    _show_left_out("Unmatched", summary.unmatched)
    counts = summary.counts | {"skipped": len(summary.skipped)}
    if as_json:
        print_json([counts])
    else:
        opening = "Dry run, nothing changed" if dry_run else "Imported"
        click.echo(f"{opening}: {', '.join(f'{name} {count:,}' for name, count in counts.items())}.")


def _show_left_out(label: str, tally: "Tally") -> None:
    for line in tally.examples:
        say(f"{label} {line}")
    if len(tally) > len(tally.examples):
        say(f"{label} in all: {'; '.join(f'{cause} ({count:,})' for cause, count in tally.causes.most_common())}.")
