"""What the declarations of the interests tables share."""

from adtarget_dagster.build import Column
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import required
from adtarget_dagster.settings.interests import Interests

FOLLOWS_INPUTS = ["follows", "item_interests", "known_members"]  # what `Follows.load` reads
USER = Column("user_id", "VARCHAR", "The user.")
COMMUNITY = Column("community", "VARCHAR", "The community's or segment's name.")
LEVEL = Column("level", "INTEGER", "0 for items, 1 for their categories, 2 for those categories' parents, and so on.")


def section(settings: Settings) -> Interests:
    return required(settings.interests)
