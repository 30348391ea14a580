import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.interests.taxonomy import cycle_links
from adtarget_dagster.interests.taxonomy_files import read_taxonomy

IAB = """Relational ID System\t\t\tTiered Categories\t\t\tExtension
Unique ID\tParent\tName\tTier 1\tTier 2\tTier 3\t
1\t\tHealth\tHealth\t\t\t
2\t1\tIllness\tHealth\tIllness\t\tSCD
3\t2\tColds, Flu\tHealth\tIllness\tColds, Flu\t
4\t4\tPets\tPets\t\t\t
5\t4\tCare\tPets\tCare\t\t
6\t1\tCare\tHealth\tCare\t\t
"""


def read(tmp_path, text, labels=()):
    path = tmp_path / "taxonomy.txt"
    path.write_text(text, encoding="utf-8")
    taxonomy = read_taxonomy(path, ReadOptions(max_set_aside=0), [])
    taxonomy.place(labels)
    return pd.DataFrame(taxonomy.rows()).set_index("category")


def test_pairs_keep_several_parents_and_report_what_is_pruned(tmp_path):
    table = read(
        tmp_path, "child,parent\njazz,music\njazz,nightlife\nmusic,arts\nmusic,jazz\nopera,music\narts,arts\nchess,\n"
    )
    assert table["parents"].to_dict() == {
        "arts": [],
        "chess": [],
        "jazz": ["music", "nightlife"],
        "music": ["arts"],
        "nightlife": [],
        "opera": ["music"],
    }
    assert table.loc["music", "pruned_parents"] == ["jazz"]
    assert table.loc["arts", "pruned_parents"] == ["arts"]


def test_iab_rows_link_by_id_and_pass_sensitivity_down(tmp_path):
    table = read(tmp_path, IAB, ["3", "colds, flu", "Health>Illness > Colds, Flu", "5"])
    assert table.loc["Colds, Flu", "parents"] == ["Illness"]
    assert len(table.loc["Colds, Flu", "labels"]) == 3
    assert table.loc["Pets > Care", "labels"] == ["5"]
    assert table.loc["Pets", "pruned_parents"] == ["Pets"]
    assert set(table.index[table["sensitive"]]) == {"Illness", "Colds, Flu"}


def test_a_new_path_inherits_from_its_known_part(tmp_path):
    table = read(tmp_path, IAB, ["Health > Illness > Asthma"])
    assert table.loc["Health > Illness > Asthma", ["parents", "sensitive"]].tolist() == [["Illness"], True]


def test_an_ambiguous_name_is_refused(tmp_path):
    with pytest.raises(UserError, match="'Care' could be 'Health > Care' or 'Pets > Care'"):
        read(tmp_path, IAB, ["Care"])


@pytest.mark.parametrize(
    "text",
    [
        "# Version: 2021-09-21\n1 - Food, Drink\n2 - Food, Drink > Tea\n3 - Food, Drink > Tea > Green\n",
        "Food, Drink > Tea > Green\n3\xa0– FOOD,\xa0drink > tea\n",
        '3,"Food, Drink > Tea > Green"\n',
        'Our categories\n\ncategory\n"Food, Drink > Tea > Green"\n',
        'My categories\nid,path\n3,"Food, Drink > Tea > Green"\n',
        "1;Food, Drink;;\n2;Food, Drink;Tea;\n3;Food, Drink;Tea;Green\n",
        "Level 1;Level 2;Level 3\nFood, Drink;Tea;Green\n",
    ],
)
def test_every_layout_of_paths_gives_the_same_tree(tmp_path, text):
    table = read(tmp_path, text, ["Green"])
    assert table["parents"].to_dict() == {
        "Food, Drink": [],
        "Food, Drink > Tea": ["Food, Drink"],
        "Food, Drink > Tea > Green": ["Food, Drink > Tea"],
    }
    assert table.loc["Food, Drink > Tea > Green", "labels"] == ["Green"]


def test_a_parent_may_be_typed_in_another_case(tmp_path):
    assert read(tmp_path, "category,parent\nJazz,MUSIC\nMusic,Arts\n").loc["Jazz", "parents"] == ["Music"]


def test_a_parent_id_that_no_row_has_is_refused(tmp_path):
    with pytest.raises(UserError, match="the parent of 'Jazz' is '7'"):
        read(tmp_path, "id,name,parent_id\n1,Music,\n2,Jazz,7\n")


def test_unknown_headers_are_named_as_the_cause(tmp_path):
    with pytest.raises(UserError, match="no column 'category'"):
        read(tmp_path, "low,high\njazz,music\n")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from("abcdefg")] * 2), max_size=20), st.randoms())
def test_pruning_leaves_no_cycle_drops_no_more_and_ignores_order(links, random):
    graph = nx.DiGraph(links)
    pruned = cycle_links(graph)
    assert pruned == cycle_links(nx.DiGraph(random.sample(links, len(links))))
    graph.remove_edges_from(pruned)
    assert nx.is_directed_acyclic_graph(graph)
    assert all(nx.has_path(graph, child, parent) for parent, child in pruned)


def test_iabs_first_version_is_nested_by_its_codes(tmp_path):
    rows = "IAB1\tTier 1\tDrinks\nIAB2\tTier 1\tKitchen\nIAB1-1\tTier 2\tTea\nIAB2-1\tTier 2\tKettles\n"
    table = read(tmp_path, "IAB Code\tTier\tIAB Category\n" + rows, ["IAB1-1"])
    assert table["parents"].to_dict() == {"Drinks": [], "Kettles": ["Kitchen"], "Kitchen": [], "Tea": ["Drinks"]}
    assert table.loc["Tea", "labels"] == ["IAB1-1"]


@pytest.mark.parametrize(
    ("row", "parent"),
    [
        ("7\t1\tNew\tHealth\tIllness\tNew", "Illness"),  # the id skips a level
        ("7\t99\tNew\tHealth\tIllness\tNew", "Illness"),
        ("3\t2\tNew\tHealth\tIllness\tNew", "Illness"),  # the id is used twice
        ("7\t2\tNew\tHealth\tIlness\tNew", "Illness"),
        ("7\t1\tNew\tHealth\tDiet\tNew", "Diet"),  # the tier has no row
        ("7\t1\tNew\tHealth\t\t", "Health"),  # the tiers stop at the parent
    ],
)
def test_slips_in_ids_and_tiers_are_mended(tmp_path, row, parent):
    table = read(tmp_path, f"{IAB}{row}\t\n")
    assert table.loc["New", "parents"] == [parent]
    assert table.loc["Illness", "parents"] == ["Health"]


def test_a_sensitive_column_counts_beside_ids(tmp_path):
    table = read(tmp_path, "id,name,parent_id,sensitive\n1,Health,,yes\n2,Flu,1,\n3,Tea,,no\n")
    assert set(table.index[table["sensitive"]]) == {"Health", "Flu"}


def test_iabs_audience_layout_has_no_names(tmp_path):
    header = "\tUnique ID\tParent ID\tCondensed Name (1st, 2nd, Last Tier)\tTier 1\tTier 2\t*Extension Notes\n"
    table = read(tmp_path, header + "\t1\t\tPets\tPets\t\t\n\t2\t1\tPets | Cats |\tPets\tCats\t\n", ["2", "Cats"])
    assert table.loc["Pets > Cats", ["parents", "labels"]].tolist() == [["Pets"], ["2", "Cats"]]
