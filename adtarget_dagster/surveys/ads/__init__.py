"""Ad copy and audiences from a survey's rules. Start at `variants.ad_variants`."""

from typing import NamedTuple


class Advertiser(NamedTuple):
    """What ads need to know of a campaign."""

    campaign: str | None = None
    product: str | None = None
    allow_sensitive: bool = False
