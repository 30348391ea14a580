"""How likely known users are to click an ad that they have not been shown yet."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from adtarget_dagster.clicks.logs.reading import stored_value
from adtarget_dagster.clicks.model import storage
from adtarget_dagster.clicks.model.rows import USER
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.sql import query


def predict_for_users(db: DuckDBPyConnection, model_folder: Path, *, users: str, ad: Mapping[str, str]) -> pa.Table:
    """The user_id and p_click of those in the view `users` whom the view `cleaned_logs` knows.

    `ad` gives values by field name. A field left out is filled in if that ad always had one value for it. Otherwise
    it has its average effect, as do the context, the time and earlier exposures.
    """
    model = storage.load(model_folder)
    of_ads = {field.name: field.column for field in model.fields if field.role == "ad"}
    if unknown := [name for name in ad if name not in of_ads]:
        raise UserError(f"'{unknown[0]}' is not one of clicks.ad_fields ({', '.join(of_ads)}). Correct the ad's field.")
    values = {of_ads[name]: stored_value(value) for name, value in ad.items()}
    if values and (others := [column for column in of_ads.values() if column not in values]):
        [usual] = db.execute(query("clicks/ad_attributes", ad=values, columns=others).text).fetchall()
        values |= {column: value for column, value in zip(others, usual, strict=True) if value is not None}
    traits = [field.column for field in model.fields if field.role == "user" and field.column != USER]
    rows = query("clicks/user_candidates", users=users, traits=traits, ad=values)
    candidates = db.sql(rows.text).to_arrow_table()
    return pa.table({USER: candidates[USER], "p_click": model.predict_what_if(candidates)})
