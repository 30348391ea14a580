"""Who belongs together? Communities, and what sets each apart."""

from pathlib import Path

from adtarget_dagster.build import Build, Check, Column, Outcome, table
from adtarget_dagster.errors import UserError
from adtarget_dagster.interests import fields
from adtarget_dagster.interests.tables.shared import COMMUNITY, FOLLOWS_INPUTS, LEVEL, USER, section
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.base import FileSection
from adtarget_dagster.settings.interests import Grouping, Mining
from adtarget_dagster.warehouse.engine import select_rows
from adtarget_dagster.warehouse.sql import query, quote_value


@table(
    when=lambda s: s.interests,
    inputs=["follows"],
    settings=lambda s: (section(s).communities, section(s).anchors, section(s).format),
    columns=[USER, COMMUNITY, Column("basis", "VARCHAR", "`known` if listed, `anchor` if following an anchor.")],
)
def known_members(
    build: Build, members: Path | None, anchors: dict[str, list[str]], file_format: FileSection
) -> Outcome:
    """The users who are listed in a community, or follow one of its anchor accounts."""
    if members:
        build.read(members, fields.MEMBERS, into="members_read", section=file_format)
    for name, accounts in anchors.items():
        [followed] = build.fetch_one(f"select count(*) from follows where item in ({quote_value(accounts)})")
        if not followed and not any(account in build.project.erased for account in accounts):
            raise UserError(f"Nobody follows the anchors of '{name}'. Spell them as the follows do.")
    pairs = [(name, account) for name, accounts in anchors.items() for account in accounts]
    anchor_rows = select_rows(pairs, {"community": "VARCHAR", "item": "VARCHAR"})
    if not build.store(query("interests/known_members", listed=bool(members), anchors=anchor_rows)) and members:
        raise UserError(f"{members} lists no members. Remove it from adtarget.toml to discover segments.")
    users, communities = build.fetch_one("select count(distinct user_id), count(distinct community) from stored")
    return Outcome(f"{users:,} users are known members of {communities:,} communities.", {"members": users})


@table(
    when=lambda s: s.interests,
    inputs=FOLLOWS_INPUTS,
    settings=lambda s: (section(s).only(Grouping), s.seed),
    columns=[
        USER,
        COMMUNITY,
        Column("probability", "DOUBLE", "1 for a known member. Rows below 0.001 are left out."),
        Column("rank", "INTEGER", "1 for the user's likeliest community."),
        Column("basis", "VARCHAR", "`known`, `anchor`, `predicted`, or `segment` where no communities were given."),
    ],
    checks={"members_have_follows": "Some known member follows something, so that there is something to learn from."},
)
def user_communities(build: Build, grouping: Grouping, seed: int) -> Outcome:
    """Each user's communities, or discovered segments. A user about whom there is no evidence has no row."""
    if grouping.segments == 1:
        build.store(query("interests/one_segment"))
    else:
        from adtarget_dagster.interests.communities.assignment import place_users

        build.store(place_users(build.db, grouping, seed))
    users, placed, count, known, matched = build.fetch_one(query("interests/community_counts"))
    groups = counted(count, "community", "communities") if known else counted(count, "discovered segment")
    summary = f"{placed:,} of {users:,} users are placed in {groups}."
    detail = f"{matched:,} of {known:,} known members have an id that is in the follows."
    check = Check("members_have_follows", bool(matched or not known), detail)
    return Outcome(summary, {"communities": count, "users": placed, "no_verdict": users - placed}, [check])


@table(
    when=lambda s: s.interests,
    inputs=[*FOLLOWS_INPUTS, "user_communities", "taxonomy"],
    settings=lambda s: (section(s).anchors, section(s).mining),
    columns=[
        COMMUNITY,
        LEVEL,
        Column("interests", "VARCHAR[]", "A frequent interest, or a distinctive combination of them."),
        Column("members", "BIGINT", "The members who have them all."),
        Column("support", "DOUBLE", "Their share of the community."),
        Column("population_support", "DOUBLE", "The share of all users who have them all."),
        Column("lift", "DOUBLE", "support / population_support."),
        Column(
            "p_value", "DOUBLE", "Fisher's test, corrected for every possible itemset. NULL for discovered segments."
        ),
        Column("distinctive", "BOOLEAN", "Whether lift is at least 1.2 and the test passes at 5%."),
        Column("private", "BOOLEAN", "Whether an interest is sensitive or may be a person. The report omits those."),
    ],
    headline=True,
)
def community_itemsets(build: Build, anchors: dict[str, list[str]], mining: Mining) -> Outcome:
    """The population study: what sets each community apart, at each level. Predicted members are left out."""
    from adtarget_dagster.interests.communities.findings import population_study

    itemsets, summary, plots = population_study(build.db, anchors, mining)
    build.store(itemsets)
    return Outcome(summary, {"distinctive_itemsets": int(itemsets["distinctive"].sum())}, plots=plots)


@table(
    when=lambda s: s.interests and (s.interests.communities or s.interests.anchors),
    inputs=FOLLOWS_INPUTS,
    settings=lambda s: (section(s).only(Grouping), s.seed),
    columns=[
        Column("method", "VARCHAR", "`default`, `itemsets` (the paper's) or `logistic_regression` on the follows."),
        Column("members", "BIGINT", "The users tested."),
        Column("macro_f1", "DOUBLE", "The mean of the communities' F1."),
        Column("accuracy", "DOUBLE", "The share of verdicts that are right."),
        Column("calibration_error", "DOUBLE", "The mean gap between verdicts' probability and accuracy, in 10 bins."),
    ],
)
def community_quality(build: Build, grouping: Grouping, seed: int) -> Outcome:
    """Cross-validated quality of the community classifiers, on the known members."""
    from adtarget_dagster.interests.communities.quality import classifier_quality

    quality = classifier_quality(build.db, grouping, seed)
    if not build.store(quality):
        return Outcome("The classifiers cannot be tested, because too few known members follow anything.")
    f1 = quality.set_index("method")["macro_f1"]
    summary = (
        "Known members are recognised with a macro-F1 of {default:.2f}, against {itemsets:.2f} by the paper's "
        "itemsets and {logistic_regression:.2f} by logistic regression."
    ).format(**f1)
    return Outcome(summary, {f"{method}_f1": round(value, 4) for method, value in f1.items()})
