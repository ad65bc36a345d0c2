"""Ads from a table or from JSON Lines."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

import msgspec

from keykin.ads.readers.cells import is_product_target, read_keyword, read_list, row_kind, storable
from keykin.ads.readers.files import Source, read_lines
from keykin.ads.readers.groups import Groups, Mention, Reference
from keykin.ads.readers.languages import mentions
from keykin.ads.readers.summary import Summary
from keykin.ads.readers.tables import Table
from keykin.core.errors import KeykinError
from keykin.core.records import MAX_KEYWORDS, MAX_TEXT, MAX_TITLE, AdChange, Name

_HELD_GROUPS = 60_000
_INSERTION = re.compile(r"\{keyword:([^{}]*)\}", re.IGNORECASE)

Items = Annotated[list[object], msgspec.Meta(max_length=MAX_KEYWORDS)]


class Asset(msgspec.Struct):
    """Microsoft keeps a responsive ad's headlines and descriptions as JSON in one cell each."""

    text: str = ""


class Gathered(msgspec.Struct, gc=False):
    """What the rows of one group, or of one campaign outside its groups, say."""

    line: int
    keywords: list[str] = []
    negatives: list[str] = []
    titles: str = ""
    descriptions: str = ""
    url: str = ""

    def absorb(self, other: "Gathered") -> None:
        self.keywords += other.keywords
        self.negatives += other.negatives
        self.add_text(other.titles, other.descriptions, other.url)

    def add_text(self, titles: str, descriptions: str, url: str) -> None:
        self.titles = _joined(self.titles, titles, MAX_TITLE)
        self.descriptions = _joined(self.descriptions, descriptions, MAX_TEXT)
        self.url = self.url or storable(url, MAX_TEXT)

    @property
    def title(self) -> str:
        return self.titles.replace("\n", " | ")[:MAX_TITLE]

    @property
    def description(self) -> str:
        return self.descriptions.replace("\n", " ")


class AdTable:
    def __init__(self, table: Table, advertiser: str) -> None:
        if table.has("group") and table.has("impressions") and "ad" not in table.options.columns:
            # In a report, this is the id of one of the group's several texts.
            table.columns.pop("ad", None)
        self._table, self._groups = table, Groups(table, advertiser)
        self._gathered: dict[Mention, Gathered] = {}
        self.carried = 0
        self._has_groups = table.has("group", "group_id", "parent", self._groups.fields[1])
        # Whether each row is a whole ad. Any other table may have been filtered.
        self.is_complete = table.has("keywords", "negatives") and not table.has("keyword", "negative")

    def groups(self) -> Iterator[tuple[Reference, Gathered]]:
        """Each ad group, and each campaign with negatives of its own. A large table may give one in several parts."""
        table, groups = self._table, self._groups
        fields = "keyword", "negative", "keywords", "negatives", "list", "is_negative", "title", "description", "url"
        start, mixed = len(groups.fields), table.layout.mixed_rows
        # A report's URL is one keyword's, and a bulk file's is the ad's only beside a headline.
        ad_urls = not (mixed or (table.has("impressions", "clicks") and table.has("keyword")))
        match_field = table.first_of("criterion", "match")
        for line, cells in table.rows(*groups.fields, match_field, *fields, joined=("title", "description")):
            mention, row_type = groups.mention(cells), cells[start - 2]
            match, keyword, negative, keywords, negatives, listed, flag, title, description, url = cells[start:]
            if listed and mentions(listed, "list"):
                table.skip(line, "it names a list of negatives, whose keywords are not in the file", negative)
                continue
            kind = row_kind(row_type, match, flag, groups.typed_rows)
            if keyword and kind != "other" and not is_product_target(keyword, match):
                self._add(line, mention, keyword, kind == "negative")
            if negative:
                self._add(line, mention, negative, True)
            if keywords or negatives:
                self.is_complete &= mention not in self._gathered
                for cell, is_negative in (keywords, kind == "negative"), (negatives, True):
                    for item in read_list(cell):
                        self._add(line, mention, item, is_negative)
            if title or (not mixed and (description or (url and ad_urls))):
                # Ad extensions have headlines too.
                if _names_ad(mention) and (not groups.typed_rows or row_type.lower().endswith("ad")):
                    self._of(line, mention).add_text(_texts(title), _texts(description), url)
            elif not (mixed or keyword or negative or keywords or negatives):
                table.skip(line, "it has no keyword")
            # In a bulk file a later row may still name a parent, or add ad text.
            if len(self._gathered) >= _HELD_GROUPS and not mixed:
                yield from self._hand_over()
        yield from self._hand_over()

    def _hand_over(self) -> Iterator[tuple[Reference, Gathered]]:
        merged: dict[Reference, Gathered] = {}
        for mention, gathered in self._gathered.items():
            if (first := merged.setdefault(self._groups.resolve(mention), gathered)) is not gathered:
                first.absorb(gathered)
        self._gathered.clear()
        for reference, gathered in merged.items():
            if problem := reference.fault() or _too_many(gathered):
                self._table.skip(gathered.line, problem, repr(reference.id or reference.ad_group.as_id()))
            elif not (reference.id or any(reference.ad_group)):
                self._table.skip(gathered.line, "its campaign or ad group is not named anywhere in the file")
            else:
                self.carried += len(gathered.keywords) + len(gathered.negatives)
                yield reference, gathered

    def _add(self, line: int, mention: Mention, typed: str, negative: bool) -> None:
        keyword = read_keyword(typed)
        if isinstance(keyword, str):
            self._table.skip(line, keyword, repr(typed))
            return
        negative = negative or keyword.negative
        # Only Amazon has keywords straight under a campaign: its brand campaigns may have no groups.
        in_campaign = (mention[2] or mention[4]) and (negative or (self._has_groups and self._table.has("entity")))
        if in_campaign or _names_ad(mention):
            gathered = self._of(line, mention)
            (gathered.negatives if negative else gathered.keywords).append(keyword.text)
        elif self._has_groups or (negative and self._table.has("campaign")):
            self._table.skip(line, "it has no campaign or ad group" if negative else "it has no ad group", typed)
        else:
            raise KeykinError(
                f"{self._table.name} has no ad group column, so its keywords cannot be put into ads. Download it again "
                "with the Campaign and Ad group columns, or name the column with --column group=NAME."
            )

    def _of(self, line: int, mention: Mention) -> Gathered:
        return self._gathered.get(mention) or self._gathered.setdefault(mention, Gathered(line))


