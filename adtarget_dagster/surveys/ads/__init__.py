"""Ads that join what a segment cares about to the advertiser's own words. Start at `variants.write_ads`."""

from pathlib import Path
from typing import NamedTuple

from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.settings.surveys import Offering


class Advertiser(NamedTuple):
    """What ads need to know of a campaign."""

    campaign: str | None = None
    product: str | None = None
    brief: str | Path | None = None
    claims: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    site: str | None = None
    link: str | None = None
    allow_sensitive: bool = False
    needs_ads: bool = False  # even with no brief: it has a product's name or templates, or is drawn from a variant


def advertisers(settings: Settings) -> list[Advertiser]:
    """One for each campaign, or one without a name if there is none."""
    shared = settings.survey or Offering()
    needs_ads = bool(shared.product or (settings.survey and (settings.survey.headlines or settings.survey.bodies)))
    unnamed = Advertiser(
        None, shared.product, shared.about, tuple(shared.claims), link=shared.link, needs_ads=needs_ads
    )
    return [_of(campaign, unnamed) for campaign in settings.campaigns] or [unnamed]


def _of(campaign: Campaign, shared: Advertiser) -> Advertiser:
    if campaign.product and shared.product not in (None, campaign.product):
        shared = Advertiser()  # what holds for one product may not for another
    return Advertiser(
        campaign=campaign.name,
        product=campaign.product or shared.product,
        brief=campaign.about or campaign.text or campaign.file or shared.brief,
        claims=tuple(campaign.claims) if "claims" in campaign.model_fields_set else shared.claims,
        items=tuple(campaign.items or ()),
        site=campaign.url,
        link=campaign.link or campaign.url or shared.link,
        allow_sensitive=campaign.allow_sensitive,
        needs_ads=bool(campaign.product or campaign.variant or shared.needs_ads),
    )
