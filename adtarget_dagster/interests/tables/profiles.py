"""What are they into? Follows, the taxonomy above them, and interest profiles."""

from adtarget_dagster.build import Build, Check, Column, Outcome, table
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, SetAside
from adtarget_dagster.interests.tables.shared import (
    GROUP,
    INTEREST,
    ITEM,
    ITEM_ALIASES,
    ITEM_FIELD,
    LEVEL,
    SENSITIVE,
    USER,
    USER_FIELD,
    frame,
    reads,
    row,
)
from adtarget_dagster.warehouse.sql import query


@table(**GROUP, settings=reads("follows"), columns=[USER, ITEM._replace(description="NULL if they follow nothing.")])
def follows(build: Build) -> Outcome:
    """Who follows what, with repeats removed."""
    section = build.settings.interests
    fields = [USER_FIELD, Field("item", blank_ok=True, aliases=ITEM_ALIASES, person=True)]
    build.read(section.follows, fields, into="follows_read", section=section)
    build.store(query("interests/follows"))
    count, users, items = row(build, "select count(item), count(distinct user_id), count(distinct item) from stored")
    if not count:
        raise UserError(f"{section.follows} holds no follows. It needs rows of user_id and item.")
    figures = {"follows": count, "users": users, "items": items}
    return Outcome(f"{users:,} users have {count:,} follows of {items:,} items.", figures)


@table(
    **GROUP,
    inputs=["follows"],
    settings=reads("categories", "taxonomy"),
    columns=[ITEM, Column("category", "VARCHAR", "As the file spells it.")],
    internal=True,
)
def item_categories(build: Build) -> Outcome:
    """Each item's categories. Without a categories file, an item that the taxonomy names is its own category."""
    from adtarget_dagster.interests.taxonomy_files import read_taxonomy

    section = build.settings.interests
    if section.categories:
        fields = [ITEM_FIELD, Field("category", blank_ok=True, aliases=("category_id", "topic", "tag", "path"))]
        build.read(section.categories, fields, into="categories_read", section=section)
        rows = build.store("select distinct item, category from categories_read where category not null order by all")
    else:
        named = read_taxonomy(section.taxonomy, build.read_options(section), []) if section.taxonomy else ()
        items = frame(build, "select distinct item, item as category from follows where item not null order by all")
        rows = build.store(items[[item in named for item in items["item"]]])
    return Outcome(f"There are {rows:,} links from items to categories.", {"links": rows})


@table(
    **GROUP,
    inputs=["item_categories"],
    settings=reads("taxonomy"),
    columns=[
        Column("category", "VARCHAR", "Its name, or its path where the name is not enough."),
        Column("parents", "VARCHAR[]", "The categories one step up."),
        Column("pruned_parents", "VARCHAR[]", "Parents that were dropped because they made a cycle."),
        Column("labels", "VARCHAR[]", "What the categories file calls it."),
        SENSITIVE,
    ],
    checks={"categories_in_taxonomy": "The taxonomy has every category that an item is in."},
)
def taxonomy(build: Build) -> Outcome:
    """Every category and its parents, with cycles and self-parents pruned."""
    from adtarget_dagster.interests.taxonomy import Taxonomy
    from adtarget_dagster.interests.taxonomy_files import read_taxonomy

    section, found, unreadable = build.settings.interests, Taxonomy(), list[SetAside]()
    if section.taxonomy:
        found = read_taxonomy(section.taxonomy, build.read_options(section), unreadable)
        build.set_aside(build.project.name_of(section.taxonomy), unreadable)
    labels = frame(build, "select distinct category from item_categories")["category"]
    strays = found.place(labels, section.categories or section.follows) * bool(section.taxonomy)
    categories = build.store(rows := found.table())
    pruned = int(rows["pruned_parents"].map(len).sum())
    selves = sum(category in parents for category, parents in rows[["category", "pruned_parents"]].to_numpy())
    summary = f"There are {categories:,} categories."
    if pruned:
        summary += f" Pruned links: {selves:,} from a category to itself, and {pruned - selves:,} in cycles."
    detail = f"{strays:,} of the items' {len(labels):,} categories are not in the taxonomy, and were added to it."
    figures = {"categories": categories, "self_parents": selves, "cycle_links": pruned - selves}
    return Outcome(summary, figures, [Check("categories_in_taxonomy", not strays, detail, blocking=False)])


@table(
    **GROUP,
    inputs=["follows", "item_categories", "taxonomy"],
    settings=lambda s: (reads("authorities", "min_followers", "levels")(s), bool(s.interests.categories)),
    columns=[ITEM, LEVEL, INTEREST, SENSITIVE],
    checks={"items_have_categories": "If categories are given, some followed item has one."},
)
def item_interests(build: Build) -> Outcome:
    """The authoritative items, and what each stands for at every level."""
    section = build.settings.interests
    if section.authorities:
        build.read(section.authorities, [ITEM_FIELD], into="authorities_read", section=section)
    limits = {"min_followers": section.min_followers, "levels": section.levels}
    if not build.store(query("interests/item_interests", listed=bool(section.authorities), **limits)):
        raise UserError("No followed item is authoritative. Lower min_followers, or check the authorities file.")
    counts = "count(distinct item), count(distinct item) filter (level = 1), max(level)"
    items, placed, top = row(build, f"select {counts} from stored")
    summary = f"{items:,} items count as interests, and {placed:,} of them have categories, up to level {top}."
    check = Check("items_have_categories", bool(placed or not section.categories), summary, blocking=False)
    return Outcome(summary, {"items": items, "items_with_categories": placed, "levels": top}, [check])


@table(
    **GROUP,
    inputs=["follows", "item_interests"],
    columns=[
        USER,
        LEVEL,
        INTEREST,
        Column("weight", "DOUBLE", "The share of the user's authoritative items that fall under it."),
        SENSITIVE,
    ],
)
def interest_profiles(build: Build) -> Outcome:
    """Each user's interests, from the items that they follow up through the taxonomy."""
    build.store(query("interests/interest_profiles"))
    users, top = row(build, "select count(distinct user_id), max(level) from stored")
    reach = f"from items up to level {top} of their categories" if top else "of items only"
    return Outcome(f"{users:,} users have interest profiles, {reach}.", {"users": users})
