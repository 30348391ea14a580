"""Who will buy next, how much, and what: forecasts and audiences from orders."""
