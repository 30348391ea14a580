"""What the declarations of the interests tables share."""

import os
from typing import TYPE_CHECKING, Any

from adtarget_dagster.build import Build, Column
from adtarget_dagster.inputs.fields import Field
from adtarget_dagster.settings import Settings

if TYPE_CHECKING:
    from pandas import DataFrame

GROUP: dict[str, Any] = {"group": "interests", "when": lambda s: s.interests}
MAX_THREADS = 8  # each holds a batch in memory, and more would mostly wait for the interpreter
MATRICES = ["follows", "item_interests", "known_members"]  # what `interests.follows.load` reads

USER_FIELD = Field("user_id", aliases=("user", "follower"), person=True)
# An item may be a user's account, and must then go when the user is erased.
ITEM_ALIASES = ("item_id", "account", "followed", "followee")
ITEM_FIELD = Field("item", aliases=ITEM_ALIASES, person=True)

USER = Column("user_id", "VARCHAR", "The user.")
ITEM = Column("item", "VARCHAR", "An account, page or product.")
COMMUNITY = Column("community", "VARCHAR", "The community's or segment's name.")
LEVEL = Column("level", "INTEGER", "0 for items, 1 for their categories, 2 for those categories' parents, and so on.")
INTEREST = Column("interest", "VARCHAR", "An item or a category.")
SENSITIVE = Column("sensitive", "BOOLEAN", "Whether the taxonomy flags it, or any ancestor, as sensitive (IAB's SCD).")


def uses(*names: str) -> Any:
    """A table's `settings`: these keys of [interests]."""
    return lambda s: [getattr(s.interests, name) for name in names]


def reads(*names: str) -> Any:
    """The same, for a table that reads files."""
    return uses(*names, "columns", "encoding")


def classifying(settings: Settings) -> object:
    """All that decides who is in which community."""
    return settings.seed, uses("anchors", "exhaustive", "segments", "classifier", "mining")(settings)


def frame(build: Build, sql: str) -> "DataFrame":
    return build.db.sql(sql).to_arrow_table().to_pandas()


def threads(build: Build) -> int:
    return build.settings.compute.threads or min(os.cpu_count() or 1, MAX_THREADS)


def row(build: Build, sql: str) -> tuple[Any, ...]:
    return build.db.execute(sql).fetchall()[0]
