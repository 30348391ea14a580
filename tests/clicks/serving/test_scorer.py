import gc
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from threading import Event

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adtarget_dagster import api
from adtarget_dagster.clicks.serving import scorer as module
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from tests.clicks.generated import SETTINGS, lay_out, make_log

ROW = {"timestamp": "2026-03-02 09:30:00", "device": "device-1", "age": "young", "os": "True", "ad": "11"}
ROW |= {"tags": "video,sale"}


def from_file(project, rows):
    return api.score(pd.DataFrame(rows), project=project.folder, what_if=True).p_click.tolist()


def test_scores_are_those_of_a_file(trained, scorer, rows):
    rows += [ROW | {"ad": ad} for ad in (" 11\t", "11.00", '="11"', "'11", "\u00a011", "", "new", "１１")]
    scores = scorer.score(rows)
    assert scores.p_click == pytest.approx(from_file(trained, rows), abs=1e-12)
    assert len(set(scores.p_click)) > 20
    assert (scores.model.day, scores.notes) == (date(2026, 3, 2), [])
    assert scorer.score([]).p_click == []


@pytest.mark.parametrize(
    "same",
    [
        *({"ad": ad} for ad in (11, 11.0, np.int64(11), np.float32(11))),
        *({"tags": tags} for tags in (["sale", "video"], '["video", "sale"]', "video, sale,")),
        *({"timestamp": time} for time in ("2026-03-02T08:30:00Z", 1772440200, 1772440200123, "2 Mar 2026 9:30 AM")),
        *({"timestamp": time} for time in (datetime(2026, 3, 2, 9, 30), pd.Timestamp("2026-03-02 08:30", tz="UTC"))),
        {"timestamp": "13.03.2026 09:30"},
        {"os": True},
        {"os": "TRUE"},
        {"unused": {"list": [{}]}},
    ],
)
def test_a_value_of_any_natural_type_scores_as_its_text(scorer, same):
    assert scorer.score([ROW | same]).p_click == pytest.approx(scorer.score([ROW]).p_click, abs=1e-12)


def test_keys_are_found_as_headers_are_and_blanks_are_alike(scorer):
    assert scorer.score([{f" {key.upper()}": value for key, value in ROW.items()}]) == scorer.score([ROW])
    without = {key: value for key, value in ROW.items() if key != "age"}
    blanks = [without, *(ROW | {"age": blank} for blank in ("", None, float("nan"), pd.NA))]
    assert len(set(scorer.score(blanks).p_click)) == 1


@settings(derandomize=True, max_examples=5, deadline=None)
@given(st.lists(st.datetimes(datetime(2002, 1, 1), datetime(2033, 1, 1)), min_size=15, max_size=15))
def test_the_usual_times_are_read_as_a_files_are(trained, scorer, moments):
    times = [moment.isoformat() + offset for moment in moments for offset in ("", "Z", "-09:30", "+0100")]
    times += [moment.isoformat(" ")[:length] for moment in moments for length in (10, 16)]
    times += [str(round(moment.timestamp() * unit)) for moment in moments for unit in (1, 10**3, 10**9)]
    rows = [ROW | {"timestamp": time} for time in times]
    assert scorer.score(rows).p_click == pytest.approx(from_file(trained, rows), abs=1e-12)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([{"aged": 1} | {key: ROW[key] for key in ROW if key != "age"}], r"no 'age' \(the nearest key is 'aged'\)"),
        ([ROW, ROW | {"timestamp": "soon"}], r"rows\[1\]: 'timestamp' is not a time"),
        ([ROW | {"timestamp": "2026-02-30 10:00:00"}], "is not a time"),
        ([ROW | {"timestamp": None}], "is not a time"),
        ([ROW | {"timestamp": "01/02/2026"}], "day-first or month-first"),
        ([ROW | {"ad": [11]}], r"rows\[0\]: 'ad' is not a text"),
        ([ROW | {"device": 1.2345e19}], "Send it as text"),
        ([ROW | {"age": "\ud800"}], "half of a Unicode character"),
        ([ROW, {"AD": 1}], "'ad' is also spelled 'AD'"),
        ([ROW, {key.removesuffix("s"): ROW[key] for key in ROW}], r"rows\[1\] has 'tag' where others have 'tags'"),
        ([ROW, 3], r"rows\[1\] is not an object"),
        ([dict.fromkeys(map(str, range(1001)))], "1,000 keys"),
        ([ROW] * 10_001, "limit is 10,000"),
        (ROW, "not a list"),
    ],
)
def test_mistakes_are_named(scorer, rows, said):
    with pytest.raises(UserError, match=said):
        scorer.score(rows)


