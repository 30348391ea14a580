"""What are they into? Follows, the taxonomy above them, and interest profiles."""

from pathlib import Path

from adtarget_dagster.build import Build, Check, Column, Outcome, required, table
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import SetAside
from adtarget_dagster.interests import fields
from adtarget_dagster.interests.tables.shared import LEVEL, USER, section
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.base import FileSection
from adtarget_dagster.warehouse.sql import query

ITEM = Column("item", "VARCHAR", "An account, page or product.")
INTEREST = Column("interest", "VARCHAR", "An item or a category.")
SENSITIVE = Column("sensitive", "BOOLEAN", "Whether the taxonomy flags it, or any ancestor, as sensitive (IAB's SCD).")

_BOUGHT = [
    Column("times", "INTEGER", "The days on which they bought it."),
    Column("days_ago", "INTEGER", "How long before `as_of` they last did."),
    Column("weight", "DOUBLE", "Those days, each counting half after four horizons."),
]
_NO_ITEMS = "The orders name no items, so they give no interests. Give interests.follows, or remove [interests]."


@table(
    when=lambda s: s.interests and not s.interests.follows,
    inputs=["customers", "customer_windows", "items", "purchases"],
    settings=lambda s: (required(s.orders).horizon_days,),
    columns=[USER, ITEM, *_BOUGHT, Column("category", "VARCHAR")],
    internal=True,
)
def bought_items(build: Build, horizon: int) -> Outcome:
    """The items that each customer still buys, which stand in for follows."""
    rows = build.store(query("interests/bought_items", half_life=4 * horizon))
    return Outcome(f"There are {rows:,} pairs of a customer and an item.")


@table(
    when=lambda s: s.interests,
    inputs=["bought_items"],
    settings=lambda s: (section(s).follows, section(s).format),
    columns=lambda s: [
        USER,
        ITEM._replace(description="NULL if they follow nothing."),
        *([] if section(s).follows else _BOUGHT),
    ],
)
def follows(build: Build, file: Path | None, file_format: FileSection) -> Outcome:
    """Who follows what, with repeats removed. Without a file of follows, who buys what."""
    if file:
        build.read(file, fields.FOLLOWS, into="follows_read", section=file_format)
    build.store(query("interests/follows") if file else "from bought_items")
    count, users, items = build.fetch_one(
        "select count(item), count(distinct user_id), count(distinct item) from stored"
    )
    if not count:
        raise UserError(f"{file} holds no follows. It needs rows of user_id and item." if file else _NO_ITEMS)
    figures = {"follows": count, "users": users, "items": items}
    return Outcome(
        f"{users:,} users have {count:,} {'follows of' if file else 'interests in'} {items:,} items.", figures
    )


@table(
    when=lambda s: s.interests,
    inputs=["follows", "bought_items"],
    settings=lambda s: (section(s).categories, section(s).taxonomy, section(s).format),
    columns=[ITEM, Column("category", "VARCHAR", "As the file spells it.")],
    internal=True,
)
def item_categories(build: Build, categories: Path | None, taxonomy: Path | None, file_format: FileSection) -> Outcome:
    """Each item's categories. With no such file, they are those of the orders, or the taxonomy's name for the item."""
    if categories:
        build.read(categories, fields.CATEGORIES, into="categories_read", section=file_format)
        rows = build.store("select distinct item, category from categories_read where category not null order by all")
    elif build.has("bought_items"):
        rows = build.store("select distinct item, category from bought_items where category not null order by all")
    elif taxonomy:
        from adtarget_dagster.interests.taxonomy_files import read_taxonomy

        named = read_taxonomy(taxonomy, build.read_options(file_format), [])
        items = build.db.execute("select distinct item from follows where item not null order by item").fetchall()
        rows = build.store_rows((item, item) for (item,) in items if item in named)
    else:
        rows = build.store_rows([])
    return Outcome(f"There are {rows:,} links from items to categories.", {"links": rows})


