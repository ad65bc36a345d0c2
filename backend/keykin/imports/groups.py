"""Which ad a row of a table speaks of."""

from functools import lru_cache
from typing import NamedTuple

from keykin.imports.cells import MAX_NAME, unguarded
from keykin.imports.languages import is_name_of, mentions
from keykin.imports.tables import Table
from keykin.spreadsheets import Place

# The cells that say so, as `Groups.fields` orders them.
Mention = tuple[str, ...]
MENTION_CELLS = 7


class Reference(NamedTuple):
    """Whatever a file knows of an ad."""

    advertiser: str
    id: str
    place: Place

    def fault(self) -> str | None:
        for name in self.advertiser, self.id, self.place.as_id(), self.place.platform_id:
            if len(name) > MAX_NAME or "\x00" in name:
                return f"a name holds a NUL or has more than {MAX_NAME} characters"
        return None


class Groups:
    """In a bulk file a row may give only the number of its parent, whose own row can stand anywhere."""

    def __init__(self, table: Table, advertiser: str) -> None:
        self._advertiser = advertiser
        # A bare "ID" beside a group's name may number the rows.
        named = table.has("group", "parent") and "id" not in table.options.columns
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
        """Call it after the last row."""
        advertiser, ad, campaign, group, campaign_id, group_id, parent = map(unguarded, mention)
        number = group_id or parent
        if number and number in self._groups:
            its_campaign, its_campaign_id, its_name = self._groups[number]
            campaign, campaign_id, group = campaign or its_campaign, campaign_id or its_campaign_id, group or its_name
        if campaign_id and not campaign:
            campaign = self._campaigns.get(campaign_id, "")
        # A number stands for a name that the file lacks. A negative one holds only within its file.
        if not (group or (self.typed_rows and campaign and not parent)):
            group = number if campaign else ""
        return Reference(advertiser or self._advertiser, ad, Place(campaign, group, number if _is_id(number) else ""))


def _is_id(number: str) -> bool:
    # A spreadsheet rounds a long id to 1.2E+11, which many groups would then share.
    return not number.startswith("-") and "E+" not in number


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
