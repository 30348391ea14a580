"""JSON objects as rows of the stored columns, read as a file's would be but without a query."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache, lru_cache, partial
from itertools import chain
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from adtarget_dagster.clicks.logs.layout import LogField
from adtarget_dagster.clicks.logs.reading import stored_value
from adtarget_dagster.clicks.model.rows import USER
from adtarget_dagster.clicks.serving.booleans import respellings
from adtarget_dagster.clicks.serving.serving_model import ServingModel
from adtarget_dagster.clicks.serving.strangers import STRANGER, apply_gates
from adtarget_dagster.errors import UserError, nearest
from adtarget_dagster.inputs import times
from adtarget_dagster.inputs.fields import Field
from adtarget_dagster.inputs.headers import find_column, names_of, normalise
from adtarget_dagster.inputs.sources import tidy
from adtarget_dagster.warehouse.engine import connect

Record = Mapping[str, Any]
T = TypeVar("T")

MAX_KEYS, MAX_KEY_LENGTH, MAX_DEPTH = 1000, 200, 10

_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?(Z|[-+]\d\d:?\d\d)?)?)?", re.ASCII)
_EPOCH = re.compile(r"1\d{9}(\d{3}){0,3}(\.\d+)?", re.ASCII)


class Records:
    """The objects in one part of a request. `name` is that part's, for messages."""

    def __init__(self, name: str, objects: Sequence[Record]) -> None:
        self.name, self._objects = name, []
        for number, each in enumerate(objects):
            if not isinstance(each, Mapping):
                raise UserError(f"{self.place(number)} is not an object. Give its fields by name.")
            self._objects.append(dict(self._flattened(each, "", 0)) if dict in map(type, each.values()) else each)
        self.keys = tuple(dict.fromkeys(chain.from_iterable(self._objects)))
        if len(self.keys) > MAX_KEYS or not all(type(key) is str and len(key) <= MAX_KEY_LENGTH for key in self.keys):
            raise UserError(f"'{name}' may have {MAX_KEYS:,} keys, each a text of up to {MAX_KEY_LENGTH} characters.")

    def place(self, number: int) -> str:
        return self.name if self.name == "user" else f"{self.name}[{number}]"

    def column(self, key: str, convert: Callable[[Any], T]) -> list[T]:
        """Each object's value, converted. A ValueError says what is wrong with one."""
        converted = []
        try:
            for each in self._objects:
                converted.append(convert(each.get(key)))
        except ValueError as error:
            raise UserError(f"{self.place(len(converted))}: '{key}' {error}.") from None
        return converted

    def prices(self, names: tuple[str, ...]) -> np.ndarray | None:
        """The numbers under the first of these names that is a key."""
        [key] = _find_keys(self.keys, (names,))
        return None if key is None else np.array(self.column(key, _price))

    def refuse_misspelt(self, used: Sequence[str | None]) -> None:
        """A key that an object lacks is blank in it, unless the object has a like one that the others do without."""
        if all(len(each) == len(self.keys) for each in self._objects):
            return
        for key in filter(None, used):
            beside = {other for each in self._objects if key in each for other in each}.union(used)
            if twin := nearest(key, [other for other in self.keys if other not in beside], cutoff=0.8):
                place = self.place(next(number for number, each in enumerate(self._objects) if twin in each))
                raise UserError(f"{place} has '{twin}' where others have '{key}'. Use one spelling.")

    def _flattened(self, inner: Record, above: str, depth: int) -> Iterator[tuple[str, Any]]:
        if depth > MAX_DEPTH:
            raise UserError(f"'{self.name}' has objects nested more than {MAX_DEPTH} deep. Flatten them.")
        for key, value in inner.items():
            name = f"{above}{key}"[: MAX_KEY_LENGTH + 1]
            if type(value) is not dict:
                yield name, value
            else:  # an empty one, as in "consent": {}, keeps its key
                yield from self._flattened(value, f"{name}.", depth + 1) if value else [(name, None)]


