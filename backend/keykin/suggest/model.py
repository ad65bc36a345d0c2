"""A model is an immutable folder of arrays. A link named `current` says which one is in use."""

import fcntl
import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal, NamedTuple
from zlib import crc32

import msgspec
import numpy as np

from keykin.core.backend import Backend
from keykin.core.errors import UnavailableError
from keykin.suggest.types import Arrays

FORMAT = 3

MISSING = -1


class Learning(msgspec.Struct):
    """What a build made of the choices that advertisers made in the panel."""

    outcome: Literal["too little use", "no better", "kept"]
    sessions: int
    advertisers: int
    # The share of withheld choices that were foretold, with the taste and without.
    foretold: float | None = None
    foretold_without: float | None = None
    # What each trait of a row adds to its log-odds. Empty unless it was kept.
    taste: dict[str, float] = {}


class ModelInfo(msgspec.Struct):
    # Also the folder's name.
    version: Annotated[str, msgspec.Meta(pattern=r"^[0-9][0-9a-f-]+$")]
    built: float
    methods: list[str]
    ads: int
    mined_ads: int
    keywords: int
    shared_keywords: int
    queries: int
    min_advertisers: int
    weighting: str
    similarity: str
    format: int = FORMAT
    learning: Learning | None = None

    @property
    def taste(self) -> dict[str, float]:
        return self.learning.taste if self.learning else {}


class Model(NamedTuple):
    info: ModelInfo
    arrays: Arrays


def new_version() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(4)}"


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._link = str(path / "current")

    def current_version(self) -> str | None:
        try:
            return os.readlink(self._link)
        except FileNotFoundError:
            return None

    def open_current(self) -> Model | None:
        """A build clears the old model away as it switches, so one that was overtaken while opening is dropped."""
        while version := self.current_version():
            try:
                if self._is_outdated(version):
                    return None
                model = self.open(version)
                if version == self.current_version():
                    return model
            except UnavailableError:
                if version == self.current_version():
                    raise
        return None

    def open(self, name: str) -> Model:
        """Every array is mapped at once, so the model stays whole even after its folder is cleared away."""
        folder = self.path / name
        try:
            info = msgspec.json.decode((folder / "model.json").read_bytes(), type=ModelInfo)
            if info.format != FORMAT:
                raise ValueError("another release wrote it")
            return Model(info, {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in folder.glob("*.npy")})
        except (OSError, ValueError, EOFError) as error:
            raise UnavailableError(f"The model {name} cannot be read ({error}). Run `keykin build`.") from error

    def open_if_readable(self, name: str) -> Model | None:
        """None if there is no such model or another release wrote it. A build makes it anew."""
        with suppress(UnavailableError):
            return self.open(name)
        return None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Builds take turns, so that the one which read the newest ads is the one that stays."""
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def switch_to(self, model: Model) -> None:
        """Write the model whole, then make it current in one step. Call it inside `locked`."""
        # What a killed build left behind goes first, to make room.
        self._clear_unused()
        folder = self.path / model.info.version
        try:
            folder.mkdir()
            for name, array in model.arrays.items():
                np.save(folder / f"{name}.npy", array, allow_pickle=False)
            (folder / "model.json").write_bytes(msgspec.json.encode(model.info))
            for path in [*folder.iterdir(), folder]:
                _flush(path)
            (folder / "current").symlink_to(folder.name)
            (folder / "current").replace(self._link)
            _flush(self.path)
        except OSError as error:
            raise UnavailableError(f"Cannot save the model in {self.path}; is the disk full? ({error})") from error
        finally:
            self._clear_unused()

    def remove(self) -> None:
        Path(self._link).unlink(missing_ok=True)
        self._clear_unused()

    def _is_outdated(self, name: str) -> bool:
        """An earlier release's model counts as none, until the next build replaces it."""
        with suppress(OSError, ValueError):
            return msgspec.json.decode((self.path / name / "model.json").read_bytes(), type=ModelInfo).format != FORMAT
        return False

    def _clear_unused(self) -> None:
        for folder in self.path.glob("[0-9]*"):
            if folder.name != self.current_version():
                shutil.rmtree(folder)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def pack_strings(name: str, strings: Sequence[str]) -> Arrays:
    encoded = [text.encode() for text in strings]
    buckets = np.fromiter(map(crc32, encoded), np.int64, len(encoded)) % (len(encoded) + 1)
    return {
        f"{name}.text": np.frombuffer(b"".join(encoded), np.uint8),
        f"{name}.starts": np.cumsum([0, *map(len, encoded)]),
        f"{name}.bucket_starts": np.r_[0, np.bincount(buckets, minlength=len(encoded) + 1).cumsum()],
        f"{name}.bucket_ids": np.argsort(buckets, kind="stable").astype(np.int32),
    }


class Strings:
    def __init__(self, arrays: Arrays, name: str) -> None:
        # A memoryview reads one item several times as fast as an array does.
        self._text = arrays[f"{name}.text"].data
        self._starts = arrays[f"{name}.starts"].data
        self._bucket_starts = arrays[f"{name}.bucket_starts"].data
        self._bucket_ids = arrays[f"{name}.bucket_ids"].data

    def __len__(self) -> int:
        return len(self._bucket_ids)

    def __getitem__(self, index: int) -> str:
        return str(self._text[self._starts[index] : self._starts[index + 1]], "utf-8")

    def find(self, text: str) -> int:
        """The string's index, or MISSING."""
        encoded = text.encode(errors="replace")
        bucket = crc32(encoded) % len(self._starts)
        for index in self._bucket_ids[self._bucket_starts[bucket] : self._bucket_starts[bucket + 1]]:
            if self._text[self._starts[index] : self._starts[index + 1]] == encoded:
                return index
        return MISSING


def model_folder(backend: Backend) -> ModelFolder:
    return ModelFolder(backend.settings.home / "models")
