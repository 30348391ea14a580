"""The results of backtests: each day's metrics, and the sweep over the paper's trees."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import pandas as pd

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.model import metrics, plots, storage
from adtarget_dagster.clicks.model.backtest import Backtest
from adtarget_dagster.clicks.model.personal import PersonalGain, replay
from adtarget_dagster.clicks.model.summaries import DETAILS_FILE, compare
from adtarget_dagster.clicks.model.threads import thread_count
from adtarget_dagster.settings.click_model import BacktestOptions


def evaluate_day(build: Build, layout: LogLayout, options: BacktestOptions, seed: int) -> Outcome:
    with ThreadPoolExecutor(max(thread_count(build.compute) - 1, 1)) as pool:  # this thread works too
        loading = pool.submit(storage.load, build.folder_of("ctr_model"))
        backtest = Backtest(build, build.day, layout, options, seed, pool)
        model, clicked, people = loading.result(), backtest.judged.clicked, metrics.number_people(backtest.judged)
        default = pool.submit(backtest.default, model)
        personal = pool.submit(replay, model, backtest.judged, people, seed)
        predicted = backtest.baselines() | {"default": default.result()}
    found = {
        name: metrics.measure(clicked, each) | {"per_user_auc": metrics.per_user_auc(clicked, each, people)}
        for name, each in predicted.items()
    }
    found["default"] |= personal.result()._asdict()
    build.store_rows(PersonalGain()._asdict() | {"day": build.day, "model": name} | found[name] for name in found)
    details = {
        "curves": {name: metrics.curves(clicked, predicted[name]) for name in found if found[name]["auc"] is not None},
        "features": [[name, share, name in backtest.selected] for name, share in backtest.importances.items()],
    }
    (build.folder / DETAILS_FILE).write_text(json.dumps(details), encoding="utf-8")
    return Outcome(
        summary=compare(found, f"On {len(clicked):,} impressions"),
        figures={name: value for name, value in found["default"].items() if value is not None},
        checks=[
            metrics.check_drift(backtest.week, backtest.judged),
            metrics.check_calibration(clicked, predicted["default"]),
        ],
    )


def sweep_last_day(
    build: Build, layout: LogLayout, options: BacktestOptions, seed: int, trees: Sequence[int], depths: Sequence[int]
) -> Outcome:
    with ThreadPoolExecutor(thread_count(build.compute)) as pool:
        backtest = Backtest(build, build.log_days[-1], layout, options, seed, pool)
        results = pd.DataFrame(backtest.sweep(trees, depths, build.progress), columns=list(build.schema))
    build.store(results)
    if results.auc.isna().all():
        return Outcome(summary="Nothing was swept: that takes clicks on the last day and in the week before it.")
    best = results[results.model == "hybrid"].sort_values("auc").iloc[-1]
    return Outcome(
        summary=f"The hybrid did best with {best.trees} trees of depth {best.depth}: AUC {best.auc:.3f}.",
        plots={"AUC by number of trees and by depth": plots.sweep(results, options.trees, options.depth)},
    )
