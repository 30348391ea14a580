import io
from datetime import date

import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from adtarget_dagster import api
from adtarget_dagster.audiences.barred_users import require_gated_model
from adtarget_dagster.cli.forget import forget
from adtarget_dagster.cli.score import score
from adtarget_dagster.clicks.model.candidates import predict_for_users
from adtarget_dagster.clicks.model.keys import Keys
from adtarget_dagster.clicks.serving.serving_model import serving_partition
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.engine import connect
from tests.clicks.generated import SETTINGS, lay_out, make_log, stored
from tests.scratch import ScratchProject

LOG = make_log(days=4, rows=800)
LAST = LOG.timestamp >= "2026-03-04"
NEXT = LOG[LAST].drop(columns=["click", "truth"])[:40]
PINNED = SETTINGS + "pin = 2026-03-03\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The model of the third day serves, and is tested on the fourth."""
    project = lay_out(ScratchProject(tmp_path_factory.mktemp("clicks")), LOG, PINNED + "sweep_trees = [5]")
    project.build("ctr_model", "ctr_summary", "feature_importance", "field_ctr", "ctr_sweep")
    return project


def scored(project, content, name="next.csv", out="scored.csv", **options):
    score(project.write(name, content), project.folder / out, project=project.folder, **options)
    return project.folder / out


def test_five_models_are_compared_and_the_default_finds_the_signal(built):
    found = built.query("from ctr_metrics").set_index("model")
    assert list(found.index) == ["mean", "logistic_regression", "trees", "hybrid", "default"]
    assert found.auc["default"] > 0.7 > found.auc["logistic_regression"] > found.auc["mean"] == 0.5
    assert found.auc["hybrid"] > found.auc["logistic_regression"]
    assert [check.passed for check in built.outcome("ctr_metrics").checks] == [True, True]
    assert built.query("from feature_importance").feature[0].startswith(("age__ad__", "age__tags__"))
    assert f"{found.auc['default']:.3f}" in built.outcome("ctr_summary").summary


def test_the_summary_says_that_personal_choice_pays(built):
    found, outcome = built.query("from ctr_summary").set_index("model"), built.outcome("ctr_summary")
    assert found.per_user_auc["default"] > 0.65 > found.per_user_auc["mean"] == 0.5
    assert list(found.personal_gain.dropna().index) == ["default"]
    assert outcome.figures == {"personal_choice_wins": True}
    assert "for each user beats one ad for all" in outcome.summary
    assert require_gated_model(built.plan()).caveat is None


def test_the_sweep_agrees_with_the_metrics(built):
    sweep = built.query("select trees, auc from ctr_sweep where model = 'hybrid'").set_index("trees").auc
    assert list(sweep.index) == [5, 20]
    assert sweep[20] == built.query("select auc from ctr_metrics where model = 'hybrid'").auc[0]


def test_scoring_a_day_gives_the_probabilities_that_its_evaluation_used(built):
    probabilities = pd.read_csv(scored(built, LOG[LAST].drop(columns="click"))).p_click
    found = built.query("from ctr_metrics where model = 'default'").iloc[0]
    assert log_loss(LOG.click[LAST], probabilities) == pytest.approx(found.log_loss, abs=1e-12)
    assert roc_auc_score(LOG.click[LAST], probabilities) == pytest.approx(found.auc, abs=1e-12)


def test_a_days_labels_change_nothing_predicted_for_it(built, project):
    """With every label flipped, each model's AUC is mirrored exactly, and it predicts as many clicks."""
    lay_out(project, LOG.assign(click=LOG.click ^ LAST), PINNED).build("ctr_metrics")
    before, after = (
        each.query("select *, calibration * clicks as total from ctr_metrics") for each in (built, project)
    )
    assert list(after.auc) == pytest.approx(list(1 - before.auc), abs=1e-12)
    assert list(after.total) == pytest.approx(list(before.total), abs=1e-9)
    assert api.score(NEXT, project=project.folder).equals(api.score(NEXT, project=built.folder))


def test_a_user_who_turns_abnormal_on_the_tested_day_is_judged_with_the_same_features(project):
    bot = LOG[LAST][::4].assign(device="device-1")
    found = []
    for click in (0, 1):
        log = pd.concat([LOG, bot.assign(click=click)]).sort_values("timestamp", kind="stable")
        lay_out(project, log, SETTINGS.replace("[clicks]", "[clicks]\nabnormal_clicks = 50")).build("ctr_metrics")
        assert len(project.query("from abnormal_users")) == click
        found.append(project.query("select impressions, calibration * clicks as predicted from ctr_metrics"))
    pd.testing.assert_frame_equal(*found, rtol=1e-12)


