"""Whom a rule's age and gender point to. Never a minor."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from adtarget_dagster.errors import UserError
from adtarget_dagster.language.countries import country_code
from adtarget_dagster.language.demographics import ADULT, OLDEST, Gender, ages_of, gender_of
from adtarget_dagster.surveys.responses import Responses, SurveyItem

META_GENDERS = {"male": 1, "female": 2}
META_OLDEST = 65  # stands for 65 and over


@dataclass(frozen=True)
class Demographic:
    gender: Gender | None = None
    age_min: int = ADULT
    age_max: int | None = None

    @classmethod
    def of(cls, items: Iterable[SurveyItem], adult: int = ADULT) -> "Demographic | None":
        """None if the items describe people younger than `adult`, or whom the platforms cannot select."""
        gender, ages = None, (adult, OLDEST)
        for item in items:
            if item.role == "gender" and not (gender := gender_of(item.answer)):
                return None
            if item.role == "age":
                ages = ages_of(item.answer) or (0, 0)
        # "18 or younger" is mostly minors, whose tastes say little of the adults in it.
        if ages[1] < adult or ages[1] - adult + 1 < adult - ages[0]:
            return None
        if ages[0] == ages[1]:  # perhaps "under 18", in words that no list has
            return None
        return cls(gender, max(ages[0], adult), ages[1] if ages[1] < OLDEST else None)

    def __str__(self) -> str:
        people = {"female": "Women", "male": "Men", None: "Adults"}[self.gender]
        if self.age_max is None:
            return f"{people} {self.age_min}+" if self != Demographic() else "All adults"
        return f"{people} {self.age_min}-{self.age_max}"

    def share(self, responses: Responses) -> float:
        """Of all respondents. Those who gave no age count as adults."""

        def chose(numbers: list[int]) -> np.ndarray:
            return np.asarray(responses.chosen[:, numbers].sum(axis=1) > 0)

        items = list(enumerate(responses.items))
        ages = {n: years for n, item in items if item.role == "age" and (years := ages_of(item.answer))}
        if (self.age_min, self.age_max) == (ADULT, None) or not ages:
            inside = ~chose([n for n, (_, oldest) in ages.items() if oldest < ADULT])
        else:
            inside = chose([n for n, (a, b) in ages.items() if b >= self.age_min and a <= (self.age_max or OLDEST)])
        if self.gender:
            inside &= chose([n for n, i in items if i.role == "gender" and gender_of(i.answer) == self.gender])
        return float(inside.mean())

    def meta_targeting(self, countries: Sequence[str] = ()) -> dict[str, object]:
        """The `targeting` field of an ad set in Meta's Marketing API."""
        spec: dict[str, object] = {
            "age_min": min(self.age_min, META_OLDEST),
            "age_max": min(self.age_max or META_OLDEST, META_OLDEST),
            "user_age_unknown": False,  # Meta's default may add people who could be minors
            "targeting_automation": {"advantage_audience": 0},  # else Meta takes age and gender as mere hints
        }
        if self.gender:
            spec["genders"] = [META_GENDERS[self.gender]]
        if countries:
            spec["geo_locations"] = {"countries": list(dict.fromkeys(map(_iso_code, countries)))}
        return spec


def _iso_code(country: str) -> str:
    if code := country_code(country):
        return code
    raise UserError(f"countries under [survey] has '{country}', which is no country. Use a code such as US or GB.")
