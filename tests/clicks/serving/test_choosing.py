import pandas as pd
import pytest

from adtarget_dagster import api
from adtarget_dagster.cli.choose import choose
from adtarget_dagster.clicks.serving import choice, file_choosing
from adtarget_dagster.errors import UserError
from tests.clicks.generated import lay_out, make_log

ADS = pd.DataFrame({"ad": range(10, 18), "tags": ["sale", "video,sale"] * 4, "bid": [1, 1.2, 0.9, 0, 1.1, 1, 1, 0.8]})
USERS = "device,age\ndevice-1,young\ndevice-2,old\n"


def chosen(project, users, ads, out="chosen.csv", **options):
    files = project.write("users.csv", users), project.write("ads.csv", ads)
    choose(*files, project.folder / out, project=project.folder, **options)
    return project.folder / out


def test_choices_are_the_best_of_all_pairs(trained, log, monkeypatch, capsys):
    monkeypatch.setattr(choice, "_BATCH_PAIRS", 250)
    monkeypatch.setattr(file_choosing, "CHUNK_ROWS", 100)
    users = log[["timestamp", "device", "age", "os"]][:200].reset_index(names="row")
    pairs = api.score(users.merge(ADS, how="cross"), project=trained.folder, what_if=True)
    pairs["expected_value"] = pairs.p_click * pairs.bid
    best = pairs.sort_values(["row", "expected_value"], ascending=[True, False]).groupby("row").head(3)

    found = pd.read_parquet(chosen(trained, users, ADS, "chosen.parquet", top=3))
    assert list(found) == [*users, "rank", *ADS, "p_click", "expected_value"]
    assert found[["row", "ad"]].astype(int).to_numpy().tolist() == best[["row", "ad"]].to_numpy().tolist()
    assert list(found["rank"]) == [1, 2, 3] * 200
    assert list(found.expected_value) == pytest.approx(list(best.expected_value), abs=1e-9)
    said = capsys.readouterr()
    assert "8 ads for 200 users, by p_click times bid" in said.out
    assert "one ad for all" in said.err


def test_cells_come_back_untouched_and_clashing_names_are_told_apart(trained, capsys):
    users = "Export\n\nAge;name;rank\n\nyoung;007;a\n;;\nold;Bo;b\n"
    ads = 'name,tags\nStill,sale\nFilm,"video,sale"\nTwin,sale\n'
    found = pd.read_csv(chosen(trained, users, ads), dtype=str).drop(columns="p_click")
    assert list(found) == ["Age", "name", "user_rank", "rank", "ad_name", "tags"]
    assert found.to_numpy().tolist() == [
        ["young", "007", "a", "1", "Film", "video,sale"],
        ["old", "Bo", "b", "1", "Still", "sale"],
    ]
    assert "taken as average: device, os, ad." in capsys.readouterr().err


def test_no_users_give_no_choices(trained):
    assert chosen(trained, "device\n", ADS).read_text() == "device,rank,ad,tags,bid,p_click,expected_value\n"


def test_erased_users_are_left_out(project):
    lay_out(project, make_log(days=1, rows=100)).build("ctr_model")
    project.plan().project.erased.add(["device-1", "7"])
    assert list(pd.read_csv(chosen(project, USERS + "7.0,old\n", ADS)).device) == ["device-2"]


@pytest.mark.parametrize(
    ("users", "ads", "options", "said"),
    [
        ("name\nAnn\n", ADS, {}, "users.csv has no column"),
        (USERS, "name,bid\nFilm,1\n", {}, "ads.csv has none of the columns os, ad, tags"),
        (USERS, ADS[:0], {}, "no ad to choose from"),
        (USERS, "ad,bid\n10,1\n11,\n", {}, "line 3: 'bid' is blank or negative"),
        (USERS, "ad,bid\n10,1\n11,dear\n", {}, "'bid' is not a number"),
        (USERS, ADS, {"value": "margin"}, "no column 'margin'"),
        ("age,timestamp\nold,2026-03-01\nold,\n", ADS, {}, "line 3: the time is blank"),
    ],
)
def test_mistakes_are_named(trained, users, ads, options, said):
    with pytest.raises(UserError, match=said):
        chosen(trained, users, ads, **options)
