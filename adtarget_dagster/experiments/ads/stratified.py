"""Arms set against others of their group, on only the days and among only the people that both reached."""

import numpy as np
import pandas as pd

from adtarget_dagster.stats.counts import Counts


class StratifiedArms:
    """`rows` are those of `AdTests`, with the `exposure` column. `groups` gives each arm's group.

    Impressions are matched by day and breakdown. Money is matched by day alone, since a cheaper placement is a saving.
    """

    def __init__(self, rows: pd.DataFrame, groups: pd.Series, exposure: str) -> None:
        strata = "stratum" if exposure == "impressions" else "period"
        cells = rows.groupby(["arm", strata], as_index=False)[["results", exposure]].sum()
        cells = cells[cells[exposure] > 0]
        self.groups, self._arm = groups.to_numpy(), cells["arm"].to_numpy()
        self._results, self._exposure = cells["results"].to_numpy(float), cells[exposure].to_numpy(float)
        self._stratum = cells.assign(group=self.groups[self._arm]).groupby(["group", strata]).ngroup().to_numpy()

    def against(self, opponents: np.ndarray) -> Counts:
        """Each arm against the marked arms of its group taken together, leaving itself out.

        Its expected share of the results is worked out day by day, so that a good day favours no ad that merely
        had more of its impressions then.
        """
        marked = opponents[self._arm]
        theirs, their_exposure, rivals = (
            np.bincount(self._stratum, each * marked)[self._stratum] - each * marked
            for each in (self._results, self._exposure, 1.0)
        )

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(self._arm, np.where(rivals > 0, values, 0), len(self.groups))

        results, exposure = self._results + theirs, self._exposure + their_exposure
        by_stratum = total(results * self._exposure / exposure) / total(results)
        share = np.where(total(results) > 0, by_stratum, total(self._exposure) / total(exposure))
        return Counts(total(self._results), total(theirs).clip(min=0), share, total(exposure))
