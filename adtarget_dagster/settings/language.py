"""[language]: the sentence-embedding model."""

from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from adtarget_dagster.settings.base import LocalPath, Section

DEFAULT_MODEL, DEFAULT_REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER_FILE = "tokenizer.json"


class HubModel(NamedTuple):
    name: str
    revision: str
    weights: str


class LocalModel(NamedTuple):
    weights: Path
    tokenizer: Path


ModelSource = HubModel | LocalModel


class Language(Section):
    """The sentence-embedding model, which tells what briefs, profiles and names mean."""

    model: str = Field(
        default=DEFAULT_MODEL,
        pattern=r"^\w[\w.-]*/[\w.-]+$",
        description="Its name on the Hugging Face hub. It is downloaded once.",
    )
    revision: str | None = Field(
        default=None, description="Its commit on the hub. Default: a fixed one for the default model, else `main`."
    )
    folder: LocalPath | None = Field(default=None, description="A folder with the model's files, in place of the hub.")
    weights: str = Field(default="onnx/model_quantized.onnx", description="The ONNX file among the model's files.")

    @property
    def source(self) -> ModelSource:
        """What a table that uses the model declares, so that another model makes it stale."""
        if self.folder:
            return LocalModel(self.folder / self.weights, self.folder / TOKENIZER_FILE)
        revision = self.revision or (DEFAULT_REVISION if self.model == DEFAULT_MODEL else "main")
        return HubModel(self.model, revision, self.weights)
