import pytest

from tests.surveys.exports.tallies import counts


def test_markup_in_a_question_is_dropped(read):
    columns = {'<span style="color: red"><b>Drink</b></span>': ["Tea"] * 3, "Cups <5": ["Yes"] * 3}
    assert counts(read(columns)) == {"Drink: Tea": 3, "Cups <5: Yes": 3}


@pytest.mark.parametrize("start", [[], ["2026/03/01 1:00:00 PM"]])
def test_a_first_respondent_with_rare_answers_is_no_header(read, start):
    rows = [["Other", "Kiel", "Pilot"], *[["Male", "Ulm", "Cook"], ["Female", "Bonn", "Vet"]] * 10]
    responses = read([["Timestamp"] * len(start) + ["Gender", "Town", "Job"], *(start + row for row in rows)])
    assert (len(responses.respondents), counts(responses)["Town: Kiel"]) == (21, 1)


def test_two_respondents_are_enough_to_show_surveymonkeys_header(read):
    header = [["Respondent ID", "Pet?", "Rate", ""], ["", "Response", "Food", "Toys"]]
    responses = read([*header, ["1140001", "Cat", "Good", "Bad"], ["1140002", "Dog", "Bad", "Bad"]])
    assert (len(responses.respondents), counts(responses)["Rate [Toys]: Bad"]) == (2, 2)


def test_section_titles_above_the_header_are_no_questions(read):
    rows = [["About you", "", "Tastes"], ["Gender", "Town", "Drink"], *[["Male", "Ulm", "Tea"]] * 5]
    assert counts(read(rows)) == {"Gender: Male": 5, "Town: Ulm": 5, "Drink: Tea": 5}


def test_a_repeated_question_is_one_unless_the_same_people_answered_both(read):
    header = ["Size", "Colour", "Size", "Colour"]
    rows = [["S", "Red", "", "Blue"], ["", "Red", "S", "Red"]] * 3
    assert counts(read([header, *rows, header, *rows])) == {
        "Size: S": 12,
        "Colour: Red": 12,
        "Colour (2): Blue": 6,
        "Colour (2): Red": 6,
    }