class RecordReader:
    """Reads records for one model. Erased users become strangers, since a model may outlive an erasure by a run."""

    def __init__(self, serving: ServingModel) -> None:
        layout, self._options, self._erased = serving.layout, serving.options, serving.erased or None
        self._time, self._zone = layout.time, ZoneInfo(self._options.timezone)
        self._pattern = times.strptime_pattern(self._options.time_format or "")
        self._names = {
            field.column: names_of(Field(field.header), self._options.columns) for field in (layout.time, *layout.texts)
        }
        self._respellings, self._gates_of = respellings(serving.model), serving.gates_of

    def read(self, records: Records, fields: Sequence[LogField], *, required: bool) -> pa.Table:
        """A field that some records lack is blank in those. Unless required, one that all lack is left out."""
        keys = _find_keys(records.keys, tuple(self._names[field.column] for field in fields))
        missing = [field.header for field, key in zip(fields, keys, strict=True) if key is None]
        if missing and (required or len(missing) == len(fields)):
            raise _missing_keys(records, missing, keys, required=required)
        records.refuse_misspelt(keys)
        columns = {
            field.column: self._times(records, key) if field is self._time else self._cells(records, key, field)
            for field, key in zip(fields, keys, strict=True)
            if key is not None
        }
        return pa.Table.from_arrays(list(columns.values()), list(columns))

    def gate(self, records: Records, rows: pa.Table) -> tuple[pa.Table, list[str]]:
        """`apply_gates` for the rows that were read from these records."""
        if USER not in rows.schema.names:
            return rows, []
        barred_by = {
            key: np.array(list(map(cache(bars), records.column(key, _any_text))))
            for key, bars in self._gates_of(records.keys).items()
        }
        return apply_gates(rows, barred_by)

    def _cells(self, records: Records, key: str, field: LogField) -> pa.Array:
        texts = records.column(key, partial(_stored, field.separator))
        if spellings := self._respellings.get(field.column):
            texts = [spellings.get(text, text) for text in texts]
        if field.column == USER and self._erased:
            texts = [STRANGER if text in self._erased else text for text in texts]
        return pa.array(texts, pa.string(), from_pandas=False)

    def _times(self, records: Records, key: str) -> pa.Array:
        texts = records.column(key, lambda value: tidy(_text(value)))
        parsed = {text: self._usual_time(text) for text in dict.fromkeys(texts)}
        if unusual := [text for text, time in parsed.items() if text and time is None]:
            parsed |= zip(unusual, self._unusual_times(unusual, f"'{key}'"), strict=True)
        found = [parsed[text] for text in texts]
        if None in found:
            raise UserError(f"{records.place(found.index(None))}: '{key}' is not a time, such as 2026-03-14T09:30:00Z.")
        return pa.array(found, pa.timestamp("us"), from_pandas=False)

    def _usual_time(self, text: str) -> datetime | None:
        """The two forms that programs send, as `times.time_sql` reads them. A query would cost more than the model."""
        with suppress(ValueError, OverflowError):
            if _ISO.fullmatch(text) and not self._pattern.startswith("%Y-%d"):
                time = datetime.fromisoformat(text)
                return time.astimezone(self._zone).replace(tzinfo=None) if time.tzinfo else time
            if _EPOCH.fullmatch(text) and not self._pattern:
                return datetime.fromtimestamp(int(text[:10]), UTC).astimezone(self._zone).replace(tzinfo=None)
        return None

    def _unusual_times(self, texts: list[str], where: str) -> list[datetime | None]:
        options = self._options
        order = times.date_order(texts, where) if not options.time_format and times.has_year_last(texts) else None
        time = times.time_sql("cell", options.timezone, options.time_format, order)
        with _database().cursor() as db:
            rows = db.execute(f"select {time} from (select unnest(?) as cell)", [texts]).fetchall()
        return [time if isinstance(time, datetime) else None for (time,) in rows]


def _stored(separator: str | None, value: Any) -> str:
    """A field's value as the logs' tables hold it."""
    if type(value) is str and value.isalnum():
        return value
    if separator and isinstance(value, list | tuple | np.ndarray):
        value = separator.join(map(_text, value))
    return stored_value(_text(value))


def _any_text(value: Any) -> str:
    """A list, which no ordinary field may hold, reads as it does in a JSON Lines file."""
    try:
        return tidy(_text(value))
    except ValueError:
        return ascii(value)


def _text(value: Any) -> str:
    if isinstance(value, str):
        if not value.isascii() and re.search("[\ud800-\udfff]", value):
            raise ValueError("holds half of a Unicode character")
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        if abs(float(value)) > 2**53:
            raise ValueError("is too large a number to be exact. Send it as text")
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, int | date | Decimal | np.generic):
        return str(value)
    raise ValueError("is not a text, a number or null. Only a field in multi_valued takes a list of those")


def _price(value: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and 0 <= (price := float(value)) < math.inf:
            return price
    raise ValueError("is not a number of 0 or more. Give each ad one")


@lru_cache(maxsize=64)
def _find_keys(keys: tuple[str, ...], names: tuple[tuple[str, ...], ...]) -> list[str | None]:
    """The key of each field that goes by some of the names, as a file's column is found."""
    found = [None if (position := find_column(keys, each)) is None else keys[position] for each in names]
    unused = {normalise(key): key for key in keys if key not in found}
    for key in filter(None, found):
        if twin := unused.get(normalise(key)):
            raise UserError(f"'{key}' is also spelled '{twin}'. Use one spelling.")
    return found


def _missing_keys(records: Records, missing: list[str], used: list[str | None], *, required: bool) -> UserError:
    unused = [key for key in records.keys if key not in used]
    close = {name: nearest(name, unused) for name in missing}
    names = " or ".join(f"'{name}'" + (f" (the nearest key is '{key}')" if key else "") for name, key in close.items())
    remedy = "Send each field of the logs, and null for a blank one." if required else "Send at least one."
    return UserError(f"'{records.name}' has no {names}. {remedy}")


_database = lru_cache(connect)
