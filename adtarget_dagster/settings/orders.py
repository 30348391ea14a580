"""[orders]: what customers bought, and how far ahead to forecast."""

from datetime import date
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, StringConstraints, model_validator

from adtarget_dagster.settings.base import FileSection, InputFiles

Currency = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern="^[A-Za-z]{3}$")]


class Orders(FileSection):
    """Order lines: an export from Shopify or WooCommerce, or a plain table."""

    lines: InputFiles = Field(
        description="A file, a pattern such as `orders/*.csv`, or a list. Columns: user_id or email, time, and any of "
        "order_id, item, category, quantity, amount, price, currency, status."
    )
    time_format: str | None = Field(
        default=None, description="How times are written, if that is in doubt: `DD/MM/YYYY`, `%m/%d/%Y %H:%M`."
    )
    horizon_days: int = Field(default=30, ge=1, le=3660, description="How many days ahead the forecasts look.")
    as_of: date | None = Field(
        default=None, description="The first day that is forecast. By default, the day after the last order."
    )
    currency: Currency | None = Field(
        default=None, description="The currency of all amounts in the results. By default, the commonest."
    )
    exchange_rates: dict[Currency, PositiveFloat] = Field(
        default={}, description="What one unit of each other currency is worth in `currency`: `{ EUR = 1.08 }`."
    )

    @model_validator(mode="after")
    def _rates_have_a_base(self) -> Self:
        if self.exchange_rates and not self.currency:
            raise ValueError("exchange_rates needs `currency`, to say what they convert to.")
        return self
