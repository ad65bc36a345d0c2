"""Settings, read from `KEYKIN_*` environment variables, and the folders that ship beside the code."""

import os
import re
import stat
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Literal, TypeVar
from urllib.parse import urlsplit

import msgspec
import platformdirs

from keykin.core.errors import KeykinError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout has them at its root.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]

EXTENSION = _ROOT / "extension"
SHARED = _ROOT / "shared"

AnySettings = TypeVar("AnySettings", bound=msgspec.Struct)

Url = Annotated[str, msgspec.Meta(pattern=r"^https?://[^\s/]")]
Secret = Annotated[str, msgspec.Meta(pattern=r"^[!-~]+$")]
# Where the keyword goes in an OpenSearch address.
SEARCH_TERMS = "{searchTerms}"


class SearchPace(msgspec.Struct, frozen=True, kw_only=True):
    """For web search, completions and related searches alike."""

    search_rate: Annotated[int, msgspec.Meta(ge=1, le=100)] = 1
    search_timeout: Annotated[float, msgspec.Meta(gt=0, le=30)] = 5.0


class Settings(SearchPace, frozen=True, kw_only=True):
    home: Path = msgspec.field(default_factory=lambda: platformdirs.user_data_path("keykin"))
    database_url: str | None = None
    redis_url: str | None = None
    min_advertisers: Annotated[int, msgspec.Meta(ge=1)] = 2
    rate_limit: Annotated[int, msgspec.Meta(ge=0)] = 6000
    allowed_origins: str = ""
    thesaurus: str | None = None
    fetch_allow: str = ""
    completions_url: Url | None = None
    related_url: Url | None = None
    llm_url: Url | None = None
    llm_model: str | None = None
    llm_key: Secret | None = None
    llm_timeout: Annotated[float, msgspec.Meta(gt=0, le=600)] = 60.0

    def __post_init__(self) -> None:
        _check_addresses(COMPLETIONS=self.completions_url, RELATED=self.related_url, LLM=self.llm_url)
        if self.completions_url and SEARCH_TERMS not in "".join(urlsplit(self.completions_url)[2:4]):
            raise KeykinError(f"KEYKIN_COMPLETIONS_URL needs {SEARCH_TERMS} where the keyword goes, after the host.")
        if bool(self.llm_url) != bool(self.llm_model):
            raise KeykinError("A language model needs both KEYKIN_LLM_URL and KEYKIN_LLM_MODEL.")
        for entry in self.fetchable:
            if not re.fullmatch(r"[\w.-]+", entry):
                try:
                    ip_network(entry, strict=False)
                except ValueError as error:
                    hint = "Name hosts or networks with no scheme or port, such as shop.internal or 10.1.0.0/16."
                    raise KeykinError(f"KEYKIN_FETCH_ALLOW has {entry}. {hint}") from error

    @property
    def fetchable(self) -> list[str]:
        return [entry.strip("[].") for entry in self.fetch_allow.lower().replace(",", " ").split()]

    @property
    def origins(self) -> list[str]:
        return [origin.rstrip("/") for origin in self.allowed_origins.replace(",", " ").split()]

    def open_home(self) -> Path:
        """The home folder, created on first use and closed to other users: it holds business secrets."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = self.home.stat()
        if found.st_mode & 0o077:
            if found.st_mode & stat.S_ISVTX or self.home == Path.home():
                raise KeykinError(f"KEYKIN_HOME is {self.home}, which has other uses. Give Keykin a folder of its own.")
            self.home.chmod(0o700)
        return self.home


def from_environment(kind: type[AnySettings]) -> AnySettings:
    """Fill each field from its variable: `rate_limit` from `KEYKIN_RATE_LIMIT`. An empty variable is unset."""
    values = {}
    for field in msgspec.structs.fields(kind):
        name = f"KEYKIN_{field.name.upper()}"
        if text := os.environ.get(name):
            try:
                values[field.name] = msgspec.convert(text, field.type, strict=False, dec_hook=_path)
            except msgspec.ValidationError as error:
                raise KeykinError(f"{name} is not valid: {error}.") from error
    return kind(**values)


def _path(_kind: type, text: str) -> Path:
    return Path(text).expanduser().absolute()


class RewriteSettings(SearchPace, frozen=True, kw_only=True):
    rewrite_encoder: str = "Xenova/all-MiniLM-L6-v2"
    rewrite_similarity: Annotated[float, msgspec.Meta(ge=-1, le=1)] = 0.5
    search_provider: Literal["searxng", "brave"] | None = None
    search_url: Url | None = None
    search_key: Secret | None = None

    def __post_init__(self) -> None:
        _check_addresses(SEARCH=self.search_url)


def _check_addresses(**urls: str | None) -> None:
    for name, url in urls.items():
        if url:
            import httpx

            try:
                httpx.URL(url)
            except httpx.InvalidURL as error:
                raise KeykinError(f"KEYKIN_{name}_URL is not valid: {error}.") from error
