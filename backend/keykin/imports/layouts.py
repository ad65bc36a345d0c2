"""The kinds of table that Keykin knows, told apart by their columns."""

from collections.abc import Container
from typing import Literal, NamedTuple

Kind = Literal["ads", "performance", "queries", "documents"]


class Layout(NamedTuple):
    name: str
    # Fields that must all have a column; "a|b" is either.
    needs: str
    kinds: tuple[Kind, ...]
    # Text that stands above the header or in the first rows.
    sign: str = ""
    # Campaigns, groups, ad text and keywords each have rows of their own.
    mixed_rows: bool = False
    # Fields that mean something else here. A platform's "Ad ID" is one of a group's several texts.
    ignores: tuple[str, ...] = ()
    day_first: bool | None = None

    def fits(self, fields: Container[str], top: str) -> bool:
        return self.sign in top and all(any(one in fields for one in need.split("|")) for need in self.needs.split())


_BOTH: tuple[Kind, ...] = ("ads", "performance")
_IDS = ("ad", "id")

# The first that fits is taken.
LAYOUTS = (
    Layout("Amazon bulk sheet", "entity keyword", _BOTH, mixed_rows=True, ignores=_IDS),
    Layout("Microsoft Advertising bulk file", "type parent", _BOTH, mixed_rows=True, ignores=("ad",)),
    Layout("Microsoft Advertising bulk file", "type", _BOTH, "format version", mixed_rows=True, ignores=("ad",)),
    Layout("Google Ads Editor export", "criterion keyword", _BOTH, mixed_rows=True, ignores=_IDS),
    Layout("product feed", "title url mpn|gtin|category", ("documents",)),
    Layout("search-terms report", "query impressions|clicks|interactions", ("queries",)),
    Layout("query log", "query", ("queries",)),
    Layout("table of keywords with volumes", "keyword volume|count group|ad", (*_BOTH, "queries")),
    Layout("Keyword Planner list", "keyword|keywords volume", ("queries",)),
    Layout("query log", "keyword count", ("queries",)),
    Layout("Microsoft Advertising keyword report", "keyword", _BOTH, "report name", ignores=_IDS, day_first=False),
    Layout("keyword report", "keyword group impressions|clicks|interactions", _BOTH, ignores=("id",)),
    Layout("keyword report", "keyword impressions", _BOTH),
    Layout("table with one keyword a row", "keyword", _BOTH),
    Layout("table with one ad a row", "keywords|negatives", _BOTH),
    Layout("negative-keyword report", "negative", ("ads",)),
    Layout("report per ad", "ad|id|group|group_id impressions", ("performance",)),
    Layout("table of documents", "title url|id|mpn|gtin|description", ("documents",)),
)

# What a table lacks when it has none of the layouts of a kind, and the fix.
WANTED: dict[Kind, tuple[str, str]] = {
    "ads": (
        "keywords or negatives by ad group",
        "Export the keywords, or name their column with --column keyword=NAME",
    ),
    "performance": (
        "impressions by keyword or by ad",
        "Export a keyword report, or name the columns with --column keyword=NAME --column impressions=NAME",
    ),
    "queries": ("column of queries", "Name it with --column query=NAME"),
    "documents": ("titles with links or descriptions", "Name them with --column title=NAME --column url=NAME"),
}
