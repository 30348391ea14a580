import pytest

from adtarget_dagster.language.demographics import ages_of, gender_of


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
def test_an_answer_gives_its_range_of_ages(answer, ages):
    assert ages_of(answer) == ages


def test_an_answer_gives_a_gender_only_if_it_is_just_that():
    answers = ["weiblich", "M", "Male / Еркек / Мужчина", "Male / Female", "I would rather ask a woman", "หญิง"]
    assert list(map(gender_of, answers)) == ["female", "male", "male", None, None, "female"]
