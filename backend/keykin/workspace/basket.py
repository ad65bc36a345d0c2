"""One basket of changes for each advertiser: filled by the editor and the audit, and emptied by imports.

Saving in the editor also adds its keywords and negatives to the stored ad, so that builds learn from them. Anything
else in the stored ad changes only when an import shows it.
"""

import hashlib
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from keykin.ads.store.ads import (
    ACCOUNT_LIST,
    Connection,
    changing,
    save_ad_groups,
    save_ads,
    stored_ad_groups,
    stored_campaigns,
    stored_lists,
)
from keykin.ads.upload_files import Action, AdGroup, Change, Platform, why_left_out
from keykin.core.errors import KeykinError, NotFoundError
from keykin.core.records import MAX_NAME, Ad, AdChange, Match
from keykin.core.store.database import Store
from keykin.text.keywords import Keyword, Negatives, checked, parse, parse_usable
from keykin.workspace.store import Item, find_ads, has_search_terms, keywords_with_figures, read_basket, save_items

MOST_CHANGES = 25_000

_SEPARATOR = re.compile(r"[\r\n,]")
_OPPOSITES: dict[Action, Action] = {"add_keyword": "pause_keyword", "add_negative": "remove_negative"}
_OPPOSITES |= {undo: do for do, undo in _OPPOSITES.items()}


class Fields(NamedTuple):
    """The editor's two lists, as text."""

    keywords: str = ""
    negatives: str = ""

    def entries(self) -> list[Keyword]:
        """A `-` among the keywords makes a negative, as it does in the panel."""
        keywords, negatives = (map(parse, checked([*filter(str.strip, _SEPARATOR.split(text))])) for text in self)
        return list(dict.fromkeys(chain(keywords, (each._replace(negative=True) for each in negatives))))


class Group(NamedTuple):
    """An ad group as the editor shows it: as stored, with the basket's changes made."""

    ad: Ad
    place: AdGroup
    fields: Fields


class Saved(NamedTuple):
    ad: str
    changes: int
    already_paused: list[str]
    # Each new keyword that a negative blocks, and that negative.
    blocked: dict[str, str]


def open_group(store: Store, advertiser: str, ad_id: str) -> Group:
    with store.catalogue.read() as connection:
        ad, place = _find_group(connection, advertiser, ad_id)
    entries = dict.fromkeys(Keyword(text, False, match) for text in ad.live_keywords for match in _matches(ad, text))
    entries |= dict.fromkeys(negative._replace(negative=True) for negative in parse_usable(ad.negatives))
    for item in reversed(read_basket(store, advertiser)):
        if item.ad == ad_id and _adds(item.change):
            entries[_entry(item.change)] = None
        elif item.ad == ad_id:
            entries.pop(_entry(item.change), None)
    # One that holds a separator would come back as two.
    shown = [entry for entry in entries if not _SEPARATOR.search(entry.text)]
    lists = ("".join(f"{entry.marked}\n" for entry in shown if entry.negative is kind) for kind in (False, True))
    return Group(ad, place, Fields(*lists))


def inherited_negatives(store: Store, advertiser: str, campaign: str) -> list[str]:
    """Those of the campaign, its shared lists and the account, once the basket's changes are made."""
    with store.catalogue.read() as connection:
        stored = stored_campaigns(connection, advertiser)[advertiser].get(campaign)
        lists = stored_lists(connection, advertiser)[advertiser]
    own = dict.fromkeys(stored.negatives if stored else ())
    for change in (item.change for item in reversed(read_basket(store, advertiser))):
        if change.is_campaign_wide and change.ad_group.campaign == campaign:
            if _adds(change):
                own[_entry(change).marked] = None
            else:
                own.pop(_entry(change).marked, None)
    shared = (lists.get(each, ()) for each in [*(stored.lists if stored else ()), ACCOUNT_LIST])
    return list(dict.fromkeys(chain(own, *shared)))