def test_choices_are_the_best_scores_times_the_bids(scorer):
    user = {key: ROW[key] for key in ("timestamp", "device", "age", "os")}
    ads = [{"ad": 10 + each, "tags": "video,sale" if each % 2 else "sale", "Bid": 8 - each} for each in range(8)]
    p_click = np.array(scorer.score([user | ad for ad in ads]).p_click)
    expected = p_click * np.arange(8, 0, -1)
    found = scorer.choose(user, ads, top=99).choices
    assert [each.ad for each in found] == list(np.argsort(-expected))
    assert [each.expected_value for each in found] == pytest.approx(sorted(expected, reverse=True), abs=1e-9)

    plain = [{"ad": ad["ad"], "tags": ad["tags"]} for ad in ads]
    [young], [old] = (scorer.choose({"age": age}, plain).choices for age in ("young", "old"))
    assert (young.ad % 2, old.ad % 2, young.expected_value) == (1, 0, None)
    assert scorer.choose({"age": "old"}, plain).notes == [
        "It is not known whether choosing for each user beats one ad for all. See `adtarget run ctr_summary`.",
        "Not given, and so taken as average: device, os.",
    ]


@pytest.mark.parametrize(
    ("user", "ads", "options", "said"),
    [
        ({"age": "old"}, [], {}, "empty"),
        ({"name": "Ann"}, [{"ad": 1}], {}, "'user' has no"),
        ({"age": "old"}, [{"id": 1}], {}, "'ads' has no"),
        ({"os": 1}, [{"ad": 1, "os": 1}], {}, "'os' is given for both"),
        ({"os": 1}, [{"ad": 1, "bid": 1}, {"ad": 2}], {}, r"ads\[1\]: 'bid' is not a number"),
        ({"os": 1}, [{"ad": 1, "value": -1}], {}, "0 or more"),
        ({"os": 1}, [{"ad": 1, "bid": 1}], {"value": "margin"}, "no 'margin'"),
        ({"os": 1}, [{"ad": 1}], {"top": 0}, "1 to 100"),
        ({"os": 1}, [{"tags": list(range(1001))}], {}, "more than 1,000 values"),
    ],
)
def test_mistaken_choices_are_named(scorer, user, ads, options, said):
    with pytest.raises(UserError, match=said):
        scorer.choose(user, ads, **options)


@pytest.mark.parametrize("name", ["Max. CPC", "bid_amount", "cpcBid"])
def test_a_bid_is_found_under_its_usual_names(scorer, name):
    assert scorer.choose({"age": "old"}, [{"ad": 10, name: 1}, {"ad": 10, name: 2}]).choices[0].ad == 1


def test_notes_name_an_unused_price_and_ids_that_the_logs_spell_otherwise(scorer):
    unseen, price = scorer.choose({"age": "old"}, [{"ad": "ad-10", "tags": "sale", "payout": 2}]).notes[-2:]
    assert unseen.endswith("average effect: ad 100.0%.")
    assert "'payout'" in price
    assert scorer.score([ROW | {"ad": "ad-10"}]).notes == [unseen]
    assert scorer.score([ROW | {"device": "new"}]).notes == []


def test_every_request_is_answered_by_one_model_through_a_change_and_an_erasure(project, monkeypatch):
    monkeypatch.setattr(module, "REFRESH_SECONDS", 0.01)
    log = make_log(days=2, rows=500)
    log.loc[::25, ["device", "click"]] = "keen", 1
    rows = [ROW | {"device": device, "ad": "ad-1"} for device in ("keen", "stranger")]
    lay_out(project, log[:500]).build("ctr_model")
    scorer, first, changed = api.scorer(project.folder), from_file(project, rows), Event()

    def ask_until_the_model_changes():
        answers = [scorer.score(rows)]
        while answers[-1].model.day.day == 1 and not changed.wait(0.02):
            answers.append(scorer.score(rows))
        return answers

    with ThreadPoolExecutor(3) as pool:
        clients = [pool.submit(ask_until_the_model_changes) for _ in range(3)]
        try:
            lay_out(project, log).build("ctr_model")
            answers = [answer for client in clients for answer in client.result(timeout=60)]
        finally:
            changed.set()
    scorer.close()
    expected = {1: first, 2: from_file(project, rows)}
    assert {answer.model.day.day for answer in answers} == {1, 2}
    assert all(answer.p_click == pytest.approx(expected[answer.model.day.day]) for answer in answers)
    assert expected[2][0] > expected[2][1]

    Project(project.folder).erased.add(["keen"])
    shutil.rmtree(project.folder / ".adtarget/tables")
    project.configure("[clicks")
    scorer.refresh()
    outliving = scorer.score(rows)
    assert outliving.p_click == pytest.approx([expected[2][1]] * 2)
    assert "last loaded still answers" in outliving.notes[0]

    project.configure(SETTINGS)
    project.build("ctr_model")
    scorer.refresh()
    assert scorer.score(rows).notes == []
    assert scorer.score(rows).model.version != outliving.model.version


def test_a_scorer_that_is_dropped_is_freed(trained):
    dropped = weakref.ref(api.scorer(trained.folder))
    gc.collect()
    assert dropped() is None
