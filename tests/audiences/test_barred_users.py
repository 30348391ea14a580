import pandas as pd
import pytest

from adtarget_dagster import api
from adtarget_dagster.cli.choose import choose
from adtarget_dagster.cli.score import score
from adtarget_dagster.errors import UserError
from tests.clicks.generated import SETTINGS, lay_out, make_log

GATE = '[audience]\ncontacts = "contacts.csv"\nsuppress = "opt_outs.csv"\nidentities = "identities.csv"\n'
CONTACTS = """customer_id,email,Accepts Marketing,age
adult,adult@shop.org,yes,30
listed,listed@shop.org,yes,30
refuser,refuser@shop.org,no,30
MINOR,minor@shop.org,yes,15
twin,minor@shop.org,yes,40
no-address,,yes,30
"""
KEEN = ["adult", "listed", "refuser", "minor", "twin", "no-address", "tablet", "visitor", "anonymous"]
ROW = {"timestamp": "2026-03-01 09:30:00", "age": "young", "os": "ios", "ad": "ad-1", "tags": "sale"}
ROWS = [ROW | {"device": device} for device in [*KEEN, "stranger"]]
PERSONAL = {"adult", "no-address", "anonymous"}


@pytest.fixture
def gated(project):
    """Only the model is built. These users' histories show, since they click far more than others."""
    log = make_log(days=1, rows=900)
    log.loc[::4, "device"], log.loc[::4, "click"] = KEEN * 25, 1
    project.write("contacts.csv", CONTACTS)
    project.write("opt_outs.csv", "id,email\n,Listed@shop.org\nvisitor,\n")
    project.write("identities.csv", "user_id,alias\nadult,tablet\nMINOR,tablet\n")
    lay_out(project, log, SETTINGS.replace("[clicks]\n", "[clicks]\nabnormal_clicks = 1000\n") + GATE)
    project.build("ctr_model")
    return project


def personal(p_click):
    *known, stranger = p_click
    return {device for device, chance in zip(KEEN, known, strict=True) if chance != pytest.approx(stranger, abs=1e-9)}


def test_the_barred_are_strangers_in_every_interface_before_any_run(gated):
    users = pd.DataFrame(ROWS).drop(columns=["ad", "tags"])
    files = gated.write("users.csv", users), gated.write("ads.csv", "ad,tags\nad-1,sale\n")
    choose(*files, gated.folder / "chosen.csv", project=gated.folder)
    chosen = pd.read_csv(gated.folder / "chosen.csv")
    assert list(chosen.device) == list(users.device)
    assert personal(chosen.p_click) == PERSONAL
    assert personal(api.score(pd.DataFrame(ROWS), project=gated.folder, what_if=True).p_click) == PERSONAL
    with api.scorer(gated.folder) as scorer:
        assert personal(scorer.score(ROWS).p_click) == PERSONAL
        assert personal([scorer.choose(row, [{"ad": "ad-1"}]).choices[0].p_click for row in ROWS]) == PERSONAL


def test_a_scorer_follows_the_files_and_in_doubt_knows_nobody(gated):
    (scorer := api.scorer(gated.folder)).close()

    def now():
        scorer.refresh()
        return personal(scorer.score(ROWS).p_click)

    gated.write("opt_outs.csv", "email\nnot an address\n")
    assert now() == set()
    assert "opt_outs.csv, line 2" in scorer.score(ROWS).notes[0]
    with pytest.raises(UserError, match="not known who has opted out"):
        api.score(pd.DataFrame(ROWS), project=gated.folder, what_if=True)

    gated.write("opt_outs.csv", "id,email\n,listed@shop.org\nvisitor,\n,adult@shop.org\n")
    assert now() == PERSONAL - {"adult"}

    gated.build("opt_outs")
    gated.write("contacts.csv", CONTACTS.replace("adult,adult@shop.org,yes,30\n", ""))
    gated.write("opt_outs.csv", "email\n")
    gated.build("opt_outs")
    assert now() == PERSONAL - {"adult"}

    gated.configure("[clicks")
    assert now() == set()

    gated.configure(SETTINGS)
    assert now() & {"adult", "listed", "visitor", "anonymous"} == {"anonymous"}


