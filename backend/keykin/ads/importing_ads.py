"""Save what files say of ads, campaigns and negatives. No ad is doubled, and nothing that a file lacks is lost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial

import msgspec

from keykin.ads.readers.ad_lines import read_ad_lines
from keykin.ads.readers.ads import AdTable, Gathered
from keykin.ads.readers.cells import storable
from keykin.ads.readers.groups import Directory
from keykin.ads.readers.summary import Summary
from keykin.ads.readers.tables import Reading, Table
from keykin.ads.store import ads as store
from keykin.ads.store.ads import ACCOUNT_LIST, Connection, StoredCampaign
from keykin.ads.upload_files import Change
from keykin.core.records import MAX_NAME, AdChange, Campaign
from keykin.text.keywords import Keyword


class Additions:
    """What the editor has added to stored ads. Only the files themselves can show that the platform has it too."""

    def __init__(self, unconfirmed: dict[tuple[str, str], dict[str, Change]]) -> None:
        self._unconfirmed = unconfirmed
        self.shown: set[tuple[str, str]] = set()

    def looking_in(self, changes: Iterator[AdChange]) -> Iterator[AdChange]:
        for ad in changes:
            if waiting := self._unconfirmed.get((ad.advertiser, ad.id)):
                keywords, negatives = set(ad.keywords or ()), set(ad.negatives or ())
                for key, addition in waiting.items():
                    text, match = addition.keyword, addition.match
                    if addition.is_negative:
                        is_shown = Keyword(text, True, match).marked in negatives
                    else:
                        is_there = text in keywords and (ad.statuses or {}).get(text) != "removed"
                        is_shown = is_there and match in ((ad.match_types or {}).get(text) or [match])
                    if is_shown:
                        self.shown.add((ad.advertiser, key))
            yield ad


def open_directory(connection: Connection, advertiser: str) -> Directory:
    ids, ad_groups = store.stored_ids(connection, advertiser), store.stored_ad_groups(connection, advertiser)
    campaigns = store.campaign_names(connection, advertiser)
    return Directory(ids, ad_groups, campaigns, partial(store.stored_ads, connection, advertiser))


def save_ads(
    connection: Connection, parts: Iterable[Table | Reading], summary: Summary, replace: bool, additions: Additions
) -> None:
    """With `replace`, a table's keywords and negatives take the place of those that its ads had."""
    saver = _Saver(connection, replace)
    for part in parts:
        saver.save(part, additions)
    saver.finish(summary)


