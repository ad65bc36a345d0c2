"""Which ad group a row speaks of, and which of the advertiser's ads that is."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple
from unicodedata import normalize

from keykin.ads.readers.cells import unguarded
from keykin.ads.readers.languages import is_name_of, mentions
from keykin.ads.readers.tables import Table
from keykin.ads.upload_files import AdGroup
from keykin.core.records import Ad

# A row's owner and the cells that say where it stands, as `Groups.fields` orders them.
Mention = tuple[str, ...]
# The row's type and its own id follow them.
ROW_TYPE, GROUP_CELLS = 7, 9
# Google allows 255 for a campaign and for a group. PostgreSQL cannot index much more.
MAX_NAMES = 650


class Reference(NamedTuple):
    """Whatever a file knows of an ad."""

    advertiser: str
    id: str
    ad_group: AdGroup

    def fault(self) -> str | None:
        names = "".join((self.advertiser, self.id, *self.ad_group))
        if "\x00" in names:
            return "a name holds a NUL"
        return f"its names have more than {MAX_NAMES} characters" if len(names) > MAX_NAMES else None


class Groups:
    """In a bulk file a row may give only the number of its parent, whose own row can stand anywhere."""

    def __init__(self, table: Table) -> None:
        # A bare "ID" beside a keyword and its campaign or group is the keyword's.
        placed = table.has("campaign", "group", "group_id")
        named = table.has("parent") or (table.has("keyword", "negative") and placed)
        self.fields = (
            *(table.first_of("ad", "" if named else "id"), "campaign", "group", "campaign_id", "group_id", "parent"),
            *(table.first_of("entity", "type"), "id" if table.has("parent") else ""),
        )
        self.typed_rows = table.layout.mixed_rows and not table.has("criterion")
        self._campaigns: dict[str, str] = {}
        self._groups: dict[str, tuple[str, str, str]] = {}
        accounts = {name for name in table.sample("account") if name.strip(" -")}
        if len(accounts) > 1 and not table.has("advertiser") and not table.reading.owners.confined:
            advice = f'To keep the accounts apart: --column "advertiser={table.column_name("account")}".'
            table.note("took several accounts as one advertiser.", advice)

    def mention(self, cells: list[str]) -> Mention:
        """From a row that starts with its owner and `fields`. Call it for every row, so that parents are seen."""
        if self.typed_rows:
            owner, _, campaign, group, campaign_id, group_id, parent, row_type, own_id = cells[:GROUP_CELLS]
            level = level_of(row_type)
            if level == "campaign":
                self._campaigns[campaign_id or own_id] = campaign
                return owner, "", campaign, "", campaign_id or own_id, "", ""
            if level == "group":
                self._groups[group_id or own_id] = campaign, campaign_id or parent, group
                return owner, "", campaign, group, campaign_id or parent, group_id or own_id, ""
            if level == "in campaign":
                return owner, "", campaign, "", campaign_id or parent, "", ""
            if level:
                return owner, "", "", "", "", "", ""
        return tuple(cells[:ROW_TYPE])

    def resolve(self, mention: Mention) -> Reference:
        """In a bulk file, only after the last row."""
        owner, ad, campaign, group, campaign_id, group_id, parent = mention
        number = group_id or parent
        if number and number in self._groups:
            its_campaign, its_campaign_id, its_name = self._groups[number]
            campaign, campaign_id, group = campaign or its_campaign, campaign_id or its_campaign_id, group or its_name
        if campaign_id and not campaign:
            campaign = self._campaigns.get(campaign_id, "")
        platform_id = number and _platform_id(unguarded(number))
        ad_group = AdGroup(_name(campaign), _name(group or ("" if platform_id else number)), platform_id)
        return Reference(owner, ad and unguarded(ad), ad_group)


def _name(cell: str) -> str:
    return cell if len(cell) > MAX_NAMES else normalize("NFC", unguarded(cell))


def _platform_id(number: str) -> str:
    # A negative id holds only within its file. A spreadsheet rounds a long one to 1.2E+11, which many would share.
    return "" if number.startswith("-") or "e+" in number.lower() else number.removesuffix(".0")


@lru_cache(256)
def level_of(row_type: str) -> str:
    """In a bulk file, what a row is, or where its negative or its list of negatives applies."""
    for level in "campaign", "group":
        if is_name_of(row_type, level):
            return level
    if mentions(row_type, "negative"):
        first_word = row_type.split()[0]
        if is_name_of(first_word, "campaign"):
            return "in campaign"
        if is_name_of(first_word, "account"):
            return "in account"
        if first_word.lower() == "shared":
            return "in list"
        if mentions(row_type, "list") and not mentions(row_type, "group"):
            return "list"
    return ""


class Directory:
    """One advertiser's ads. `ad_groups` has those that tables named; `read_ads` runs only if keywords must decide.

    Names that differ only in case are one name, in the spelling that came first.
    """

    def __init__(
        self,
        ids: Iterable[str],
        ad_groups: Mapping[str, AdGroup],
        campaigns: Iterable[str],
        read_ads: Callable[[], Iterable[Ad]],
    ) -> None:
        self._ids, self._read_ads = set(ids), read_ads
        self._ad_groups = dict(ad_groups)
        self.changed: dict[str, AdGroup] = {}
        self._by_platform_id = {ad_group.platform_id: ad for ad, ad_group in ad_groups.items() if ad_group.platform_id}
        spelt_out = sorted((ad for ad in self._ids if " / " in ad), reverse=True)
        self._by_names = {ad.lower(): ad for ad in spelt_out}
        self._by_names |= {ad_group.as_id().lower(): ad for ad, ad_group in ad_groups.items() if ad_group.group}
        names = [
            *(ad.partition(" / ")[0] for ad in spelt_out),
            *(one.campaign for one in ad_groups.values()),
            *campaigns,
        ]
        self._spellings, self._campaigns = set(names), {name.lower(): name for name in names}

    def campaign(self, name: str) -> str:
        return name if name in self._spellings else self._campaigns.setdefault(name.lower(), name)

    def find(self, reference: Reference) -> str | None:
        """By id, else by campaign and ad group."""
        ad_group = reference.ad_group
        names = ad_group.as_id()
        for ad in reference.id, self._by_platform_id.get(ad_group.platform_id), ad_group.platform_id, names:
            if ad in self._ids:
                return ad
        return self._by_names.get(names.lower())

    def match(self, reference: Reference) -> str | None:
        """The same, or else the only ad with the group's name."""
        if not (ad := self.find(reference)) and len(namesakes := self.namesakes(reference.ad_group)) == 1:
            return namesakes[0]
        return ad

    def namesakes(self, ad_group: AdGroup) -> list[str]:
        """Ads with this group's name, where the file or the ad lacks the campaign that would tell."""
        named = (self._without_campaign if ad_group.campaign else self._by_group).get(ad_group.group.lower())
        return [ad for ad in named if self.may_be(ad, ad_group)] if named else []

    def may_be(self, ad: str, ad_group: AdGroup) -> bool:
        """Whether the ad's campaign and group names agree with these, where both are known."""
        known = self._named_group(ad)
        pairs = zip(known[:2], ad_group[:2], strict=True)
        return all(ours.lower() == theirs.lower() or not (ours and theirs) for ours, theirs in pairs)

    def users_of(self, keyword: str) -> Collection[str]:
        return self._by_keyword.get(keyword, ())

    def settle(self, reference: Reference, keywords: Collection[str]) -> str:
        """The id under which to save a group. Group names repeat, so a namesake must also share a keyword."""
        ad_group = reference.ad_group
        if (campaign := self.campaign(ad_group.campaign)) != ad_group.campaign:
            ad_group = ad_group._replace(campaign=campaign)
        ad = reference.id or self.find(Reference(reference.advertiser, "", ad_group))
        if not ad:
            fitting = self.namesakes(ad_group)
            if fitting and keywords:
                fitting = list({user for keyword in keywords for user in self.users_of(keyword)}.intersection(fitting))
            ad = fitting.pop() if len(fitting) == 1 else ad_group.as_id()
            self._by_names[ad_group.as_id().lower()] = ad
        # An id that spells out its campaign and group needs no row in `ad_groups`.
        spelt_out = campaign and not ad_group.platform_id and ad.partition(" / ")[::2] == ad_group[:2]
        if any(ad_group) and (ad in self._ad_groups or not spelt_out):
            self._remember(ad, ad_group)
        return ad

    def place(self, ad: str, campaign: str) -> None:
        """Put an ad into a campaign, where only that is known."""
        known = self._named_group(ad)
        if known.campaign != campaign:
            self._remember(ad, AdGroup(campaign, known.group or ad))

    def _remember(self, ad: str, ad_group: AdGroup) -> None:
        known = self._named_group(ad)
        merged = AdGroup(
            *(old if new.lower() in ("", old.lower()) else new for new, old in zip(ad_group, known, strict=True))
        )
        if merged != self._ad_groups.get(ad):
            self._ad_groups[ad] = self.changed[ad] = merged
        if ad in self._ids and ad_group.group:
            self._by_names[ad_group.as_id().lower()] = ad

    def _named_group(self, ad: str) -> AdGroup:
        """Empty for an ad that is known by a bare id, which may be a number."""
        return self._ad_groups.get(ad) or AdGroup.from_id(ad if " / " in ad else "")

    @cached_property
    def _by_group(self) -> dict[str, list[str]]:
        return self._group_index(self._ids)

    @cached_property
    def _without_campaign(self) -> dict[str, list[str]]:
        return self._group_index(ad for ad in self._ids if not self._named_group(ad).campaign)

    def _group_index(self, ads: Iterable[str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for ad in ads:
            found[(self._named_group(ad).group or ad).lower()].append(ad)
        return found

    @cached_property
    def _by_keyword(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for ad in self._read_ads():
            for keyword in ad.keywords:
                found[keyword].append(ad.id)
        return found
