"""Imports, each one transaction: tell what each file holds, then save it kind by kind."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from keykin.ads.importing_ads import Additions, save_ads
from keykin.ads.importing_performance import save_reports
from keykin.ads.importing_queries import save_queries
from keykin.ads.readers.days import Period
from keykin.ads.readers.documents import read_document_lines, read_products
from keykin.ads.readers.files import LONGEST_JSON, MOST_UPLOADED, Source, decode_lines, unpack
from keykin.ads.readers.layouts import ALL_FIELDS, FIELDS, PLAIN_LIST, WANTED, Layout
from keykin.ads.readers.owners import Owners
from keykin.ads.readers.summary import FileError, FileFacts, Kind, Summary
from keykin.ads.readers.tables import Options, Reading, Table
from keykin.ads.store.ads import Connection, changing
from keykin.ads.store.publications import confirm_additions, unconfirmed_additions
from keykin.core.errors import KeykinError
from keykin.core.progress import Steps, quietly
from keykin.core.records import PUBLIC, Document
from keykin.core.store.database import Store

# What a file must give. Figures and search terms are matched to ads, so those come first.
_USABLE: dict[Kind, str] = {
    "ads": "keywords or negatives",
    "performance": "row of impressions",
    "queries": "query",
    "documents": "document",
}
_PLACING = (
    "ad",
    "id",
    "campaign",
    "group",
    "group_id",
    "parent",
    "list",
    "level",
    "account_negatives",
    "negative",
    "negatives",
)


class _DryRunOverError(Exception):
    """Raised to roll a dry run back."""


@dataclass
class Import:
    """One run over some files."""

    store: Store
    paths: Sequence[Path]
    options: Options = field(default_factory=Options)
    dry_run: bool = False
    steps: Steps = quietly
    summary: Summary = field(default_factory=Summary)
    # For an advertiser's own upload: rows that name anyone else are skipped, and nothing becomes public.
    confined: bool = False


class _Part(NamedTuple):
    reading: Reading
    # None for JSON Lines.
    layout: Layout | None


def import_any(run: Import, advertiser: str, period: Period | None = None, *, replace: bool = False) -> Summary:
    """Import whatever the files hold. `replace` drops stored figures whose period is cut, and never a keyword.

    A refusal is a `FileError`, whose subclasses say what to choose before trying again.
    """
    return _import(run, None, advertiser, period, replace)


def import_ads(run: Import, advertiser: str, *, replace: bool = False) -> Summary:
    return _import(run, "ads", advertiser, None, replace)


def import_performance(run: Import, advertiser: str, period: Period | None = None, *, replace: bool = False) -> Summary:
    return _import(run, "performance", advertiser, period, replace)


def import_queries(run: Import, advertiser: str | None, period: Period | None = None) -> Summary:
    return _import(run, "queries", advertiser or PUBLIC, period)


def import_documents(run: Import, advertiser: str | None) -> Summary:
    return _import(run, "documents", advertiser or PUBLIC)


def _import(
    run: Import, asked: Kind | None, owner: str, period: Period | None = None, replace: bool = False
) -> Summary:
    summary, owners = run.summary, Owners(owner, run.options.renamed, run.confined)
    if owner == PUBLIC and asked not in ("queries", "documents"):
        raise KeykinError("Only queries and documents can be public.")
    with _refusing_whole(), TemporaryDirectory(prefix="keykin-") as folder:
        unused = {name for name in run.options.columns.values() if name}
        files = [_plan(run, path, Path(folder), owners, asked, unused) for path in run.paths]
        parts = [part for found in files for part in found]
        if unused:
            raise _no_such_column(parts[0].reading, min(unused), asked)
        summary.files = [part.reading.facts for part in parts]
        additions = Additions(unconfirmed_additions(run.store))
        with _transaction(run) as connection:
            for kind in _USABLE:
                if kind == asked or any(kind in facts.kinds for facts in summary.files):
                    _save(
                        connection,
                        kind,
                        _opened(run, parts, kind),
                        summary,
                        period,
                        replace and kind in (asked, "performance"),
                        additions,
                    )
            owners.check(summary)
            for path, found in zip(run.paths, files, strict=True):
                _require_use(path.name, found, asked)
            only_figures = all(facts.kinds == ["performance"] for facts in summary.files)
            if only_figures and not summary.matched:
                raise FileError(
                    "\n  ".join(
                        [
                            "No row matches an ad that Keykin has. Import the ads first.",
                            *(f"{line}." for line in summary.unmatched.examples[:3]),
                        ]
                    ),
                    "Use the same --advertiser for both.",
                )
    if not run.dry_run:
        confirm_additions(run.store, additions.shown)
    return summary


def _save(
    connection: Connection,
    kind: Kind,
    parts: Iterator[Any],
    summary: Summary,
    period: Period | None,
    replace: bool,
    additions: Additions,
) -> None:
    if kind == "ads":
        save_ads(connection, parts, summary, replace, additions)
    elif kind == "performance":
        save_reports(connection, parts, summary, period, replace)
    elif kind == "queries":
        save_queries(connection, parts, summary, period)
    else:
        from keykin.ads.store.documents import save_owned_documents

        def documents() -> Iterator[tuple[str, Document]]:
            for part in parts:
                yield from read_products(part) if isinstance(part, Table) else read_document_lines(part)

        summary.counts["documents"] = save_owned_documents(connection, documents())


@contextmanager
def _refusing_whole() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise FileError("The files need more memory than there is. Split them. Nothing was imported.") from error
    except KeykinError as error:
        error.args = (f"{error} Nothing was imported.",)
        raise


@contextmanager
def _transaction(run: Import) -> Iterator[Connection]:
    """A dry run does all the work too, so that its summary and its refusals are the real ones."""
    # The collector would walk millions of rows again and again, and they hold no cycles.
    gc.disable()
    try:
        with suppress(_DryRunOverError), changing(run.store) as connection:
            yield connection
            if run.dry_run:
                raise _DryRunOverError
    finally:
        gc.enable()


def _opened(run: Import, parts: list[_Part], kind: Kind) -> Iterator[Table | Reading]:
    for reading, layout in parts:
        if kind in reading.facts.kinds:
            progress = run.steps(f"Reading {kind} from {reading.source.name}")
            reading = reading._replace(progress=progress, is_first=kind == reading.facts.kinds[0])
            yield Table(reading).read_as(layout) if layout else reading
            progress(1)


def _plan(run: Import, path: Path, folder: Path, owners: Owners, asked: Kind | None, unused: set[str]) -> list[_Part]:
    """The parts of a file that are to be read. Other sheets are passed over, and a file with none is refused."""
    sources = unpack(path, folder, run.options.encoding, MOST_UPLOADED if run.confined else inf)
    parts: list[_Part] = []
    closest: Table | None = None
    passed: list[str] = []
    for source in sources:
        reading = Reading(
            source, FileFacts(source.name, [], "JSON Lines"), run.options, owners, run.summary, quietly("")
        )
        if len(sources) > 1 and not source.is_text():
            passed.append(source.name)
        elif source.is_json():
            reading.facts.kinds = [_json_kind(source, asked)]
            parts.append(_Part(reading, None))
        elif layout := _layout(table := Table(reading), asked, len(sources) == 1, parts):
            reading.facts.kinds = [asked] if asked else _kinds(table, layout)
            reading.facts.layout, reading.facts.language = layout.name, table.language.name * table.is_headed
            unused &= set(table.missing_columns())
            if not (table.is_empty() and len(sources) > 1):
                parts.append(_Part(reading, layout))
        elif not table.is_empty() or len(sources) == 1:
            passed.append(source.name)
            closest = table if not closest or len(table.columns) > len(closest.columns) else closest
    if not parts:
        raise _refusal(path.name, closest, asked, unused)
    if passed:
        run.summary.note(f"Passed over: {', '.join(passed)[:400]}.")
    for reading, _ in parts:
        if not (reading.source.is_sheet or reading.source.is_xml()):
            reading.facts.encoding, reading.facts.sample = reading.source.encoding, reading.source.sample()
    return parts


def _json_kind(source: Source, asked: Kind | None) -> Kind:
    if asked in ("performance", "queries"):
        raise FileError(f"{source.name} is JSON, but {asked} can be read only from tables: CSV, TSV, xlsx or xls.")
    if asked:
        return asked
    lines = decode_lines(source.lines(quietly(""), LONGEST_JSON), dict)
    names = {name for _, line in islice(lines, 100) if isinstance(line, dict) for name in line}
    return "ads" if ("snippet" not in names and names & {"id", "keywords"}) or not names else "documents"


def _layout(table: Table, asked: Kind | None, is_alone: bool, earlier: list[_Part]) -> Layout | None:
    for layout in table.layouts:
        is_meant = layout == table.layouts[0] or (asked and (layout == PLAIN_LIST or _may_be_read_as(table, asked)))
        kinds = [asked] if asked else _kinds(table, layout)
        if (
            not is_meant
            or not set(kinds) <= set(layout.kinds)
            or (asked == "performance" and not table.has("impressions"))
        ):
            continue
        # A plain list does not say what it is, and among other sheets it is somebody's notes.
        if layout == PLAIN_LIST and not (is_alone and (asked or table.options.values)):
            continue
        # Amazon's workbooks end with a sheet that lists column names, and Google's overview has keywords in no group.
        in_bulk = any(part.layout and part.layout.mixed_rows and part.layout != layout for part in earlier)
        is_legend = in_bulk and table.reading.source.is_sheet and not table.has("query")
        is_unplaced = not asked and not is_alone and kinds == ["ads"] and not table.has(*_PLACING)
        if not (is_legend or is_unplaced):
            return layout
    return None


def _may_be_read_as(table: Table, asked: Kind) -> bool:
    """Whether a table that looks more like another kind is still read as asked. Search terms are never keywords."""
    harmless = {
        "ads": "documents" in table.layouts[0].kinds,
        "performance": not table.has("query"),
        "documents": not table.has("keyword", "keywords"),
    }
    # Whoever names both the kind and columns means it.
    return bool(table.options.columns) or harmless.get(asked, False)


def _kinds(table: Table, layout: Layout) -> list[Kind]:
    """What to take from a table that nobody gave a kind."""
    if len(layout.kinds) == 1:
        return list(layout.kinds)
    has_figures = any(cell.strip(" -") for cell in table.sample("impressions"))
    holds: dict[Kind, bool] = {
        # Figures by id, or by keyword alone, are for ads that Keykin has.
        "ads": layout.mixed_rows
        or table.has("group", "group_id", "keywords")
        or not has_figures
        or bool(table.options.values),
        "performance": has_figures,
        "queries": table.has("volume"),
    }
    return [kind for kind in layout.kinds if holds[kind]]


def _refusal(name: str, table: Table | None, asked: Kind | None, unused: set[str]) -> FileError:
    lack, advice = WANTED[asked]
    if not table:
        return FileError(f"{name} has no {lack}.")
    if not any(table.header) or (table.is_empty() and not table.is_headed):
        return FileError(f"{name} is empty, or has no header row with the names of its columns.")
    if missing := [column for column in table.missing_columns() if column in unused]:
        return _no_such_column(table.reading, missing[0], asked)
    message, fields = f"{table.name} has no {lack}.", FIELDS[asked] if asked else ALL_FIELDS
    if asked and table.layouts and asked not in (layout := table.layouts[0]).kinds:
        message = f'{table.name} has no {lack}: its layout is "{layout.name}".'
        advice = " or ".join(f"`keykin import {kind}`" for kind in layout.kinds) + f" reads it. If not: {advice}"
    return table.column_error(message, advice, fields)


def _no_such_column(reading: Reading, column: str, asked: Kind | None) -> FileError:
    if reading.source.is_json():
        return FileError(f'{reading.source.name} is JSON, and has no column named "{column}".')
    message = f'{reading.source.name} has no column named "{column}".'
    return Table(reading).column_error(message, "", FIELDS[asked] if asked else ALL_FIELDS)


def _require_use(name: str, parts: list[_Part], asked: Kind | None) -> None:
    if not any(part.reading.facts.is_used for part in parts):
        reading, layout = parts[0]
        kind = asked or reading.facts.kinds[0]
        examples = [f"{line}." for part in parts for line in part.reading.facts.skipped.examples][:3]
        wanted = "ad" if kind == "ads" and not layout else _USABLE[kind]
        raise FileError("\n  ".join([f"{name} has no usable {wanted}.", *examples]), " ".join(reading.summary.advice))
