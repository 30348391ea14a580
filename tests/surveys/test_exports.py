from collections import Counter

import numpy as np
import pandas as pd
import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.language.demographics import ages_of, gender_of
from adtarget_dagster.settings.surveys import Survey
from adtarget_dagster.surveys.exports.options import split_options
from adtarget_dagster.surveys.exports.reading import read_responses


def counts(responses):
    return {item.label: count for item, count in zip(responses.items, responses.counts, strict=True)}


def kinds(responses):
    return [column.read_as for column in responses.columns]


def forms_export():
    return {
        "Zeitstempel": [f"{1 + n % 28:02}.03.2026 10:{n:02}:00" for n in range(40)],
        "E-Mail-Adresse": [f"Person{n}@example.com" for n in range(40)],
        "Wie alt sind Sie?": ["17", "24", "25 Jahre", "70"] * 10,
        "Geschlecht": ["Weiblich", "Männlich"] * 20,
        "Welche Sportarten?": ["Yoga", "Rad (Straße, Gravel)", "Yoga, Rad (Straße, Gravel)", ""] * 10,
        "Bewertung [Versand]": ["Gut, danke", "Schlecht"] * 20,
        "Bewertung [Preis]": ["Schlecht"] * 30 + ["Gut, danke"] * 10,
        "Noch etwas?": [f"Bemerkung {n}, leider" if n % 2 else "" for n in range(40)],
    }


def test_google_forms(read):
    responses = read(forms_export())
    assert kinds(responses) == ["time", "email", "age", "gender", "choices", "choice", "choice", "text"]
    assert counts(responses) == {
        **{f"Wie alt sind Sie? {band}": 10 for band in ("Under 18", "18-24", "25-34", "65+")},
        "Geschlecht: Weiblich": 20,
        "Geschlecht: Männlich": 20,
        "Welche Sportarten? Yoga": 20,
        "Welche Sportarten? Rad (Straße, Gravel)": 20,
        "Bewertung [Versand]: Gut, danke": 20,
        "Bewertung [Versand]: Schlecht": 20,
        "Bewertung [Preis]: Gut, danke": 10,
        "Bewertung [Preis]: Schlecht": 30,
    }
    assert {item.group for item in responses.items if item.row} == {"Bewertung"}


def test_a_workbook_with_a_title_reads_like_the_csv(read, tmp_path):
    table = pd.DataFrame(forms_export())
    table["Zeitstempel"] = pd.to_datetime(table["Zeitstempel"], dayfirst=True)
    with pd.ExcelWriter(tmp_path / "responses.xlsx") as workbook:
        pd.DataFrame([["Umfrage"]]).to_excel(workbook, index=False, header=False)
        table.to_excel(workbook, index=False, startrow=2)
    assert counts(read_responses(Survey(responses=tmp_path / "responses.xlsx"))) == counts(read(forms_export()))


@pytest.mark.parametrize("label", ["Response", "Respuesta"])
def test_surveymonkey(read, label):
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
def test_qualtrics(read, header_rows):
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
    ("header", "tea", "coffee"),
    [
        ("Drinks? - {}", ["Tea", ""], ["Coffee", "Coffee"]),
        ("Drinks? [{}]", ["x", ""], ["x", "x"]),
        ("Drinks?/{}", ["1", "0"], ["1", "1"]),
        ("Drinks? (choice={})", ["Checked", "Unchecked"], ["Checked", "Checked"]),
        ("Drinks? - {}", ["Tea", "Not selected"], ["Coffee", "Coffee"]),
        ("Drinks?", ["Tea", ""], ["Coffee", "Coffee"]),
    ],
)
def test_a_column_for_each_tick_box(read, header, tea, coffee):
    rows = [[header.format("Tea"), header.format("Coffee")], *list(zip(tea, coffee, strict=True)) * 6]
    assert counts(read(rows)) == {"Drinks? Tea": 6, "Drinks? Coffee": 12}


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


