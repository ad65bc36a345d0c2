import pytest
from huggingface_hub import try_to_load_from_cache

from keykin.core.errors import UnavailableError
from keykin.core.settings import RewriteSettings
from keykin.text.encoder import Encoder


def test_a_folder_serves_as_the_model(encoder, tmp_path):
    expected = encoder.encode(["card reader", "long " * 5000])
    empty = Encoder(str(tmp_path)).version
    for name, source in {"tokenizer.json": "tokenizer.json", "model.onnx": "onnx/model_quantized.onnx"}.items():
        (tmp_path / name).symlink_to(try_to_load_from_cache(RewriteSettings().rewrite_encoder, source))
    own = Encoder(str(tmp_path))
    assert own.encode(["card reader"])[0] @ expected[0] == pytest.approx(1, abs=1e-4)
    assert own.version != empty


@pytest.mark.parametrize("tokenizer", [None, "not json"])
def test_a_broken_model_is_named(tmp_path, tokenizer):
    if tokenizer:
        (tmp_path / "tokenizer.json").write_text(tokenizer)
    with pytest.raises(UnavailableError, match=rf"Cannot load the sentence encoder {tmp_path}.*KEYKIN_REWRITE_ENCODER"):
        Encoder(str(tmp_path)).encode(["card reader"])
