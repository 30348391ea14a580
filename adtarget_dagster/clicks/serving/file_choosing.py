"""Choosing among a file of ads for a file of users."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from adtarget_dagster.clicks.logs.layout import LogField
from adtarget_dagster.clicks.logs.reading import is_erased, plain_id
from adtarget_dagster.clicks.model.rows import USER
from adtarget_dagster.clicks.model.threads import thread_count
from adtarget_dagster.clicks.serving import choice
from adtarget_dagster.clicks.serving.booleans import respell
from adtarget_dagster.clicks.serving.file_gates import gate_file
from adtarget_dagster.clicks.serving.file_scoring import MAX_ROWS, Unseen
from adtarget_dagster.clicks.serving.originals import (
    CHUNK_ROWS,
    output_format,
    read_original,
    scratch_database,
    write_rows,
)
from adtarget_dagster.clicks.serving.serving_model import ServingModel
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions, ReadReport, line_column
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.warehouse.sql import query

MAX_ADS = 100_000
MAX_PAIRS = 10**10

_VALUE = "the ad's value"


@dataclass(frozen=True)
class ChoiceReport:
    """What was read and chosen."""

    users: ReadReport
    ads: int
    value: str | None
    """The header of the ads' values, if they have any."""
    best_ads: int
    """How many ads came first for somebody."""
    unseen: Unseen
    notes: list[str]


@dataclass(frozen=True)
class _InputFile:
    """One of the two files. `rows` has the stored columns that were found, and `line`."""

    rows: pa.Table
    reading: ReadReport
    original: pa.Table
    """The same rows with their cells untouched."""


def choose_for_file(
    serving: ServingModel, users_file: Path, ads_file: Path, out: Path, *, top: int, value: str | None
) -> ChoiceReport:
    """Write each user's row beside those of their best ads. The pairs are never all in memory."""
    output_format(out)
    with scratch_database(serving.compute) as db:
        ads, values = _read_ads(db, serving, ads_file, value)
        options = replace(serving.options, erased=serving.erased)
        users = _read(db, serving, users_file, choice.user_fields(serving.layout), options)
        gated, notes = gate_file(db, serving, users.reading, users.rows, users.rows["line"])
        chooser = choice.Chooser(serving, ads.rows, values, users.rows.schema.names, top)
        if users.rows.num_rows * top > MAX_ROWS or users.rows.num_rows * ads.rows.num_rows > MAX_PAIRS:
            raise UserError(
                f"{users_file} has {users.rows.num_rows:,} users, and the limit is {MAX_ROWS:,} choices "
                f"from {MAX_PAIRS:,} pairs of a user and an ad. Split the file."
            )
        ranking = _rank(chooser, gated, thread_count(serving.compute))
        written = _choices(users.original, ads.original, ranking, values)
        write_rows(db, next(written), out, written)
    if values is None:
        notes += choice.unused_value_notes(ads.reading.header, serving.layout)
    return ChoiceReport(
        users=users.reading,
        ads=ads.rows.num_rows,
        value=None if values is None else ads.reading.header[ads.reading.positions[_VALUE]],
        best_ads=len(np.unique(ranking.ads[:, 0])),
        unseen=serving.model.unseen_shares(users.rows) | serving.model.unseen_shares(ads.rows),
        notes=chooser.notes + notes,
    )


def _rank(chooser: choice.Chooser, users: pa.Table, threads: int) -> choice.Ranking:
    size = chooser.batch_users
    with ThreadPoolExecutor(threads) as pool:
        ranked = pool.map(lambda start: chooser.rank(users.slice(start, size)), range(0, users.num_rows or 1, size))
        return choice.Ranking(*map(np.concatenate, zip(*ranked, strict=True)))


