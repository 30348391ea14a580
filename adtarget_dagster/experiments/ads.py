"""From an ad report to its verdicts, and those in sentences for a reader who is no statistician."""

import re

import pandas as pd

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.experiments.plots import variant_intervals
from adtarget_dagster.experiments.reports.goals import UNKNOWN
from adtarget_dagster.experiments.reports.report import by_size, read_report
from adtarget_dagster.experiments.verdicts import judge
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.experiments import AdResults


def build_results(build: Build, section: AdResults, seed: int) -> Outcome:
    report = read_report(section.report, section.columns, section.encoding)
    results = judge(report.variants, section.control, seed)
    build.store(results)
    return Outcome(
        summary=_describe(results),
        figures={"variants": len(results), "named_by": report.named_by, "total_rows": report.total_rows},
        checks=[Check("totals_agree", not report.mismatch, report.mismatch or "")],
        plots={"Ad variants against their control": variant_intervals(results)},
    )


def _describe(results: pd.DataFrame) -> str:
    pools = by_size(results)
    pool, others = pools[0], pools[0][pools[0]["verdict"] != "control"]
    apart = f" {len(pools)} kinds of result or currency were kept apart; this is the largest." if pools[1:] else ""
    if others.empty:
        return f"“{pool['variant'].iloc[0]}” has no other variant to be compared with.{apart}"
    # Meta's "actions:link_click" is a link click.
    kind = re.split(r"[:.](?=\w)", pool["result_type"].iloc[0])[-1].removeprefix("fb_pixel_").replace("_", " ").lower()
    measure = "results per impression" if kind in ("results", UNKNOWN) else f"{kind.removesuffix('s')} rate"
    rate = _winners(others, "verdict", "rate", f"beats “{pool['control'].iloc[0]}” on {measure}")
    if worse := int((others["verdict"] == "worse").sum()):
        rate += f" {counted(worse, 'variant')} {'does' if worse == 1 else 'do'} worse."
    cost = _winners(others, "cost_verdict", "cost", "costs less per result")
    return f"{rate} {cost if pool['spend'].any() else 'No spend was found, so cost is not judged.'}{apart}"


def _winners(others: pd.DataFrame, verdict: str, measure: str, claim: str) -> str:
    better = others[others[verdict] == "better"]
    if better.empty:
        return f"No variant clearly {claim}."
    best = better.sort_values(f"{measure}_change", ascending=measure == "cost").iloc[0]
    change = f" ({best[f'{measure}_change']:+.0%})" if pd.notna(best[f"{measure}_change"]) else ""
    more = f", as {'does' if len(better) == 2 else 'do'} {len(better) - 1} more" if len(better) > 1 else ""
    return f"“{best['variant']}” {claim}{change}{more}."
