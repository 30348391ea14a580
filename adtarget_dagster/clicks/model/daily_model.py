"""The model of one day of the logs: trained, saved and described."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.model import schedule, storage
from adtarget_dagster.clicks.model.encoding import open_days
from adtarget_dagster.clicks.model.model import Kind
from adtarget_dagster.clicks.model.rows import fields_of
from adtarget_dagster.clicks.model.threads import thread_count
from adtarget_dagster.clicks.model.training import train
from adtarget_dagster.clicks.model.window import read_window
from adtarget_dagster.language.plurals import counted

_NAMES: dict[Kind, str] = {
    "mean": "The mean click rate",
    "linear": "The regression",
    "boosted": "The regression with trees",
}


def train_and_save(build: Build, layout: LogLayout, max_rows: int, pin: date | None, seed: int) -> Outcome:
    schedule.serving_day(pin, build.log_days)  # refuses a pin that names no day
    with ThreadPoolExecutor(threads := thread_count(build.compute)) as pool:
        sample = read_window(open_days(build), fields_of(layout), max_rows=max_rows, seed=seed, pool=pool)
    build.progress(f"training on {len(sample.rows):,} impressions")
    trained = train(sample, seed, threads)
    storage.save(trained.model, build.folder)
    kind, days, count = trained.model.kind, len(sample.rows.by_day()), len(sample.rows)
    shares, losses = (sample.click_share, sample.other_share), map(trained.losses.get, _NAMES)
    build.store_rows([(build.day, days, kind, trained.trees, count, *shares, *losses, seed)])
    why = "won on the held-out rows" if trained.losses else "is all that so few clicks or rows allow"
    return Outcome(
        summary=f"{_NAMES[kind]} {why}. It learned from {count:,} impressions of {counted(days, 'day')}.",
        figures={f"{name}_log_loss": loss for name, loss in trained.losses.items()},
    )
