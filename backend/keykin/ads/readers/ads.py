"""Ad groups, campaigns and lists of negatives from a table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import msgspec

from keykin.ads.readers.cells import (
    RowKind,
    is_product_target,
    read_keyword,
    read_list,
    read_match,
    read_statuses,
    row_kind,
    storable,
)
from keykin.ads.readers.groups import GROUP_CELLS, ROW_TYPE, Groups, Mention, Reference, level_of
from keykin.ads.readers.languages import bare, mentions
from keykin.ads.readers.tables import Table
from keykin.ads.store.ads import ACCOUNT_LIST
from keykin.core.records import MAX_KEYWORDS, MAX_NAME, MAX_TEXT, MAX_TITLE, STATUSES, Match, Status

_HELD_GROUPS = 60_000
# {KeyWord:default}, {LOCATION(City):default}, {COUNTDOWN(2026-05-01 00:00:00,5)} and their like.
_INSERTION = re.compile(
    r"\{(?:=|keyword|location|(?:global_)?countdown|customizer|param\d)(?:[^{}():]|\([^{}()]*+\))*+(?::([^{}]*+))?\}",
    re.IGNORECASE,
)
_ABOUT = "is_negative", "keyword_status", "status", "serving", "group_status", "campaign_status", "level"
_LISTS = "keywords", "negatives", "campaign_negatives", "account_negatives"

# The match type and status of each row on which a keyword stands.
Uses = tuple[tuple[Match | None, Status | None], ...]


class Asset(msgspec.Struct):
    """Microsoft keeps a responsive ad's headlines and descriptions as JSON in one cell each."""

    text: str = ""


class Gathered(msgspec.Struct, gc=False):
    """What the rows say of one group, of one campaign outside its groups, or of one list of negatives."""

    line: int
    keywords: dict[str, Uses] = {}
    # With their marks, and the names of lists. False for those that the account has deleted.
    negatives: dict[str, bool] = {}
    lists: dict[str, bool] = {}
    titles: str = ""
    descriptions: str = ""
    url: str = ""
    status: Status | None = None
    campaign_status: Status | None = None
    campaign_type: str = ""

    def absorb(self, other: "Gathered") -> None:
        for text, uses in other.keywords.items():
            self.keywords[text] = tuple(dict.fromkeys(self.keywords.get(text, ()) + uses))
        for ours, theirs in (self.negatives, other.negatives), (self.lists, other.lists):
            ours |= {text: applies or ours.get(text, False) for text, applies in theirs.items()}
        self.add_text(other.titles, other.descriptions, other.url)
        self.status, self.campaign_status = other.status or self.status, other.campaign_status or self.campaign_status
        self.campaign_type = other.campaign_type or self.campaign_type

    def add_text(self, titles: str, descriptions: str, url: str) -> None:
        self.titles = _joined(self.titles, titles, MAX_TITLE)
        self.descriptions = _joined(self.descriptions, descriptions, MAX_TEXT)
        self.url = self.url or storable(url, MAX_TEXT)

    def text(self) -> tuple[str | None, str | None, str | None]:
        """The title, description and URL, where the rows have them."""
        title = self.titles.replace("\n", " | ")[:MAX_TITLE]
        return title or None, self.descriptions.replace("\n", " ") or None, self.url or None

    def types_and_statuses(self) -> tuple[dict[str, list[Match]], dict[str, Status]]:
        """By keyword. Beside keywords with marks, one without is broad; otherwise its match type is unknown."""
        distinct = set(self.keywords.values())
        is_typed, has_status, settled = _settled(frozenset(distinct))
        keywords = self.keywords.items()
        types = {text: settled[uses][0] for text, uses in keywords} if is_typed else {}
        return types, {text: status for text, uses in keywords if (status := settled[uses][1])} if has_status else {}


