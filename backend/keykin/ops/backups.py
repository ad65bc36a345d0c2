"""A backup is one zip file: the store as SQLite files, whichever database it runs on, and the current model."""

import os
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.settings import Settings
from keykin.ops.store import copy_store
from keykin.suggest.model import model_folder

_DATABASES = ("catalogue.db", "traffic.db")
_MODEL = "model"


def back_up(backend: Backend, destination: Path) -> None:
    """The file appears whole or not at all."""
    with tempfile.TemporaryDirectory(prefix=".keykin-backup-", dir=destination.parent) as folder:
        with closing(Backend(Settings(home=Path(folder)))) as copy:
            copy_store(backend.store, copy.store)
        unfinished = Path(folder, "backup.zip")
        with unfinished.open("wb") as output:
            with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name in _DATABASES:
                    archive.write(Path(folder, name), name)
                with model_folder(backend).locked():
                    if version := model_folder(backend).current_version():
                        for file in (model_folder(backend).path / version).iterdir():
                            archive.write(file, f"models/{_MODEL}/{file.name}", zipfile.ZIP_STORED)
            output.flush()
            os.fsync(output.fileno())
        unfinished.replace(destination)


def restore(backend: Backend, source: Path) -> None:
    """Everything is unpacked, checked and migrated first, so a bad file changes nothing."""
    with tempfile.TemporaryDirectory(prefix="restoring-", dir=backend.settings.home) as folder:
        try:
            with zipfile.ZipFile(source) as archive:
                if not set(_DATABASES) <= set(archive.namelist()):
                    raise zipfile.BadZipFile("it holds no Keykin database")
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise KeykinError(f"{source.name} is not a whole Keykin backup: {error}. Nothing was changed.") from error
        with closing(Backend(Settings(home=Path(folder)))) as saved, model_folder(backend).locked():
            model = model_folder(saved).open_if_readable(_MODEL)
            copy_store(saved.store, backend.store)
            if model is None:
                model_folder(backend).remove()
            elif model.info.version != model_folder(backend).current_version():
                model_folder(backend).switch_to(model)
