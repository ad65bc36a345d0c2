"""Settings, read from `KEYKIN_*` environment variables, and Keykin's folders: the home, caches and shipped files."""

import fcntl
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, BinaryIO, Literal, TypeVar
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

RESERVE_BYTES = 16 << 20
_WRITTEN_IN_HOME = ("*.db", "*.db-*", "*.lock", "*.counters", "reserve")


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
    daily_log_mb: Annotated[int, msgspec.Meta(ge=1)] = 200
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
        advice = "Set KEYKIN_HOME to a folder that this user can write to"
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise KeykinError(f"Cannot create the home {self.home}: {error.strerror}. {advice}.") from error
        for path in [self.home, *(path for pattern in _WRITTEN_IN_HOME for path in self.home.glob(pattern))]:
            if is_read_only(path):
                raise KeykinError(f"Cannot write to {path}. {advice}, or make this user the owner of all in it.")
        found = self.home.stat()
        if found.st_mode & 0o077:
            if found.st_mode & stat.S_ISVTX or self.home == Path.home():
                raise KeykinError(f"KEYKIN_HOME is {self.home}, which has other uses. Give Keykin a folder of its own.")
            self.home.chmod(0o700)
        return self.home


def is_read_only(path: Path) -> bool:
    return not os.access(path, os.W_OK) and os.path.exists(path)


class Reserve:
    """A file that holds room on the disk, because even revoking and deleting must write. PostgreSQL has none."""

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def top_up(self) -> None:
        with self._held() as file:
            if file and shutil.disk_usage(file.name).free > 2 * RESERVE_BYTES:
                _fill(file)

    @contextmanager
    def released(self, *, only_if_full: bool = False) -> Iterator[None]:
        """Lend the room, then take back as much of it as is left."""
        path = self._path
        if not (path and path.exists()) or (only_if_full and shutil.disk_usage(path).free > 1 << 20):
            yield
            return
        with self._held() as file:
            if file:
                file.truncate(0)
            try:
                yield
            finally:
                if file:
                    _fill(file)

    @contextmanager
    def _held(self) -> Iterator[BinaryIO | None]:
        """None while somebody else has it."""
        with ExitStack() as stack:
            held = None
            if self._path:
                with suppress(OSError):
                    file = stack.enter_context(self._path.open("ab", buffering=0))
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    held = file
            yield held


def _fill(file: BinaryIO) -> None:
    # Random, or a file system that compresses would hold nothing back.
    with suppress(OSError):
        while (missing := RESERVE_BYTES - os.fstat(file.fileno()).st_size) > 0:
            file.write(os.urandom(min(missing, 1 << 20)))


def place_caches() -> None:
    """Compiled code, the encoder and prepared arrays go in the home if the user's cache folder cannot be written.

    Numba and the hub's client read their variables on import, so this must come first.
    """
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    if usual.is_absolute() and can_write_in(usual) and can_write_in(usual / "keykin"):
        return
    # A command that needs a faulty setting says so itself.
    with suppress(KeykinError):
        own = from_environment(Settings).home / "cache"
        os.environ["XDG_CACHE_HOME"] = str(own)
        os.environ.setdefault("NUMBA_CACHE_DIR", str(own / "numba"))
        if "HF_HOME" not in os.environ:
            # An image may come with the encoder in its read-only folder.
            encoder, hub = from_environment(RewriteSettings).rewrite_encoder, usual / "huggingface" / "hub"
            if os.path.isdir(hub / f"models--{encoder.replace('/', '--')}"):
                os.environ.setdefault("HF_HUB_CACHE", str(hub))


def can_write_in(folder: Path) -> bool:
    """Or create it."""
    return os.access(next(filter(os.path.exists, [folder, *folder.parents])), os.W_OK | os.X_OK)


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
