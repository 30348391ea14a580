"""The sample's survey, as Google Forms exports one."""

import numpy as np
import pandas as pd
from numpy.random import Generator

RESPONDENTS = 800
AGE = "What is your age?"
GENDER = "What is your gender?"
PRIORITIES = "What matters most when you buy?"
OFFER = "Which offer would tempt you?"
CHANNEL = "Where do you discover new brands?"
PASTIMES = "Which of these do you enjoy?"
WEEKDAY = "When do you usually shop?"  # independent of everything: a rule on it is a false finding

# (question, answer) makes (question, answer) likely. Two more pastimes lean less strongly.
PLANTED_RULES = (
    ((AGE, "25-34"), (OFFER, "Free delivery")),
    ((GENDER, "Female"), (PRIORITIES, "Sustainable packaging")),
    ((GENDER, "Male"), (PASTIMES, "Bikepacking")),
    ((AGE, "35-44"), (PASTIMES, "Espresso")),
    ((PRIORITIES, "Expert reviews"), (CHANNEL, "YouTube")),
)


def draw_responses(rng: Generator, people: pd.DataFrame) -> pd.DataFrame:
    """Have some of the adults answer, anonymously."""
    asked = people[people.age >= 18].sample(RESPONDENTS, random_state=rng)

    def sometimes(chance: float | np.ndarray) -> np.ndarray:
        return np.asarray(rng.random(RESPONDENTS) < chance)

    def leaning(who: np.ndarray, answer: str, *others: str) -> np.ndarray:
        chosen = sometimes(np.where(who, 0.82, 0.22))
        return np.where(chosen, answer, rng.choice(others, RESPONDENTS))

    ticks = pd.DataFrame(
        {
            "Low price": sometimes(0.45),
            "Sustainable packaging": sometimes(np.where(asked.gender == "female", 0.78, 0.22)),
            "Expert reviews": sometimes(0.35),
            "Made locally": sometimes(0.3),
        }
    )
    seconds = np.sort(rng.integers(7 * 86_400, size=RESPONDENTS))
    times = pd.Timestamp("2026-02-09") + pd.to_timedelta(seconds, unit="s")
    young = (asked.age_group == "25-34").to_numpy()
    careful = ticks["Expert reviews"].to_numpy()
    [later] = rng.spawn(1)
    liking = {
        "Espresso": np.where(asked.age_group == "35-44", 0.8, 0.25),
        "Pour-over": np.where(asked.age_group == "18-24", 0.55, 0.2),
        "Bikepacking": np.where(asked.gender == "male", 0.7, 0.2),
        "Skincare": np.where(asked.gender == "female", 0.45, 0.2),
    }
    pastimes = pd.DataFrame({name: later.random(RESPONDENTS) < chance for name, chance in liking.items()})
    return pd.DataFrame(
        {
            "Timestamp": times.strftime("%Y/%m/%d %I:%M:%S %p GMT"),
            AGE: asked.age_group.to_numpy(),
            GENDER: asked.gender.str.title().to_numpy(),
            PRIORITIES: [";".join(ticks.columns[row]) for row in ticks.to_numpy()],
            PASTIMES: [";".join(pastimes.columns[row]) for row in pastimes.to_numpy()],
            OFFER: leaning(young, "Free delivery", "A free sample", "Loyalty points", "10% off"),
            CHANNEL: leaning(careful, "YouTube", "Instagram", "Friends", "Podcasts"),
            WEEKDAY: rng.choice(["Weekdays", "Weekends", "Whenever"], RESPONDENTS),
        }
    )
