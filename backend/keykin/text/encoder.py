"""A pretrained sentence encoder on onnxruntime. It stands in for the paper's DSSM, which is not public."""

import os
import threading
import time
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keykin.core.errors import UnavailableError

# Both libraries report to their makers unless told otherwise before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# A later upload under the default name must not change what Keykin runs.
_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 64
_BATCH = 128
_RETRY_SECONDS = 30


class Encoder:
    """Texts in, unit vectors out. `model` is a Hugging Face name or a folder, and is loaded on first use."""

    def __init__(self, model: str) -> None:
        self._model = os.path.expanduser(model)
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None
        self._failure = 0.0, ""  # Until when not to try again, and why.
        self._vector = lru_cache(2048)(self._run)

    @property
    def version(self) -> str:
        """Changes with the model's name, or with the files in its folder."""
        files = [Path(self._model, name) for name in ("tokenizer.json", *_WEIGHTS)]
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
        with self._lock:
            if self._loaded is None and time.monotonic() >= self._failure[0]:
                try:
                    self._loaded = _open(self._model)
                except Exception as error:  # The three libraries share no base class for their errors.
                    self._failure = time.monotonic() + _RETRY_SECONDS, str(error).partition("\n")[0].rstrip(".")
            if self._loaded is None:
                raise UnavailableError(
                    f"Cannot load the sentence encoder {self._model}: {self._failure[1]}. Rewriting needs it; "
                    "suggestions do not. Let this machine reach huggingface.co once, or set KEYKIN_REWRITE_ENCODER "
                    "to a folder with tokenizer.json and model.onnx."
                )
            return self._loaded


def _open(model: str) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(_find(model, ["tokenizer.json"]))
    tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Requests already run side by side.
    return tokenizer.compile(), onnxruntime.InferenceSession(_find(model, _WEIGHTS), options, ["CPUExecutionProvider"])


def _find(model: str, names: Sequence[str]) -> str:
    """The first of these files that the model has: on disk if possible, else downloaded once."""
    if Path(model).is_dir() or model.startswith(("/", ".")):
        for name in names:
            if (path := Path(model, name)).is_file():
                return os.fspath(path)
        raise FileNotFoundError(f"there is no {names[-1]} in that folder")

    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    revision = _REVISIONS.get(model)
    for name in names:
        if isinstance(cached := try_to_load_from_cache(model, name, revision=revision), str):
            return cached
    for name in names[:-1]:
        try:
            return hf_hub_download(model, name, revision=revision)
        except RemoteEntryNotFoundError:
            continue
    return hf_hub_download(model, names[-1], revision=revision)
