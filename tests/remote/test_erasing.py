import gzip

import networkx as nx
import openpyxl
import pandas as pd
import pytest

from adtarget_dagster.inputs.cells import read_cells
from adtarget_dagster.inputs.graphs import edge_table
from adtarget_dagster.remote.erasing import erase_from_files
from adtarget_dagster.settings.remote import RemoteInput

ROWS = [["17", "a\nb", "gone@example.com"], ["u2", "17", "two@example.com"], ["", "", "Gone@example.com"]]
CONTACTS = pd.DataFrame([*ROWS, ["u4", "x", "four@example.com"]], columns=["user_id", "note", "email"])


def workbook(path):
    book = openpyxl.Workbook()
    for row in [list(CONTACTS), *CONTACTS.values.tolist()]:
        book.active.append(row)
    book.save(path)


WRITERS = {
    "c.csv": lambda path: CONTACTS.to_csv(path, index=False),
    "c.tsv": lambda path: CONTACTS.to_csv(path, index=False, sep="\t", encoding="utf-16", lineterminator="\r\n"),
    "c.csv.gz": lambda path: path.write_bytes(gzip.compress(CONTACTS.to_csv(index=False).encode())),
    "c.jsonl": lambda path: CONTACTS.to_json(path, orient="records", lines=True),
    "c.parquet": lambda path: CONTACTS.to_parquet(path),
    "c.xlsx": workbook,
}


@pytest.fixture
def erase(project):
    project.configure('[audience]\ncontacts = "c.csv"')
    plan = project.plan()
    plan.project.erased.add(["17", "gone@example.com"])
    return lambda path, key: erase_from_files(
        [path], RemoteInput(key, "", path, path, False), plan.settings, plan.project.erased
    )


@pytest.mark.parametrize("name", WRITERS)
def test_their_rows_go_and_a_cell_that_only_equals_their_id_stays(project, erase, name):
    WRITERS[name](path := project.folder / name)
    erase(path, "contacts")
    assert list(filter(any, read_cells(path))) == [list(CONTACTS), ROWS[1], ["u4", "x", "four@example.com"]]


def test_an_opt_out_stays_if_it_may_bar_somebody_else(project, erase):
    kept = "user_id,email,phone,at\n17,other@example.com,,\n,gone@example.com,+1 202 555 0143,\n"
    erase(path := project.write("o.csv", kept + "17,gone@example.com,,2026-03-01\n"), "suppress")
    assert path.read_text() == kept + "\n"


@pytest.mark.parametrize("name", ["g.graphml", "g.gml", "g.txt"])
def test_their_links_go(project, erase, name):
    graph, path = nx.Graph([("17", "a"), ("a", "b")]), project.folder / name
    if name == "g.txt":
        nx.write_edgelist(graph, path, data=False)
    else:
        (nx.write_gml if name == "g.gml" else nx.write_graphml)(graph, path)
    erase(path, "edges")
    assert "17" not in path.read_text()
    assert edge_table(path, project.folder).read_text().replace('"', "").replace(",", " ").endswith("a b\n")


def test_an_orders_other_lines_go_with_its_first(project, erase):
    header, other = "order_id,email,time,item\n", "2,two@example.com,2026-03-01,tea\n2,,,cup\n"
    erase(path := project.write("o.csv", header + "1,gone@example.com,2026-03-01,tea\n1,,,pot\n" + other), "lines")
    assert path.read_text() == header + "\n\n" + other


@pytest.mark.parametrize(
    ("key", "before", "after"),
    [
        ("logs", "timestamp,who,ad\n1,17.0,a\n2,b,17\n", "timestamp,who,ad\n\n2,b,17\n"),
        ("click_logs", "id\n17\n", None),
    ],
)
def test_in_logs_only_the_user_column_counts(project, key, before, after):
    project.configure('[clicks]\nlogs = "a.csv"\nclick_logs = "b.csv"\nuser = "who"\nkey = "id"')
    plan, path = project.plan(), project.write("log.csv", before)
    plan.project.erased.add(["17"])
    erase_from_files([path], RemoteInput(key, "", path, path, True), plan.settings, plan.project.erased)
    assert path.read_text() == (after or before)
