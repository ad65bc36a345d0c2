"""The browser extension for one backend, with the editor profiles that docs/editors.md explains."""

import json
import re
import shutil
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from string import Template
from typing import Annotated, Any
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from keykin.core.errors import KeykinError
from keykin.core.settings import EXTENSION, SHARED

Text = Annotated[str, msgspec.Meta(min_length=1)]
Positive = Annotated[int, msgspec.Meta(gt=0)]

CONFIG = "config.json"
DEFAULT_PORTS = {"http": 80, "https": 443}
UNPACKED_FIREFOX_ID = "keykin@keykin.invalid"
FIREFOX_ID = r"(?a)(?=.{,80}$)[\w.-]*@[\w.-]+|\{[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\}"
FIREFOX_SETTINGS = {
    "strict_min_version": "140.0",
    "data_collection_permissions": {"required": ["authenticationInfo", "websiteActivity", "websiteContent"]},
}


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
    slugs: bool = False
    literal_signs: bool = False
    reserved_words: list[Text] = []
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


class Release(msgspec.Struct, frozen=True):
    """What tells one operator's upload from another's, and from their last. A store refuses a repeat of either."""

    version: str | None = None
    firefox_id: str | None = None

    def __post_init__(self) -> None:
        numbers = self.version and re.fullmatch(r"(0|[1-9][0-9]{0,4})(\.(0|[1-9][0-9]{0,4})){0,3}", self.version)
        if self.version is not None and not (numbers and 0 < max(map(int, self.version.split("."))) < 65536):
            raise KeykinError(f"The version {self.version!r} is not one to four numbers below 65536, such as 1.4.0.")
        if self.firefox_id is not None and not re.fullmatch(FIREFOX_ID, self.firefox_id):
            raise KeykinError(f"The Firefox id {self.firefox_id!r} is not like keykin@example.com, or a {{UUID}}.")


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


def extension_files(
    backend: str, sites: Sequence[str], token: str | None, firefox: bool, profiles: Sequence[Path], release: Release
) -> dict[str, bytes]:
    """Every file of the extension, by its path."""
    backend = backend and _origin(backend, "backend") + urlsplit(backend.strip()).path.rstrip("/")
    origins = list(dict.fromkeys(_origin(site, "site") for site in sites))
    if token is not None and not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise KeykinError("The token is empty or holds characters that no token has. `keykin token create` prints one.")

    paths = (path for path in sorted(EXTENSION.rglob("*")) if path.is_file())
    files = {path.relative_to(EXTENSION).as_posix(): path.read_bytes() for path in paths}
    manifest = _manifest(json.loads(files["manifest.json"]), backend, origins, firefox, release)
    return files | {
        "manifest.json": json.dumps(manifest, indent=2).encode(),
        # Pages cannot fetch this file, since the manifest does not list it as web-accessible.
        CONFIG: json.dumps({"backend": backend, "sites": origins, "token": token}, indent=2).encode(),
        "editors/profiles.json": profiles_json(profiles),
        "_locales/pt_PT/messages.json": files["_locales/pt_BR/messages.json"],
    }


def write_extension(
    folder: Path,
    backend: str,
    sites: Sequence[str],
    token: str | None,
    firefox: bool = False,
    profiles: Sequence[Path] = (),
    release: Release | None = None,
) -> None:
    """Write the unpacked extension into a new or empty folder, or over an earlier copy."""
    files = extension_files(backend, sites, token, firefox, profiles, release or Release())
    earlier_copy = (folder / CONFIG).is_file() and (folder / "content/loader.js").is_file()
    if folder.exists() and not earlier_copy and any(folder.iterdir()):
        raise KeykinError(f"{folder} holds other files. Name a new or empty folder.")
    for name in {name.partition("/")[0] for name in files if "/" in name}:
        shutil.rmtree(folder / name, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CONFIG).touch(mode=0o600)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_zip(
    path: Path, backend: str, sites: Sequence[str], firefox: bool, profiles: Sequence[Path], release: Release
) -> None:
    """Write the archive that a store takes. It never holds a token, since anyone can unpack it."""
    if firefox and not release.firefox_id:
        host = (backend and urlsplit(_origin(backend, "backend")).hostname) or ""
        if not re.fullmatch(r"[\w.-]+\.[a-z][\w-]+", host):
            raise KeykinError("Firefox's store needs an id of your own, such as --firefox-id keykin@example.com.")
        release = Release(release.version, f"keykin@{host}")
    files = extension_files(backend, sites, None, firefox, profiles, release)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def privacy_statement(archive: Path, contact: str | None) -> str:
    """What the stores ask for, in Markdown, about the extension in this archive."""
    with ZipFile(archive) as files:
        config = json.loads(files.read(CONFIG))
    sites = f"on {', '.join(config['sites'])}, and " if config["sites"] else "only "
    return Template(Path(__file__).with_name("privacy.md").read_text("utf-8")).substitute(
        backend=config["backend"] or "the Keykin backend whose address you enter in its settings",
        sites=f"The extension runs {sites}on sites that you or your company add.",
        contact=contact or "whoever gave you your token",
    )


def _manifest(
    manifest: dict[str, Any], backend: str, sites: list[str], firefox: bool, release: Release
) -> dict[str, Any]:
    def patterns(origins: list[str]) -> list[str]:
        # Firefox takes no port in a pattern. The extension checks the exact origin in any case.
        return list(dict.fromkeys((re.sub(r":\d+$", "", origin) if firefox else origin) + "/*" for origin in origins))

    manifest["version"] = release.version or version("keykin")
    manifest["host_permissions"] = patterns([_origin(backend, "backend"), *sites] if backend else sites)
    if sites:
        script = {"js": ["content/loader.js"], "matches": patterns(sites), "run_at": "document_start"}
        manifest["content_scripts"] = [script | {"all_frames": True, "match_origin_as_fallback": True}]
    if firefox:
        del manifest["minimum_chrome_version"], manifest["storage"]
        manifest["background"] = {"scripts": [manifest["background"]["service_worker"]], "type": "module"}
        manifest["browser_specific_settings"] = {
            "gecko": {"id": release.firefox_id or UNPACKED_FIREFOX_ID} | FIREFOX_SETTINGS
        }
    return manifest


def _origin(address: str, what: str) -> str:
    """The origin as a browser spells it."""
    mistake = f"The {what} {address!r} is not an address such as https://{what}.example.com or http://localhost:8000."
    try:
        parts = urlsplit(address.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError as error:
        raise KeykinError(mistake) from error
    if parts.scheme not in DEFAULT_PORTS or parts.username or not re.fullmatch(r"[\w.:-]+", host):
        raise KeykinError(mistake)
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, DEFAULT_PORTS[parts.scheme]) else f":{port}")