@table(
    when=lambda s: s.interests,
    inputs=["item_categories"],
    settings=lambda s: (section(s).taxonomy, section(s).format),
    columns=[
        Column("category", "VARCHAR", "Its name, or its path where the name is not enough."),
        Column("parents", "VARCHAR[]", "The categories one step up."),
        Column("pruned_parents", "VARCHAR[]", "Parents that were dropped because they made a cycle."),
        Column("labels", "VARCHAR[]", "What the categories file calls it."),
        SENSITIVE,
    ],
    checks={"categories_in_taxonomy": "The taxonomy has every category that an item is in."},
)
def taxonomy(build: Build, file: Path | None, file_format: FileSection) -> Outcome:
    """Every category and its parents, with cycles and self-parents pruned."""
    from adtarget_dagster.interests.taxonomy_files import Taxonomy, read_taxonomy

    found, unreadable = Taxonomy(), list[SetAside]()
    if file:
        found = read_taxonomy(file, build.read_options(file_format), unreadable)
        build.set_aside(build.project.name_of(file), unreadable)
    labels = [label for (label,) in build.db.execute("select distinct category from item_categories").fetchall()]
    added = found.place(labels)
    categories = build.store_rows(found.rows())
    pruned, selves = len(found.pruned), sum(parent == child for parent, child in found.pruned)
    summary = f"There are {categories:,} categories."
    if pruned:
        summary += f" Pruned links: {selves:,} from a category to itself, and {pruned - selves:,} in cycles."
    if found.overruled:
        summary += f" In {counted(len(found.overruled), 'row')} the tiers and the parent id disagree; the tiers won."
    detail = f"{added:,} of the items' {len(labels):,} categories are not in the taxonomy, and were added to it."
    figures = {"categories": categories, "self_parents": selves, "cycle_links": pruned - selves}
    return Outcome(summary, figures, [Check("categories_in_taxonomy", not (file and added), detail)])


@table(
    when=lambda s: s.interests,
    inputs=["follows", "item_categories", "taxonomy"],
    settings=lambda s: (
        section(s).authorities,
        section(s).format,
        section(s).min_followers,
        section(s).levels,
        bool(section(s).categories),
    ),
    columns=[
        ITEM,
        LEVEL,
        INTEREST,
        SENSITIVE,
        Column("personal", "BOOLEAN", "Whether it may be a person's account. No name, plot or report shows those."),
    ],
    checks={"items_have_categories": "If categories are given, some followed item has one."},
)
def item_interests(
    build: Build,
    authorities: Path | None,
    file_format: FileSection,
    min_followers: int,
    levels: int,
    has_categories: bool,
) -> Outcome:
    """The authoritative items, and what each stands for at every level."""
    if authorities:
        build.read(authorities, [fields.ITEM], into="authorities_read", section=file_format)
    limits = {"min_followers": min_followers, "levels": levels}
    limits["may_be_people"] = not (authorities or _are_purchases(build))
    if not build.store(query("interests/item_interests", listed=bool(authorities), **limits)):
        raise UserError("No followed item is authoritative. Lower min_followers, or check the authorities file.")
    counts = "count(distinct item), count(distinct item) filter (level = 1), max(level)"
    items, placed, top = build.fetch_one(f"select {counts} from stored")
    summary = f"{items:,} items count as interests, and {placed:,} of them have categories, up to level {top}."
    check = Check("items_have_categories", bool(placed or not has_categories), summary)
    return Outcome(summary, {"items": items, "items_with_categories": placed, "levels": top}, [check])


@table(
    when=lambda s: s.interests,
    inputs=["follows", "item_interests"],
    columns=[
        USER,
        LEVEL,
        INTEREST,
        Column("weight", "DOUBLE", "The share of the user's authoritative items, or recent purchases, under it."),
        SENSITIVE,
    ],
)
def interest_profiles(build: Build) -> Outcome:
    """Each user's interests, from the items that they follow up through the taxonomy."""
    build.store(query("interests/interest_profiles", is_weighted=_are_purchases(build)))
    users, top = build.fetch_one("select count(distinct user_id), max(level) from stored")
    reach = f"from items up to level {top} of their categories" if top else "of items only"
    return Outcome(f"{users:,} users have interest profiles, {reach}.", {"users": users})


def _are_purchases(build: Build) -> bool:
    """Do the orders stand in for follows?"""
    return "weight" in build.db.table("follows").columns
