import pytest

from tests.surveys.exports.tallies import counts, kinds


@pytest.mark.parametrize("label", ["Response", "Respuesta"])
def test_surveymonkeys_two_header_rows_name_each_column(read, label):
    header = [
        ["Encuestado", "Recopilador", "Sexo", "", "¿Qué bebe?", "", "", "Valore", "", "Edad"],
        ["", "", label, "Otro", "Té", "Café, solo", "Otro", "Precio", "Sabor", label],
    ]
    kinds_of_row = [
        ["Mujer", "", "Té", "", "", "Bien", "Mal", "18-29"],
        ["Hombre", "", "Té", "Café, solo", "", "Mal", "Bien", "60+"],
    ]
    rows = [[str(11_400_000_000 - 7 * n), "2501", *kinds_of_row[n % 2]] for n in range(20)]
    rows[0][6], rows[1][6] = "mate", "agua"
    responses = read(header + rows)
    assert len(responses.respondents) == 20
    assert kinds(responses)[:7] == ["metadata", "metadata", "gender", "empty", "tick box", "tick box", "text"]
    expected = {"Sexo: Mujer": 10, "¿Qué bebe? Té": 20, "¿Qué bebe? Café, solo": 10, "Valore [Sabor]: Mal": 10}
    assert expected.items() <= counts(responses).items()


@pytest.mark.parametrize("header_rows", [2, 3])
def test_qualtrics_codes_and_own_columns_are_no_answers(read, header_rows):
    codes = ["Status", "Progress", "ResponseId", "Q1", "Q1_4_TEXT", "Q2_1", "Q2_2"]
    texts = ["Response Type", "Progress", "Response ID", "Pets? - Selected Choice", "Pets? - Other - Text"]
    header = [codes, [*texts, "Rate - Food", "Rate - Toys"], [f'{{"ImportId":"{code}"}}' for code in codes]]
    pets = ["Cat", "Cat,Fish, any kind", "Fish, any kind", "-99"]
    rows = [["IP Address", "100", f"R_{n}x", pets[n % 4], "", str(n % 2), str(n % 3)] for n in range(24)]
    rows[0][4] = "a newt"
    responses = read(header[:header_rows] + rows)
    assert len(responses.respondents) == 24
    assert kinds(responses) == ["metadata", "metadata", "id", "choices", "text", "choice", "choice"]
    assert {"Pets? Cat": 12, "Pets? Fish, any kind": 12, "Rate [Toys]: 2": 8}.items() <= counts(responses).items()


@pytest.mark.parametrize(
    ("real", "flagged"),
    [
        (["IP Address", "email"], [["Survey Preview", "preview"], ["Survey Test", "test"], ["Spam", "anonymous"]]),
        (["16", ""], [["1", ""], ["2", ""], ["12", ""]]),
        (["IP-Adresse", "qr"], [["Umfragevorschau", "preview"], ["Umfragetest", "test"], ["Spam", "qr"]]),
    ],
)
def test_qualtrics_previews_tests_and_spam_are_no_respondents(read, real, flagged):
    codes = ["ResponseId", "Status", "DistributionChannel", "Q1", "Q1_DO", "Q2_Page Submit"]
    texts = ["Antwort-ID", "Antworttyp", "Verteilungskanal", "Tier", "Tier - Anzeigereihenfolge", "Zeit - Senden"]
    header = [codes, texts, [f'{{"ImportId":"{code}"}}' for code in codes]]
    rows = [[f"R_{n}", *kind, "Hund" if n < 3 else "Katze", "1|2", "3"] for n, kind in enumerate(flagged + [real] * 5)]
    responses = read(header + rows)
    assert (counts(responses), responses.flagged) == ({"Tier: Katze": 5}, 3)
    assert counts(read(header + rows, keep_flagged=True))["Tier: Hund"] == 3
    assert counts(read(header + rows[:3])) == {"Tier: Hund": 3}


def test_previews_are_found_in_the_oldest_qualtrics_layout(read):
    header = [["V1", "V7", "V8", "Q1"], ["ResponseID", "Status", "StartDate", "Which pet?"]]
    rows = [[f"R_x{n}yz", "1" if n < 2 else "0", "2017-07-18 08:28:09", "Cat"] for n in range(9)]
    assert counts(read(header + rows)) == {"Which pet? Cat": 7}


@pytest.mark.parametrize("mark", ["N/A", "N. v."])
def test_limesurveys_own_columns_are_known_in_any_language(read, mark):
    header = ["Nr", "Datum", "Seite", "Sprache", "Startwert", "Wie oft?", "Was? [Tee]", "Was? [Saft]", "Total time"]
    answers = [["Oft", "Ja", "Nein"], ["Nie", "Nein", "Ja"], ["", mark, mark]]
    rows = [[n, "2026-03-01 10:00:00", n % 2, "de", 7**n % 2**31, *answers[n % 3], n * 1.5] for n in range(20, 50)]
    responses = read([header, *rows])
    assert {item.answer for item in responses.items} == {"Oft", "Nie", "Ja", "Nein"}
    assert len(responses.respondents) == 20


@pytest.mark.parametrize(
    "groups",
    [["", "", "", "", "You", "Habits", "", ""], ["The details of the response"] * 4 + ["About your habits"] * 4],
)
@pytest.mark.parametrize("last", ["Town", "Why?", ""])
def test_a_row_of_question_groups_above_limesurveys_header_changes_nothing(read, groups, last):
    header = ["id", "submitdate", "lastpage", "startlanguage", "Gender", "Why?", "Tea?", last]
    answers = [["Female", "Price", "Often", "Ulm"], ["Male", "Taste", "N/A", "Bonn"]]
    rows = [header, *([n, "2026-03-01 10:00:00", 2, "en", *answers[n % 2]] for n in range(30))]
    found = counts(read([groups, *rows]))
    assert found == counts(read(rows)) and (found["Gender: Male"], found["Tea? Often"]) == (15, 15)


def test_limesurveys_shown_texts_are_no_answers_and_entities_are_decoded(read):
    header = ["id", "submitdate", "lastpage", "startlanguage", "Our café opens in May, near you.", "Shop?"]
    shops = ["Marks &amp; Spencer", "Marks & Spencer&nbsp;", "Aldi"]
    shown = "Our caf&eacute; opens in May, near you.&nbsp;"
    rows = [[n, "1980-01-01 00:00:00", 2, "en", shown if n % 2 else "", shops[n % 3]] for n in range(30)]
    assert counts(read([header, *rows])) == {"Shop? Marks & Spencer": 20, "Shop? Aldi": 10}


def test_the_points_of_a_microsoft_quiz_are_no_answers(read):
    header = ["ID", "Total points", "Capital?", "Points - Capital?", "Feedback - Capital?", "Feedback - Venue"]
    rows = [[n, n % 2, ["Lyon", "Paris"][n % 2], n % 2, ["No", "Right"][n % 2], "Good"] for n in range(20)]
    assert {item.answer for item in read([header, *rows]).items} == {"Lyon", "Paris", "Good"}


def test_limesurvey_is_known_after_a_spreadsheet_has_saved_it(read):
    header = ["id", "submitdate", "lastpage", "startlanguage", "Tea?"]
    rows = [[n, 46082, "#N/A" if n == 3 else 2.0, "en", ["Often", "Never", "N/A"][n % 3]] for n in range(30)]
    assert counts(read([header, *rows, ["Total", "", 58, "", ""]])) == {"Tea? Often": 10, "Tea? Never": 10}
