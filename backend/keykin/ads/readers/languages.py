"""Recognise column names and marker words in each language of `languages.toml`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from importlib.resources import files
from typing import Any

import msgspec

# For each field, the positions of its columns, likeliest first.
Columns = dict[str, list[int]]


class Language(msgspec.Struct):
    name: str
    months: list[str]
    columns: dict[str, list[str]]
    words: dict[str, list[str]]
    decimal: str | None = None
    day_first: bool | None = None


LANGUAGES = msgspec.toml.decode((files("keykin.ads.readers") / "languages.toml").read_bytes(), type=dict[str, Language])


@lru_cache(4096)
def bare(text: str) -> str:
    """Without case, accents, spaces or punctuation. `%` stays, as it turns a count into a share."""
    return re.sub(r"[^\w%]|_", "", unicodedata.normalize("NFKD", text[:200]).casefold())


# Later languages are read first, so that English has the last word on a name that they share.
_NAMES = {
    bare(name): (field, rank)
    for language in reversed(LANGUAGES.values())
    for field, names in language.columns.items()
    for rank, name in enumerate(names)
}
# "Headline 2", "Cost (USD)" and "Campaign name (Informational only)" are columns; "Impr. (Top)" is another measure.
_SUFFIXES = {
    re.compile(r"\d{1,2}$"): ("title", "description"),
    re.compile(r"[(\[][^()\[\]]*[)\]]$"): (
        *("campaign", "group", "keyword", "campaign_status", "group_status"),
        *("cost", "conversions", "value", "low_bid", "high_bid"),
    ),
}
# Agencies name their columns of negatives freely, as in "Neg. KWs (campaign level, exact)".
_NEGATIVES = re.compile(
    r"(?:neg(?:ative)?s?|(?:keyword|kw|term)s?|(?:ad)?group|campaign|account|level|broad|phrase|exact|match)++"
)
# Google's API names a column by its path, such as `metrics.clicks`.
_API_RESOURCE = re.compile(
    r"^(?:metrics|segments|(?:adgroup|campaign|shared|customernegative)criterion|searchtermview|adgroupad)"
)


def recognise(header: Sequence[str], chosen: Mapping[str, str]) -> Columns:
    """The columns of a header row. `chosen` names the column of a field, against any other reading; "" is none."""
    present = set(map(bare, header)) if chosen else set()
    chosen = {field: name for field, name in chosen.items() if not name or bare(name) in present}
    by_name = {bare(name): field for field, name in chosen.items() if name}
    ranked: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for position, name in enumerate(header):
        if 0 < len(name) < 200:
            if field := by_name.get(bare(name)):
                ranked[field].append((0, position))
            elif (known := _field(name)) and known[0] not in chosen:
                ranked[known[0]].append((known[1], position))
    return {field: [position for _, position in sorted(found)] for field, found in ranked.items()}


def language_of(header: Sequence[str]) -> Language:
    names = set(map(bare, header))
    return max(
        LANGUAGES.values(),
        key=lambda language: len(names & {bare(name) for known in language.columns.values() for name in known}),
    )


def drop_false_friends(columns: Columns, header: Sequence[str], language: Language, chosen: Container[str]) -> None:
    """A "Tag" is a day only in a German table, and "Nombre" a count only in a French one."""
    for field in (field for field in ("day", "count") if field not in chosen):
        names = {bare(name) for known in (language, LANGUAGES["en"]) for name in known.columns[field]}
        found = columns.pop(field, [])
        if kept := [at for at in found if _API_RESOURCE.sub("", bare(header[at])) in names]:
            columns[field] = kept
        elif field == "count" and (nouns := [at for at in found if bare(header[at]) == "nombre"]):
            columns.setdefault("name", nouns)


def words(meaning: str) -> list[str]:
    return [word for language in LANGUAGES.values() for word in language.words.get(meaning, ())]


@lru_cache(4096)
def mentions(text: str, meaning: str) -> bool:
    return any(bare(word) in bare(text) for word in words(meaning))


@lru_cache(4096)
def which_of(text: str, *meanings: str) -> Any:
    """The meaning that the whole text has, or None."""
    return next((meaning for meaning in meanings if bare(text) in map(bare, words(meaning))), None)


def is_name_of(text: str, field: str) -> bool:
    """Bulk files give a row's type in the words of a column name, such as "Ad group"."""
    return _NAMES.get(bare(text), ("", 0))[0] == field


@lru_cache(4096)
def _field(name: str) -> tuple[str, int] | None:
    if known := _NAMES.get(bare(name)) or _NAMES.get(_API_RESOURCE.sub("", bare(name))):
        return known
    for suffix, fields in _SUFFIXES.items():
        if (known := _NAMES.get(bare(suffix.sub("", name.strip())))) and known[0] in fields:
            return known[0], known[1] + int(re.sub(r"\D", "", name)[-2:] or 1)
    if _NEGATIVES.fullmatch(text := bare(name)) and "neg" in text and text not in ("negativematch", "negativelevel"):
        level = next((f"{level}_" for level in ("campaign", "account") if level in text), "")
        match = next((f" {match}" for match in ("phrase", "exact") if match in text), "")
        return f"{level}negatives{match}", len(_NAMES)
    return None
