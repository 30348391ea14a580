"""An experiment's arms: their names, and which of them is the control."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from adtarget_dagster.errors import UserError, did_you_mean
from adtarget_dagster.experiments.lift import bins
from adtarget_dagster.inputs.headers import normalise, words
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.experiments import ExperimentFile

MAX_ARMS = 50
_CONTROLS = (
    r".*\b(control|ctrl|hold ?out|held( out)?|kontroll\w*|controle|témoin|baseline)\b.*",
    r"(no|not|without)\b.*|none|untreated|original|false|0",
    r"((group|variant|arm) )?a",
)


def is_named_control(arm: str) -> bool:
    return bool(re.fullmatch(_CONTROLS[0], words(arm)))


def likely_control(arms: Sequence[str]) -> str | None:
    """The only arm that is named like a control."""
    for pattern in _CONTROLS:
        if found := [arm for arm in arms if re.fullmatch(pattern, words(arm))]:
            return found[0] if len(found) == 1 else None
    return None


def read_arms(experiment: ExperimentFile, column: pa.ChunkedArray) -> bins.Segments:
    """The arms whatever their letter case, with the control first."""
    codes, spellings = column.to_pandas().factorize()
    names: dict[str, str] = {}
    folded = [
        names.setdefault(" ".join(unicodedata.normalize("NFKC", each).casefold().rstrip(".").split()), each)
        for each in spellings
    ]
    arms, where = sorted(names.values()), f"{experiment.people}, of the experiment '{experiment.name}',"
    if not 2 <= len(arms) <= MAX_ARMS:
        raise UserError(
            f"{where} has {counted(len(arms), 'arm')}, and must have 2 to {MAX_ARMS}. "
            'If another column holds them, name it: columns = { arm = "your header" }.'
        )
    if not (control := find_arm(experiment.control, arms) if experiment.control else likely_control(arms)):
        problem = f"has no arm '{experiment.control}'" if experiment.control else "needs `control`"
        remedy = did_you_mean(experiment.control or "", arms, f"Its arms: {', '.join(arms)}.")
        raise UserError(f"{where} {problem}. {remedy}")
    arms.sort(key=lambda arm: arm != control)
    return bins.Segments(np.array([arms.index(each) for each in folded])[codes], arms)


def find_arm(name: str, arms: Sequence[str]) -> str | None:
    return name if name in arms else next((arm for arm in arms if normalise(arm) == normalise(name)), None)


def by_arm(given: dict[str, float], arms: list[str], experiment: str, key: str) -> pd.Series:
    """A setting's value for each arm. It is 0 for an arm that the setting leaves out."""
    values = pd.Series(0.0, arms)
    for name, value in given.items():
        if not (arm := find_arm(name, arms)):
            raise UserError(f"{key} of the experiment '{experiment}' names '{name}'. Its arms: {', '.join(arms)}.")
        values[arm] = value
    if key == "shares" and not values.all():
        raise UserError(f"shares of the experiment '{experiment}' must name every arm: {', '.join(arms)}.")
    return values
