"""A scorer that stays loaded, and takes up each new model between one request and the next."""

import logging
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple, Self

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.clicks.serving import choice
from adtarget_dagster.clicks.serving.finding import ServingModel, load_serving_model
from adtarget_dagster.clicks.serving.records import Record, RecordReader, Records
from adtarget_dagster.errors import UserError

MAX_RECORDS = 10_000
REFRESH_SECONDS = 1.0


@dataclass(frozen=True)
class ModelVersion:
    """The last day that a model learned from, and a name that changes whenever it is trained again."""

    day: date
    version: str


@dataclass(frozen=True)
class Scores:
    """Each row's chance of a click."""

    p_click: list[float]
    model: ModelVersion
    notes: list[str]


@dataclass(frozen=True)
class Choice:
    """`ad` is a position among the ads given. There is an expected value if they have values."""

    ad: int
    p_click: float
    expected_value: float | None


@dataclass(frozen=True)
class Choices:
    """The best ads, best first."""

    choices: list[Choice]
    model: ModelVersion
    notes: list[str]


class _Loaded(NamedTuple):
    """All that a request uses. It is replaced whole, so that no request sees parts of two models."""

    serving: ServingModel
    reader: RecordReader
    notes: list[str]

    @property
    def version(self) -> ModelVersion:
        return ModelVersion(self.serving.day, self.serving.version)


class Scorer:
    """Scores rows as `adtarget score --what-if` does. Threads may share it.

    It looks for a new model every second until it is closed. While none can be loaded, the last one answers.
    """

    def __init__(self, open_plan: Callable[[], Plan]) -> None:
        self._open_plan, self._lock, self._closed = open_plan, threading.Lock(), threading.Event()
        self._loaded = self._load(None)
        threading.Thread(target=_watch, args=(weakref.ref(self), self._closed), daemon=True).start()

    def score(self, rows: Sequence[Record]) -> Scores:
        """Each row needs the logs' time, user and fields."""
        serving, reader, notes = loaded = self._loaded
        records, fields = _records("rows", rows), [serving.layout.time, *serving.layout.texts]
        p_click = serving.model.predict_what_if(reader.read(records, fields, required=True)).tolist() if rows else []
        return Scores(p_click, loaded.version, list(notes))

    def choose(self, user: Record, ads: Sequence[Record], *, top: int = 1, value: str | None = None) -> Choices:
        """The `top` ads by expected value. `value` names the key of what a click on each is worth."""
        serving, reader, notes = loaded = self._loaded
        offered = _records("ads", ads)
        if not ads:
            raise UserError("'ads' is empty. Give at least one.")
        values = offered.prices(choice.value_names(serving, value))
        if value is not None and values is None:
            raise UserError(f"'ads' has no '{value}'. Correct 'value'.")
        of_user = reader.read(Records("user", [user]), choice.user_fields(serving.layout), required=False)
        of_ads = reader.read(offered, choice.ad_fields(serving.layout), required=False)
        chooser = choice.Chooser(serving, of_ads, values, of_user.schema.names, top)
        [best], [p_click] = (each.tolist() for each in chooser.rank(of_user))
        choices = [
            Choice(ad, chance, None if values is None else chance * float(values[ad]))
            for ad, chance in zip(best, p_click, strict=True)
        ]
        return Choices(choices, loaded.version, notes + chooser.notes)

    def refresh(self) -> None:
        """Take up the project's present model now."""
        with self._lock:
            try:
                self._loaded = self._load(self._loaded.serving)
            except Exception as error:  # whatever is wrong with the project, the loaded model still works
                self._keep_serving(error)

    def close(self) -> None:
        """Stop looking for new models."""
        self._closed.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _load(self, before: ServingModel | None) -> _Loaded:
        serving = load_serving_model(self._open_plan(), before)
        if not before or before.version != serving.version:
            serving = replace(serving, model=serving.model.for_what_if())
        return _Loaded(serving, RecordReader(serving), [])

    def _keep_serving(self, error: Exception) -> None:
        serving, reader, notes = self._loaded
        note = f"The model that was last loaded still answers. {error}"
        if notes != [note]:
            logging.getLogger(__name__).warning(note)
        with suppress(UserError, OSError):  # an erasure deletes the model, and may be why there is none
            (erased := copy(serving.erased)).reload()
            reader = RecordReader(replace(serving, erased=erased))
        self._loaded = _Loaded(serving, reader, [note])


def _watch(scorer: "weakref.ref[Scorer]", closed: threading.Event) -> None:
    """The reference is weak, so that a scorer which is dropped without being closed frees its model."""
    while not closed.wait(REFRESH_SECONDS) and (alive := scorer()):
        alive.refresh()
        del alive


def _records(name: str, objects: Sequence[Record]) -> Records:
    if not isinstance(objects, list | tuple):
        raise UserError(f"'{name}' is not a list. Give a list of objects.")
    if len(objects) > MAX_RECORDS:
        raise UserError(f"'{name}' has {len(objects):,} items, and the limit is {MAX_RECORDS:,}. Send fewer at a time.")
    return Records(name, objects)