def test_names_and_quiz_points_are_no_answers(read):
    columns = {"1. What is your name?": ["Ann", "Bob"], "Puntuación": ["5 / 10", "-- / 0"], "Brand name": ["X", "Y"]}
    assert kinds(read({name: cells * 6 for name, cells in columns.items()})) == ["text", "metadata", "choice"]


def test_markup_in_a_question_is_dropped(read):
    columns = {'<span style="color: red"><b>Drink</b></span>': ["Tea"] * 3, "Cups <5": ["Yes"] * 3}
    assert counts(read(columns)) == {"Drink: Tea": 3, "Cups <5: Yes": 3}


def test_na_is_a_blank_only_in_a_file_saved_by_r(read):
    rows = [["Region", "Pet"], ["NA", "Cat"], ["EU", "NA"], ["EU", "Dog"], ["NA", "Cat"], ["EU", "Dog"]]
    assert counts(read(rows)) == {"Region: EU": 3, "Pet: Cat": 2, "Pet: Dog": 2}
    assert counts(read([*rows, ["EU", ""]]))["Region: NA"] == 2


@pytest.mark.parametrize("start", [[], ["2026/03/01 1:00:00 PM"]])
def test_a_first_respondent_with_rare_answers_is_no_header(read, start):
    rows = [["Other", "Kiel", "Pilot"], *[["Male", "Ulm", "Cook"], ["Female", "Bonn", "Vet"]] * 10]
    responses = read([["Timestamp"] * len(start) + ["Gender", "Town", "Job"], *(start + row for row in rows)])
    assert (len(responses.respondents), counts(responses)["Town: Kiel"]) == (21, 1)


def test_surveymonkey_with_two_respondents(read):
    header = [["Respondent ID", "Pet?", "Rate", ""], ["", "Response", "Food", "Toys"]]
    responses = read([*header, ["1140001", "Cat", "Good", "Bad"], ["1140002", "Dog", "Bad", "Bad"]])
    assert (len(responses.respondents), counts(responses)["Rate [Toys]: Bad"]) == (2, 2)


def test_the_oldest_qualtrics_layout(read):
    header = [["V1", "V7", "V8", "Q1"], ["ResponseID", "Status", "StartDate", "Which pet?"]]
    rows = [[f"R_x{n}yz", "1" if n < 2 else "0", "2017-07-18 08:28:09", "Cat"] for n in range(9)]
    assert counts(read(header + rows)) == {"Which pet? Cat": 7}


def test_m_beside_h_is_not_taken_for_male(read):
    assert [kinds(read({"Sexo": list(initials) * 6})) for initials in ("HM", "FM")] == [["choice"], ["gender"]]


def test_section_titles_above_the_header_are_no_questions(read):
    rows = [["About you", "", "Tastes"], ["Gender", "Town", "Drink"], *[["Male", "Ulm", "Tea"]] * 5]
    assert counts(read(rows)) == {"Gender: Male": 5, "Town: Ulm": 5, "Drink: Tea": 5}


def test_repeated_headers(read):
    header = ["Size", "Colour", "Size", "Colour"]
    rows = [["S", "Red", "", "Blue"], ["", "Red", "S", "Red"]] * 3
    assert counts(read([header, *rows, header, *rows])) == {
        "Size: S": 12,
        "Colour: Red": 12,
        "Colour (2): Blue": 6,
        "Colour (2): Red": 6,
    }


OPTIONS = [
    "Price",
    "Durability, above all",
    "Books, magazines, and papers",
    "Cycling (road, gravel)",
    "No, I never do",
    "Over $1,000",
    "Friends, Family",
    "Style",
]


@pytest.mark.parametrize("separator", [";", "; ", ", ", ",", "|"])
@pytest.mark.parametrize("seed", range(5))
def test_options_that_hold_commas_are_recovered(separator, seed):
    random = np.random.default_rng(seed)
    ticks = random.random((120, len(OPTIONS))) < random.uniform(0.1, 0.7, len(OPTIONS))
    chosen = {separator.join(np.array(OPTIONS)[row]): list(np.array(OPTIONS)[row]) for row in ticks if row.any()}
    cells = Counter(separator.join(np.array(OPTIONS)[row]) for row in ticks if row.any())
    assert split_options(cells).options == chosen


