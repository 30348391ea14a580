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

from adtarget_dagster.clicks.model.rows import Rows
from adtarget_dagster.clicks.serving import choice
from adtarget_dagster.clicks.serving.file_scoring import WORRYING_SHARE, describe_unseen
from adtarget_dagster.clicks.serving.records import Record, RecordReader, Records
from adtarget_dagster.clicks.serving.serving_model import ServingModel
from adtarget_dagster.clicks.serving.strangers import BarredUsers
from adtarget_dagster.errors import UserError

MAX_RECORDS = 10_000
REFRESH_SECONDS = 1.0

_ALL_STRANGERS = "Everybody is scored as a stranger, since it is not known who has opted out or is under age."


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
class AdChoice:
    """`ad` is a position among the ads given. There is an expected value if they have values."""

    ad: int
    p_click: float
    expected_value: float | None


@dataclass(frozen=True)
class AdChoices:
    """The best ads, best first."""

    choices: list[AdChoice]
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


class LiveScorer:
    """Scores rows as `adtarget score --what-if` does. Threads may share it.

    It looks for a new model every second until it is closed. While none can be loaded, the last one answers.
    `load` gives the project's present model, and may reuse parts of the one before.
    """

    def __init__(self, load: Callable[[ServingModel | None], ServingModel]) -> None:
        self._load_model, self._lock, self._closed = load, threading.Lock(), threading.Event()
        self._loaded = self._load(None)
        threading.Thread(target=_watch, args=(weakref.ref(self), self._closed), daemon=True).start()

    def score(self, rows: Sequence[Record]) -> Scores:
        """Each row needs the logs' time, user and fields."""
        serving, reader, notes = loaded = self._loaded
        records, fields = _records("rows", rows), [serving.layout.time, *serving.layout.texts]
        if not rows:
            return Scores([], loaded.version, list(notes))
        gated, strangers = reader.gate(records, reader.read(records, fields, required=True))
        stored = Rows(serving.without_barred_history(gated), serving.model.fields)
        stored.hash_together()
        p_click = serving.model.predict_alone(stored).tolist()
        return Scores(p_click, loaded.version, notes + strangers + _unseen_notes(serving, stored))

    def choose(self, user: Record, ads: Sequence[Record], *, top: int = 1, value: str | None = None) -> AdChoices:
        """The `top` ads by expected value. `value` names the key of what a click on each is worth."""
        serving, reader, notes = loaded = self._loaded
        offered = _records("ads", ads)
        if not ads:
            raise UserError("'ads' is empty. Give at least one.")
        values = offered.prices(choice.value_names(serving, value))
        if value is not None and values is None:
            raise UserError(f"'ads' has no '{value}'. Correct 'value'.")
        asking = Records("user", [user])
        of_user, strangers = reader.gate(
            asking, reader.read(asking, choice.user_fields(serving.layout), required=False)
        )
        of_ads = reader.read(offered, choice.ad_fields(serving.layout), required=False)
        chooser = choice.Chooser(serving, of_ads, values, of_user.schema.names, top)
        [best], [p_click] = (each.tolist() for each in chooser.rank(of_user))
        choices = [
            AdChoice(ad, probability, None if values is None else probability * float(values[ad]))
            for ad, probability in zip(best, p_click, strict=True)
        ]
        notes = notes + strangers + chooser.notes + _unseen_notes(serving, chooser.ads)
        if values is None:
            notes += choice.unused_value_notes(offered.keys, serving.layout)
        return AdChoices(choices, loaded.version, notes)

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
        serving = self._load_model(before)
        if not before or before.version != serving.version:
            serving = replace(serving, model=serving.model.for_what_if())
        unknown = serving.barred if serving.barred and not serving.barred.ids else None
        return _Loaded(serving, RecordReader(serving), [f"{_ALL_STRANGERS} {unknown.problem}"] if unknown else [])

    def _keep_serving(self, error: Exception) -> None:
        serving, reader, notes = self._loaded
        note = f"The model that was last loaded still answers. {error}"
        if note not in notes:
            logging.getLogger(__name__).warning(note)
        notes = [note]
        if serving.barred:  # new refusals would go unseen
            serving, notes = replace(serving, barred=BarredUsers()), [note, _ALL_STRANGERS]
        with suppress(UserError, OSError):  # an erasure deletes the model, and may be why there is none
            (erased := copy(serving.erased)).reload()
            reader = RecordReader(replace(serving, erased=erased))
        self._loaded = _Loaded(serving, reader, notes)


def _watch(scorer: "weakref.ref[LiveScorer]", closed: threading.Event) -> None:
    """The reference is weak, so that a scorer which is dropped without being closed frees its model."""
    while not closed.wait(REFRESH_SECONDS) and (alive := scorer()):
        alive.refresh()
        del alive


def _unseen_notes(serving: ServingModel, rows: Rows) -> list[str]:
    """Ids that are spelled otherwise than in the logs would silently make every ad an average one."""
    shares = serving.model.unseen_in(rows, (field for field in rows.fields if field.role == "ad"))
    worrying = {name: share for name, share in shares.items() if share > WORRYING_SHARE}
    return [describe_unseen(worrying)] if worrying else []


def _records(name: str, objects: Sequence[Record]) -> Records:
    if not isinstance(objects, list | tuple):
        raise UserError(f"'{name}' is not a list. Give a list of objects.")
    if len(objects) > MAX_RECORDS:
        raise UserError(f"'{name}' has {len(objects):,} items, and the limit is {MAX_RECORDS:,}. Send fewer at a time.")
    return Records(name, objects)
