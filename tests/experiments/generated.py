"""Ad reports for the tests."""

from pathlib import Path

import pandas as pd

from adtarget_dagster.experiments.ads.grouping import group_into_tests
from adtarget_dagster.experiments.reports.report import parse_report

# Table 4 of Lipianina-Honcharenko et al. (2022, CC BY 4.0). Spend is its price per result times the results.
PAPER = """Ad name,Results,Reach,Impressions,Amount spent (USD)
Variant 0,120,4498,5395,27.60
Variant 1,147,6561,8776,11.76
Variant 2,197,6364,6560,11.82
Variant 3,240,8561,8192,4.80
Variant 4,160,5442,6671,19.20
Variant 5,196,7024,8867,5.88
"""


def ad_tests(results, impressions, spend=None, *, within=None, control=None, **columns):
    """A report of these figures in its tests. Other columns are given by their headers, with _ for a space."""
    report = pd.DataFrame(
        {"Results": results, "Impressions": impressions}
        | {name.replace("_", " "): cells for name, cells in columns.items()}
    )
    report["Spend"] = report["Impressions"] / 100 if spend is None else spend
    if not {"Ad name", "Ad set name"} & set(report):
        report["Ad name"] = [f"Ad {number}" for number in report.index]
    grid = [list(report), *report.astype(str).fillna("").to_numpy().tolist()]
    return group_into_tests(parse_report(Path(__file__), grid, {}), within, control)
