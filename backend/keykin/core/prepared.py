"""Arrays that are slow to make and depend on no advertiser's data, kept in the user's cache folder."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


def prepared(name: str, made_from: object, make: Callable[[], Arrays]) -> Arrays:
    """What `make` gives, mapped from disk. It runs again when `made_from` changes, or if nothing can be kept."""
    folder = _folder(name, made_from)
    with suppress(OSError, ValueError, EOFError):
        return _mapped(folder)
    arrays = make()
    with suppress(OSError):
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            Path(scratch, name).mkdir()
            for key, array in arrays.items():
                np.save(Path(scratch, name, f"{key}.npy"), array, allow_pickle=False)
            Path(scratch, name).rename(folder)
    return arrays


def _folder(name: str, made_from: object) -> Path:
    return (
        platformdirs.user_cache_path("keykin") / f"{name}-{hashlib.sha256(ascii(made_from).encode()).hexdigest()[:16]}"
    )


def _mapped(folder: Path) -> Arrays:
    return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in folder.iterdir()}
