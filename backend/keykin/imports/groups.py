"""Which ad a row of a table speaks of."""

from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from keykin.imports.cells import storable, unguarded
from keykin.imports.languages import is_name_of, mentions
from keykin.imports.tables import Table
from keykin.records import MAX_NAME
from keykin.spreadsheets import Place

# The cells that say so, as `Groups.fields` orders them.
Mention = tuple[str, ...]
MENTION_CELLS = 7
# Google allows 255 for a campaign and for a group. PostgreSQL cannot index much more.
MAX_NAMES = 650


class Reference(NamedTuple):
    """Whatever a file knows of an ad."""

    advertiser: str
    id: str
    place: Place

    def fault(self) -> str | None:
        names = "".join((self.advertiser, self.id, *self.place))
        if "\x00" in names:
            return "a name holds a NUL"
        return f"its names have more than {MAX_NAMES} characters" if len(names) > MAX_NAMES else None


class Groups:
    """In a bulk file a row may give only the number of its parent, whose own row can stand anywhere."""

    def __init__(self, table: Table, advertiser: str) -> None:
        self._advertiser = advertiser
        # A bare "ID" beside a keyword and its campaign is the keyword's.
        named = table.has("parent") or (table.has("keyword", "negative") and table.has("campaign", "group"))
        self.fields = (
            *("advertiser", table.first_of("ad", "" if named else "id"), "campaign", "group"),
            *("campaign_id", "group_id", "parent"),
            *(table.first_of("entity", "type"), "id" if table.has("parent") else ""),
        )
        self.typed_rows = table.layout.mixed_rows and not table.has("criterion")
        self._campaigns: dict[str, str] = {}
        self._groups: dict[str, tuple[str, str, str]] = {}
        accounts = {name for name in table.sample("account") if name.strip(" -")}
        if len(accounts) > 1 and not table.has("advertiser"):
            column = table.header[table.columns["account"][0]]
            table.note(f'took several accounts as one advertiser. To keep them apart: --column "advertiser={column}".')

    def mention(self, cells: list[str]) -> Mention:
        """From a row that starts with `fields`. Call it for every row, so that parents are seen."""
        if self.typed_rows:
            _, _, campaign, group, campaign_id, group_id, parent, row_type, own_id = cells[: len(self.fields)]
            level = _level(row_type)
            if level == "campaign":
                self._campaigns[campaign_id or own_id] = campaign
            elif level == "group":
                self._groups[group_id or own_id] = campaign, campaign_id or parent, group
            elif level == "in campaign":
                return cells[0], "", campaign, "", campaign_id or parent, "", ""
            elif level == "in list":
                return cells[0], "", "", "", "", "", ""
        return tuple(cells[:MENTION_CELLS])

    def resolve(self, mention: Mention) -> Reference:
        """In a bulk file, only after the last row."""
        advertiser, ad, campaign, group, campaign_id, group_id, parent = mention
        number = group_id or parent
        if number and number in self._groups:
            its_campaign, its_campaign_id, its_name = self._groups[number]
            campaign, campaign_id, group = campaign or its_campaign, campaign_id or its_campaign_id, group or its_name
        if campaign_id and not campaign:
            campaign = self._campaigns.get(campaign_id, "")
        platform_id = number and _platform_id(unguarded(number))
        place = Place(_name(campaign), _name(group or ("" if platform_id else number)), platform_id)
        owner = advertiser and storable(unguarded(advertiser), MAX_NAME)
        return Reference(owner or self._advertiser, ad and unguarded(ad), place)


def _name(cell: str) -> str:
    return normalize("NFC", unguarded(cell))


def _platform_id(number: str) -> str:
    # A negative id holds only within its file. A spreadsheet rounds a long one to 1.2E+11, which many would share.
    return "" if number.startswith("-") or "e+" in number.lower() else number.removesuffix(".0")


@lru_cache(256)
def _level(row_type: str) -> str:
    for level in "campaign", "group":
        if is_name_of(row_type, level):
            return level
    if mentions(row_type, "negative"):
        first_word = row_type.split()[0]
        if is_name_of(first_word, "campaign"):
            return "in campaign"
        if first_word.lower() in ("shared", "account"):
            return "in list"
    return ""