@lru_cache(4096)
def _settled(distinct: frozenset[Uses]) -> tuple[bool, bool, dict[Uses, tuple[list[Match], Status | None]]]:
    """A keyword has its liveliest status, and the match types under which it is not removed."""
    settled = {}
    for uses in distinct:
        kept = [match for match, status in uses if status != "removed"] or [match for match, _ in uses]
        types: set[Match] = {match or "broad" for match in kept}
        settled[uses] = sorted(types), min((status for _, status in uses if status), key=STATUSES.index, default=None)
    every = [use for uses in distinct for use in uses]
    return any(match for match, _ in every), any(status for _, status in every), settled


class _About(NamedTuple):
    """What a row's marker cells say. Few rows differ in them."""

    kind: RowKind
    uses: Uses
    group_status: Status | None
    campaign_status: Status | None
    # As `level_of` gives it.
    level: str


class AdTable:
    def __init__(self, table: Table) -> None:
        if table.has("group") and (table.has("impressions") or not table.has("keyword", "negative", *_LISTS)):
            # In a report, this is the id of one of the group's several texts.
            table.read_as(table.layout._replace(ignores=("ad",) if table.has("keyword", *_LISTS) else ("ad", "id")))
        self._table, self._groups = table, Groups(table)
        self._gathered: dict[Mention, Gathered] = {}
        self._lists: dict[tuple[str, str], Gathered] = {}
        # A bulk file refers to a list by its number.
        self._list_names: dict[str, str] = {}
        self._has_groups = table.has("group", "group_id", "parent", self._groups.fields[0])
        self._has_keyword = table.has("keyword", "negative", "line")
        self._negative_fields = [name for name in table.columns if "negatives" in name]
        # Whether each row is a whole ad. Any other table may have been filtered.
        self.is_complete = table.has("keywords", "negatives") and not self._has_keyword and not table.options.values

    def groups(self) -> Iterator[tuple[Reference, Gathered]]:
        """Each ad group, and each campaign that has rows of its own. A large table may give one in several parts."""
        table, groups, gathered = self._table, self._groups, self._gathered
        mixed, about = table.layout.mixed_rows, lru_cache(4096)(self._about)
        # A report's URL is one keyword's, and a bulk file's is the ad's only beside a headline.
        ad_urls = not (mixed or (table.has("impressions", "clicks") and table.has("keyword")))
        markers = table.first_of("criterion", "match"), "account_match", *_ABOUT
        named = "name" if mixed else "", "list", "keyword_or_list", "negative", "keywords", *self._negative_fields
        own = table.first_of("keyword", "line"), table.first_of("campaign_type", "product" if mixed else "")
        texts = "title", "description", "url" if ad_urls or table.has("title") else ""
        start = GROUP_CELLS + len(markers)
        has_more, joined = table.has(*named[1:], "parent"), (*texts[:2], *self._negative_fields)
        for line, cells in table.rows(*groups.fields, *markers, *own, *texts, *named * has_more, joined=joined):
            mention, row = groups.mention(cells), about(cells[ROW_TYPE], *cells[GROUP_CELLS:start])
            keyword, campaign_type, title, description, url, *more = cells[start:]
            if keyword and (row.kind == "other" or is_product_target(keyword, cells[GROUP_CELLS])):
                keyword = ""
            elif not (mixed or keyword or title or description or (url and ad_urls) or any(more)):
                table.skip(line, "it has no keyword")
            if any(more) or row.level.startswith(("in ", "list")):
                self._read_lists(line, mention, row, keyword, cells, more or [""] * len(named))
            elif keyword:
                self._add(line, mention, keyword, row.kind == "negative", row.uses)
            if title or (not mixed and (description or (url and ad_urls))):
                # Ad extensions have headlines too.
                is_ad = not groups.typed_rows or cells[ROW_TYPE].lower().endswith("ad")
                if is_ad and _names_ad(mention) and (keyword or row.uses[0][1] != "removed"):
                    self._of(line, mention).add_text(_texts(title), _texts(description), url)
            if (row.group_status or row.campaign_status or campaign_type) and any(mention[1:]):
                found = self._of(line, mention)
                found.status = row.group_status or found.status
                found.campaign_status = row.campaign_status or found.campaign_status
                found.campaign_type = campaign_type or found.campaign_type
            # In a bulk file a later row may still name a parent, or add ad text.
            if len(gathered) >= _HELD_GROUPS and not mixed:
                yield from self._hand_over()
        yield from self._hand_over()

    def lists(self) -> Iterator[tuple[str, str, Gathered]]:
        """After `groups`: each list of negatives, with its owner and name."""
        return ((owner, self._list_name(key), found) for (owner, key), found in self._lists.items())

    def _about(self, row_type: str, match: str, account_match: str, flag: str, *more: str) -> _About:
        *statuses, scope = more
        own, group, campaign = read_statuses(*statuses)
        level = level_of(row_type) if self._groups.typed_rows else ""
        kind = row_kind(row_type, match + account_match, flag, self._groups.typed_rows)
        if level == "campaign":
            campaign = campaign or own
        elif level == "group" or (self._table.has("keywords") and not self._has_keyword):
            group, own = group or own, None
        elif mentions(scope, "account"):
            level = "in account"
        elif not level and mentions(f"{scope} {match}", "campaign"):
            level = "in campaign"
        return _About(kind, ((read_match(match + account_match), own),), group, campaign, level)

    def _read_lists(
        self, line: int, mention: Mention, row: _About, keyword: str, cells: list[str], more: list[str]
    ) -> None:
        """A row with more than a keyword for its group: negatives at any level, or lists of them."""
        name, listed, keyword_or_list, negative, keywords, *negatives = more
        owner, parent, own_id = mention[0], cells[ROW_TYPE - 1], cells[ROW_TYPE + 1]
        campaign = owner, "", mention[2], "", mention[4], "", ""
        if row.level == "list":
            self._list_names[own_id] = name
        elif row.level == "in list":
            listed = parent
        elif row.level == "in campaign" and mentions(cells[ROW_TYPE], "list"):
            listed = own_id
        elif mentions(keyword_or_list, "list"):
            listed, negative = negative, ""
        if listed and any(campaign[1:]):
            self._of(line, campaign).lists[listed] = bool(keyword or negative) or row.uses[0][1] != "removed"
        is_negative = row.kind == "negative" or (bool(listed) and not _names_ad(mention))
        level = campaign if row.level == "in campaign" else mention
        in_list = ACCOUNT_LIST if row.level == "in account" else listed or None
        if keyword:
            self._add(line, level if is_negative else mention, keyword, is_negative, row.uses, in_list)
        if negative:
            # Beside a keyword, the row's match type and status are the keyword's.
            self._add(line, level, negative, True, _UNKNOWN if keyword else row.uses, None if keyword else in_list)
        if keywords or any(negatives):
            self.is_complete &= mention not in self._gathered
        for item in read_list(keywords):
            self._add(line, level if is_negative else mention, item, is_negative, row.uses, in_list)
        alone = not (keyword or keywords)
        places = {"negatives": (level, in_list if alone else None), "campaign_negatives": (campaign, None)}
        for field, cell in zip(self._negative_fields, negatives, strict=True):
            scope, _, match = field.partition(" ")
            place, its_list = places.get(scope, (mention, ACCOUNT_LIST))
            uses = ((read_match(match), None),) if match else row.uses if alone else _UNKNOWN
            for item in read_list(cell):
                self._add(line, place, item, True, uses, its_list)

    def _hand_over(self) -> Iterator[tuple[Reference, Gathered]]:
        merged: dict[Reference, Gathered] = {}
        for mention, gathered in self._gathered.items():
            if (first := merged.setdefault(self._groups.resolve(mention), gathered)) is not gathered:
                first.absorb(gathered)
        self._gathered.clear()
        for reference, gathered in merged.items():
            if gathered.lists:
                gathered.lists = {self._list_name(key): applies for key, applies in gathered.lists.items()}
            too_many = len(gathered.keywords) > MAX_KEYWORDS and f"its ad group has more than {MAX_KEYWORDS:,} keywords"
            if problem := reference.fault() or too_many:
                self._table.skip(gathered.line, problem, repr(reference.id or reference.ad_group.as_id()))
            elif reference.id or any(reference.ad_group):
                yield reference, gathered
            elif gathered.keywords or gathered.negatives or gathered.lists:
                self._table.skip(gathered.line, "its campaign or ad group is not named anywhere in the file")

    def _add(
        self, line: int, mention: Mention, typed: str, negative: bool, uses: Uses, in_list: str | None = None
    ) -> None:
        keyword = read_keyword(typed)
        if isinstance(keyword, str):
            self._table.skip(line, keyword, repr(typed))
            return
        if keyword.match != "broad":
            uses = ((keyword.match, uses[0][1]),)
        if negative or keyword.negative:
            if found := self._holder(line, mention, typed, in_list):
                match, status = uses[0]
                marked = keyword._replace(match=match or "broad").marked
                # Only Amazon can pause a negative. Elsewhere that status is its campaign's.
                is_off = status == "removed" or (status == "paused" and self._table.layout.platform == "amazon")
                found.negatives[marked] = not is_off or found.negatives.get(marked, False)
        # Only Amazon has keywords straight under a campaign: its brand campaigns may have no groups.
        elif _names_ad(mention) or ((mention[2] or mention[4]) and self._has_groups and self._table.has("entity")):
            keywords = (self._gathered.get(mention) or self._of(line, mention)).keywords
            if (earlier := keywords.setdefault(keyword.text, uses)) is not uses and uses[0] not in earlier:
                keywords[keyword.text] = earlier + uses
        else:
            self._leave_out(line, "it has no ad group", typed, self._has_groups)

    def _holder(self, line: int, mention: Mention, typed: str, in_list: str | None) -> Gathered | None:
        """Where a negative goes."""
        # An Editor export has the account's negatives on rows with no campaign.
        is_accounts = self._table.has("account_match") and not any(mention[1:])
        if in_list is None and (is_accounts or bare(mention[2]) == "accountlevel"):
            in_list = ACCOUNT_LIST
        if in_list is not None:
            return self._lists.setdefault((mention[0], in_list), Gathered(line))
        if any(mention[1:]):
            return self._of(line, mention)
        self._leave_out(line, "it has no campaign or ad group", typed, self._has_groups or self._table.has("campaign"))
        return None

    def _leave_out(self, line: int, cause: str, typed: str, has_column: bool) -> None:
        if not has_column:
            raise self._table.column_error(
                f"{self._table.name} has no ad group column, so its keywords cannot be put into ads. Download it again "
                "with the Campaign and Ad group columns, or say which column names the group.",
                "Name the column with --column group=NAME, or the one ad that they are all for with --ad ID. For "
                "negatives, add --negatives, with --ad ID, --set campaign=NAME, --set list=NAME or "
                "--set level=account.",
                ("group", "campaign", "ad", "keyword", "query"),
            )
        self._table.skip(line, cause, typed)

    def _of(self, line: int, mention: Mention) -> Gathered:
        return self._gathered.get(mention) or self._gathered.setdefault(mention, Gathered(line))

    def _list_name(self, key: str) -> str:
        return storable(self._list_names.get(key) or key, MAX_NAME).replace("\n", " ")


_UNKNOWN: Uses = ((None, None),)


def _names_ad(mention: Mention) -> bool:
    _, ad, _, group, _, group_id, parent = mention
    return bool(group or ad or group_id or parent)


def _texts(cell: str) -> str:
    """One text a line, with its default in place of whatever the platform fills in."""
    if cell.startswith("[{"):
        with suppress(msgspec.DecodeError):
            cell = "\n".join(asset.text for asset in msgspec.json.decode(cell, type=list[Asset]))
    if "{" not in cell:
        return cell
    return "\n".join(" ".join(text.split()) for text in _INSERTION.sub(r"\1", cell[: 4 * MAX_TEXT]).splitlines())


def _joined(earlier: str, more: str, length: int) -> str:
    if not more:
        return earlier
    return storable("\n".join(dict.fromkeys(filter(None, f"{earlier}\n{more}".splitlines()))), length)
