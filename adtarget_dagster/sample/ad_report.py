"""The sample's ad report, as Meta exports one."""

import pandas as pd
from numpy.random import Generator

CONTROL = "Classic"
WINNER = "Free delivery"
LOSER = "Last chance"
CLICK_RATES = {CONTROL: 0.020, "Fresh look": 0.020, WINNER: 0.029, LOSER: 0.013}


def draw_ad_report(rng: Generator) -> pd.DataFrame:
    """Report a week of four ad texts: one beats the control, one trails it and one equals it."""
    days = pd.date_range("2026-02-20", periods=7).strftime("%Y-%m-%d")
    rows = pd.MultiIndex.from_product([days, list(CLICK_RATES)], names=["day", "ad"]).to_frame(False)
    impressions = rng.integers(5000, 7000, len(rows))
    results = rng.binomial(impressions, rows.ad.map(CLICK_RATES))
    spend = (impressions * rng.normal(0.008, 0.0002, len(rows))).round(2)
    return pd.DataFrame(
        {
            "Reporting starts": rows.day,
            "Reporting ends": rows.day,
            "Ad name": rows.ad,
            "Results": results,
            "Result indicator": "actions:link_click",
            "Reach": (impressions * 0.8).astype(int),
            "Impressions": impressions,
            "Cost per results": (spend / results).round(4),
            "Amount spent (USD)": spend,
        }
    )
