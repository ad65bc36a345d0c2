"""CSV files that are safe to open in a spreadsheet, and the ones that ad platforms take changes from."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import BinaryIO, Literal, NamedTuple, cast

import msgspec

from keykin.core.records import Match

_FORMULA_SIGNS = "=+\\-@＝＋－＠"
# Where lists are separated by semicolons, a spreadsheet also starts a cell after one.
_FORMULA_START = re.compile(rf'^(?=[\t\r\n]|\s*[{_FORMULA_SIGNS}])|(?<=[;\t\r\n])(?=[ "]*[{_FORMULA_SIGNS}])')

Platform = Literal["google", "microsoft"]
Action = Literal["add_keyword", "pause_keyword", "add_negative", "remove_negative"]


class AdGroup(NamedTuple):
    """Where an ad stands in an account. The campaign is empty if no file has named it."""

    campaign: str
    group: str
    platform_id: str = ""

    @classmethod
    def from_id(cls, ad: str) -> "AdGroup":
        campaign, separator, group = ad.partition(" / ")
        return cls(campaign, group) if separator else cls("", ad)

    def as_id(self) -> str:
        group = self.group or self.platform_id
        return f"{self.campaign} / {group}" if self.campaign and group else group or self.campaign


class Change(msgspec.Struct, frozen=True):
    """One edit to an account. A negative whose `ad_group` names only a campaign is that campaign's."""

    action: Action
    ad_group: AdGroup
    keyword: str
    match: Match
    platform: str = ""  # The campaign's, where it is known.

    @property
    def is_negative(self) -> bool:
        return self.action in ("add_negative", "remove_negative")

    @property
    def is_campaign_wide(self) -> bool:
        return not (self.ad_group.group or self.ad_group.platform_id)


class BulkLayout(NamedTuple):
    """A platform's upload file. The cells of `row` are format strings."""

    header: Sequence[str]
    preamble: Sequence[Sequence[str]]
    row: Sequence[str]
    # What a row is called: a keyword, an ad group's negative and a campaign's.
    kinds: tuple[str, str, str]
    # The status that carries out each action that the file can hold. New keywords wait, paused, for a bid.
    statuses: Mapping[Action, str]
    max_length: int
    max_words: int | None
    forbidden_symbols: str


BULK_LAYOUTS: dict[Platform, BulkLayout] = {
    "google": BulkLayout(
        header=("Campaign", "Ad Group", "Keyword", "Criterion Type", "Status"),
        preamble=(),
        row=("{campaign}", "{group}", "{keyword}", "{kind}{match}", "{status}"),
        kinds=("", "Negative ", "Campaign Negative "),
        statuses={
            "add_keyword": "Paused",
            "pause_keyword": "Paused",
            "add_negative": "Enabled",
            "remove_negative": "Removed",
        },
        max_length=80,
        max_words=10,
        forbidden_symbols=",!@%^*()={};~`<>?\\|",
    ),
    "microsoft": BulkLayout(
        header=("Type", "Status", "Parent Id", "Campaign", "Ad Group", "Keyword", "Match Type", "Name"),
        preamble=[("Format Version", "", "", "", "", "", "", "6.0")],
        row=("{kind}", "{status}", "{parent}", "{campaign}", "{group}", "{keyword}", "{match}", ""),
        kinds=("Keyword", "Ad Group Negative Keyword", "Campaign Negative Keyword"),
        # To change what exists takes its Id. Without one, a Deleted row deletes all of its parent's negatives.
        statuses={"add_keyword": "Paused", "add_negative": "Active"},
        max_length=100,
        max_words=None,
        forbidden_symbols="",
    ),
}


def write_csv(output: BinaryIO, rows: Iterable[Sequence[object]]) -> None:
    """UTF-8 with the mark that Excel needs. Text that could run as a formula gets an apostrophe; numbers do not."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(output))
    writer.writerows([_FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    output.flush()


def write_changes(output: BinaryIO, changes: Iterable[Change], platform: Platform) -> dict[Change, str]:
    """Write each change once. Return those that the platform's file cannot hold, each with the reason."""
    reasons = {change: why_left_out(change, platform) for change in changes}
    write_csv(output, _rows((change for change, why in reasons.items() if not why), platform))
    return {change: why for change, why in reasons.items() if why}


def why_left_out(change: Change, platform: Platform) -> str | None:
    """Why this change must be made by hand, or None if the platform's file can hold it."""
    layout, keyword = BULK_LAYOUTS[platform], change.keyword
    if change.platform not in ("", platform):
        return f"its campaign is on {change.platform.title()}"
    if change.action not in layout.statuses:
        return "the file would need the platform's own id for it"
    if change.is_campaign_wide and not (change.is_negative and change.ad_group.campaign):
        return "its ad group is not known"
    if platform == "google" and not change.is_campaign_wide and not change.ad_group.group:
        return "its ad group's name is not known"
    if platform == "microsoft" and change.is_negative and change.match == "broad":
        return "Microsoft Advertising has no broad negatives"
    if len(keyword) > layout.max_length:
        return f"it is longer than {layout.max_length} characters"
    if layout.max_words and len(keyword.split()) > layout.max_words:
        return f"it has more than {layout.max_words} words"
    if symbols := sorted(set(keyword).intersection(layout.forbidden_symbols)):
        return f"the platform refuses {' '.join(symbols)}"
    return None


def bulk_rows(
    keywords: Iterable[tuple[AdGroup, str]], platform: Platform = "google", match: str = "phrase"
) -> Iterator[Sequence[str]]:
    """The rows, header first, that add each keyword to its ad group, paused."""
    return _rows((Change("add_keyword", *keyword, cast(Match, match)) for keyword in keywords), platform)


def _rows(changes: Iterable[Change], platform: Platform) -> Iterator[Sequence[str]]:
    layout = BULK_LAYOUTS[platform]
    yield layout.header
    yield from layout.preamble
    for change in changes:
        values = change.ad_group._asdict() | {
            # The number may be another platform's, so it is written only where no name is known.
            "parent": "" if change.ad_group.group else change.ad_group.platform_id,
            "kind": layout.kinds[1 + change.is_campaign_wide if change.is_negative else 0],
            "status": layout.statuses[change.action],
            "keyword": change.keyword,
            "match": change.match.title(),
        }
        yield [cell.format_map(values) for cell in layout.row]
