from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.warehouse.engine import connect


def test_erased_users_are_known_to_python_and_sql_but_not_stored(tmp_path):
    ErasedUsers(tmp_path / "erased.json").add(["zoë's"])
    erased = ErasedUsers(tmp_path / "erased.json")
    asked = connect().sql(f"select {erased.holds('id')} from (values ('zoë''s'), ('ann'), (null)) as users (id)")
    assert asked.fetchall() == [(True,), (False,), (False,)]
    assert "zoë's" in erased
    assert "ann" not in erased
    assert "zo" not in (tmp_path / "erased.json").read_text()
