"""Who belongs together? Communities, and what sets each apart."""

from adtarget_dagster.build import Build, Check, Column, Outcome, table
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field
from adtarget_dagster.interests.tables.shared import (
    COMMUNITY,
    GROUP,
    LEVEL,
    MATRICES,
    USER,
    USER_FIELD,
    classifying,
    frame,
    reads,
    row,
    uses,
)
from adtarget_dagster.warehouse.sql import query


@table(
    **GROUP,
    inputs=["follows"],
    settings=reads("communities", "anchors"),
    columns=[USER, COMMUNITY, Column("basis", "VARCHAR", "`known` if listed, `anchor` if following an anchor.")],
)
def known_members(build: Build) -> Outcome:
    """The users who are listed in a community, or follow one of its anchor accounts."""
    section = build.settings.interests
    build.db.execute("create temp table members_read (user_id varchar, community varchar)")
    build.db.execute("create temp table anchors (community varchar, item varchar)")
    if section.communities:
        fields = [USER_FIELD, Field("community", blank_ok=True, aliases=("segment", "group", "label"))]
        build.read(section.communities, fields, into="members_read", section=section)
        build.db.execute("delete from members_read where community is null")
    for name, accounts in section.anchors.items():
        build.db.execute("insert into anchors select ?, unnest(?)", [name, accounts])
        followed = "select bool_or(item in (select item from follows)) from anchors where community = ?"
        is_erased = any(account in build.project.erased for account in accounts)
        if not build.db.execute(followed, [name]).fetchall()[0][0] and not is_erased:
            raise UserError(f"Nobody follows the anchors of '{name}'. Spell them as {section.follows} does.")
    if not build.store(query("interests/known_members")) and section.communities:
        raise UserError(f"{section.communities} lists no members. Remove it from adtarget.toml to discover segments.")
    users, communities = row(build, "select count(distinct user_id), count(distinct community) from stored")
    return Outcome(f"{users:,} users are known members of {communities:,} communities.", {"members": users})


@table(
    **GROUP,
    inputs=MATRICES,
    settings=classifying,
    columns=[
        USER,
        COMMUNITY,
        Column("probability", "DOUBLE", "1 for a known member. Rows below 0.001 are left out."),
        Column("rank", "INTEGER", "1 for the user's likeliest community."),
        Column("basis", "VARCHAR", "`known`, `anchor`, `predicted`, or `segment` where no communities were given."),
    ],
    checks={"members_have_follows": "Some known member follows something, so that there is something to learn from."},
)
def user_communities(build: Build) -> Outcome:
    """Each user's communities, or discovered segments. A user about whom there is no evidence has no row."""
    from adtarget_dagster.interests.communities.assignment import find_communities
    from adtarget_dagster.interests.follows import load

    data, known = load(build.db), frame(build, "from known_members")
    build.store(find_communities(data, known, build.settings.interests, build.settings.seed))
    placed, count = row(build, "select count(distinct user_id), count(distinct community) from stored")
    [matched] = row(build, "select count(*) from known_members semi join follows using (user_id)")
    groups = f"{count:,} discovered segments" if known.empty else f"{count:,} communities"
    summary = f"{placed:,} of {len(data.users):,} users are placed in {groups}."
    detail = f"{matched:,} of {len(known):,} known members have an id that is in the follows."
    check = Check("members_have_follows", bool(matched or known.empty), detail, blocking=False)
    return Outcome(summary, {"communities": count, "users": placed, "no_verdict": len(data.users) - placed}, [check])


@table(
    **GROUP,
    inputs=[*MATRICES, "user_communities", "taxonomy"],
    settings=uses("anchors", "mining"),
    columns=[
        COMMUNITY,
        LEVEL,
        Column("interests", "VARCHAR[]", "A frequent interest, or a distinctive combination of them."),
        Column("members", "BIGINT", "The members who have them all."),
        Column("support", "DOUBLE", "Their share of the community."),
        Column("population_support", "DOUBLE", "The share of all users who have them all."),
        Column("lift", "DOUBLE", "support / population_support."),
        Column("p_value", "DOUBLE", "Fisher's test, corrected for every itemset that could have been found."),
        Column("distinctive", "BOOLEAN", "Whether lift is at least 1.2 and p_value at most 0.05."),
    ],
    headline=True,
)
def community_itemsets(build: Build) -> Outcome:
    """The population study: what sets each community apart, at each level. Predicted members are left out."""
    from adtarget_dagster.interests.communities.assignment import without_anchors
    from adtarget_dagster.interests.communities.findings import describe
    from adtarget_dagster.interests.communities.study import study
    from adtarget_dagster.interests.follows import load

    section = build.settings.interests
    data = without_anchors(load(build.db), section)
    members = frame(build, "from user_communities where basis != 'predicted' and (basis != 'segment' or rank = 1)")
    build.store(itemsets := study(data, members, section.mining))
    summary, plots = describe(itemsets, members, data, frame(build, "select category, parents from taxonomy"))
    return Outcome(summary, {"distinctive_itemsets": int(itemsets["distinctive"].sum())}, plots=plots)


@table(
    group="interests",
    when=lambda s: s.interests and (s.interests.communities or s.interests.anchors),
    inputs=MATRICES,
    settings=classifying,
    columns=[
        Column("method", "VARCHAR", "`default`, `itemsets` (the paper's) or `logistic_regression` on the follows."),
        Column("members", "BIGINT", "The users tested."),
        Column("macro_f1", "DOUBLE", "The mean of the communities' F1."),
        Column("accuracy", "DOUBLE", "The share of verdicts that are right."),
        Column("calibration_error", "DOUBLE", "The mean gap between verdicts' probability and accuracy, in 10 bins."),
    ],
)
def community_quality(build: Build) -> Outcome:
    """Cross-validated quality of the community classifiers, on the known members."""
    from adtarget_dagster.interests.evaluation import cross_validate
    from adtarget_dagster.interests.follows import load

    known = frame(build, "from known_members")
    quality = cross_validate(load(build.db), known, build.settings.interests, build.settings.seed)
    if not build.store(quality):
        return Outcome("The classifiers cannot be tested, because too few known members follow anything.")
    f1 = quality.set_index("method")["macro_f1"]
    summary = (
        "Known members are recognised with a macro-F1 of {default:.2f}, against {itemsets:.2f} by the paper's "
        "itemsets and {logistic_regression:.2f} by logistic regression."
    ).format(**f1)
    return Outcome(summary, {f"{method}_f1": round(value, 4) for method, value in f1.items()})