def save_group(store: Store, text: AdChange, place: AdGroup, before: Fields, after: Fields) -> Saved:
    """Put what differs from `before` in the basket. With no id in `text`, it is a new group at `place`."""
    advertiser, was, now = text.advertiser, dict.fromkeys(before.entries()), dict.fromkeys(after.entries())
    with changing(store) as connection:
        ad_id = text.id or _add_group(connection, text, place, list(now))
        ad, place = _find_group(connection, advertiser, ad_id)
        basket = unsettled(store, advertiser)
        # The audit's additions were in the field too.
        earlier = [replace(item, saved=_adds(item.change)) if item.ad == ad_id else item for item in basket]
        save_ads(connection, [replace(text, id=ad_id), _with(ad, _by_ad(earlier)[ad_id])])
        ad, _ = _find_group(connection, advertiser, ad_id)

        paused = {keyword for keyword, status in ad.statuses.items() if status == "paused"}
        pauses = {_entry(item.change) for item in _by_ad(earlier)[ad_id] if item.batch and not _adds(item.change)}
        new = [entry for entry in now if entry not in was]
        # A file adds keywords paused, so it cannot wake one.
        asleep = [entry for entry in new if not entry.negative and (entry.text in paused or entry in pauses)]
        edits = [(entry, True) for entry in new if entry not in asleep] + [(e, False) for e in was if e not in now]
        campaign = stored_campaigns(connection, advertiser)[advertiser].get(place.campaign)
        changes = [_change(*edit, place, campaign.campaign.platform if campaign else "") for edit in edits]
        # Another tab may have saved the same edit.
        as_shown = replace(ad, match_types={keyword: _matches(ad, keyword) for keyword in ad.keywords})
        undone = {item.id for item in earlier}
        needed = [each for each in changes if not _is_made(each, as_shown) or id_of(_opposite(each)) in undone]

        items, cancelled = _merged(earlier, [(ad_id, change) for change in needed])
        items = [replace(item, saved=_adds(item.change)) for item in items if item.ad == ad_id]
        _take_out(connection, advertiser, cancelled)
        _put_in(connection, advertiser, items)
        save_items(store, advertiser, items, cancelled)
    inherited = parse_usable(inherited_negatives(store, advertiser, place.campaign))
    negatives = Negatives([*inherited, *(entry for entry in now if entry.negative)])
    blockers = {entry.text: negatives.blocking(entry.text) for entry in new if not entry.negative}
    blocked = {keyword: negative.marked for keyword, negative in blockers.items() if negative}
    return Saved(ad_id, sum(not item.batch for item in items), [entry.text for entry in asleep], blocked)


def add_changes(store: Store, advertiser: str, changes: Iterable[Change]) -> None:
    with store.catalogue.read() as connection:
        ids = {place: ad for ad, place in stored_ad_groups(connection, advertiser).items()}
    placed = [
        ("" if change.is_campaign_wide else ids.get(change.ad_group, change.ad_group.as_id()), change)
        for change in dict.fromkeys(changes)
    ]
    items, cancelled = _merged(read_basket(store, advertiser), placed)
    withdraw(store, advertiser, cancelled)
    save_items(store, advertiser, items)


def withdraw(store: Store, advertiser: str, items: Sequence[Item]) -> None:
    if any(item.saved for item in items):
        with changing(store) as connection:
            _take_out(connection, advertiser, items)
    save_items(store, advertiser, [], items)


def mark_downloaded(store: Store, advertiser: str, items: Iterable[Item], platform: Platform) -> int:
    """Those that the platform's file can hold become one batch, whose number this gives."""
    batch, fitting = int(1000 * time.time()), [item for item in items if not why_left_out(item.change, platform)]
    if not fitting:
        raise KeykinError("None of these changes can go in that platform's file.")
    save_items(store, advertiser, [replace(item, batch=batch) for item in fitting])
    return batch


