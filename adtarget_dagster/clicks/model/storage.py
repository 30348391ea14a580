"""A model as two files: its structure in JSON and its arrays in NumPy's format. Loading one runs no code."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from adtarget_dagster.clicks.model.exposures import ExposureHistory, Exposures
from adtarget_dagster.clicks.model.keys import Lookup
from adtarget_dagster.clicks.model.linear import Linear, Term
from adtarget_dagster.clicks.model.model import CtrModel
from adtarget_dagster.clicks.model.rows import ModelField
from adtarget_dagster.clicks.model.target_encoding import TargetEncodedTrees
from adtarget_dagster.clicks.model.tastes import Tastes
from adtarget_dagster.clicks.model.trees import TreeInputs
from adtarget_dagster.errors import UserError

FORMAT = 2
"""Raise this whenever the files or the features change, so that an old model is refused rather than misread."""

_STRUCTURE, _ARRAYS = "model.json", "model.npz"
# The tags that model.json gives the classes. Their fields are read back in order, so both can be renamed.
_CLASSES: dict[str, type] = {"Memory": ExposureHistory, "SecondOpinion": TargetEncodedTrees}
_CLASSES |= {
    each.__name__: each for each in (CtrModel, Exposures, Linear, Lookup, ModelField, Tastes, Term, TreeInputs)
}
_TAGS = {each: tag for tag, each in _CLASSES.items()}


def save(model: CtrModel, folder: Path) -> None:
    arrays: dict[str, Any] = {}

    def describe(part: Any) -> dict[str, Any]:
        if isinstance(part, np.ndarray):
            arrays[name := str(len(arrays))] = part
            return {"array": name}
        return {"part": _TAGS[type(part)]} | {field.name: getattr(part, field.name) for field in fields(part)}

    (folder / _STRUCTURE).write_text(json.dumps({"format": FORMAT, "model": model}, default=describe), "utf-8")
    np.savez(folder / _ARRAYS, allow_pickle=False, **arrays)


def load(folder: Path) -> CtrModel:
    text = (folder / _STRUCTURE).read_text("utf-8")
    if json.loads(text)["format"] != FORMAT:
        raise UserError("The click model was trained by another version of adtarget. Run `adtarget run ctr_model`.")
    with np.load(folder / _ARRAYS, allow_pickle=False) as arrays:

        def rebuild(found: dict[str, Any]) -> Any:
            if "array" in found:
                return arrays[found["array"]]
            return _CLASSES[found.pop("part")](*found.values()) if "part" in found else found

        return json.loads(text, object_hook=rebuild)["model"]
