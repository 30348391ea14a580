"""Each user's best ads, by expected value: the chance of a click times what a click on that ad is worth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from adtarget_dagster.clicks.logs.layout import LogField, LogLayout
from adtarget_dagster.clicks.logs.reading import MAX_VALUES_IN_CELL
from adtarget_dagster.clicks.model.rows import Rows
from adtarget_dagster.clicks.serving.serving_model import ServingModel
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.headers import mentions, normalise

MAX_TOP = 100

_BATCH_PAIRS = 200_000
_VALUE_NAMES = "value, bid, bids, bid_amount, bid_price, max_bid, cpc_bid, max_cpc, cost_per_click, cpc"
_MONEY = "bids?|cpc|cpm|cost|price|value|margin|payout|revenue"


class Ranking(NamedTuple):
    """A row for each user, and a column for each rank."""

    ads: np.ndarray
    p_click: np.ndarray


def user_fields(layout: LogLayout) -> list[LogField]:
    """The context may come with the user, as a device does, or with the ad, as its slot may."""
    return [layout.time, *(field for field in layout.texts if field.role != "ad")]


def ad_fields(layout: LogLayout) -> list[LogField]:
    return [field for field in layout.texts if field.role != "user"]


def value_names(serving: ServingModel, given: str | None) -> tuple[str, ...]:
    """What the column of the ads' values may be called, best first."""
    if given is not None:
        return (given,)
    configured = [serving.cost_per_click] if isinstance(serving.cost_per_click, str) else []
    return (*configured, *_VALUE_NAMES.split(", "))


def unused_value_notes(header: Sequence[str], layout: LogLayout) -> list[str]:
    """For ads that have no value, though they may have been meant to."""
    fields = {normalise(field.header) for field in layout.texts}
    unused = [name.strip() for name in header if mentions(name, _MONEY) and normalise(name) not in fields]
    return [
        f"The chance of a click alone decided. To weigh it by '{name}', name that as the value." for name in unused[:1]
    ]


class Chooser:
    """Ranks some ads, given in the stored columns, for users who have the columns `of_users`."""

    def __init__(
        self, serving: ServingModel, ads: pa.Table, values: np.ndarray | None, of_users: Sequence[str], top: int
    ) -> None:
        if not 1 <= top <= MAX_TOP:
            raise UserError(f"top is {top}. Ask for 1 to {MAX_TOP} ads.")
        if not ads.num_rows:
            raise UserError("There is no ad to choose from. Give at least one.")
        self._serving, self._values, self._top = serving, values, min(top, ads.num_rows)
        self._given = [*of_users, *ads.schema.names]
        for field in serving.layout.texts:
            if self._given.count(field.column) > 1:
                raise UserError(f"'{field.header}' is given for both the user and the ads. Remove one.")
        self.ads = self._rows(ads)

    @property
    def batch_users(self) -> int:
        """How many users to rank at once, so that their pairs take little memory."""
        return max(1, _BATCH_PAIRS // len(self.ads))

    @property
    def notes(self) -> list[str]:
        """What whoever acts on the choices should know."""
        left_out = ", ".join(field.header for field in self._serving.layout.texts if field.column not in self._given)
        missing = left_out and f"Not given, and so taken as average: {left_out}."
        return [note for note in (self._serving.caveat, missing) if note]

    def rank(self, users: pa.Table) -> Ranking:
        """Of ads that tie, the one given first wins."""
        p_click = self._serving.model.predict_pairs(self._rows(self._serving.without_barred_history(users)), self.ads)
        expected = p_click * (1 if self._values is None else self._values)
        user, best = np.arange(len(p_click)), np.empty((len(p_click), self._top), np.int32)
        for rank in range(self._top):
            best[:, rank] = expected.argmax(axis=1)
            expected[user, best[:, rank]] = -np.inf
        return Ranking(best, p_click[user[:, None], best])

    def _rows(self, table: pa.Table) -> Rows:
        rows = Rows(table, self._serving.model.fields)
        for field in rows.fields:
            starts = rows.keys(field.column).starts if field.separator and rows.has(field.column) else None
            if starts is not None and np.diff(starts).max(initial=0) > MAX_VALUES_IN_CELL:
                raise UserError(f"A cell of '{field.name}' holds more than {MAX_VALUES_IN_CELL:,} values. Shorten it.")
        return rows
