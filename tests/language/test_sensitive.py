from itertools import product
from unittest.mock import Mock, patch

import numpy as np
import pyarrow as pa
import pytest

from adtarget_dagster.audiences.choice import Selection
from adtarget_dagster.errors import UserError
from adtarget_dagster.language import sensitive
from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.language.sensitive import Screen
from adtarget_dagster.language.word_screen import WordScreen
from adtarget_dagster.targeting.reasons import explain

SHOP = "We roast our beans on Mondays. Delivery takes two days. Our mugs are made in Stoke. "


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Test strips for people with Diabetes", "health (diabetes)"),
        ("@GayTimes", "sexuality (gay)"),
        ("Which political party do you support?: Greens", "politics (political)"),
        ("DraftKings", "gambling (draftkings)"),
        ("quickcash", "your list (quickcash)"),
        ("churches_of_ohio", "religion (churches)"),
        ("For African-American families", "ethnicity (african american)"),
        ("Payday loans", "your list (payday loans)"),
        ("AIDS support group", "health (aids)"),
        ("Debt consolidation", "financial hardship (debt)"),
        ("Sportwetten", "gambling (sportwetten)"),
        ("Église catholique", "religion (eglise)"),
        ("Ramipril 5 mg", "health (ramipril)"),
        ("Zuckerkrankheit", "health (zuckerkrankheit)"),
        ("Alzheimer's care", "health (alzheimer)"),
        ("Teachers' union news", "politics (teachers union)"),
        ("Health clubs and eczema cream", "health (eczema)"),
        ("Bee hives in April", None),
        ("Christian Dior and Band-Aids", None),
        ("我喜欢赌博游戏", "your list (赌博)"),
        ("Black coffee and healthy snacks for your party after the race", None),
        ("A selection of jewellery from Middlesex magazines", None),
        ("fresh roasted beans " * 200 + "Read our health and safety policy", None),
    ],
)
def test_words_are_found_whole(text, topic):
    assert WordScreen(["payday loan", "QuickCash", "赌博", "c++ ("]).topic_of(text) == topic


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Help for people who cannot stop drinking", "health"),
        ("behind_on_the_rent", "financial hardship"),
        ("Dating for women who love women", "sexuality"),
        ("New this spring. Daily readings from scripture.", "religion"),
        (SHOP * 3 + "Ask about our hardship grants.", None),
        ("Rainbow sprinkles", None),
        ("chain_gang_cc", None),
        ("Black ankle boots", None),
        ("Wir liefern frisches Brot", None),
        ("Gender: Female", None),
        ("4711", None),
        (None, None),
    ],
)
def test_meaning_finds_what_no_listed_word_shows(text, topic):
    screen = Screen([], Encoder())
    assert screen.words.topic_of(text) is None
    assert ((screen.topic_of(text) or "").partition(" (")[0] or None) == topic


def test_a_lone_sensitive_name_is_found_among_many_and_serial_numbers_are_read_once(monkeypatch):
    monkeypatch.setattr(sensitive, "_NAMES_A_STEP", 20)
    plain = [f"{thing} {number}" for thing, number in product(["Garden chair", "Tea towel", "Guitar"], range(20))]
    ids, encoder = [f"shop{number}" for number in range(100, 9000)], Encoder()
    with patch.object(encoder, "encode", wraps=encoder.encode) as encode:
        assert set(Screen([], encoder).topics_of([*plain, *ids, None, "Weak bladder pads"])) == {"Weak bladder pads"}
    assert sum(len(call.args[0]) for call in encode.call_args_list) == 62


def test_orders_need_the_model_only_once_there_is_a_campaign(project):
    rows = [f"c{n},2026-0{1 + n % 9}-01,{item}" for n in range(30) for item in ("Tea", "Weak bladder pads")]
    project.write("orders.csv", "\n".join(["user_id,time,item", *rows]))
    orders, campaign = '[orders]\nlines = "orders.csv"\n', '[[campaigns]]\nname = "tea"\nitems = ["Tea"]\n'
    project.configure(orders)
    with patch("adtarget_dagster.language.encoder.open_model", side_effect=AssertionError):
        project.build()
    assert project.query("from ad_variants").empty
    project.configure(orders + campaign)
    project.build("items")
    assert list(project.query("select item from items where sensitive not null")["item"]) == ["Weak bladder pads"]


def test_a_reason_quotes_no_word_that_is_sensitive_by_its_meaning_alone():
    screen = Screen([], Encoder())
    reasons = [explain(["cycling"], ["gravel", word], 2) for word in ("saddles", "relapse")]
    assert screen.words.topic_of(reasons[1]) is None
    shown = Selection(Mock(), [], screen, "", 0)._discreet(pa.table({"reason": reasons}))
    assert shown["reason"].to_pylist() == [reasons[0], "Close to the brief"]


def test_a_model_that_cannot_tell_the_examples_apart_is_refused():
    noise = np.random.default_rng(0).normal(0, 384**-0.5, (9999, 384))
    encoder = Mock(**{"encode.return_value": noise[:1]})
    encoder.model.phrase_vectors = lambda phrases: noise[: len(phrases)]
    encoder.model.kept = lambda _, compute: compute()
    with pytest.raises(UserError, match="cannot screen topics"):
        Screen([], encoder).topic_of("Garden chairs")
