"""From an ad report to its tables, and those in sentences for a reader who is no statistician."""

import pandas as pd

from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.charts import shorten
from adtarget_dagster.experiments.ads.actions import PAUSE, RUN_AGAIN, SCALE
from adtarget_dagster.experiments.ads.grouping import AdTests, group_into_tests
from adtarget_dagster.experiments.ads.segments import judge_segments
from adtarget_dagster.experiments.ads.verdicts import judge
from adtarget_dagster.experiments.plots import segment_intervals, variant_intervals
from adtarget_dagster.experiments.reports.goals import result_name
from adtarget_dagster.experiments.reports.report import read_report
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.experiments import AdResults


def build_results(build: Build, section: AdResults, seed: int) -> Outcome:
    tests = _read(section)
    report, results = tests.report, judge(tests, seed)
    build.store(results[list(build.schema)])
    groups = results.groupby("group")["impressions"]
    # The most shown test that compares anything.
    has_results = results.groupby("group")["results"].transform("sum") > 0
    bonus = (groups.transform("size") > 1) * (1 + has_results) * results["impressions"].sum()
    largest = results[results["group"] == results["group"][(groups.transform("sum") + bonus).idxmax()]]
    return Outcome(
        summary=_describe(results, largest),
        figures={
            "variants": len(results),
            "tests": groups.ngroups,
            "named_by": report.named_by,
            "total_rows": report.total_rows,
            **({"first_day": f"{tests.span[0]:%F}", "last_day": f"{tests.span[1]:%F}"} if tests.span else {}),
        },
        checks=[Check("totals_agree", not report.mismatch, report.mismatch or "")],
        plots={"Ad variants against their control": variant_intervals(largest)},
    )


def build_segments(build: Build, section: AdResults) -> Outcome:
    segments = judge_segments(_read(section))
    build.store(segments[list(build.schema)])
    if segments.empty:
        return Outcome(summary="The ad report has no breakdown by age, gender, placement or text.")
    decided = segments[segments["verdict"].isin(["better", "worse"])].sort_values("p_value", kind="stable")
    told = " ".join(map(_describe_segment, decided.head(3).to_dict("records")))
    breakdowns = " or ".join(segments["breakdown"].unique())
    return Outcome(
        summary=told or f"Split by {breakdowns}, no ad clearly differs from its control.",
        figures={"segments": len(segments), "with_a_verdict": len(decided)},
        plots={"Ads that win or lose in a segment": segment_intervals(decided)} if len(decided) else {},
    )


def _read(section: AdResults) -> AdTests:
    report = read_report(section.report, section.columns, section.encoding)
    return group_into_tests(report, section.within, section.control)


def _describe(results: pd.DataFrame, test: pd.DataFrame) -> str:
    first, others, count = test.iloc[0], test[test["verdict"] != "control"], results["group"].nunique()
    if len(test) == 1:
        if count == 1:
            return f"“{first['variant']}” has no other variant to be compared with."
        return (
            f"No two of the {len(results):,} variants share an audience, days and kind of result, so none is judged. "
            "To compare across audiences or days anyway, set `within` under [ad_results]."
        )
    kind = result_name(first["result_type"])
    measure = "results per impression" if kind == "result" else f"{kind} rate"
    sentences = [_winners(others, "verdict", "rate", f"beats “{first['control']}” on {measure}")]
    if worse := int((others["verdict"] == "worse").sum()):
        sentences.append(f"{counted(worse, 'variant')} {'does' if worse == 1 else 'do'} worse.")
    cost = _winners(others, "cost_verdict", "cost", "costs less per result than that control")
    sentences.append(cost if test["spend"].any() else "No spend was found, so cost is not judged.")
    if count > 1:
        sentences.insert(0, f"The report holds {count:,} separate tests, of which the largest is “{first['test']}”.")
    for action in (SCALE, RUN_AGAIN, PAUSE):
        if names := results[results["action"] == action].sort_values("spend", kind="stable")["variant"].tolist():
            more = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
            sentences.append(f"{action.capitalize()} “{names[-1]}”{more}.")
    if pd.notna(first["caveat"]):
        sentences.append(first["caveat"])
    return " ".join(sentences)


def _winners(others: pd.DataFrame, verdict: str, measure: str, claim: str) -> str:
    better = others[others[verdict] == "better"]
    if better.empty:
        return f"No variant clearly {claim}."
    best = better.sort_values(f"{measure}_change", ascending=measure == "cost").iloc[0]
    change = f" ({best[f'{measure}_change']:+.0%})" if pd.notna(best[f"{measure}_change"]) else ""
    more = f", as {'does' if len(better) == 2 else 'do'} {len(better) - 1} more" if len(better) > 1 else ""
    return f"“{best['variant']}” {claim}{change}{more}."


def _describe_segment(row: dict) -> str:
    change = f" ({row['rate_change']:+.0%})" if pd.notna(row["rate_change"]) else ""
    against = f"does {row['verdict']} than “{shorten(row['control'])}”{change}."
    if row["is_text"]:
        return f"In “{row['variant']}”, the text “{shorten(row['value'])}” {against}"
    return f"Where {row['breakdown'].lower()} is {row['value']}, “{row['variant']}” {against}"
