"""Import ads, so that none is doubled and nothing that a file does not carry is lost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from keykin.imports.ad_lines import read_ad_lines
from keykin.imports.ad_tables import AdTable
from keykin.imports.matching import Directory
from keykin.imports.summary import Summary
from keykin.imports.tables import read_tables
from keykin.records import AdChange
from keykin.services.importing import Import, open_directory
from keykin.store import campaigns
from keykin.store.ads import Connection, save_ads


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
        self._campaign_negatives = cache(lambda owner: campaigns.stored_negatives(connection, owner)[owner])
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
            campaigns.save_places(self._connection, owner, directory.changed)
        return table.carried

    def _changes(self, table: AdTable, directories: dict[str, Directory]) -> Iterator[AdChange]:
        for reference, found in table.groups():
            owner, place = reference.advertiser, reference.place
            if found.negatives and not (reference.id or place.group or place.platform_id):
                self._save_campaign(owner, place.campaign, found.negatives)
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
        known = self._campaign_negatives(owner)
        kept = [] if self._replace and self._first_time(owner, campaign, "campaign") else known.get(campaign, [])
        known[campaign] = list(dict.fromkeys(kept + negatives))
        campaigns.save_negatives(self._connection, owner, {campaign: known[campaign]})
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