def test_days_long_apart_are_tested_and_a_lone_last_day_is_not_swept(project):
    log = make_log(days=30, rows=100)
    lay_out(project, log[log.timestamp.dt.day.isin([1, 2, 30])], SETTINGS + "sweep_trees = [5]")
    project.build("ctr_metrics", "ctr_sweep")
    assert list(project.query("select distinct day(day) as day, impressions from ctr_metrics").iloc[0]) == [2, 100]
    assert "Nothing was swept" in project.outcome("ctr_sweep").summary


def test_one_more_day_encodes_trains_and_judges_only_that_day(project):
    lay_out(project, LOG[~LAST]).build("ctr_metrics")
    built = lay_out(project, LOG).build("ctr_metrics")
    assert {(table, day.day) for table, day in built if table.startswith(("ctr_", "encoded"))} == {
        (table, 4) for table in ("encoded_logs", "ctr_model", "ctr_metrics")
    }


def test_no_file_keeps_the_key_of_a_forgotten_user(project):
    key = Keys.of(pa.chunked_array([["device-1"]])).values.tobytes()[3:]  # exposures keep only its high bits
    lay_out(project, LOG[~LAST]).build("ctr_model")
    assert project.files_holding(key) == {"impressions.arrow", "model.npz"}
    forget(["device-1"], project=project.folder, rebuild=False)
    assert not project.files_holding(key)
    project.build("ctr_model")
    assert not project.files_holding(key)


def test_field_ctr_counts_each_value_of_a_cell_and_lists_no_user(built):
    rates = built.query("from field_ctr").set_index(["field", "value"])
    video = LOG[LOG.tags.str.contains("video")].click
    assert rates.impressions["tags", "sale"] == len(LOG)
    assert rates.smoothed_ctr["tags", "video"] == pytest.approx(
        (video.sum() + 20 * LOG.click.mean()) / (len(video) + 20)
    )
    assert "device" not in rates.index


def test_the_pinned_model_serves(built):
    assert built.rows("select day(day), serving from ctr_model order by day") == [[3, 1], [4, 0]]
    assert serving_partition(built.plan()).day == date(2026, 3, 3)


def test_one_day_gives_a_model_and_no_metrics(project):
    lay_out(project, LOG[:300], '[clicks]\nlogs = "logs"\nad_fields = ["ad"]')
    with pytest.raises(UserError, match="adtarget run ctr_model"):
        api.score(NEXT, project=project.folder)
    project.build("ctr_model", "ctr_summary", "feature_importance")
    assert "two days in a row" in project.outcome("ctr_summary").summary
    assert project.query("from ctr_metrics").empty
    assert api.score(NEXT, project=project.folder).p_click.between(0.1, 0.5).all()
    project.configure('[clicks]\nlogs = "logs"\nad_fields = ["tags"]')
    with pytest.raises(UserError, match=r"fields in adtarget\.toml have changed"):
        api.score(NEXT, project=project.folder)
    project.configure('[clicks]\nlogs = "logs"\nmodel.pin = 2020-01-01')
    with pytest.raises(UserError, match="no such day"):
        project.build("ctr_model")


@pytest.mark.parametrize("quiet_day", [1, 2])
def test_a_day_with_no_click_is_judged_and_fails_calibration(project, quiet_day):
    log = make_log(days=2, rows=200)
    log.loc[log.timestamp.dt.day == quiet_day, "click"] = 0
    lay_out(project, log, '[clicks]\nlogs = "logs"\nad_fields = ["ad"]').build("ctr_metrics")
    found = project.query("from ctr_metrics")
    assert found.log_loss.notna().all()
    assert found.auc.isna().all() == (quiet_day == 2)
    assert not project.outcome("ctr_metrics").checks[1].passed


def test_rows_and_cells_come_back_untouched(built):
    rows = NEXT[::-1].astype(str).assign(note=" 007 ", line="two\nlines", blank="")
    out = pd.read_csv(scored(built, rows), dtype=str, keep_default_na=False)
    assert out.drop(columns="p_click").to_numpy().tolist() == rows.to_numpy().tolist()
    assert list(out.p_click.astype(float)) == list(api.score(NEXT, project=built.folder).p_click[::-1])


def test_an_untidy_file_scores_like_a_clean_one(built):
    untidy = "Export;;\r\n\r\n" + NEXT.to_csv(sep=";", index=False, lineterminator="\r\n\r\n")
    assert scored(built, untidy.encode("utf-16"), out="a.csv").read_text() == scored(built, NEXT).read_text()


