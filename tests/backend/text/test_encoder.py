import os
import shutil
import socket
import subprocess
import sys
import threading
import uuid

import pytest
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.constants import HF_HUB_CACHE

from keykin.core.backend import in_request
from keykin.core.errors import UnavailableError
from keykin.core.settings import RewriteSettings
from keykin.text import encoder as module
from keykin.text.encoder import _REVISIONS, Encoder
from support.product import free_port

PINNED = _REVISIONS[RewriteSettings().rewrite_encoder]


def test_a_folder_serves_as_the_model(encoder, tmp_path):
    expected = encoder.encode(["card reader", "long " * 5000])
    empty = Encoder(str(tmp_path)).version
    for name, source in {"tokenizer.json": "tokenizer.json", "model.onnx": "onnx/model_quantized.onnx"}.items():
        (tmp_path / name).symlink_to(try_to_load_from_cache(RewriteSettings().rewrite_encoder, source, revision=PINNED))
    own = Encoder(str(tmp_path))
    assert own.encode(["card reader"])[0] @ expected[0] == pytest.approx(1, abs=1e-4)
    assert own.version != empty


@pytest.mark.parametrize("tokenizer", [None, "not json"])
def test_a_broken_model_is_named(tmp_path, tokenizer):
    if tokenizer:
        (tmp_path / "tokenizer.json").write_text(tokenizer)
    with pytest.raises(UnavailableError, match=rf"Cannot load the sentence encoder {tmp_path}.*KEYKIN_REWRITE_ENCODER"):
        Encoder(str(tmp_path)).encode(["card reader"])


def test_loading_the_encoder_leaves_no_telemetry_behind(encoder, tmp_path):
    encoder.encode(["downloaded"])
    settings = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    settings |= {
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path),
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "HF_HUB_OFFLINE": "1",
    }
    program = f"from keykin.text.encoder import Encoder; Encoder({RewriteSettings().rewrite_encoder!r}).encode(['a'])"
    # In a network namespace of its own, where one can be had, nothing can be sent even if this breaks.
    offline = ["unshare", "--net", "--map-root-user"]
    can_unshare = shutil.which("unshare") and not subprocess.run([*offline, "true"], capture_output=True).returncode
    subprocess.run([*(offline if can_unshare else []), sys.executable, "-c", program], env=settings, check=True)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


@pytest.fixture
def hub_at(monkeypatch, tmp_path):
    """Point downloads at a port of this machine, and name a model that no cache has."""

    def point(port):
        for name, value in {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": tmp_path, "no_proxy": "*"}.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        return f"tests/{uuid.uuid4().hex}"

    return point


def test_requests_start_one_download_and_never_wait_for_it(hub_at, monkeypatch):
    monkeypatch.setattr(module, "_ANSWER_SECONDS", 60)
    monkeypatch.setattr(module, "_DOWNLOAD_SECONDS", 2)
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        model, threads = hub_at(silent_hub.getsockname()[1]), threading.active_count()
        before = in_request.set(True)
        try:
            for _ in range(16):
                with pytest.raises(UnavailableError, match="still being downloaded"):
                    Encoder(model).encode(["card reader"])
        finally:
            in_request.reset(before)
        assert threading.active_count() <= threads + 1
        with pytest.raises(UnavailableError, match="took too long"):
            Encoder(model).encode(["card reader"])


def test_a_hub_that_is_down_is_asked_once(hub_at, monkeypatch):
    model = hub_at(free_port())
    for _ in range(2):
        with pytest.raises(UnavailableError, match=r"refused.*blend suggests less well without it"):
            Encoder(model).encode(["card reader"])
        monkeypatch.setattr(subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 0, "asked again"))
