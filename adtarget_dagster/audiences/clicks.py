"""What the click model expects of each member."""

from collections.abc import Sequence

import pyarrow as pa
from duckdb import DuckDBPyConnection

from adtarget_dagster.build import Build
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.logs.reading import stored_value
from adtarget_dagster.clicks.model.candidates import predict_for_users
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.settings.clicks import Clicks
from adtarget_dagster.warehouse.engine import create_view
from adtarget_dagster.warehouse.sql import query

# The model's level counts as this many clicks of evidence, against the members' own record on the ad.
PRIOR_CLICKS = 5


def predict_clicks(build: Build, campaigns: Sequence[Campaign], clicks: Clicks) -> pa.Table:
    """Score the members whom the logs know on their campaign's ad.

    The model does not know why they were chosen. So where they have seen the ad, its predictions are scaled toward
    the rate at which they, as a group, clicked it.
    """
    db, model, scored = build.db, build.folder_of("ctr_model", clicks.model.pin), []
    for campaign in campaigns:
        build.engine.stage("member_ids", query("audiences/member_ids", only=campaign.name, has=build.has))
        create_view(db, "log_users", "select id as user_id from member_ids")
        db.register("predictions", predict_for_users(db, model, users="log_users", ad=campaign.ad))
        ad = _as_logged(campaign, clicks)
        scored.append(
            build.engine.fetch(query("audiences/member_clicks", campaign=campaign, ad=ad, prior_clicks=PRIOR_CLICKS))
        )
    return pa.concat_tables(scored, promote_options="permissive")


def describe_unseen_ads(db: DuckDBPyConnection, campaigns: Sequence[Campaign], clicks: Clicks) -> str:
    """A mistyped ad still gets a prediction, so say which ads the recent logs do not have."""
    unseen = [
        campaign.name
        for campaign in campaigns
        if not db.execute(query("audiences/ad_is_logged", ad=_as_logged(campaign, clicks)).text).fetchall()
    ]
    problem = f"The recent logs never show the ad of {', '.join(unseen)}, so its CTR is that of an ordinary ad."
    return f"{problem} If the ad is not new, correct `ad`." if unseen else ""


def _as_logged(campaign: Campaign, clicks: Clicks) -> dict[str, str]:
    columns = {name: field.column for field in LogLayout.of(clicks).fields for name in (field.name, field.header)}
    return {columns[name]: stored_value(value) for name, value in campaign.ad.items()}