@pytest.mark.parametrize(
    "chosen",
    [
        [["Radio", "Print", "Web"], ["Print", "Mail", "TV"], ["Web", "Cinema", "Posters"], ["Web"]],
        [["Radio", "Print"], ["Radio", "Print", "Web"], ["Web"], ["Web", "TV"], ["TV"]],
        [["Android", "iPhone"], ["Android"], ["Android", "Windows"], ["Windows"]],
        [["tea", "coffee, but only decaf"], ["tea"], ["tea", "juice"], ["juice"]],
        [["Yes, Android", "Yes, Windows"], ["Yes, Android"], ["Yes, Windows"], ["Not yet"]],
        [["Arts, Crafts, and Toys", "Music"], ["Music", "Sport"], ["Music"], ["Sport"]],
    ],
)
def test_a_handful_of_answers_is_split_rightly(chosen):
    cells = {", ".join(options): options for options in chosen}
    assert split_options(dict.fromkeys(cells, 1)).options == cells


@pytest.mark.parametrize(
    "options",
    [
        ["Yes", "Yes, often", "Yes, rarely", "No", "No, rarely"],
        ["Yes, I do", "Yes, I did", "No, I don't"],
        ["Portland, OR", "Portland, ME", "Salem, OR", "Austin, TX"],
        ["$0 - $24,999", "$25,000 - $49,999"],
        ["Some college; no degree", "Degree"],
        ["1,5 h", "1,0 h", "2,5 h"],
    ],
)
def test_single_choices_stay_whole(options):
    split = split_options(dict.fromkeys(options, 10))
    assert split is None or split.options == {option: [option] for option in options}


def test_numbers_become_bands_but_scales_and_ids_do_not(read):
    spend = np.random.default_rng(0).permutation(np.arange(1, 101))
    responses = read({"No": range(100), "Spend": spend, "Score": spend % 11})
    assert kinds(responses) == ["id", "number", "choice"]
    assert [item.answer for item in responses.items[:4]] == ["1 to 25", "26 to 50", "51 to 75", "76 to 100"]
    assert len(responses.items) == 4 + 11


def test_only_the_respondents_own_age_and_gender_count(read):
    columns = {"Child's age": ["14", "16"], "Child's gender": ["Girl", "Boy"], "Your age": ["30", "50"]}
    assert kinds(read({name: cells * 6 for name, cells in columns.items()})) == ["number", "choice", "age"]


@pytest.mark.parametrize(
    ("answer", "ages"),
    [
        ("25 - 34 years", (25, 34)),
        ("Under 18", (0, 17)),
        ("17 or younger", (0, 17)),
        ("Moins de 18 ans", (0, 17)),
        ("> 60", (61, 120)),
        ("65 or older", (65, 120)),
        ("26 en adelante", (26, 120)),
        ("ต่ำกว่า 18 ปี", (0, 17)),
        ("20代", (20, 29)),
        ("Prefer not to say", None),
    ],
)
def test_age_ranges(answer, ages):
    assert ages_of(answer) == ages


def test_genders():
    answers = ["Female", "Male", "Жіноча", "男性", "Homme", "Nő", "Non-binary", "No binario", "Prefiero no decirlo"]
    assert list(map(gender_of, answers)) == ["female", "male", "female", "male", "male", "female", None, None, None]


def test_the_settings_overrule_the_reading(read):
    responses = read(forms_export(), read_as={"Bewertung": "ignore", "5": "choice"})
    assert kinds(responses)[4:7] == ["choice", "ignore", "ignore"]
    assert counts(responses)["Welche Sportarten? Yoga, Rad (Straße, Gravel)"] == 10
    with pytest.raises(UserError, match="Did you mean 'Geschlecht'"):
        read(forms_export(), read_as={"Geschlect": "ignore"})


