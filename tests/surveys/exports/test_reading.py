import pandas as pd
import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.settings.surveys import Survey
from adtarget_dagster.surveys.exports.reading import read_responses
from tests.surveys.exports.tallies import counts, kinds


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


def test_each_column_of_a_google_form_is_told_by_its_cells(read):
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
    ("rows", "message"),
    [
        ([["Age", "Gender"]], "no rows below"),
        ([["Email"], ["a@example.com"]], "holds no answers"),
        ([], "no rows below"),
    ],
)
def test_a_file_without_answers_is_refused(read, rows, message):
    with pytest.raises(UserError, match=message):
        read(rows)
