"""A generated shop. Even customers mostly buy coffee, odd ones tea, each at their own pace."""

import numpy as np
import pandas as pd

AS_OF = pd.Timestamp("2026-03-01")
SETTINGS = '[orders]\nlines = "orders.csv"\nas_of = 2026-03-01\n[audience]\ncontacts = "contacts.csv"\n'
GOODS = {
    "Espresso beans - 250 g": "Drinks > Coffee",
    "Filter coffee": "Drinks > Coffee",
    "Grinder": "Gear",
    "Green tea": "Drinks > Tea",
    "Black tea": "Drinks > Tea",
    "Teapot": "Gear",
    "Diabetes test strips": "Pharmacy",
}


def likes_coffee(user_ids):
    return user_ids.str[1:].astype(int) % 2 == 0


def draw_orders(customers=600, days=200, seed=0):
    rng = np.random.default_rng(seed)
    user = np.repeat(np.arange(customers), 1 + rng.poisson(days * rng.gamma(0.8, 1 / 25, customers)))
    leaning = (user % 2 == 1) ^ (rng.random(len(user)) < 0.05)
    good = np.where(rng.random(len(user)) < 0.03, 6, 3 * leaning + rng.choice(3, len(user), p=[0.5, 0.35, 0.15]))
    item = pd.Series(np.array(list(GOODS))[good])
    time = AS_OF - pd.to_timedelta(rng.integers(1, days * 1440, len(user)), unit="min")
    columns = {"user_id": [f"c{each:04}" for each in user], "time": time, "item": item, "category": item.map(GOODS)}
    return pd.DataFrame(columns | {"amount": 10.0 + good, "currency": "USD"})


def open_shop(project):
    number = pd.Series(range(610))
    contacts = {
        "user_id": number.map("c{:04}".format),
        "email": number.map("p{}@example.com".format),
        "first_name": "Ann",
        "country": np.where(number % 3, "US", "Germany"),
        "points": number,
        "segment": "retail",
        "religion": "none",
        "tags": np.select([number % 4 == 0, number % 4 == 1], ["vip, diabetic", "vip"], "new"),
        "circle": np.array(["Catholic", "Muslim", "Other"])[number % 3],
        "consent": np.where(number % 50, "yes", "no"),
    }
    project.write("orders.csv", draw_orders())
    project.write("contacts.csv", pd.DataFrame(contacts))
    project.configure(SETTINGS)
    return project


def audience(project, keys, more=""):
    """The members of a campaign `trial` with these keys."""
    project.configure(f'{SETTINGS}{more}\n[[campaigns]]\nname = "trial"\n{keys}\n')
    project.build("campaign_plans")
    return project.query("from audiences where campaign = 'trial' order by rank")


def plan_of(project):
    return project.query("from campaign_plans where campaign = 'trial'").iloc[0]
