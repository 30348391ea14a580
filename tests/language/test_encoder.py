import shutil

import numpy as np
import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.language import model
from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.settings import validate_settings
from adtarget_dagster.settings.language import Language

TEXTS = ["A bicycle for the city", "Commuter bikes", "Filing a tax return", ""]


def unreachable(*_, **__):
    raise ConnectionError


def test_like_texts_are_close():
    encoder = Encoder()
    for vectors in encoder.encode(TEXTS), encoder.sketch(["bicycle", "bikes", "tax"]):
        assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3 * vectors[0] @ vectors[0]
    assert np.linalg.norm(encoder.encode([*TEXTS, "long " * 9999]), axis=1) == pytest.approx(1, abs=1e-3)
    assert encoder.encode([]).shape == (0, 384)


def test_a_vector_depends_on_its_text_alone(tmp_path):
    together = Encoder(cache=tmp_path, threads=2).encode(TEXTS * 2)
    assert np.array_equal(together, [Encoder().encode([text])[0] for text in TEXTS * 2])


def test_a_text_is_read_once_and_is_not_stored(tmp_path, monkeypatch):
    first = Encoder(cache=tmp_path).encode(TEXTS)
    monkeypatch.setattr(model.Model, "embed", unreachable)
    assert np.array_equal(Encoder(cache=tmp_path).encode(TEXTS[::-1]), first[::-1])
    assert not any(b"bicycle" in file.read_bytes() for file in tmp_path.iterdir())


def test_a_damaged_cache_says_what_to_do(tmp_path):
    (tmp_path / "vectors.sqlite").write_text("not a database" * 99)
    with pytest.raises(UserError, match="safe to delete"):
        Encoder(cache=tmp_path).encode(TEXTS)


def test_the_hub_is_asked_only_for_what_is_missing(monkeypatch):
    Encoder()
    monkeypatch.setattr(model, "hf_hub_download", unreachable)
    assert Encoder().encode(TEXTS).any()
    with pytest.raises(UserError, match=r'hf download acme/absent .* set folder = "model" under \[language\]'):
        Encoder(Language(model="acme/absent").source)


def test_a_folder_takes_the_place_of_the_hub(tmp_path, monkeypatch):
    expected, default = Encoder().encode(TEXTS), Language().source
    source = validate_settings({"language": {"folder": "model"}}, tmp_path).language.source
    monkeypatch.setattr(model, "hf_hub_download", unreachable)
    with pytest.raises(UserError, match=r"no file .*model/onnx/model_quantized\.onnx"):
        Encoder(source)
    source.weights.parent.mkdir(parents=True)
    for name, file in zip([default.weights, "tokenizer.json"], source, strict=True):
        shutil.copy(model.try_to_load_from_cache(default.name, name, revision=default.revision), file)
    assert np.array_equal(Encoder(source).encode(TEXTS), expected)
    source.weights.write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(UserError, match="is not an ONNX model"):
        Encoder(source).encode(TEXTS)
