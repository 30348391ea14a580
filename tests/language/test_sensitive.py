from itertools import product
from unittest.mock import Mock, patch

import numpy as np
import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.language import sensitive
from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.language.sensitive import Screen
from adtarget_dagster.language.word_screen import WordScreen

SHOP = "We roast our beans on Mondays. Delivery takes two days. Our mugs are made in Stoke. "


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Test strips for people with Diabetes", "health (diabetes)"),
        ("@GayTimes", "sexuality (gay)"),
        ("Which political party do you support?: Greens", "politics (political)"),
        ("churches_of_ohio", "religion (churches)"),
        ("For African-American families", "ethnicity (african american)"),
        ("Payday loans", "your list (payday loans)"),
        ("AIDS support group", "health (aids)"),
        ("Debt consolidation", "financial hardship (debt)"),
        ("Sportwetten", "gambling (sportwetten)"),
        ("Église catholique", "religion (eglise)"),
        ("Christian Dior and Band-Aids", None),
        ("我喜欢赌博游戏", "your list (赌博)"),
        ("Black coffee and healthy snacks for your party after the race", None),
        ("A selection of jewellery from Middlesex magazines", None),
        ("fresh roasted beans " * 200 + "Read our health and safety policy", None),
    ],
)
def test_words_are_found_whole(text, topic):
    assert WordScreen(["payday loan", "赌博", "c++ ("]).topic_of(text) == topic


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Help for people who cannot stop drinking", "health"),
        ("behind_on_the_rent", "financial hardship"),
        ("Dating for women who love women", "sexuality"),
        ("New this spring. Daily readings from scripture.", "religion"),
        (SHOP * 3 + "Ask about our hardship grants.", None),
        ("Rainbow sprinkles", None),
        ("Black ankle boots", None),
        ("Wir liefern frisches Brot", None),
        ("4711", None),
        (None, None),
    ],
)
def test_meaning_finds_what_no_listed_word_shows(text, topic):
    screen = Screen([], Encoder())
    assert screen.words.topic_of(text) is None
    assert ((screen.topic_of(text) or "").partition(" (")[0] or None) == topic


def test_many_names_are_read_only_while_sensitive_ones_turn_up(monkeypatch):
    monkeypatch.setattr(sensitive, "NAMES_A_ROUND", 20)
    plain = [f"{thing} {number}" for thing, number in product(["Garden chair", "Tea towel", "Guitar"], range(99))]
    telling = [f"Cough syrup {number} ml" for number in range(50)] + ["Weak bladder pads"]
    encoder = Encoder()
    with patch.object(encoder, "encode", wraps=encoder.encode) as encode:
        assert set(Screen([], encoder).topics_of([*plain, None, *telling])) == set(telling)
    assert encode.call_count == 4


def test_a_model_that_cannot_tell_the_examples_apart_is_refused():
    noise = np.random.default_rng(0).normal(0, 384**-0.5, (9999, 384))
    encoder = Mock(**{"encode.return_value": noise[:1]})
    encoder.model.phrase_vectors = lambda phrases: noise[: len(phrases)]
    with pytest.raises(UserError, match="cannot screen topics"):
        Screen([], encoder).topic_of("Garden chairs")
