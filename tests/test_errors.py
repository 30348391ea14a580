import pytest

from adtarget_dagster.errors import did_you_mean, list_nearest


@pytest.mark.parametrize("typed", ["CTR_MODEL", "ctr model", "ctrModel", "ctr_modle"])
def test_a_hint_overlooks_letter_case_and_separators(typed):
    assert did_you_mean(typed, ["", "ctr_metrics", "ctr_model"], "No hint.") == "Did you mean 'ctr_model'?"


@pytest.mark.parametrize("typed", ["", "?", "orders"])
def test_a_name_like_no_other_gets_the_other_remedy(typed):
    assert did_you_mean(typed, ["", "-", "ctr_model"], "No hint.") == "No hint."


def test_part_of_a_name_lists_the_names_that_hold_it():
    assert list_nearest("TEA", ["Green tea", "Mug", "Teapot"]) == "The nearest: Teapot, Green tea."
