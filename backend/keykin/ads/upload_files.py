"""CSV files that are safe to open in a spreadsheet, and the ones that ad platforms take keywords from."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO, Literal, NamedTuple

_FORMULA_SIGNS = "=+\\-@＝＋－＠"
# Where lists are separated by semicolons, a spreadsheet also starts a cell after one.
_FORMULA_START = re.compile(rf'^(?=[\t\r\n]|\s*[{_FORMULA_SIGNS}])|(?<=[;\t\r\n])(?=[ "]*[{_FORMULA_SIGNS}])')

Platform = Literal["google", "microsoft"]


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


class BulkLayout(NamedTuple):
    """A file of new keywords. Cells are format strings."""

    header: Sequence[str]
    preamble: Sequence[Sequence[str]]
    row: Sequence[str]
    max_length: int
    max_words: int | None
    forbidden_symbols: str


BULK_LAYOUTS: dict[Platform, BulkLayout] = {
    "google": BulkLayout(
        header=("Campaign", "Ad Group", "Keyword", "Criterion Type", "Status"),
        preamble=(),
        row=("{campaign}", "{group}", "{keyword}", "{match}", "Paused"),
        max_length=80,
        max_words=10,
        forbidden_symbols=",!@%^*()={};~`<>?\\|",
    ),
    "microsoft": BulkLayout(
        header=("Type", "Status", "Parent Id", "Campaign", "Ad Group", "Keyword", "Match Type", "Name"),
        preamble=[("Format Version", "", "", "", "", "", "", "6.0")],
        row=("Keyword", "Paused", "{parent}", "{campaign}", "{group}", "{keyword}", "{match}", ""),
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


def bulk_rows(
    keywords: Iterable[tuple[AdGroup, str]], platform: Platform = "google", match: str = "phrase"
) -> Iterator[Sequence[str]]:
    """The rows, header first, that add each keyword to its ad group, paused."""
    layout = BULK_LAYOUTS[platform]
    yield layout.header
    yield from layout.preamble
    for ad_group, keyword in keywords:
        # The number may be another platform's, so it is written only where no name is known.
        parent = "" if ad_group.group else ad_group.platform_id
        values = ad_group._asdict() | {"parent": parent, "keyword": keyword, "match": match.title()}
        yield [cell.format_map(values) for cell in layout.row]