def _names_ad(mention: Mention) -> bool:
    _, ad, _, group, _, group_id, parent = mention
    return bool(group or ad or group_id or parent)


def _too_many(gathered: Gathered) -> str | None:
    too_many = len(gathered.keywords) > MAX_KEYWORDS and len(set(gathered.keywords)) > MAX_KEYWORDS
    return f"its ad group has more than {MAX_KEYWORDS:,} keywords" if too_many else None


def _texts(cell: str) -> str:
    """One text a line, with the default in place of each {KeyWord:default}."""
    if cell.startswith("[{"):
        with suppress(msgspec.DecodeError):
            cell = "\n".join(asset.text for asset in msgspec.json.decode(cell, type=list[Asset]))
    return _INSERTION.sub(r"\1", cell)


def _joined(earlier: str, more: str, length: int) -> str:
    return storable("\n".join(dict.fromkeys(filter(None, f"{earlier}\n{more}".splitlines()))), length)


class AdLine(msgspec.Struct, gc=False):
    id: Name | int
    advertiser: Name | int | None = None
    title: str | None = None
    description: str | None = None
    url: str | None = None
    keywords: Items | None = None
    negatives: Items | None = None


def read_ad_lines(source: Source, advertiser: str, summary: Summary) -> Iterator[AdChange]:
    for number, line in read_lines(source, AdLine, summary):
        keywords: list[str] = []
        negatives: list[str] = []
        for items, found in (line.keywords, keywords), (line.negatives, negatives):
            for item in items or ():
                keyword = read_keyword(item) if isinstance(item, str) else "the keyword is not text"
                if isinstance(keyword, str):
                    summary.skip(source.name, number, keyword, repr(item))
                else:
                    (negatives if keyword.negative else found).append(keyword.text)
        change = AdChange(
            id=str(line.id).strip(),
            advertiser=advertiser if line.advertiser is None else str(line.advertiser).strip() or advertiser,
            # An empty list clears the field; a list of nothing usable does not.
            keywords=keywords if keywords or line.keywords == [] else None,
            title=line.title and storable(line.title, MAX_TITLE),
            description=line.description and storable(line.description, MAX_TEXT),
            url=line.url and storable(line.url, MAX_TEXT),
            negatives=negatives if negatives or line.negatives == [] else None,
        )
        if not change.id:
            summary.skip(source.name, number, "its id is blank")
        elif change != AdChange(change.id, change.advertiser):
            yield change
        elif not (line.keywords or line.negatives):
            summary.skip(source.name, number, 'it has no "keywords", "negatives", "title", "description" or "url"')
