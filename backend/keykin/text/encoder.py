"""A pretrained sentence encoder on onnxruntime. It stands in for the paper's DSSM, which is not public."""

import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keykin.core.backend import in_request
from keykin.core.errors import UnavailableError

# Both libraries report to their makers unless told otherwise before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# A later upload under the default name must not change what Keykin runs.
_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 64
_BATCH = 128
# For the hub to answer at all, for the whole download, and before one that failed is tried again.
_ANSWER_SECONDS, _DOWNLOAD_SECONDS, _RETRY_SECONDS = 5, 600, 60


class Encoder:
    """Texts in, unit vectors out. `model` is a Hugging Face name or a folder, and is loaded on first use."""

    def __init__(self, model: str) -> None:
        self._model = os.path.expanduser(model)
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None
        self._vector = lru_cache(2048)(self._run)

    @property
    def version(self) -> str:
        """Changes with the model's name, or with the files in its folder."""
        files = [Path(self._model, name) for name in (_TOKENIZER, *_WEIGHTS)]
        return f"{self._model} {[file.stat().st_mtime for file in files if file.is_file()]}"

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.stack([self._vector(text) for text in texts])

    def encode_many(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """For a fixed list of short texts. Those of one length run together, which is several times as fast."""
        tokenizer, _ = self._loaded or self._load()
        ids = [tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(ids)), key=lambda at: len(ids[at]))
        runs = [list(run) for _, run in groupby(order, key=lambda at: len(ids[at]))]
        batches = (run[first : first + _BATCH] for run in runs for first in range(0, len(run), _BATCH))
        vectors: NDArray[np.float32] = np.concatenate([self._embed([ids[at] for at in batch]) for batch in batches])
        return vectors[np.argsort(order)]

    def _run(self, text: str) -> NDArray[np.float32]:
        # One text a run: a quantised model scales by its whole batch, so a score would depend on its company.
        tokenizer, _ = self._loaded or self._load()
        vector: NDArray[np.float32] = self._embed([tokenizer.encode(text[: 10 * _MOST_TOKENS]).ids])[0]
        return vector

    def _embed(self, rows: list[list[int]]) -> NDArray[np.float32]:
        _, session = self._loaded or self._load()
        ids = np.array(rows, dtype=np.int64)
        fields = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = session.run(None, {field.name: fields[field.name] for field in session.get_inputs()})[0]
        vectors: NDArray[np.float32] = output.mean(axis=1) if output.ndim == 3 else output
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _load(self) -> tuple[Any, Any]:
        try:
            files = _on_disk(self._model) or _downloads.files(self._model)
            with self._lock:
                self._loaded = self._loaded or _open(*files)
        except Exception as error:  # The three libraries share no base class for their errors.
            raise UnavailableError(
                f"Cannot load the sentence encoder {self._model}: {_first_line(error)}. Rewriting needs it, and "
                "blend suggests less well without it. Let this machine reach huggingface.co once, or set "
                "KEYKIN_REWRITE_ENCODER to a folder with tokenizer.json and model.onnx."
            ) from error
        return self._loaded


class _Downloads:
    """One at a time for each model, however many encoders want it. A failure stands for a while."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[str, Future[str]] = {}
        self._next_try: dict[str, float] = {}

    def files(self, model: str) -> tuple[str, str]:
        """A command or a background job waits for the download. A request only starts it."""
        with self._lock:
            if time.monotonic() >= self._next_try.get(model, 0):
                self._latest[model], self._next_try[model] = Future(), math.inf
                threading.Thread(target=self._run, args=[model, self._latest[model]], daemon=True).start()
            outcome = self._latest[model]
        if in_request.get() and not outcome.done():
            raise OSError("it is still being downloaded")
        failure = outcome.result()
        if files := _on_disk(model):
            return files
        raise OSError(failure)

    def _run(self, model: str, outcome: Future[str]) -> None:
        """In a process of its own, because a thread that hangs cannot be ended."""
        command = [sys.executable, "-P", "-m", __name__, model, str(_ANSWER_SECONDS), str(_DOWNLOAD_SECONDS)]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
            failure = "its download took too long" if done.returncode == -signal.SIGALRM else done.stdout
        except OSError as error:
            failure = str(error)
        self._next_try[model] = time.monotonic() + _RETRY_SECONDS
        outcome.set_result(failure or "its download was cut short")


_downloads = _Downloads()


def _open(tokenizer_file: str, weights_file: str) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(tokenizer_file)
    tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Requests already run side by side.
    return tokenizer.compile(), onnxruntime.InferenceSession(weights_file, options, ["CPUExecutionProvider"])


def _on_disk(model: str) -> tuple[str, str] | None:
    """The tokenizer's file and the weights' file, or None if they have yet to be downloaded."""
    is_folder = Path(model).is_dir() or model.startswith(("/", "."))

    def first_of(names: Sequence[str]) -> str | None:
        if is_folder:
            if found := [path for name in names if (path := Path(model, name)).is_file()]:
                return os.fspath(found[0])
            raise FileNotFoundError(f"there is no {names[-1]} in that folder")
        from huggingface_hub import try_to_load_from_cache

        cached = (try_to_load_from_cache(model, name, revision=_REVISIONS.get(model)) for name in names)
        return next((path for path in cached if isinstance(path, str)), None)

    tokenizer, weights = first_of([_TOKENIZER]), first_of(_WEIGHTS)
    return (tokenizer, weights) if tokenizer and weights else None


def _download(model: str, answer_seconds: int, download_seconds: int) -> None:
    """An alarm ends this process at each deadline, even if the one that started it is gone."""
    from huggingface_hub import get_session, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import RemoteEntryNotFoundError

    revision = _REVISIONS.get(model)
    signal.alarm(download_seconds)
    # One plain request first: the hub's client would go on retrying a machine with no network.
    get_session().head(hf_hub_url(model, _TOKENIZER, revision=revision), timeout=answer_seconds)
    hf_hub_download(model, _TOKENIZER, revision=revision)
    for name in _WEIGHTS:
        with suppress(RemoteEntryNotFoundError):
            hf_hub_download(model, name, revision=revision)
            return
    raise FileNotFoundError(f"it has no {_WEIGHTS[-1]}")


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__


if __name__ == "__main__":
    try:
        _download(sys.argv[1], *map(int, sys.argv[2:]))
    except Exception as failure:
        sys.stdout.write(_first_line(failure))
