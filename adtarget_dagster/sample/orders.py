"""The sample shop's orders, up to the day when its ads begin."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from adtarget_dagster.sample import market
from adtarget_dagster.sample.impressions import FIRST_DAY

DAYS = 300
CUSTOMER_SHARE = 0.7
GUEST_SHARE = 0.05  # of the orders, which then have an address and no id
CANCELLED_SHARE = 0.02


def draw_orders(rng: Generator, people: pd.DataFrame, contacts: pd.DataFrame) -> pd.DataFrame:
    """Have people order at their own pace until they drift away: mostly from their topic, and favourites again."""
    customers = people[rng.random(len(people)) < CUSTOMER_SHARE]
    first = rng.uniform(-100, DAYS, len(customers)).clip(0)
    length = np.minimum(rng.exponential(400, len(customers)), DAYS - first)
    repeats = rng.poisson(length * rng.gamma(1.2, 1 / 45, len(customers)))
    buyer = np.repeat(np.arange(len(customers)), repeats + 1)
    is_first = np.diff(buyer, prepend=-1) > 0
    day = first[buyer] + length[buyer] * rng.random(len(buyer)) * ~is_first
    day += 20 * rng.random(len(buyer)) * (day == 0)
    buyer, day = buyer[np.argsort(day)], np.sort(day)

    goods = pd.DataFrame(market.GOODS, columns=["topic", "category", "item", "price"])
    is_theirs = customers.topic.to_numpy()[:, None] == goods.topic.to_numpy()
    liking = rng.gamma(0.7, size=is_theirs.shape) * np.where(is_theirs, 25, 1) / np.sqrt(goods.price.to_numpy())
    order = np.repeat(np.arange(len(buyer)), 1 + rng.poisson(0.7, len(buyer)))
    chosen = (np.log(liking[buyer[order]]) + rng.gumbel(size=(len(order), len(goods)))).argmax(axis=1)

    ids = customers.user_id.iloc[buyer].reset_index(drop=True)
    emails = ids.map(contacts.set_index("user_id").email)
    orders = pd.DataFrame(
        {
            "order_id": 1001 + np.arange(len(buyer)),
            "user_id": ids.mask(emails.notna() & (rng.random(len(buyer)) < GUEST_SHARE)),
            "email": emails,
            "time": (pd.Timestamp(FIRST_DAY) + pd.to_timedelta(day - DAYS, unit="D")).floor("min"),
            "status": np.where(rng.random(len(buyer)) < CANCELLED_SHARE, "cancelled", "paid"),
            "currency": "USD",
        }
    )
    lines = pd.DataFrame({"order": order, "good": chosen}).value_counts(sort=False).sort_index()
    lines = lines.reset_index(name="quantity").join(orders, on="order").join(goods, on="good")
    return lines[[*orders.columns, "item", "category", "quantity", "price"]]
