import numpy as np

from tests.surveys.exports.tallies import counts, kinds


def test_names_and_quiz_points_are_no_answers(read):
    columns = {"1. What is your name?": ["Ann", "Bob"], "Puntuación": ["5 / 10", "-- / 0"], "Brand name": ["X", "Y"]}
    assert kinds(read({name: cells * 6 for name, cells in columns.items()})) == ["text", "metadata", "choice"]


def test_na_is_a_blank_only_in_a_file_saved_by_r(read):
    rows = [["Region", "Pet"], ["NA", "Cat"], ["EU", "NA"], ["EU", "Dog"], ["NA", "Cat"], ["EU", "Dog"]]
    assert counts(read(rows)) == {"Region: EU": 3, "Pet: Cat": 2, "Pet: Dog": 2}
    assert counts(read([*rows, ["EU", ""]]))["Region: NA"] == 2


def test_m_beside_h_is_not_taken_for_male(read):
    assert [kinds(read({"Sexo": list(initials) * 6})) for initials in ("HM", "FM")] == [["choice"], ["gender"]]


def test_numbers_become_bands_but_scales_and_ids_do_not(read):
    spend = np.random.default_rng(0).permutation(np.arange(1, 101))
    responses = read({"No": range(100), "Spend": spend, "Score": spend % 11})
    assert kinds(responses) == ["id", "number", "choice"]
    assert [item.answer for item in responses.items[:4]] == ["1 to 25", "26 to 50", "51 to 75", "76 to 100"]
    assert len(responses.items) == 4 + 11


def test_only_the_respondents_own_age_and_gender_count(read):
    columns = {"Child's age": ["14", "16"], "Child's gender": ["Girl", "Boy"], "Your age": ["30", "50"]}
    assert kinds(read({name: cells * 6 for name, cells in columns.items()})) == ["number", "choice", "age"]


def test_not_applicable_is_an_answer_on_a_scale(read):
    columns = {"Rate [Food]": ["Good", "N/A", "Bad"] * 4, "Rate [Toys]": ["N/A", "Good", "Good"] * 4}
    assert counts(read(columns))["Rate [Food]: N/A"] == 4
