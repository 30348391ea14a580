import shutil

import pytest

from adtarget_dagster.build.code import PACKAGE, CodeVersions
from adtarget_dagster.catalog import TABLES

FILES = {
    "ads/tables.py": "def ads():\n '''Ads.'''\n from shop.ads import method\n return Column('a', 'DATE', 'Day.')",
    "ads/method.py": "from shop.maths import RATE  # per click\nLIMIT = Field(default=1, description='The most.')",
    "ads/words.txt": "free",
    "maths.py": "import shop.ads.method\nRATE = [[1], 2]",
    "other.py": "HELP = 'Runs it.'",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "counts"),
    [
        ("maths.py", "2]", "3]", True),
        ("maths.py", "[[1], 2]", "[[1, 2]]", True),
        ("maths.py", "2]", "'2']", True),
        ("ads/method.py", "default=1", "default=2", True),
        ("ads/words.txt", "free", "new", True),
        ("ads/tables.py", "DATE", "VARCHAR", True),
        ("ads/tables.py", "Day.", "The day.", False),
        ("ads/tables.py", "Ads.", "All ads.", False),
        ("ads/method.py", "per click", "for each click\n", False),
        ("ads/method.py", "The most.", "At most.", False),
        ("other.py", "Runs", "Starts", False),
    ],
)
def test_only_code_that_a_module_uses_counts(project, file, old, new, counts):
    def version():
        return CodeVersions(project.folder / "code.json", project.folder / "shop")("shop.ads.tables")

    for name, text in FILES.items():
        project.write(f"shop/{name}", text)
    before = version()
    project.write(f"shop/{file}", FILES[file].replace(old, new))
    assert (version() != before) == counts


@pytest.mark.parametrize(
    ("file", "groups"), [("cli/run.py", set()), ("surveys/tables.py", {"surveys"}), ("clicks/report.html", {"report"})]
)
def test_an_edit_redoes_only_the_groups_that_it_touches(tmp_path, file, groups):
    def versions():
        version_of = CodeVersions(tmp_path / "code.json", package)
        return {(table.group, version_of(table.build.__module__)) for table in TABLES}

    package = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
    before = versions()
    with (package / file).open("a") as edited:
        edited.write("\nEDITED = True\n")
    assert {group for group, _ in versions() - before} == groups
