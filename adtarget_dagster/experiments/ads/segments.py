"""Which ad wins in each age, gender or placement, and which text wins in each ad."""

import numpy as np
import pandas as pd

from adtarget_dagster.experiments.ads.breakdowns import audience_columns, text_columns
from adtarget_dagster.experiments.ads.grouping import FIGURES, AdTests, first_by
from adtarget_dagster.experiments.ads.stratified import StratifiedArms
from adtarget_dagster.stats.significance import holm, verdicts

_SEGMENT = ["ad_arm", "breakdown", "is_text", "value"]


@np.errstate(divide="ignore", invalid="ignore")
def judge_segments(tests: AdTests) -> pd.DataFrame:
    """The rows of `variant_segments`. A test's verdicts are corrected for all of its segments together."""
    rows = _long_rows(tests)
    grouped = rows.groupby(_SEGMENT)
    rows["arm"] = grouped.ngroup()
    about = tests.arms[["test", "variant", "result_type", "group", "is_control"]].rename(columns={"group": "family"})
    arms = grouped[FIGURES].sum(min_count=1).reset_index().join(about, on="ad_arm")
    is_text = arms["is_text"].astype(bool)
    # Ads are compared within a value. Texts are compared within an ad.
    shared = arms["value"].astype(object).mask(is_text, arms["ad_arm"].astype(str))
    arms["group"] = arms.groupby(["family", "breakdown", shared]).ngroup()
    leads = first_by(
        arms.assign(leads=arms["is_control"] & (arms["impressions"] > 0)), "group", ["leads", "impressions"]
    )
    names = arms["variant"].mask(is_text, arms["value"])
    arms["control"] = arms["group"].map(names[leads].set_axis(arms["group"][leads]))
    for exposure, prefix in (("impressions", ""), ("spend", "cost_")):
        counts = StratifiedArms(rows, arms["group"], exposure).against(leads)
        arms[f"{prefix}p_value"] = holm(counts.sequential_p(), arms["family"])
        arms[f"{prefix}verdict"] = verdicts(arms[f"{prefix}p_value"], counts.ahead, leads)
        if exposure == "impressions":
            low, high = counts.ratio_interval
            arms = arms.assign(rate_change=counts.ratio - 1, rate_change_low=low - 1, rate_change_high=high - 1)
    arms = arms.assign(rate=arms["results"] / arms["impressions"], cost_per_result=arms["spend"] / arms["results"])
    return arms.sort_values(["family", "breakdown", "group"], kind="stable").replace([np.inf, -np.inf], np.nan)


def _long_rows(tests: AdTests) -> pd.DataFrame:
    """Each of the report's rows, once for every breakdown that splits some ad."""
    report = tests.report
    rows = tests.rows[["arm", "period", "stratum", *FIGURES]].rename(columns={"arm": "ad_arm"})
    texts = text_columns(report)
    parts = [rows.head(0).assign(breakdown="", is_text=False, value="")]
    for place in dict.fromkeys(audience_columns(report) + texts):
        values = report.cells[place].replace("", "(blank)")
        splits = values.groupby(rows["ad_arm"]).transform("nunique") > 1
        if splits.any():
            part = rows.assign(breakdown=report.columns.header[place], is_text=place in texts, value=values)
            parts.append(part[splits] if place in texts else part)
    return pd.concat(parts, ignore_index=True)