def test_an_unreadable_row_keeps_its_place_with_no_score(built, capsys):
    rows = LOG[LAST].astype(str).reset_index(drop=True)
    rows.loc[3, "timestamp"] = "soon"
    assert list(pd.read_csv(scored(built, rows)).query("p_click.isna()").index) == [3]
    assert "line 5" in capsys.readouterr().err


def test_parquet_keeps_its_types(built):
    NEXT.assign(bid=2).to_parquet(file := io.BytesIO(), index=False)
    out = pd.read_parquet(scored(built, file.getvalue(), "next.parquet", "scored.parquet", cost_per_click="bid"))
    assert (out.bid.dtype, out.timestamp.dtype.kind) == ("int64", "M")
    assert list(out.ecpm) == pytest.approx(list(2000 * out.p_click))


@pytest.mark.parametrize("out", ["scored.csv.gz", "scored.tsv"])
def test_a_header_comes_back_untouched(built, out):
    header = [*NEXT, "", "note", "note", 'it\'s "a,\tb"']
    rows = NEXT.assign(a=1, b=2, c=3, d=4).set_axis(header, axis=1)
    found = pd.read_csv(scored(built, rows, out=out), sep="\t" if "tsv" in out else ",", header=None, na_filter=False)
    assert (list(found.iloc[0]), len(found)) == ([*header, "p_click"], 41)


def test_what_if_rows_do_not_affect_each_other(built):
    together, alone = (
        api.score(rows, project=built.folder, what_if=True, cost_per_click=0.5) for rows in (NEXT, NEXT[-1:])
    )
    assert together.ecpm.iloc[-1] == alone.ecpm.iloc[0] == 500 * alone.p_click.iloc[0]


def test_ids_with_decimals_score_as_the_ids_and_unseen_values_are_counted(project, capsys, caplog):
    log = make_log(days=1, rows=400).assign(ad=lambda rows: rows.ad.str[3:].astype(int) + 10)
    lay_out(project, log, '[clicks]\nlogs = "logs"\ncontext_fields = ["os"]\nad_fields = ["ad"]').build("ctr_model")
    rows = log[:4].assign(ad=["11", "12", "99", ""])
    expected = api.score(rows, project=project.folder)
    assert expected.attrs["unseen"] == {"os": 0, "ad": 0.5}
    assert "ad 50.0%" in caplog.text
    floats = rows.assign(ad=[11, 12, 99, None])
    for ads in (floats.ad, floats.ad.astype(object), floats.ad.astype("category"), ["11.0", "12.00", "99", ""]):
        assert api.score(rows.assign(ad=ads), project=project.folder).p_click.equals(expected.p_click)
    assert list(pd.read_csv(scored(project, floats)).p_click) == pytest.approx(list(expected.p_click))
    assert "os 0.0%, ad 50.0%" in capsys.readouterr().out


def test_a_file_with_no_rows_gives_a_header(built):
    assert scored(built, NEXT[:0]).read_text() == "timestamp,device,age,os,ad,tags,p_click\n"


@pytest.mark.parametrize(
    ("rows", "options", "said"),
    [
        (NEXT.drop(columns="os"), {}, "no column 'os'"),
        (NEXT.assign(p_click=1), {}, "already has"),
        (NEXT, {"out": "scored.pdf"}, "no known ending"),
        (NEXT, {"cost_per_click": "bid"}, "no column 'bid'"),
        (NEXT, {"cost_per_click": "-1"}, "0 or more"),
    ],
)
def test_mistakes_are_named(built, rows, options, said):
    with pytest.raises(UserError, match=said):
        scored(built, rows, **options)


def test_known_users_are_scored_for_an_ad(built):
    db, part = connect(), serving_partition(plan := built.plan())
    db.register("cleaned_logs", stored(LOG))
    db.register("people", pd.DataFrame({"user_id": ["device-1", "device-2", "stranger"]}))
    folder = plan.project.warehouse.folder(part, plan.manifest(part))
    found = predict_for_users(db, folder, users="people", ad={"ad": "ad-1"}).to_pydict()
    assert found["user_id"] == ["device-1", "device-2"]
    assert predict_for_users(db, folder, users="people", ad={"ad": '="ad-1"'}).to_pydict() == found
    assert found["p_click"][0] > 2 * found["p_click"][1]
    with pytest.raises(UserError, match="ad_fields"):
        predict_for_users(db, folder, users="people", ad={"os": "ios"})
