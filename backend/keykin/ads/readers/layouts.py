"""The layouts that Keykin knows, each told by its columns, and the fields that a user can name for each kind."""

from collections.abc import Container
from typing import NamedTuple

from keykin.ads.readers.summary import Kind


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
    platform: str = ""

    def fits(self, fields: Container[str], top: str) -> bool:
        return self.sign in top and all(any(one in fields for one in need.split("|")) for need in self.needs.split())


_BOTH: tuple[Kind, ...] = ("ads", "performance")
_IDS = ("ad", "id")
_TRAFFIC = "impressions|clicks|interactions"
_MICROSOFT = Layout("Microsoft Advertising bulk file", "type parent", _BOTH, "", True, ("ad",), platform="microsoft")

SEARCH_TERMS = Layout("search-terms report", f"query {_TRAFFIC}", ("queries",), ignores=_IDS)
SHOPS = (
    Layout("Shopify products", "handle title", ("documents",)),
    Layout("WooCommerce products", "name sku type", ("documents",)),
)
# A list with no header is whatever the user says it is.
PLAIN_LIST = Layout("plain list", "line", ("ads", "queries"))

# The first that fits is taken.
LAYOUTS = (
    Layout("Amazon bulk sheet", "entity keyword", _BOTH, mixed_rows=True, ignores=_IDS, platform="amazon"),
    _MICROSOFT,
    _MICROSOFT._replace(needs="type", sign="format version"),
    Layout("Google Ads Editor export", "criterion keyword", _BOTH, mixed_rows=True, ignores=_IDS, platform="google"),
    *SHOPS,
    Layout("product feed", "title url mpn|gtin|category", ("documents",)),
    SEARCH_TERMS._replace(needs=f"query {_TRAFFIC} campaign|group|group_id|cost|cost_micros"),
    Layout("Search Console queries", "query impressions position", ("queries",)),
    Layout("query log", "query count|volume", ("queries",)),
    SEARCH_TERMS,
    Layout("query log", "query", ("queries",)),
    Layout("table of keywords with volumes", "keyword volume|count group|ad", (*_BOTH, "queries")),
    Layout("Keyword Planner list", "keyword|keywords volume|min_volume", ("queries",)),
    Layout("query log", "keyword count", ("queries",)),
    Layout("Microsoft Advertising keyword report", "keyword", _BOTH, "report name", False, _IDS, False, "microsoft"),
    Layout("Google Ads API dump", "keyword cost_micros", _BOTH, ignores=("id",), platform="google"),
    Layout("Google Ads keyword report", "keyword keyword_status currency", _BOTH, ignores=("id",), platform="google"),
    Layout("keyword report", f"keyword group {_TRAFFIC}", _BOTH, ignores=("id",)),
    Layout("keyword report", "keyword impressions", _BOTH),
    Layout("table with one keyword a row", "keyword", _BOTH),
    Layout("table with one ad a row", "keywords|negatives|campaign_negatives|account_negatives", _BOTH),
    Layout("negative-keyword report", "negative", ("ads",)),
    Layout("campaigns' negative lists", "campaign list", ("ads",)),
    Layout("table of ad texts", "group title", _BOTH),
    Layout("report per ad", "ad|id|group|group_id impressions", ("performance",)),
    Layout("table of documents", "title|name url|id|mpn|gtin|sku|description", ("documents",)),
    PLAIN_LIST,
)

_GROUPS = "group", "campaign", "ad", "group_id", "advertiser"
_FIGURES = "impressions", "clicks", "cost", "conversions", "value", "currency"
FIELDS: dict[Kind, tuple[str, ...]] = {
    "ads": (
        *("keyword", *_GROUPS, "keywords", "negative", "negatives", "campaign_negatives", "list", "level"),
        *("match", "status", "title", "description", "url"),
    ),
    "performance": ("keyword", *_FIGURES, *_GROUPS, "day"),
    "queries": ("query", "count", "volume", *_FIGURES, *_GROUPS, "day"),
    "documents": ("title", "url", "description", "id", "sku", "mpn", "gtin", "category", "advertiser"),
}
ALL_FIELDS = tuple(dict.fromkeys(("keyword", "group", "query", *sum(FIELDS.values(), ()))))

# What a table lacks when it has none of the layouts of a kind (or, for None, of any), and the fix.
WANTED: dict[Kind | None, tuple[str, str]] = {
    "ads": ("keywords or negatives by ad group", "Name their columns with --column keyword=NAME --column group=NAME."),
    "performance": (
        "impressions by keyword or by ad",
        "Export a keyword report, or name the columns with --column keyword=NAME --column impressions=NAME.",
    ),
    "queries": ("column of queries", "Name it with --column query=NAME, and any counts with --column count=NAME."),
    "documents": ("titles with links or descriptions", "Name them with --column title=NAME --column url=NAME."),
    None: (
        "column that tells what it holds",
        "Say which kind it is, as in `keykin import queries FILE`, or name its columns with --column FIELD=NAME.",
    ),
}
