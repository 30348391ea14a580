import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.cells import read_cells
from adtarget_dagster.inputs.files import read_text
from adtarget_dagster.warehouse.engine import connect


@pytest.mark.parametrize(
    ("content", "grid"),
    [
        (b"a,b\nx;y;z,1\nx;y;w,2\n", [["a", "b"], ["x;y;z", "1"], ["x;y;w", "2"]]),
        (b"a;b\n1,5;2,5\n3,5;4,5\n", [["a", "b"], ["1,5", "2,5"], ["3,5", "4,5"]]),
        (b"Drinks\na;b\na;b;c\nb\n", [["Drinks"], ["a;b"], ["a;b;c"], ["b"]]),
        ("Report, March\n\na\tb\n é \t2\n".encode("utf-16"), [["Report, March", ""], ["", ""], ["a", "b"], ["é", "2"]]),
        (b"a,b\n\xc3\xa9,1\nx\x8c,2\n", [["a", "b"], ["é", "1"], ["x\ufffd", "2"]]),
        (b'{"a": 1}\n{"b": ["x", "y"]}\n', [["a", "b"], ["1", ""], ["", '["x","y"]']]),
        ("```csv\na,b\nx\u00a0y,1\n```".encode(), [["", ""], ["a", "b"], ["x y", "1"], ["", ""]]),
    ],
)
def test_any_file_becomes_a_grid_of_trimmed_cells(tmp_path, content, grid):
    (tmp_path / "grid").write_bytes(content)
    assert read_cells(tmp_path / "grid") == grid


def test_parquet_names_come_first(tmp_path):
    connect().execute(f"copy (select 1 as a, null as b) to '{tmp_path}/grid.parquet'")
    assert read_cells(tmp_path / "grid.parquet") == [["a", "b"], ["1", ""]]


def test_an_unclosed_quote_is_named(tmp_path):
    (tmp_path / "grid.csv").write_text('a,b\n1,"x\n2,y\n')
    with pytest.raises(UserError, match="line 2"):
        read_cells(tmp_path / "grid.csv")


def test_a_text_is_decoded_and_gets_plain_line_ends(tmp_path):
    (tmp_path / "brief.txt").write_bytes("Crème\r\nbrûlée".encode("cp1252"))
    assert read_text(tmp_path / "brief.txt") == "Crème\nbrûlée"