def test_erased_people_are_left_out(read):
    export = forms_export() | {"user_id": [f"u{n}" for n in range(40)]}
    assert set(range(1, 41)) - set(read(export, erased={"person0@example.com", "u7"}).respondents) == {1, 8}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("baskets.csv", "tea,milk\nmilk\ntea,jam,milk,tea\n"),
        ("titled.csv", "sep=,\nMarch baskets\n\ntea,milk\nmilk\ntea,jam,milk\n"),
        ("titled.csv", "Orders\n\norder_id,item\n7,tea\n8,milk\n7,milk\n9,tea\n9,jam\n9,milk\n"),
        ("baskets.dat", "tea milk \nmilk\ntea jam milk\n"),
        ("long.csv", "order_id,item\n7,tea\n8,milk\n7,milk\n9,tea\n9,jam\n9,milk\nu1,tea\n"),
    ],
)
def test_basket_files(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    responses = read_responses(Survey(responses=tmp_path / name), {"u1"})
    assert (len(responses.respondents), counts(responses)) == (3, {"tea": 2, "milk": 3, "jam": 1})


@pytest.mark.parametrize(
    ("rows", "message"),
    [([["Age", "Gender"]], "no rows below"), ([["Email"], ["a@example.com"]], "holds no answers"), ([], "responses")],
)
def test_a_file_without_answers_is_refused(read, rows, message):
    with pytest.raises(UserError, match=message):
        read(rows)


@pytest.mark.parametrize("mark", ["N/A", "N. v."])
def test_limesurvey_in_any_language(read, mark):
    header = ["Nr", "Datum", "Seite", "Sprache", "Startwert", "Wie oft?", "Was? [Tee]", "Was? [Saft]", "Total time"]
    answers = [["Oft", "Ja", "Nein"], ["Nie", "Nein", "Ja"], ["", mark, mark]]
    rows = [[n, "2026-03-01 10:00:00", n % 2, "de", 7**n % 2**31, *answers[n % 3], n * 1.5] for n in range(20, 50)]
    responses = read([header, *rows])
    assert {item.answer for item in responses.items} == {"Oft", "Nie", "Ja", "Nein"}
    assert len(responses.respondents) == 20


def test_not_applicable_is_an_answer_on_a_scale(read):
    columns = {"Rate [Food]": ["Good", "N/A", "Bad"] * 4, "Rate [Toys]": ["N/A", "Good", "Good"] * 4}
    assert counts(read(columns))["Rate [Food]: N/A"] == 4


@pytest.mark.parametrize(("header", "yes", "no"), [("({})", "TRUE", "FALSE"), ("/{}", 1, 0), ("[{}]", "Yes", "No")])
def test_ticks_given_both_joined_and_apart_count_once(read, header, yes, no):
    options = ["Tea", "Pods (e.g. A/B)"]
    rows = [["Tea", yes, no], [", ".join(options), yes, yes], ["", no, no]] * 4
    responses = read([["Drinks?", *(f"Drinks? {header.format(option)}" for option in options)], *rows])
    assert counts(responses) == {"Drinks? Tea": 8, "Drinks? Pods (e.g. A/B)": 4}


def test_a_ranking_keeps_its_order(read):
    responses = read(
        {"Rank these": ["Price;Speed;Looks;", "Speed;Price;Looks;", "Price;Looks;Speed;"] * 4, "Age": [30] * 12}
    )
    assert {"Rank these [Price]: 1": 8, "Rank these [Looks]: 3": 8}.items() <= counts(responses).items()


def test_spellings_of_an_option_are_one(read):
    cells = ["YouTube;Café", "Youtube", "YouTube", "Cafe\u0301", "Café;YOUTUBE;YouTube", "Cafe"] * 3
    assert counts(read({"Uses": cells})) == {"Uses: YouTube": 12, "Uses: Café": 9, "Uses: Cafe": 3}


def test_equally_long_baskets_have_no_header(read):
    responses = read([["tea", "milk"], ["milk", "jam"], ["jam", "Tea"], ["jam", "tea"]])
    assert counts(responses) == {"tea": 3, "milk": 2, "jam": 3}
