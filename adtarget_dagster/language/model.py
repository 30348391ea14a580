"""A sentence-embedding model on ONNX Runtime, from the Hugging Face hub or a folder."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from huggingface_hub import cached_assets_path, hf_hub_download, try_to_load_from_cache
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from adtarget_dagster.errors import UserError
from adtarget_dagster.settings.language import TOKENIZER_FILE, HubModel, LocalModel, ModelSource
from adtarget_dagster.warehouse.files import digest_of, replacing

MAX_TOKENS = 128  # the length that such models are trained on
_TOKENS_A_BATCH = 256


class Model:
    """Runs the model. It keeps nothing of the texts that it is given."""

    def __init__(self, files: LocalModel) -> None:
        self._files = files
        self.digest = digest_of([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])

    def embed(self, text: str) -> np.ndarray:
        """A text's vector, of length 1. Texts go one at a time, as a quantised model lets those of a batch interact."""
        vector = self._run(np.array([self._tokenizer.encode(text).ids], np.int64))[0]
        return (vector / np.linalg.norm(vector)).astype(np.float16)

    def tokens(self, words: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self._tokenizer.encode_batch(list(words), add_special_tokens=False)]

    @cached_property
    def token_vectors(self) -> np.ndarray:
        """What the model makes of each of its tokens alone, less their mean. Sums of these are a quick, rough guess."""
        return self.kept("tokens", self._embed_tokens)

    def phrase_vectors(self, phrases: Sequence[str]) -> np.ndarray:
        """The vectors of built-in phrases. They are kept for all projects, so give it no text of a user."""
        return self.kept(digest_of(list(phrases)), lambda: np.array([self.embed(each) for each in phrases]))

    def _embed_tokens(self) -> np.ndarray:
        start, end = self._tokenizer.encode("").ids
        rows = np.array([(start, token, end) for token in range(self._tokenizer.get_vocab_size())], np.int64)
        batches = np.split(rows, range(_TOKENS_A_BATCH, len(rows), _TOKENS_A_BATCH))
        vectors = np.vstack([self._run(batch) for batch in batches])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return (vectors - vectors.mean(axis=0)).astype(np.float16)

    def kept(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """An array that follows from the model alone, computed once for all projects on this machine."""
        file = cached_assets_path("adtarget", self.digest) / f"{name}.npy"
        if not file.exists():
            with FileLock(file.with_suffix(".lock")):
                if not file.exists():
                    with replacing(file) as draft, draft.open("wb") as out:
                        np.save(out, compute())
        return np.load(file).astype(np.float32)

    def _run(self, ids: np.ndarray) -> np.ndarray:
        """The mean of the last layer over each row's tokens."""
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, {each.name: inputs[each.name] for each in self._session.get_inputs()})[0].mean(1)

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        try:
            tokenizer = Tokenizer.from_file(self._files.tokenizer)
        except ValueError as error:
            raise UserError(f"{self._files.tokenizer} is not a tokenizer ({error}). Fetch it again.") from None
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        return tokenizer.compile()

    @cached_property
    def _session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read as the library loads, which otherwise reports to Microsoft
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # short texts gain more from a thread each
        try:
            return onnxruntime.InferenceSession(self._files.weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors have no other base class
            raise UserError(f"{self._files.weights} is not an ONNX model ({error}). Fetch it again.") from None


def open_model(source: ModelSource, progress: Callable[[str], None]) -> Model:
    """The model, loaded once for each process. The hub is asked only for files that are not on this machine."""
    if isinstance(source, HubModel):
        source = LocalModel(_fetch(source, source.weights, progress), _fetch(source, TOKENIZER_FILE, progress))
    for file in source:
        if not file.is_file():
            raise UserError(f"The language model has no file {file}. Check `folder` and `weights` under [language].")
    return _load(source, tuple(file.stat().st_mtime_ns for file in source))


@cache
def _load(files: LocalModel, _modified: tuple[int, ...]) -> Model:
    return Model(files)


def _fetch(model: HubModel, file: str, progress: Callable[[str], None]) -> Path:
    if isinstance(cached := try_to_load_from_cache(model.name, file, revision=model.revision), str):
        return Path(cached)
    progress(f"downloading {model.name}")
    try:
        return Path(hf_hub_download(model.name, file, revision=model.revision))
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise UserError(
            f"The language model {model.name} could not be downloaded ({type(error).__name__} for {file}), and nothing "
            "that needs it is built without it. Try again with a connection to huggingface.co. Or run `hf download "
            f"{model.name} {model.weights} {TOKENIZER_FILE} --revision {model.revision} --local-dir model` on another "
            'machine, copy that folder into the project, and set folder = "model" under [language].'
        ) from error