class _Saver:
    def __init__(self, connection: Connection, replace: bool) -> None:
        self._connection, self._replace = connection, replace
        self._campaigns = cache(lambda owner: store.stored_campaigns(connection, owner)[owner])
        self._lists = cache(lambda owner: store.stored_lists(connection, owner)[owner])
        self._unmarked = cache(partial(store.stored_unmarked, connection))
        self._directories: dict[str, Directory] = {}
        # What this import has touched, by owner.
        self._ads: dict[str, set[str]] = defaultdict(set)
        self._changed_campaigns: dict[str, set[str]] = defaultdict(set)
        self._named_lists: dict[str, set[str]] = defaultdict(set)
        self._negatives: set[tuple[str, str, str, str]] = set()
        # The lists that this import has emptied. Its later rows, sheets and files add to them.
        self._emptied: set[tuple[str, str, str]] = set()

    def save(self, part: Table | Reading, additions: Additions) -> None:
        changes = self._of_table(part) if isinstance(part, Table) else self._of_lines(part)
        store.save_ads(self._connection, additions.looking_in(changes))
        for owner, directory in self._directories.items():
            store.save_ad_groups(self._connection, owner, directory.changed)
        self._directories.clear()

    def finish(self, summary: Summary) -> None:
        for owner, names in self._changed_campaigns.items():
            store.save_campaigns(self._connection, owner, map(self._campaigns(owner).__getitem__, names))
        for owner, names in self._named_lists.items():
            used = {name for campaign in self._campaigns(owner).values() for name in campaign.lists}
            for name in sorted(names - {ACCOUNT_LIST}):
                if name not in self._lists(owner):
                    summary.note(f'The negatives of the list "{name}" are in no file so far. Import the list too.')
                elif name not in used:
                    advice = "To give a campaign a list, import a table with the columns Campaign and Negative list."
                    summary.note(f'No campaign is known to use the list "{name}", so it blocks nothing yet.', advice)
        summary.counts |= {"ads": sum(map(len, self._ads.values())), "negatives": len(self._negatives)}

    def _of_lines(self, reading: Reading) -> Iterator[AdChange]:
        for change, campaign in read_ad_lines(reading):
            owner, reading.facts.is_used = change.advertiser, True
            self._ads[owner].add(change.id)
            if change.negatives:
                self._negatives.update((owner, "ad", change.id, text) for text in change.negatives)
            if campaign:
                self._directory(owner).place(change.id, campaign.name)
                self._set_campaign(owner, self._campaign(owner, campaign.name)._replace(campaign=campaign))
            yield change

    def _of_table(self, table: Table) -> Iterator[AdChange]:
        read, facts, platform = AdTable(table), table.reading.facts, table.layout.platform
        for reference, found in read.groups():
            owner, ad_group, directory = reference.advertiser, reference.ad_group, self._directory(reference.advertiser)
            text = found.text()
            facts.is_used |= bool(found.keywords or found.negatives or found.lists or text[0])
            is_campaign = not (reference.id or ad_group.group or ad_group.platform_id)
            if ad_group.campaign and (is_campaign or platform or found.campaign_status or found.campaign_type):
                self._change_campaign(owner, directory.campaign(ad_group.campaign), found, platform, is_campaign)
            if is_campaign:
                found.negatives, found.status = {}, None
            # A status alone changes an ad, and makes none.
            if not (found.keywords or any(found.negatives.values()) or any(text)) and (
                is_campaign or not directory.find(reference)
            ):
                continue
            ad = directory.settle(reference, found.keywords)
            self._ads[owner].add(ad)
            if self._replace or read.is_complete:
                if found.keywords and self._first_time(owner, ad, "keywords"):
                    yield AdChange(ad, owner, keywords=[])
                if found.negatives and self._first_time(owner, ad, "negatives"):
                    yield AdChange(ad, owner, negatives=[])
            added, dropped = self._sorted(owner, "ad", ad, found) if found.negatives else (None, None)
            keywords = list(found.keywords) or None
            yield AdChange(ad, owner, keywords, *text, added, True, found.status, *found.types_and_statuses(), dropped)
        for owner, name, found in read.lists():
            facts.is_used, lists = True, self._lists(owner)
            lists[name] = self._merged(owner, "list", name, lists.get(name, []), found)
            store.save_list(self._connection, owner, name, lists[name])
            self._named_lists[owner].add(name)

    def _change_campaign(self, owner: str, name: str, found: Gathered, platform: str, is_own_row: bool) -> None:
        known, negatives, lists = self._campaign(owner, name)
        campaign = msgspec.structs.replace(
            known,
            platform=platform or known.platform,
            type=storable(found.campaign_type, MAX_NAME).lower() or known.type,
            status=found.campaign_status or known.status,
        )
        if is_own_row and found.negatives:
            negatives = self._merged(owner, "campaign", name, negatives, found)
        if found.lists:
            lists = [one for one, applies in (dict.fromkeys(lists, True) | found.lists).items() if applies]
            self._named_lists[owner].update(lists)
        self._set_campaign(owner, StoredCampaign(campaign, negatives, lists))

    def _merged(self, owner: str, level: str, name: str, stored: list[str], found: Gathered) -> list[str]:
        added, dropped = self._sorted(owner, level, name, found)
        kept = [] if self._replace and self._first_time(owner, name, level) else stored
        return store.changed_negatives(kept, added, dropped)

    def _sorted(self, owner: str, level: str, name: str, found: Gathered) -> tuple[list[str], list[str]]:
        """The negatives to add and to drop. One that was stored without its match type gives way to one with it."""
        added = [text for text, applies in found.negatives.items() if applies]
        dropped = [text for text, applies in found.negatives.items() if not applies]
        self._negatives.update((owner, level, name, text) for text in added)
        if unmarked := self._unmarked(owner).get((level, name)):
            corrected = unmarked & {text[1:-1] for text in found.negatives if text.startswith(('"', "["))}
            unmarked -= corrected
            store.save_unmarked(self._connection, owner, level, name, unmarked)
            dropped += corrected
        return added, dropped

    def _campaign(self, owner: str, name: str) -> StoredCampaign:
        return self._campaigns(owner).get(name) or StoredCampaign(Campaign(name), [], [])

    def _set_campaign(self, owner: str, stored: StoredCampaign) -> None:
        self._campaigns(owner)[stored.campaign.name] = stored
        self._changed_campaigns[owner].add(stored.campaign.name)

    def _directory(self, owner: str) -> Directory:
        if owner not in self._directories:
            self._directories[owner] = directory = open_directory(self._connection, owner)
            for name in self._changed_campaigns.get(owner, ()):
                directory.campaign(name)
        return self._directories[owner]

    def _first_time(self, owner: str, name: str, part: str) -> bool:
        first = (owner, name, part) not in self._emptied
        self._emptied.add((owner, name, part))
        return first
