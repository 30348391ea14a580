from adtarget_dagster.audiences.holdout import is_held_out


def test_a_hold_out_has_its_share_grows_by_adding_and_differs_by_salt_and_campaign():
    def held(*design):
        return {user for user in map(str, range(10_000)) if is_held_out(user, *design)}

    tenth = held("a", 0.1)
    assert 900 < len(tenth) < 1100
    assert tenth < held("a", 0.2)
    assert len(tenth & held("b", 0.1)) < 140 and len(tenth & held("a", 0.1, "other salt")) < 140
