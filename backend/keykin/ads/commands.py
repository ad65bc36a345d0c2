"""`keykin import`."""

import io
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from keykin.ads.readers.layouts import ALL_FIELDS, FIELDS
from keykin.ads.readers.summary import FileError, FileFacts, Summary, Tally
from keykin.core.commands import NAME, example, json_option, open_backend, print_json, progress_steps, say
from keykin.core.errors import KeykinError
from keykin.core.records import DEFAULT_ADVERTISER

if TYPE_CHECKING:
    from keykin.ads.importing import Import
    from keykin.ads.readers.days import Period

Command = Callable[..., Summary]

_DAY = click.DateTime(["%Y-%m-%d"])

_public_option = click.option("--public", is_flag=True, help="Let every advertiser use them.")
_overlap_option = click.option("--replace", is_flag=True, help="Drop earlier periods that this one partly overlaps.")


class _Kinds(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        has_kind = not args or args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if has_kind else ["files", *args])


@click.group(
    "import",
    cls=_Kinds,
    subcommand_metavar="[KIND] FILES...",
    epilog=example("keykin import keywords.csv search-terms.csv feed.xml", "keykin import ads keywords.csv"),
)
def import_() -> None:
    """Read ads, performance data, queries or documents from files, as they were downloaded.

    Without a kind, Keykin tells what each file holds.
    """


def _encoding(name: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(), name).encoding
    except LookupError as error:
        raise ValueError(f'"{name}" is not an encoding. Usual ones are utf-8, utf-16 and windows-1252.') from error


def _importing(fields: tuple[str, ...]) -> Callable[[Command], Callable[..., None]]:
    """What the commands share: files, how to read them, progress and the summary."""

    def decorate(command: Command) -> Callable[..., None]:
        @click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
        @click.option("--advertiser", type=NAME, help="Whose they are, unless the file says.")
        @click.option("--rename", multiple=True, metavar="NAME=ADVERTISER", help="Who a name in the file is.")
        @click.option("--column", multiple=True, metavar="FIELD=NAME", help=f"The column of: {', '.join(fields)}.")
        @click.option("--set", "values", multiple=True, metavar="FIELD=VALUE", help="What a field is on every row.")
        @click.option("--encoding", type=_encoding, metavar="NAME", help="Such as windows-1250, where it is misread.")
        @click.option("--dry-run", is_flag=True, help="Show the summary and change nothing.")
        @json_option
        @wraps(command)
        def run(files: tuple[Path, ...], dry_run: bool, as_json: bool, **own: Any) -> None:
            from keykin.ads.importing import Import
            from keykin.ads.readers.tables import Options

            one_ad = {"ad": own.pop("ad", None), "is_negative": "yes" * own.pop("negatives", False)}
            options = Options(
                columns=_by_field("--column", own.pop("column"), fields),
                decimal=own.pop("decimal", None),
                day_first=own.pop("day_first", None),
                encoding=own.pop("encoding"),
                values=_by_field("--set", own.pop("values"), fields) | {key: one for key, one in one_ad.items() if one},
                renamed=_renamed(own.pop("rename")),
            )
            try:
                with progress_steps() as steps:
                    summary = command(Import(open_backend().store, files, options, dry_run, steps), **own)
            except FileError as error:
                raise KeykinError(f"{error} {error.advice}".strip()) from error
            _show(summary, dry_run, as_json)
            if not dry_run and summary.counts.keys() & {"ads", "queries"}:
                say("Suggestions will use them after `keykin build`.")

        return run

    return decorate


def _with_figures(command: Command) -> Command:
    """The options of files that have periods and amounts."""

    @click.option("--from", "first", type=_DAY, metavar="YYYY-MM-DD", help="The first day that the files cover.")
    @click.option("--to", "last", type=_DAY, metavar="YYYY-MM-DD", help="The last day that the files cover.")
    @click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where costs leave it unclear.")
    @click.option("--day-first/--month-first", default=None, help="How to read 01/02/2026, where it is unclear.")
    @wraps(command)
    def run(*given: Any, first: datetime | None, last: datetime | None, **own: Any) -> Summary:
        from keykin.ads.readers.days import Period

        period = Period(first.date(), last.date()) if first and last else None
        if (first or last) and not (period and period.first <= period.last):
            raise click.UsageError("Give both --from and --to, the earlier day first.")
        return command(*given, period=period, **own)

    return run


def _with_one_ad(command: Command) -> Command:
    command = click.option("--negatives", is_flag=True, help="The file's keywords are negatives.")(command)
    return click.option("--ad", type=NAME, metavar="ID", help="The one ad that a plain list is for.")(command)


