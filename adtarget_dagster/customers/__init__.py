"""Who will buy next, how much, and what: forecasts and audiences from orders."""

HALF_LIVES = {"short": 0.5, "medium": 2.0, "long": 8.0}
"""How fast old purchases fade. They are in horizons, so that one design serves weekly and yearly buyers."""

RANKER_INPUTS = ("customers", "baskets", "items", "purchases", "item_model", "campaign_items", "order_lines")
"""The tables that `ranking.Ranker` reads."""
