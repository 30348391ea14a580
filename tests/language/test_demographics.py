import pytest

from adtarget_dagster.language.countries import country_code
from adtarget_dagster.language.demographics import ages_of, gender_of
from adtarget_dagster.language.folding import fold


@pytest.mark.parametrize(
    ("answer", "ages"),
    [
        *((under, (0, 17)) for under in ("under 18", "unter 18", "U18", "-18", "<18", "Under 18 / До 18")),
        ("20s", (20, 29)),
        ("17.9", (17, 17)),
        ("3.4E+01", (34, 34)),
        ("25-34", (25, 34)),
        ("18-24 / 18-24 жас", (18, 24)),
        ("65+", (65, 120)),
        ("2012", None),
    ],
)
def test_ages(answer, ages):
    assert ages_of(answer) == ages


def test_genders():
    answers = ["weiblich", "M", "Male / Еркек / Мужчина", "Male / Female", "I would rather ask a woman", "หญิง"]
    assert list(map(gender_of, answers)) == ["female", "male", "male", None, None, "female"]


def test_a_country_is_read_from_its_code_or_name():
    names = ["de", "UK", "U.S.A.", "United States", "Deutschland", "Mexico", "日本", "South Korea", "n/a", None]
    assert list(map(country_code, names)) == ["DE", "GB", "US", "US", "DE", "MX", "JP", "KR", None, None]


def test_folding_drops_accents_but_not_vowels():
    assert list(map(fold, ["CRÈME’s", "Straße", "Ａ", "किताब", "여성"])) == ["creme's", "strasse", "a", "किताब", "여성"]