@import_.command("files", epilog=example("keykin import files editor-export.csv search-terms.csv --advertiser acme"))
@_importing(ALL_FIELDS)
@_with_figures
@_with_one_ad
@_overlap_option
def any_kind(run: "Import", advertiser: str | None, period: "Period | None", replace: bool) -> Summary:
    """Add whatever the files hold. This is what no kind means."""
    from keykin.ads.importing import import_any

    return import_any(run, advertiser or DEFAULT_ADVERTISER, period, replace=replace)


@import_.command(
    epilog=example(
        "keykin import ads editor-export.csv --advertiser acme",
        "keykin import ads sheet.xlsx --column group=Aisle --column keyword=Wording --dry-run",
        "keykin import ads list.txt --negatives --set level=account",
    )
)
@_importing(FIELDS["ads"])
@_with_one_ad
@click.option("--replace", is_flag=True, help="Drop the keywords and negatives that a table's ads no longer have.")
def ads(run: "Import", advertiser: str | None, replace: bool) -> Summary:
    """Add ads from an ad platform's export, a table, a plain list or JSON Lines."""
    from keykin.ads.importing import import_ads

    return import_ads(run, advertiser or DEFAULT_ADVERTISER, replace=replace)


@import_.command(epilog=example("keykin import performance keywords.csv --from 2026-05-01 --to 2026-05-31"))
@_importing(FIELDS["performance"])
@_with_figures
@_overlap_option
def performance(run: "Import", advertiser: str | None, period: "Period | None", replace: bool) -> Summary:
    """Add impressions, clicks, cost and conversions to ads that Keykin already has."""
    from keykin.ads.importing import import_performance

    return import_performance(run, advertiser or DEFAULT_ADVERTISER, period, replace=replace)


@import_.command(
    epilog=example("keykin import queries search-terms.csv --advertiser acme", "keykin import queries log.tsv --public")
)
@_importing(FIELDS["queries"])
@_with_figures
@_public_option
def queries(run: "Import", advertiser: str | None, period: "Period | None", public: bool) -> Summary:
    """Add a query log, a search-terms report, a Keyword Planner list or a plain list."""
    from keykin.ads.importing import import_queries

    return import_queries(run, _owner(advertiser, public), period)


@import_.command(epilog=example("keykin import documents merchant-feed.tsv --advertiser acme"))
@_importing(FIELDS["documents"])
@_public_option
def documents(run: "Import", advertiser: str | None, public: bool) -> Summary:
    """Add product pages to rewrite rare keywords from: a product feed, a shop's export or JSON Lines."""
    from keykin.ads.importing import import_documents

    return import_documents(run, _owner(advertiser, public))


def _owner(advertiser: str | None, public: bool) -> str | None:
    if advertiser and public:
        raise click.UsageError("Give --advertiser or --public, not both.")
    return None if public else advertiser or DEFAULT_ADVERTISER


def _by_field(option: str, given: tuple[str, ...], fields: tuple[str, ...]) -> dict[str, str]:
    found = {field.strip().lower(): text.strip() for field, _, text in (pair.partition("=") for pair in given)}
    if not (all("=" in pair for pair in given) and found.keys() <= set(fields)):
        raise click.UsageError(f"{option} takes FIELD=NAME, where FIELD is one of: {', '.join(fields)}.")
    return found


def _renamed(given: tuple[str, ...]) -> dict[str, str]:
    found = {name.strip(): advertiser for name, _, advertiser in (pair.rpartition("=") for pair in given)}
    if "" in found:
        raise click.UsageError("--rename takes NAME=ADVERTISER: a name in the file, and who that is in Keykin.")
    return {name: NAME.convert(advertiser, None, None) for name, advertiser in found.items()}


def _show(summary: Summary, dry_run: bool, as_json: bool) -> None:
    for facts in summary.files:
        _show_file(facts)
    for line in *summary.notes, *summary.advice:
        say(line)
    _show_left_out("Skipped", summary.skipped)
    _show_left_out("Unmatched", summary.unmatched)
    counts = summary.counts | {"skipped": len(summary.skipped)}
    if as_json:
        print_json([counts])
    else:
        opening = "Dry run, nothing changed" if dry_run else "Imported"
        click.echo(f"{opening}: {', '.join(f'{name} {count:,}' for name, count in counts.items())}.")


def _show_file(facts: FileFacts) -> None:
    say(f"{facts.name}: {facts.layout}{facts.language and f', in {facts.language}'} ({', '.join(facts.kinds)})")
    if facts.sample:
        say(f"  Read as {facts.encoding}. If this line looks wrong, name another with --encoding: {facts.sample}")
    for label, names in ("Columns read", facts.columns_read), ("Not read", facts.columns_not_read):
        if names:
            say(f"  {label}: {', '.join(names)[:4000]}")


def _show_left_out(label: str, tally: Tally) -> None:
    for line in tally.examples:
        say(f"{label} {line}")
    if len(tally) > len(tally.examples):
        say(f"{label} in all: {'; '.join(f'{cause} ({count:,})' for cause, count in tally.causes.most_common())}.")
