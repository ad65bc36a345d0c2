"""Rewriting's settings. Each field is read from its `KEYKIN_*` variable."""

from typing import Annotated, Literal, get_args

import msgspec

Method = Literal["adaptive", "paper"]
METHODS: tuple[str, ...] = get_args(Method)
DEFAULT_METHOD = "adaptive"

Url = Annotated[str, msgspec.Meta(pattern=r"^https?://[^\s/]")]


class RewriteSettings(msgspec.Struct, frozen=True, kw_only=True):
    rewrite_encoder: str = "Xenova/all-MiniLM-L6-v2"
    rewrite_similarity: Annotated[float, msgspec.Meta(ge=-1, le=1)] = 0.5
    search_provider: Literal["searxng", "brave"] | None = None
    search_url: Url | None = None
    search_key: Annotated[str, msgspec.Meta(pattern=r"^[!-~]+$")] | None = None
    search_rate: Annotated[int, msgspec.Meta(ge=1, le=100)] = 1
    search_timeout: Annotated[float, msgspec.Meta(gt=0, le=30)] = 5.0