def unsettled(store: Store, advertiser: str) -> list[Item]:
    """The basket, once it is rid of what imports have shown on the platform."""
    items = read_basket(store, advertiser)
    with store.catalogue.read() as connection:
        shown = _shown(connection, advertiser, items, trust_ads=False)
    if shown:
        save_items(store, advertiser, [], shown.values())
    return [item for item in items if item.id not in shown]


@contextmanager
def settling(store: Store, advertiser: str) -> Iterator[list[Item]]:
    """Around an import: what its files show leaves the basket, and is in the list afterwards.

    The editor's additions are out of the stored ads meanwhile, so that only a file can have put them there.
    """
    items, settled = read_basket(store, advertiser), list[Item]()
    with changing(store) as connection:
        _take_out(connection, advertiser, items)
    try:
        yield settled
        with store.catalogue.read() as connection:
            settled += _shown(connection, advertiser, items, trust_ads=True).values()
        save_items(store, advertiser, [], settled)
    finally:
        with changing(store) as connection:
            _put_in(connection, advertiser, read_basket(store, advertiser))


def id_of(change: Change) -> str:
    about = (
        change.action,
        change.ad_group[:2] if change.ad_group.group else change.ad_group,
        change.keyword,
        change.match,
    )
    return hashlib.blake2b(msgspec.json.encode(about), digest_size=12).hexdigest()


def _merged(basket: list[Item], changes: list[tuple[str, Change]]) -> tuple[list[Item], list[Item]]:
    """The basket with these changes, and the items that they cancel."""
    items, cancelled, now = {item.id: item for item in basket}, [], time.time()
    for ad, change in changes:
        opposite = items.pop(id_of(_opposite(change)), None)
        # What was downloaded may be on the platform by now, so it takes a change to undo it.
        if opposite is None or opposite.batch:
            # A step apart, so that they keep their order.
            items.setdefault(key := id_of(change), Item(key, ad, change, False, now + 1e-6 * len(items)))
        if opposite:
            cancelled.append(replace(opposite, saved=False) if opposite.batch else opposite)
    if len(items) > MOST_CHANGES:
        raise KeykinError("The basket holds at most 25,000 changes. Import a new export, or remove some.")
    return list(items.values()), cancelled


def _shown(connection: Connection, advertiser: str, items: list[Item], *, trust_ads: bool) -> dict[str, Item]:
    ads = find_ads(connection, advertiser, (item.ad for item in items))
    campaigns = stored_campaigns(connection, advertiser)[advertiser]
    figures = keywords_with_figures(connection, advertiser, (item.ad for item in items if item.saved and item.batch))

    def is_shown(item: Item) -> bool:
        change, ad = item.change, ads.get(item.ad)
        if change.is_campaign_wide and (campaign := campaigns.get(change.ad_group.campaign)):
            ad = Ad("", advertiser, [], negatives=campaign.negatives)
        if ad is None or trust_ads or not item.saved:
            return ad is not None and _is_made(change, ad)
        # Only a platform has figures for a keyword.
        return (ad.id, change.keyword) in figures and bool(item.batch) and not change.is_negative

    return {item.id: item for item in items if is_shown(item)}


def _is_made(change: Change, ad: Ad) -> bool:
    if change.is_negative:
        return (_entry(change).marked in ad.negatives) == _adds(change)
    status = ad.statuses.get(change.keyword, "enabled")
    has_it = change.keyword in ad.keywords and change.match in ad.match_types.get(change.keyword, [change.match])
    return has_it and status != "removed" if _adds(change) else not (has_it and status == "enabled")


def _take_out(connection: Connection, advertiser: str, items: Iterable[Item]) -> None:
    saved = _by_ad(item for item in items if item.saved)
    save_ads(connection, [_without(ad, saved[ad.id]) for ad in find_ads(connection, advertiser, saved).values()])


