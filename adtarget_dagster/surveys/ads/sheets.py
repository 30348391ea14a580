"""The ads as sheets: one to read, one for Google Ads Editor and one for Meta's Ads Manager. All import paused."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from adtarget_dagster.surveys.ads.wording import MOST_DESCRIPTIONS, MOST_HEADLINES
from adtarget_dagster.warehouse.sheets import write_sheet

Ad = Mapping[str, Any]  # a row of ad_variants

LEAST_HEADLINES, LEAST_DESCRIPTIONS = 3, 2
UNNAMED_CAMPAIGN = "adtarget"

_OVERVIEW = (
    *("Campaign", "Ad name", "Headline", "Body", "Audience", "Share", "Basis", "Rule", "Meta targeting", "Segment"),
    "Written by",
)
_GOOGLE = (
    *("Campaign", "Ad group", "Ad type", "Labels", "Status", "Final URL", "Headline 1 position"),
    *(f"Headline {n + 1}" for n in range(MOST_HEADLINES)),
    *(f"Description {n + 1}" for n in range(MOST_DESCRIPTIONS)),
)
_META = (
    *("Campaign ID", "Campaign Name", "Campaign Status", "Campaign Objective", "Buying Type", "Special Ad Categories"),
    *("Ad Set ID", "Ad Set Name", "Ad Set Run Status", "Ad Set Daily Budget", "Countries", "Gender", "Age Min"),
    *("Age Max", "Custom Audiences", "Excluded Custom Audiences", "Optimization Goal", "Billing Event"),
    *("Ad ID", "Ad Name", "Ad Status", "Title", "Body", "Link", "Link Object ID", "Image File Name", "Call to Action"),
)


def write_sheets(folder: Path, ads: Sequence[Ad]) -> list[Path]:
    sheets = {
        folder / "ad_variants.csv": (_OVERVIEW, map(_overview, ads)),
        folder / "ads_google.csv": (_GOOGLE, map(_google, filter(suits_google, ads))),
        folder / "ads_meta.csv": (_META, map(_meta, ads)),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for path, (header, rows) in sheets.items():
        write_sheet(path, header, ([row.get(name) for name in header] for row in rows))
    return list(sheets)


def suits_google(ad: Ad) -> bool:
    return len(ad["headlines"]) >= LEAST_HEADLINES and len(ad["descriptions"]) >= LEAST_DESCRIPTIONS


def _overview(ad: Ad) -> dict[str, object]:
    basis = "best seller" if ad["customer_segment"] else "reliable rule" if ad["reliable"] else "guess to test"
    cells = (
        *(ad[name] for name in ("campaign", "variant", "headline", "body", "audience")),
        *(f"{ad['share']:.0%}", basis),
        *(ad[name] for name in ("rule", "meta_targeting", "segment", "written_by")),
    )
    return dict(zip(_OVERVIEW, cells, strict=True))


def _google(ad: Ad) -> dict[str, object]:
    """Search ads have no name. A report shows the first headline, which is pinned, and the label."""
    return {
        "Campaign": ad["campaign"] or UNNAMED_CAMPAIGN,
        "Ad group": ad["segment"],
        "Ad type": "Responsive search ad",
        "Labels": ad["variant"],
        "Status": "Paused",
        "Final URL": ad["link"],
        "Headline 1 position": 1,
        **{f"Headline {n}": text for n, text in enumerate(ad["headlines"], 1)},
        **{f"Description {n}": text for n, text in enumerate(ad["descriptions"], 1)},
    }


def _meta(ad: Ad) -> dict[str, object]:
    """Ads for the same people share an ad set, within which they can be compared."""
    targeting = json.loads(ad["meta_targeting"])
    return {
        "Campaign Name": ad["campaign"] or UNNAMED_CAMPAIGN,
        **dict.fromkeys(("Campaign Status", "Ad Set Run Status", "Ad Status"), "PAUSED"),
        "Campaign Objective": "Traffic",
        "Buying Type": "AUCTION",
        "Ad Set Name": ad["audience"],
        "Countries": ", ".join(targeting.get("geo_locations", {}).get("countries", [])),
        "Gender": {"female": "Women", "male": "Men"}.get(ad["gender"]),
        "Age Min": targeting["age_min"],
        "Age Max": targeting["age_max"],
        "Optimization Goal": "LINK_CLICKS",
        "Billing Event": "IMPRESSIONS",
        "Ad Name": ad["variant"],
        "Title": ad["headline"],
        "Body": ad["body"],
        "Link": ad["link"],
        "Call to Action": "LEARN_MORE",
    }
