"""Editor profiles: the data that tells the panel how one campaign editor works. docs/editors.md explains each key."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import msgspec

from keykin.errors import KeykinError
from keykin.paths import SHARED

Text = Annotated[str, msgspec.Meta(min_length=1)]
Positive = Annotated[int, msgspec.Meta(gt=0)]


class _Strict(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Rules(_Strict):
    """What the platform accepts as one keyword."""

    max_length: Positive | None = None
    max_words: Positive | None = None
    forbidden_symbols: Text | None = None


class SaveSignal(_Strict):
    """How the editor confirms a save: by an address, an element, or both."""

    address: Text | None = None
    selector: Text | None = None
    id_attribute: Text | None = None
    id_pattern: Text | None = None

    def __post_init__(self) -> None:
        if not self.address and not self.selector:
            raise ValueError("`address` or `selector` is needed")
        _check_patterns(self.address, self.id_pattern)


class Profile(_Strict):
    """One campaign editor. It is recognised by `field`, on any granted site."""

    name: Text
    field: Text
    separators: Text | None = None
    staging_button: Text | None = None
    match_types: bool = False
    max_characters: Positive | None = None
    max_keywords: Positive | None = None
    rules: Rules | None = None
    title: Text | None = None
    description: Text | None = None
    url: Text | None = None
    negatives: Text | None = None
    id_in_address: Text | None = None
    only_new_keywords: bool = False
    saved: SaveSignal | None = None

    def __post_init__(self) -> None:
        _check_patterns(self.staging_button, self.id_in_address)


def profiles_json(own: Iterable[Path] = ()) -> bytes:
    """The operator's own profiles, which come first, and the built-in ones, as the panel reads them."""
    return msgspec.json.encode([_read(path) for path in [*own, *sorted((SHARED / "editors").glob("*.json"))]])


def _read(path: Path) -> Profile:
    try:
        return msgspec.json.decode(path.read_bytes().decode("utf-8-sig"), type=Profile)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise KeykinError(f"{path} is not an editor profile in UTF-8 JSON: {error}.") from error


def _check_patterns(*patterns: str | None) -> None:
    for pattern in filter(None, patterns):
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"{pattern!r} is not a regular expression ({error})") from error