def test_a_refusal_at_the_checkout_counts(gated):
    orders = "order_id,customer_id,date,item,amount,Accepts Marketing\n1,adult,2026-02-01,tea,5,yes\n"
    gated.configure(gated.toml.replace(GATE, '[orders]\nlines = "orders.csv"\n'))
    for later, barred in ("", set()), ("2,refuser,2026-02-02,tea,5,no\n", {"refuser"}):
        gated.write("orders.csv", orders + later)
        assert personal(api.score(pd.DataFrame(ROWS), project=gated.folder, what_if=True).p_click) == {*KEEN} - barred


def test_a_refusal_in_the_rows_counts_in_every_interface(gated):
    gated.configure((gated.folder / "adtarget.toml").read_text().replace(GATE, ""))
    answers = dict.fromkeys([*KEEN, "stranger"], "yes") | {"adult": "no", "listed": None, "twin": "perhaps"}
    rows = [row | {"Ad consent": answers[row["device"]], "dnt": row["device"] == "tablet"} for row in ROWS]
    frame, allowed = pd.DataFrame(rows), {*KEEN} - {"adult", "listed", "twin", "tablet"}
    note = "Scored as strangers, because of 'Ad consent' and 'dnt': 4 of 10."

    users = gated.write("users.csv", "Users\n\n" + frame.drop(columns=["ad", "tags"]).to_csv(index=False, sep=";"))
    choose(users, gated.write("ads.csv", "ad\nad-1\n"), gated.folder / "chosen.csv", project=gated.folder)
    chosen = pd.read_csv(gated.folder / "chosen.csv")
    assert (personal(chosen.p_click), list(chosen.device)) == (allowed, list(frame.device))
    assert personal(api.score(frame, project=gated.folder, what_if=True).p_click) == allowed
    twins = gated.write("twins.csv", frame.assign(**{"AD CONSENT": "yes"}))
    score(twins, gated.folder / "scored.csv", what_if=True, project=gated.folder)
    assert personal(pd.read_csv(gated.folder / "scored.csv").p_click) == allowed
    with api.scorer(gated.folder) as scorer:
        assert personal((scores := scorer.score(rows)).p_click) == allowed
        assert note in scores.notes
        assert personal([scorer.choose(row, [{"ad": "ad-1"}]).choices[0].p_click for row in rows]) == allowed
        for more in {"consent": {}}, {"user": {"consent": ["none"]}}, {"consent": {"ads": False}}:
            assert personal(scorer.score([row | more for row in ROWS]).p_click) == set()

    # In real traffic, each barred row is the first of a new user.
    twice = pd.concat([frame, frame.assign(timestamp="2026-03-01 09:31:00")], ignore_index=True)
    new = twice.assign(device=twice.device.where(twice.device.isin([*allowed, "stranger"]), twice.index.astype(str)))
    expected = api.score(new[list(ROWS[0])], project=gated.folder).p_click.tolist()
    score(gated.write("traffic.csv", twice), gated.folder / "scored.csv", project=gated.folder)
    assert pd.read_csv(gated.folder / "scored.csv").p_click.tolist() == pytest.approx(expected, abs=1e-9)
    assert api.score(twice[list(ROWS[0])], project=gated.folder).p_click.tolist() != pytest.approx(expected, abs=1e-4)

    gated.configure(SETTINGS + '[audience]\nread_as = { dnt = "ignore" }\nconsent_values = ["Perhaps"]\n')
    assert personal(api.score(frame, project=gated.folder, what_if=True).p_click) == {*KEEN} - {"adult", "listed"}


def test_the_yes_of_a_row_lifts_no_bar_and_a_field_of_the_model_may_set_one(gated):
    rows = [row | {"consent": "yes"} for row in ROWS]
    minors = [row | {"age": "13-17"} for row in ROWS]
    with api.scorer(gated.folder) as scorer:
        for given, allowed in (rows, PERSONAL), (minors, set()):
            assert personal(scorer.score(given).p_click) == allowed
            assert personal(api.score(pd.DataFrame(given), project=gated.folder, what_if=True).p_click) == allowed
