import pytest

from adtarget_dagster.settings.clicks import Clicks


def test_patterns_skip_hidden_files_and_work_in_any_folder(tmp_path):
    folder = tmp_path / "ads [2026]"
    for name in ["a.csv", "old/b.csv", ".adtarget/c.csv", "~$d.csv", "notes.md"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    assert Clicks(logs=folder / "*.csv").log_paths() == [folder / "a.csv"]
    for pattern in (folder, folder / "**/*.csv"):
        assert Clicks(logs=pattern).log_paths() == [folder / "a.csv", folder / "old/b.csv"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ad_fields": ["Click"]}, "listed twice"),
        ({"multi_valued": {"tags": ","}}, "multi_valued names 'tags'"),
        ({"user": "u", "ad_fields": [f"f{number}" for number in range(600)]}, "limit is 600"),
    ],
)
def test_wrong_fields_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        Clicks(logs="logs", **settings)
