"""[clicks.model]: how click models are trained and judged."""

from datetime import date
from typing import Annotated, NamedTuple

from pydantic import Field

from adtarget_dagster.settings.base import Section

Trees = Annotated[int, Field(ge=1, le=2000)]
Depth = Annotated[int, Field(ge=1, le=12)]


class BacktestOptions(NamedTuple):
    """The settings of the models that the default one is compared with."""

    max_rows: int
    smoothing: float
    importance_share: float
    trees: int
    depth: int


class ClickModel(Section):
    """How click models are trained and judged."""

    windows: int = Field(default=3, ge=1, description="How many of the latest days are tested.")
    pin: date | None = Field(default=None, description="Serve the model of this day instead of the latest.")
    max_rows: int = Field(
        default=800_000, ge=1000, description="A window with more impressions is down-sampled to about this many."
    )
    cost_per_click: Annotated[float, Field(ge=0, allow_inf_nan=False)] | str | None = Field(
        default=None, description="A price, or the scored file's column of prices. `adtarget score` then adds `ecpm`."
    )
    smoothing: float = Field(
        default=20, gt=0, description="The paper's α: how many impressions at the mean rate pad a historical CTR."
    )
    importance_share: float = Field(
        default=0.9, gt=0, le=1, description="The paper's λ: the share of importance that the hybrid's features keep."
    )
    trees: Trees = Field(default=240, description="How many trees the paper's hybrid has.")
    depth: Depth = Field(default=3, description="How deep the hybrid's trees are.")
    sweep_trees: list[Trees] = Field(default=[], description="Tree counts for `ctr_sweep`, such as `[50, 150, 240]`.")
    sweep_depths: list[Depth] = Field(default=[], description="Depths for `ctr_sweep`, such as `[2, 3, 6, 10]`.")

    @property
    def backtest(self) -> BacktestOptions:
        return BacktestOptions(self.max_rows, self.smoothing, self.importance_share, self.trees, self.depth)