def _put_in(connection: Connection, advertiser: str, items: Iterable[Item]) -> None:
    saved = _by_ad(item for item in items if item.saved)
    save_ads(connection, [_with(ad, saved[ad.id]) for ad in find_ads(connection, advertiser, saved).values()])


def _with(ad: Ad, items: Iterable[Item]) -> AdChange:
    entries = [_entry(item.change) for item in items if item.saved]
    matches: dict[str, list[Match]] = defaultdict(list)
    for entry in entries:
        if not entry.negative:
            matches[entry.text].append(entry.match)
    # Naming a match type would otherwise replace one that was never known.
    for keyword in matches.keys() & set(ad.keywords):
        matches[keyword] += _matches(ad, keyword)
    negatives = [entry.marked for entry in entries if entry.negative]
    return AdChange(ad.id, ad.advertiser, list(matches), negatives=negatives, adds_only=True, match_types=matches)


def _without(ad: Ad, items: Iterable[Item]) -> AdChange:
    gone = {_entry(item.change) for item in items if item.saved}
    left = {text: [match for match in _matches(ad, text) if (text, False, match) not in gone] for text in ad.keywords}
    negatives = [text for text in ad.negatives if parse(text)._replace(negative=True) not in gone]
    matches = {text: left[text] for text in ad.match_types}
    return AdChange(ad.id, ad.advertiser, [*filter(left.get, left)], negatives=negatives, match_types=matches)


def _add_group(connection: Connection, text: AdChange, place: AdGroup, entries: list[Keyword]) -> str:
    """A group that was given no name is called after its headline or first keyword."""
    first = next((entry.text for entry in entries if not entry.negative), None)
    if not (first and place.campaign):
        raise KeykinError("A new ad group needs a campaign and at least one keyword.")
    name = place.group or (text.title or first)[:80]
    if len(f"{place.campaign} / {name} 99999") > MAX_NAME:
        raise KeykinError("The names of the campaign and the ad group are too long.")
    taken = {other[:2] for other in stored_ad_groups(connection, text.advertiser).values()}
    numbered = (AdGroup(place.campaign, f"{name} {number}" if number > 1 else name) for number in count(1))
    free = next(
        new for new in numbered if new[:2] not in taken and not find_ads(connection, text.advertiser, [new.as_id()])
    )
    if place.group and free.group != name:
        raise KeykinError("That campaign has an ad group of this name already. Open it, or choose another name.")
    save_ad_groups(connection, text.advertiser, {free.as_id(): free})
    return free.as_id()


def _find_group(connection: Connection, advertiser: str, ad_id: str) -> tuple[Ad, AdGroup]:
    """A group that only a report names has no keywords."""
    places, ad = stored_ad_groups(connection, advertiser), find_ads(connection, advertiser, [ad_id]).get(ad_id)
    if ad is None and ad_id not in places and not has_search_terms(connection, advertiser, ad_id):
        raise NotFoundError("There is no such ad group.")
    return ad or Ad(ad_id, advertiser, []), places[ad_id]


def _by_ad(items: Iterable[Item]) -> dict[str, list[Item]]:
    by_ad = defaultdict(list)
    for item in items:
        by_ad[item.ad].append(item)
    return by_ad


def _matches(ad: Ad, keyword: str) -> list[Match]:
    return ad.match_types.get(keyword, ["broad"])


def _entry(change: Change) -> Keyword:
    return Keyword(change.keyword, change.is_negative, change.match)


def _change(entry: Keyword, adds: bool, place: AdGroup, platform: str) -> Change:
    addition = Change("add_negative" if entry.negative else "add_keyword", place, entry.text, entry.match, platform)
    return addition if adds else _opposite(addition)


def _opposite(change: Change) -> Change:
    return replace(change, action=_OPPOSITES[change.action])


def _adds(change: Change) -> bool:
    return change.action.startswith("add_")
