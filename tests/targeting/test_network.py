import gzip

import networkx as nx
import pandas as pd
import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.web.cache import Page
from adtarget_dagster.language.markup import without_markup
from adtarget_dagster.targeting.simulation import assign_pages
from adtarget_dagster.targeting.words import words

PROFILES = "user_id,text\n01,coffee\n02,tea\nzoë,cocoa\n"
GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="d" for="node" attr.name="bio" attr.type="string"/>
<graph edgedefault="directed"><node id="01"><data key="d">coffee</data></node><node id="02"/><node id="zoë"/>
<edge source="01" target="02"/><edge source="02" target="01"/><edge source="zoë" target="01"/></graph></graphml>"""
GML = """Creator "a [tool]"
graph [ node [ id 0 label "01" ] node [ id 1 label "02" ] node [ id 2 label "zoë" ]
edge [ source 0 target 1 ] edge [ source 0 target 1 ] edge [ source 2 target 0 ] ]"""
IGRAPH = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="v" for="node" attr.name="name" attr.type="string"/><graph edgedefault="undirected">
<node id="n0"><data key="v">01</data></node><node id="n1"><data key="v">02</data></node>
<node id="n2"><data key="v">zoë</data></node><edge source="n0" target="n1"/><edge source="n0" target="n2"/>
</graph></graphml>"""
WEB = 'web = { allow_hosts = ["site.test"], delay_seconds = 0 }'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "edges.txt.gz",
            gzip.compress("# Directed graph\n# FromNodeId\tToNodeId\n01\t02\nzoë\t01\n01\t9\n".encode(), mtime=0),
        ),
        ("edges.txt", "01 02\n01 zoë\n02 02\n"),
        ("edges.csv", "Weight;Target;Source\n1;01;02\n1;01;zoë\n"),
        ("edges.graphml", GRAPHML),
        ("igraph.graphml", IGRAPH),
        ("edges.gml", GML),
    ],
)
def test_graphs_as_users_have_them(project, name, content):
    project.write("profiles.csv", PROFILES)
    project.write(name, content)
    project.configure(f'social = {{ profiles = "profiles.csv", edges = "{name}" }}')
    project.build("links")
    assert project.outcome("links").figures["links"] == 2


def test_a_graph_file_can_hold_the_profiles_too(project):
    project.write("all.graphml", GRAPHML)
    project.configure('social = { profiles = "all.graphml", edges = "all.graphml" }')
    project.build("profiles")
    texts = project.query("select user_id, text from profiles order by all").values.tolist()
    assert texts == [["01", "coffee"], ["02", ""], ["zoë", ""]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.graphml", "<graphml", "not a valid graph"),
        ("a.gml", "graph [ node 3 ]", "not a valid graph"),
        ("a.csv", "user_id,tagline\n1,coffee\n", "no column `text` or `url`"),
    ],
)
def test_a_bad_file_gets_a_message(project, name, content, message):
    project.write(name, content)
    project.configure(f'social = {{ profiles = "{name}" }}')
    with pytest.raises(UserError, match=message):
        project.build("profiles")


def test_odd_characters_and_long_runs_are_counted(project):
    texts = ['say "hi",\r\nnow\\ \\N', "咖啡" * 20_000, "https://shop.test/a/rather/long/path", "null"]
    project.write("profiles.csv", pd.DataFrame({"user_id": list("abcd"), "text": texts}))
    project.configure('social = { profiles = "profiles.csv" }')
    project.build("tfidf")
    terms = project.query("from tfidf").groupby("user_id").term.agg(set).to_dict()
    assert terms == {
        "a": {"say", "hi", "now", "n"},
        "b": {"咖", "啡", "咖啡", "啡咖"},
        "c": {"shop.test"},
        "d": {"null"},
    }


@pytest.mark.parametrize("rows", ["a,\nb,\n", "a,coffee\n", "a,coffee\nb,coffee\n"])
def test_the_smallest_networks(project, rows):
    project.write("profiles.csv", f"user_id,text\n{rows}")
    project.configure('social = { profiles = "profiles.csv" }\ncampaigns = [{ name = "a", text = "coffee" }]')
    project.build("targets")
    assert len(project.query("from targets")) == rows.count("coffee")


def test_edges_with_other_ids_fail_a_check(project):
    project.write("profiles.csv", PROFILES)
    project.write("edges.csv", "source,target\n1,2\n")
    project.configure('social = { profiles = "profiles.csv", edges = "edges.csv" }')
    project.build("links")
    assert not project.outcome("links").checks[0].passed


