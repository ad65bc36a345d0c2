"""Imports, each one transaction. No ad is doubled, and nothing that a file does not carry is lost."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from keykin.ads.readers import queries
from keykin.ads.readers.ads import AdTable, read_ad_lines
from keykin.ads.readers.documents import read_documents
from keykin.ads.readers.files import Source, open_source
from keykin.ads.readers.groups import Directory
from keykin.ads.readers.summary import Summary
from keykin.ads.readers.tables import Options, read_tables
from keykin.ads.store.ads import (
    Connection,
    StoredCampaign,
    changing,
    save_ad_groups,
    save_ads,
    save_campaign,
    stored_ad_groups,
    stored_ads,
    stored_campaigns,
    stored_ids,
)
from keykin.ads.store.queries import save_queries
from keykin.core.errors import KeykinError
from keykin.core.progress import Steps, quietly
from keykin.core.records import AdChange, Campaign
from keykin.core.store.database import Store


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
    ad_groups = stored_ad_groups(connection, advertiser)
    return Directory(stored_ids(connection, advertiser), ad_groups, partial(stored_ads, connection, advertiser))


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
    from keykin.core.records import MIN_PUBLIC_SEARCHES

    if rare := sum(searches < MIN_PUBLIC_SEARCHES for searches in public.values()):
        summary.notes.append(
            f"{rare:,} of {len(public):,} public queries have fewer than {MIN_PUBLIC_SEARCHES} searches. They will not "
            "be shown, since a rare query may identify who typed it. An advertiser's own log has no minimum."
        )


def import_documents(run: Import, advertiser: str | None) -> Summary:
    from keykin.ads.store.documents import save_owned_documents
    from keykin.core.records import Document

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


def import_ads(run: Import, advertiser: str, *, replace: bool = False) -> Summary:
    """With `replace`, a table's keywords and negatives take the place of those that its ads had."""
    with run.transaction() as connection:
        saver = _AdSaver(connection, replace)
        for opened in run.sources():
            with opened as source:
                if source.is_json():
                    run.require(saver.save(read_ad_lines(source, advertiser, run.summary)), source, "ad")
                    continue
                tables = read_tables(source, "ads", run.options, run.summary)
                found = sum(saver.save_table(AdTable(table, advertiser)) for table in tables)
                run.require(found, source, "keywords or negatives")
    run.summary.counts = {"ads": sum(map(len, saver.ads.values())), "negatives": len(saver.negatives)}
    return run.summary


class _AdSaver:
    def __init__(self, connection: Connection, replace: bool) -> None:
        self._connection, self._replace = connection, replace
        self._campaigns = cache(lambda owner: stored_campaigns(connection, owner)[owner])
        self.ads: dict[str, set[str]] = defaultdict(set)
        self.negatives: set[tuple[str, str, str]] = set()
        # The lists that this import has emptied. Its later rows, sheets and files add to them.
        self._emptied: set[tuple[str, str, str]] = set()

    def save(self, changes: Iterable[AdChange]) -> int:
        return save_ads(self._connection, map(self._counted, changes))

    def save_table(self, table: AdTable) -> int:
        """Returns how many keywords and negatives it carried."""
        directories: dict[str, Directory] = {}
        self.save(self._changes(table, directories))
        for owner, directory in directories.items():
            save_ad_groups(self._connection, owner, directory.changed)
        return table.carried

    def _changes(self, table: AdTable, directories: dict[str, Directory]) -> Iterator[AdChange]:
        for reference, found in table.groups():
            owner, ad_group = reference.advertiser, reference.ad_group
            if found.negatives and not (reference.id or ad_group.group or ad_group.platform_id):
                self._save_campaign(owner, ad_group.campaign, found.negatives)
                found.negatives = []
                if not found.keywords:
                    continue
            if owner not in directories:
                directories[owner] = open_directory(self._connection, owner)
            ad = directories[owner].settle(reference, found.keywords)
            if self._replace or table.is_complete:
                if found.keywords and self._first_time(owner, ad, "keywords"):
                    yield AdChange(ad, owner, keywords=[])
                if found.negatives and self._first_time(owner, ad, "negatives"):
                    yield AdChange(ad, owner, negatives=[])
            text = found.title or None, found.description or None, found.url or None
            yield AdChange(ad, owner, found.keywords or None, *text, found.negatives or None, adds_only=True)

    def _save_campaign(self, owner: str, campaign: str, negatives: list[str]) -> None:
        known = self._campaigns(owner)
        stored = known.get(campaign) or StoredCampaign(Campaign(campaign), [], [])
        kept = [] if self._replace and self._first_time(owner, campaign, "campaign") else stored.negatives
        known[campaign] = stored._replace(negatives=list(dict.fromkeys(kept + negatives)))
        save_campaign(self._connection, owner, known[campaign])
        self.negatives.update((owner, campaign, text) for text in negatives)

    def _counted(self, change: AdChange) -> AdChange:
        self.ads[change.advertiser].add(change.id)
        if change.negatives:
            self.negatives.update((change.advertiser, change.id, text) for text in change.negatives)
        return change

    def _first_time(self, owner: str, name: str, part: str) -> bool:
        first = (owner, name, part) not in self._emptied
        self._emptied.add((owner, name, part))
        return first
