"""What all imports share, and those of queries and documents. Each import is one transaction."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from keykin.errors import KeykinError
from keykin.imports import queries
from keykin.imports.documents import read_documents
from keykin.imports.files import Source, open_source
from keykin.imports.matching import Directory
from keykin.imports.summary import Summary
from keykin.imports.tables import Options, read_tables
from keykin.progress import Steps, quietly
from keykin.store import campaigns
from keykin.store.ads import Connection, changing, stored_ads, stored_ids
from keykin.store.database import Store
from keykin.store.queries import save_queries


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

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """A dry run does all the work too, so that its summary and its refusals are the real ones."""
        # The collector would walk millions of rows again and again, and they hold no cycles.
        gc.disable()
        try:
            with suppress(_DryRunOverError), changing(self.store) as connection:
                yield connection
                if self.dry_run:
                    raise _DryRunOverError
        except KeykinError as error:
            raise KeykinError(f"{error} Nothing was imported.") from error
        finally:
            gc.enable()

    def sources(self) -> Iterator[AbstractContextManager[Source]]:
        return (open_source(path, self.steps(f"Reading {path.name}")) for path in self.paths)

    def require(self, found: object, source: Source, what: str) -> None:
        if not found:
            examples = [line for line in self.summary.skipped.examples if line.startswith(source.name)][:3]
            raise KeykinError("\n  ".join([f"{source.name} has no usable {what}.", *(f"{line}." for line in examples)]))


def open_directory(connection: Connection, advertiser: str) -> Directory:
    places = campaigns.stored_places(connection, advertiser)
    return Directory(stored_ids(connection, advertiser), places, partial(stored_ads, connection, advertiser))


def import_queries(run: Import, advertiser: str | None) -> Summary:
    """The files' counts add up, and take the place of those that the same queries had."""
    totals: queries.Logs = {}
    seen: list[queries.Logs] = []
    with run.transaction() as connection:
        for opened in run.sources():
            with opened as source:
                tables = read_tables(source, "queries", run.options, run.summary)
                read = [(queries.read_queries(table, advertiser), queries.has_estimates(table)) for table in tables]
                run.require(any(logs for logs, _ in read), source, "query")
            for logs, estimates in read:
                if logs and logs in seen:
                    run.summary.notes.append(f"{source.name}: repeats an earlier table, and counts once.")
                    continue
                seen.append(logs)
                for owner, log in logs.items():
                    total = totals.setdefault(owner, {})
                    for query, searches in log.items():
                        queries.add(total, query, searches, estimates)
        saving = run.steps("Saving")
        for owner, log in totals.items():
            save_queries(connection, log.items(), owner)
        saving(1)
    run.summary.counts = {"queries": sum(map(len, totals.values()))}
    if public := totals.get(None):
        _note_rare(public, run.summary)
    return run.summary


def _note_rare(public: dict[str, int], summary: Summary) -> None:
    from keykin.suggest.privacy import MIN_PUBLIC_SEARCHES

    if rare := sum(searches < MIN_PUBLIC_SEARCHES for searches in public.values()):
        summary.notes.append(
            f"{rare:,} of {len(public):,} public queries have fewer than {MIN_PUBLIC_SEARCHES} searches. They will not "
            "be shown, since a rare query may identify who typed it. An advertiser's own log has no minimum."
        )


def import_documents(run: Import, advertiser: str | None) -> Summary:
    from keykin.rewrite.documents import Document
    from keykin.store.documents import save_owned_documents

    def documents() -> Iterator[tuple[str | None, Document]]:
        for opened in run.sources():
            with opened as source:
                found = False
                for owned in read_documents(source, advertiser, run.options, run.summary):
                    found = True
                    yield owned
                run.require(found, source, "document")

    with run.transaction() as connection:
        run.summary.counts = {"documents": save_owned_documents(connection, documents())}
    return run.summary
