"""Find the ad that a file means among those that an advertiser already has."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property

from keykin.imports.groups import Reference
from keykin.records import Ad
from keykin.spreadsheets import Place


class Directory:
    """One advertiser's ads. `places` has those that tables named; `read_ads` is called only if keywords must decide."""

    def __init__(self, ids: Iterable[str], places: Mapping[str, Place], read_ads: Callable[[], Iterable[Ad]]) -> None:
        self._ids, self._read_ads = set(ids), read_ads
        self._places = dict(places)
        self.changed: dict[str, Place] = {}
        self._by_platform_id = {place.platform_id: ad for ad, place in places.items() if place.platform_id}
        self._by_names = {place[:2]: ad for ad, place in places.items() if place.group}

    def find(self, reference: Reference) -> str | None:
        """By id, else by campaign and ad group."""
        place = reference.place
        for ad in (
            reference.id,
            self._by_platform_id.get(place.platform_id),
            place.platform_id,
            self._by_names.get(place[:2]),
            place.as_id(),
        ):
            if ad and ad in self._ids:
                return ad
        return None

    def namesakes(self, place: Place) -> list[str]:
        """Ads with this group's name, where the file or the ad lacks the campaign that would tell."""
        return [ad for ad in self._by_group.get(place.group, ()) if self.may_be(ad, place)] if place.group else []

    def may_be(self, ad: str, place: Place) -> bool:
        """Whether no name speaks against it."""
        known = self._place(ad)
        if ad not in self._places and not known.campaign:
            return True
        return all(ours == theirs or not (ours and theirs) for ours, theirs in zip(known[:2], place[:2], strict=True))

    def users_of(self, keyword: str) -> Collection[str]:
        return self._by_keyword.get(keyword, ())

    def settle(self, reference: Reference, keywords: Collection[str]) -> str:
        """The id under which to save a group. Group names repeat, so a namesake must also share a keyword."""
        place = reference.place
        ad = reference.id or self.find(reference)
        if not ad:
            fitting = set(self.namesakes(place))
            if fitting and keywords:
                fitting &= {user for keyword in keywords for user in self.users_of(keyword)}
            ad = fitting.pop() if len(fitting) == 1 else place.as_id()
        if any(place):
            known = self._places.get(ad) or (Place("", "") if place.campaign else self._place(ad))
            merged = Place(
                place.campaign or known.campaign, place.group or known.group, place.platform_id or known.platform_id
            )
            if merged != self._places.get(ad):
                self._places[ad] = self.changed[ad] = merged
        return ad

    def _place(self, ad: str) -> Place:
        return self._places.get(ad) or Place.from_id(ad)

    @cached_property
    def _by_group(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for ad in self._ids:
            found[self._place(ad).group].append(ad)
        return found

    @cached_property
    def _by_keyword(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for ad in self._read_ads():
            for keyword in ad.keywords:
                found[keyword].append(ad.id)
        return found