def test_profiles_and_briefs_from_pages(project, site):
    site.routes |= {"/ann": "<p>I pull espresso</p>", "/": '<p>Kiln</p><a href="/b">.</a>', "/b": "<p>Fresh beans</p>"}
    rows = (
        f"ann,Hello,{site.url('/post')}\nann,,{site.url('/ann')}\nann,again,\nbob,,{site.url('/gone')}\ncy,,ftp://x\n"
    )
    project.write("profiles.csv", f"user_id,text,url\n{rows}")
    project.configure(f"""
        social = {{ profiles = "profiles.csv", {WEB} }}
        campaigns = [{{ name = "kiln", url = "{site.url()}" }}]
    """)
    project.build("briefs")
    assert project.query("from profiles order by user_id").fillna("").values.tolist() == [
        ["ann", "Hello I pull espresso again", "web", ""],
        ["bob", "", "web", f"{site.url('/gone')} (HTTP 404)"],
        ["cy", "", "web", "ftp://x (not an http(s) link)"],
    ]
    assert "/post" not in site.paths()
    assert "Fresh beans" in project.query("from briefs").text[0]


def test_a_bare_graph_gets_simulated_text(project, site):
    site.routes |= {"/": '<p>Coffee</p><a href="/b">.</a>', "/b": "<p>Beans</p>"}
    project.write("edges.txt", "1 2\n2 3\n4 5\n")
    project.configure(f'social = {{ edges = "edges.txt", seed_pages = ["{site.url()}"], {WEB} }}')
    project.build("profiles")
    profiles = project.query("from profiles")
    assert sorted(profiles.user_id) == list("12345")
    assert set(profiles.origin) == {"simulated"}
    assert {text.split()[0] for text in profiles.text} == {"Coffee", "Beans"}


def test_the_walk_gives_neighbours_linked_pages_of_one_topic():
    def chain(topic):
        return {f"{topic}{n}": Page(f"{topic}{n}", topic, [f"{topic}{n + 1}"]) for n in range(200)}

    ring, sites = nx.relabel_nodes(nx.cycle_graph(100), str), [chain("cars"), chain("food")]
    pages = assign_pages(ring.edges, sites, seed=1)
    linked = sum(pages[a].url in pages[b].links or pages[b].url in pages[a].links for a, b in ring.edges)
    assert linked == 98  # all but the two places where the walks meet
    assert {page.text for page in pages.values()} == {"cars", "food"}
    assert pages == assign_pages(ring.edges, sites, seed=1)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("<P>Tax<br/>law, <strong>caf&eacute;</strong>&nbsp;&amp; tea</P>", "tax law cafe tea"),
        ("<a href='/t?a>b' hidden rel=tag>#<span>jazz</span></a><style>p {top: 0}</style><!-- old\nbio -->", "jazz"),
        ("love <3 if a < b and c > d", "love 3 if a b and c d"),
        ("<p class=MsoNormal>Yoga<o:p></o:p></p><video controls src=a.mp4>", "yoga"),
        ("&lt;p class=&quot;bio&quot;&gt;Hiking&lt;br /&gt;&lt;/p&gt; &lt;3 tea", "hiking 3 tea"),
    ],
)
def test_html_in_profiles_and_briefs_gives_no_words(project, text, terms):
    project.write("profiles.csv", f'user_id,text\nann,"{text}"\n')
    project.configure('[social]\nprofiles = "profiles.csv"')
    project.build("tfidf")
    assert set(project.query("from tfidf").term) == set(words(without_markup(text))) == set(terms.split())


def test_the_ranking_is_stored_in_order_so_that_an_equal_one_rebuilds_nothing(project):
    texts = ["coffee", "tea", "coffee tea", "bikes", "tea bikes"] * 40
    project.write("profiles.csv", pd.DataFrame({"user_id": range(len(texts)), "text": texts}))
    campaigns = ", ".join(f'{{ name = "{word}", text = "{word}" }}' for word in ("bikes", "coffee", "tea"))
    project.configure(f'social = {{ profiles = "profiles.csv" }}\ncampaigns = [{campaigns}]')
    project.build("utility_ranking")
    [file] = project.plan().project.warehouse.files_of("utility_ranking")
    stored = pd.read_parquet(file)[["campaign", "rank"]].to_numpy().tolist()
    assert len(stored) == 600 and stored == sorted(stored)
