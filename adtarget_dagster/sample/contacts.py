"""The sample's customer records. Addresses and numbers are from ranges reserved for fiction."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from adtarget_dagster.audiences.holdout import is_held_out
from adtarget_dagster.sample import market

# Each area code has only a hundred fictional numbers, 555-0100 to 555-0199.
AREA_CODES = (
    *(202, 206, 212, 213, 214, 215, 216, 303, 305, 312, 313, 314, 404, 412, 415),
    *(503, 504, 512, 602, 612, 615, 617, 619, 702, 713, 718, 720, 773, 801, 919),
)
PHONE_STYLES = ("({}) 555-01{:02}", "+1 {} 555 01{:02}", "{}-555-01{:02}")
OPT_OUTS = 120
HOLDOUT = 0.2
CONVERSION_RATES = {"shown": 0.45, "held_out": 0.10, "uninterested": 0.01}


def draw_contacts(rng: Generator, people: pd.DataFrame) -> pd.DataFrame:
    """List most people's details, with the gaps that a customer database has."""
    count = len(people)
    first, last = rng.choice(market.FIRST_NAMES, count), rng.choice(market.LAST_NAMES, count)
    styles = rng.choice(PHONE_STYLES, count)
    phones = pd.Series([styles[n].format(AREA_CODES[n // 100], n % 100) for n in range(count)])
    contacts = pd.DataFrame(
        {
            "user_id": people.user_id,
            "email": [f"{first[n]}.{last[n]}{n}@example.com" for n in range(count)],
            "phone": phones.where(rng.random(count) < 0.7, ""),
            "age": people.age.astype(str).where((people.age < 18) | (rng.random(count) < 0.95), ""),
            "gender": people.gender,
            "country": "US",
            "consent": rng.choice(["yes", "no", ""], count, p=[0.92, 0.05, 0.03]),
        }
    )
    return contacts[rng.random(count) < 0.96]


def draw_opt_outs(rng: Generator, contacts: pd.DataFrame) -> tuple[pd.DataFrame, frozenset[str]]:
    """Have people opt out by one detail each, typed their own way. Also return who they are."""
    leaving = contacts[contacts.phone != ""].sample(OPT_OUTS, random_state=rng)
    way = np.arange(OPT_OUTS) % 3
    opt_outs = pd.DataFrame(
        {
            "user_id": leaving.user_id.where(way == 0, ""),
            "email": leaving.email.str.title().where(way == 1, ""),
            "phone": leaving.phone.str.replace(r"\D", "", regex=True).str[-10:].where(way == 2, ""),
        }
    )
    return opt_outs, frozenset(leaving.user_id)


def draw_conversions(rng: Generator, people: pd.DataFrame) -> pd.DataFrame:
    """List who bought. A campaign's ads move its topic's fans, unless they were held out."""
    bought = []
    for campaign, topic in market.CAMPAIGNS.items():
        held_out = [is_held_out(user, campaign, HOLDOUT) for user in people.user_id]
        of_fans = np.where(held_out, CONVERSION_RATES["held_out"], CONVERSION_RATES["shown"])
        chance = np.where(people.topic == topic, of_fans, CONVERSION_RATES["uninterested"])
        buyers = people.user_id[rng.random(len(people)) < chance]
        bought.append(pd.DataFrame({"user_id": buyers, "campaign": campaign}))
    return pd.concat(bought, ignore_index=True)
