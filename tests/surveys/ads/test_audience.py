import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.surveys.ads.audience import Demographic
from adtarget_dagster.surveys.responses import SurveyItem


@pytest.mark.parametrize(
    ("age", "audience"),
    [
        ("Under 18", None),
        ("13-17", None),
        ("18 or younger", None),
        ("16-24", Demographic(None, 18, 24)),
        ("Secret", None),
        ("Alle 18", None),
    ],
)
def test_minors_are_never_an_audience(age, audience):
    assert Demographic.of([SurveyItem("Age", age, "age", role="age")]) == audience


def test_metas_targeting_spec_has_iso_codes_and_nobody_of_unknown_age():
    assert Demographic("female", 70).meta_targeting(["de", "UK"]) == {
        "age_min": 65,
        "age_max": 65,
        "genders": [2],
        "geo_locations": {"countries": ["DE", "GB"]},
        "user_age_unknown": False,
        "targeting_automation": {"advantage_audience": 0},
    }
    with pytest.raises(UserError, match="'XX', which is no country"):
        Demographic().meta_targeting(["XX"])


def test_a_higher_minimum_age_holds_for_ads_too():
    young, older = (SurveyItem("Age", band, "age", role="age") for band in ("18-20", "18-29"))
    assert [Demographic.of(items, 21) for items in ([], [young], [older])] == [
        Demographic(None, 21),
        None,
        Demographic(None, 21, 29),
    ]
