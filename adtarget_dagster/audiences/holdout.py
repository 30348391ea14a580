"""The hold-out: members who are kept from a campaign's ads, to measure what the ads add."""

import hashlib
from collections.abc import Sequence

from adtarget_dagster.audiences.ledger import open_ledger
from adtarget_dagster.audiences.ledger_head import has_exported
from adtarget_dagster.build import Build
from adtarget_dagster.settings.audience import Audience
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.warehouse.engine import create_view
from adtarget_dagster.warehouse.sql import query

DEFAULT_SALT = Audience.model_fields["holdout_salt"].default


def is_held_out(user_id: str, campaign: str, share: float, salt: str = DEFAULT_SALT) -> bool:
    """Draw a person's arm. It ignores the rest of the list, and a larger share only adds people."""
    digest = hashlib.sha256(f"{salt}\x1f{campaign}\x1f{user_id}".encode()).digest()
    return int.from_bytes(digest[:8]) < share * 2**64


def design_of(share: float, salt: str) -> str:
    """Names an experiment within its campaign. Only a new share or salt draws the arms again."""
    return hashlib.sha256(f"{salt} {share}".encode()).hexdigest()[:8]


def assign_arms(build: Build, campaign: Campaign, user_ids: Sequence[str], salt: str) -> list[bool]:
    """Whether each member is held out: as they were exported, under whatever id, or else by a draw.

    The table needs no `state` for this, since an export only records the arms that this function gave.
    """
    known: dict[str, bool] = {}
    if has_exported(build.project):
        import pyarrow as pa

        build.db.register("chosen", pa.table({"user_id": pa.array(user_ids, pa.string())}))
        experiment = {"campaign": campaign.name, "design": design_of(campaign.holdout, salt)}
        create_view(build.db, "person_records", query("audiences/person_records", people="chosen", has=build.has))
        on_record = query("audiences/known_arms", **experiment)
        with open_ledger(build.project, build.db):
            known = dict(build.engine.fetch_rows(on_record))
    return [
        known[user] if user in known else is_held_out(user, campaign.name, campaign.holdout, salt) for user in user_ids
    ]


def stage_uploaded_members(build: Build, people: str, timezone: str) -> None:
    """Make the table `uploaded_members` (campaign, token, user_id, holdout, uploaded_version, uploaded_at).

    It has the members of the confirmed uploads, held out or not, with the time of the first that they were part of.
    Count by `token`: it has a row for each `user_id` of the table `people` that is that member, or one with NULL.
    The table being built needs `state=ledger_state`, and contacts, identities and persons as inputs.
    """
    create_view(build.db, "person_records", query("audiences/person_records", people=people, has=build.has))
    members = query("audiences/uploaded_members", timezone=timezone)
    with open_ledger(build.project, build.db):
        build.engine.stage("uploaded_members", members)
