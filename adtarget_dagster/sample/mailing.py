"""A mail test that was run elsewhere: the coupon works, mostly on the young, and the newsletter does nothing."""

import numpy as np
import pandas as pd
from numpy.random import Generator

PEOPLE, BASE_RATE = 20_000, 0.05
COUPON_LIFT = {"18-34": 0.07, "35-54": 0.02, "55+": 0.0}


def draw_mail_test(rng: Generator) -> pd.DataFrame:
    people = pd.DataFrame(
        {
            "user_id": [f"reader-{number:05}" for number in range(PEOPLE)],
            "arm": rng.choice(["No mail", "Coupon", "Newsletter"], PEOPLE),
            "age_group": rng.choice(list(COUPON_LIFT), PEOPLE),
            "signed_up_by": rng.choice(["shop", "web", "app"], PEOPLE),
        }
    )
    bought = rng.random(PEOPLE) < BASE_RATE + people.age_group.map(COUPON_LIFT) * (people.arm == "Coupon")
    return people.assign(converted=bought.astype(int), revenue=np.round(bought * rng.lognormal(3.5, 0.5, PEOPLE), 2))
