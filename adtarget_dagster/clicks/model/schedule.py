"""Which days are tested, which have a model, and whose model serves."""

from collections.abc import Sequence
from datetime import date, timedelta

from adtarget_dagster.clicks.logs.layout import WINDOW_DAYS
from adtarget_dagster.errors import UserError
from adtarget_dagster.settings.click_model import ClickModel

MAX_TRAINING_DAYS = 2 * WINDOW_DAYS  # as far back as the paper's features for a week reach

_DAY = timedelta(days=1)


def tested_days(options: ClickModel, log_days: Sequence[date]) -> list[date]:
    """The latest days that directly follow another day of the logs."""
    return sorted({day + _DAY for day in log_days} & set(log_days))[-options.windows :]


def model_days(options: ClickModel, log_days: Sequence[date]) -> list[date]:
    wanted = {day - _DAY for day in tested_days(options, log_days)} | {max(log_days), options.pin}
    return [day for day in log_days if day in wanted]


def encoded_days(options: ClickModel, log_days: Sequence[date]) -> list[date]:
    """The days that those models may learn from, and the tested ones."""
    wanted = {day - back * _DAY for day in model_days(options, log_days) for back in range(MAX_TRAINING_DAYS)}
    wanted.update(tested_days(options, log_days))
    return [day for day in log_days if day in wanted]


def serving_day(pin: date | None, log_days: Sequence[date]) -> date:
    if pin and pin not in log_days:
        raise UserError(
            f"clicks.model.pin is {pin}, and the logs have no such day. "
            f"Pin one of their days, from {min(log_days)} to {max(log_days)}, or remove the pin."
        )
    return pin or max(log_days)