def _choices(users: pa.Table, ads: pa.Table, ranking: choice.Ranking, values: np.ndarray | None) -> Iterator[pa.Table]:
    """The output, a part at a time, since it repeats each user's and ad's cells."""
    step = CHUNK_ROWS // ranking.ads.shape[1]
    for start in range(0, users.num_rows or 1, step):
        best, p_click = (each[start : start + step] for each in ranking)
        user, rank = np.indices(best.shape, np.int32).reshape(2, -1)
        ad, scores = best.ravel(), {"p_click": p_click.ravel()}
        if values is not None:
            scores["expected_value"] = scores["p_click"] * values[ad]
        columns = [*users.slice(start, step).take(user).columns, rank + 1, *ads.take(ad).columns, *scores.values()]
        yield pa.table(columns, _header(users.schema.names, ads.schema.names, list(scores)))


def _read_ads(
    db: duckdb.DuckDBPyConnection, serving: ServingModel, path: Path, value: str | None
) -> tuple[_InputFile, np.ndarray | None]:
    """Every ad must be readable, since one that was set aside might have been the best."""
    worth = Field(_VALUE, "number", required=False, aliases=choice.value_names(serving, value))
    options = replace(serving.options, max_set_aside=0)
    ads = _read(db, serving, path, choice.ad_fields(serving.layout), options, others=[worth])
    if ads.rows.num_rows > MAX_ADS:
        raise UserError(f"{path} has {ads.rows.num_rows:,} ads, and the limit is {MAX_ADS:,}. Give fewer.")
    if _VALUE not in ads.reading.found:
        if value is not None:
            raise UserError(f"{path} has no column '{value}'. Correct --value.")
        return ads, None
    values = ads.rows[_VALUE].to_numpy()
    if len(wrong := np.flatnonzero(~(values >= 0))):
        line, header = ads.rows["line"][wrong[0]], ads.reading.header[ads.reading.positions[_VALUE]]
        raise UserError(f"{path}, line {line}: '{header}' is blank or negative. Give each ad a value of 0 or more.")
    return ads, values


def _read(
    db: duckdb.DuckDBPyConnection,
    serving: ServingModel,
    path: Path,
    wanted: Sequence[LogField],
    options: ReadOptions,
    others: Sequence[Field] = (),
) -> _InputFile:
    fields = [
        Field(each.header, "time" if each.column == "shown_at" else "text", required=False, person=each.column == USER)
        for each in wanted
    ]
    fields += others
    reading = read_table(db, path, fields, into="typed", options=options)
    found = [field for field in wanted if field.header in reading.found]
    if not found:
        raise UserError(
            f"{path} has none of the columns {', '.join(each.header for each in wanted)}. Add those it can."
        )
    given = {"others": [field.name for field in others], "line": line_column(fields), "plain_id": plain_id}
    erased = is_erased(options.erased if serving.layout.user in found else None)
    stored = query("clicks/given_fields", fields=found, time=serving.layout.time, **given).text
    rows = respell(db.sql(f"from ({stored}) where not {erased}").to_arrow_table(), serving.model)
    reading = replace(reading, kept=rows.num_rows, erased=reading.erased + reading.kept - rows.num_rows)
    db.execute("drop table typed")
    if "shown_at" in rows.schema.names and rows["shown_at"].null_count:
        line = rows["line"].filter(rows["shown_at"].is_null())[0]
        raise UserError(f"{path}, line {line}: the time is blank. Fill it in, or remove its column.")
    with db.cursor() as second:
        original, lines = read_original(second, path, fields, options)
    return _InputFile(rows, reading, original.take(lines.searchsorted(rows["line"].to_numpy())))


def _header(of_users: list[str], of_ads: list[str], scores: list[str]) -> list[str]:
    """A column whose name is taken gets its side in front."""
    taken = {"rank", *scores}

    def free(side: str, name: str) -> str:
        while name and name.casefold() in taken:
            name = f"{side}_{name}"
        taken.add(name.casefold())
        return name

    return [*(free("user", name) for name in of_users), "rank", *(free("ad", name) for name in of_ads), *scores]
