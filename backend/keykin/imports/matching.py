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
        for ad in reference.id, self._by_platform_id.get(place.platform_id), place.platform_id:
            if ad in self._ids:
                return ad
        ad = self._by_names.get(place[:2]) or place.as_id()
        return ad if ad in self._ids else None

    def namesakes(self, place: Place) -> list[str]:
        """Ads with this group's name, where the file or the ad lacks the campaign that would tell."""
        named = (self._without_campaign if place.campaign else self._by_group).get(place.group)
        return [ad for ad in named if self.may_be(ad, place)] if named else []

    def may_be(self, ad: str, place: Place) -> bool:
        """Whether no name speaks against it."""
        known = self._named_place(ad)
        return all(ours == theirs or not (ours and theirs) for ours, theirs in zip(known[:2], place[:2], strict=True))

    def users_of(self, keyword: str) -> Collection[str]:
        return self._by_keyword.get(keyword, ())

    def settle(self, reference: Reference, keywords: Collection[str]) -> str:
        """The id under which to save a group. Group names repeat, so a namesake must also share a keyword."""
        place = reference.place
        ad = reference.id or self.find(reference)
        if not ad:
            fitting = self.namesakes(place)
            if fitting and keywords:
                fitting = list({user for keyword in keywords for user in self.users_of(keyword)}.intersection(fitting))
            ad = fitting.pop() if len(fitting) == 1 else place.as_id()
        # An id that spells out its campaign and group needs no place beside it.
        spelt_out = place.campaign and not place.platform_id and ad.partition(" / ")[::2] == place[:2]
        if any(place) and (ad in self._places or not spelt_out):
            self._remember(ad, place)
        return ad

    def _remember(self, ad: str, place: Place) -> None:
        known = self._named_place(ad)
        merged = Place(*(new or old for new, old in zip(place, known, strict=True)))
        if merged != self._places.get(ad):
            self._places[ad] = self.changed[ad] = merged
        if ad in self._ids and place.group:
            self._by_names[place[:2]] = ad

    def _named_place(self, ad: str) -> Place:
        """Empty for an ad that is known by a bare id, which may be a number."""
        return self._places.get(ad) or Place.from_id(ad if " / " in ad else "")

    @cached_property
    def _by_group(self) -> dict[str, list[str]]:
        return self._group_index(self._ids)

    @cached_property
    def _without_campaign(self) -> dict[str, list[str]]:
        return self._group_index(ad for ad in self._ids if not self._named_place(ad).campaign)

    def _group_index(self, ads: Iterable[str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for ad in ads:
            found[self._named_place(ad).group or ad].append(ad)
        return found

    @cached_property
    def _by_keyword(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for ad in self._read_ads():
            for keyword in ad.keywords:
                found[keyword].append(ad.id)
        return found
