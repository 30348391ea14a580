import tomllib

import pytest

from adtarget_dagster.app.saving import save_campaign
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project

SCATTERED = '''# Ours.
[[campaigns]]
name = "a"  # the first
text = """
[Sale]
# 1 in town
"""
[campaigns.ad]
adid = "7"

# The shop.
[orders]
lines = "orders.csv"

[[campaigns]]
name = "b"
k = 5   # few

# How to read.
[reading]
'''


def saved(project, text, name, **changes):
    file = project.write("adtarget.toml", text)
    save_campaign(Project(project.folder), name, changes)
    return file.read_bytes().decode()


@pytest.mark.parametrize(
    ("name", "changes", "old", "new"),
    [
        ("b", {"k": 7, "holdout": 0.1}, "k = 5   # few\n", "k = 7   # few\nholdout = 0.1\n"),
        ("b", {"k": None}, "k = 5   # few\n", ""),
        ("c", {"ad": {"adid": "8"}}, "# few\n", '# few\n\n[[campaigns]]\nname = "c"\nad = {adid = "8"}\n'),
    ],
)
@pytest.mark.parametrize("as_saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_only_the_changed_lines_change(project, name, changes, old, new, as_saved):
    assert saved(project, as_saved(SCATTERED), name, **changes) == as_saved(SCATTERED.replace(old, new))


@pytest.mark.parametrize(
    "text", [SCATTERED, '[orders]\nlines = "o.csv"', 'campaigns = [{name = "a"}]\n[orders]\nlines = "o.csv"']
)
@pytest.mark.parametrize("name", ["a", "new"])
def test_a_campaign_is_saved_however_the_file_is_laid_out(project, text, name):
    changes, expected = {"k": 3, "product": 'A "b"\n[c]'}, tomllib.loads(text)
    campaigns = {each["name"]: each for each in expected.get("campaigns", [])}
    campaigns[name] = campaigns.get(name, {"name": name}) | changes
    assert tomllib.loads(saved(project, text, name, **changes)) == expected | {"campaigns": list(campaigns.values())}


def test_settings_that_would_be_invalid_are_not_written(project):
    with pytest.raises(UserError, match="which is no campaign"):
        saved(project, SCATTERED, "b", exclude_campaigns=["z"])
    assert project.toml == SCATTERED
