import random
import tomllib

import pytest

from adtarget_dagster.cli.init import init
from adtarget_dagster.errors import UserError
from adtarget_dagster.sample.files import write_sample
from adtarget_dagster.settings import load_settings


@pytest.fixture
def propose(tmp_path):
    """Writes files, runs init, and gives the settings as parsed and as text."""
    folder = tmp_path / "ads [2026]"

    def propose(files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        init(project=folder)
        load_settings(folder)
        text = (folder / "adtarget.toml").read_text(encoding="utf-8")
        return tomllib.loads(text), text

    return propose


def log(time="2026-03-01 10:00:00", **columns):
    draw = random.Random(0)
    lines = [",".join(["timestamp", "uid", "click", *columns])]
    for number in range(1000):
        user, click = draw.randrange(100), int(draw.random() < 0.2)
        cells = [make(number=number, user=user, click=click, draw=draw) for make in columns.values()]
        lines.append(",".join(map(str, [time, user, click, *cells])))
    return "\n".join(lines)


def test_the_samples_files_give_the_samples_settings(tmp_path):
    write_sample(tmp_path)
    written = load_settings(tmp_path)
    (tmp_path / "adtarget.toml").unlink()
    init(project=tmp_path)
    proposed = load_settings(tmp_path)
    for section, keys in {
        "social": "profiles edges",
        "interests": "follows categories taxonomy communities",
        "survey": "responses",
        "ad_results": "report",
        "clicks": "logs time label user user_fields context_fields ad_fields",
        "audience": "contacts suppress identities conversions",
    }.items():
        for key in keys.split():
            assert getattr(getattr(proposed, section), key) == getattr(getattr(written, section), key)


def test_outcomes_and_ids_are_left_out_even_under_innocent_names(propose):
    settings, text = propose(
        {
            "log.csv": log(
                a=lambda user, **_: user % 3,
                b=lambda draw, **_: draw.randrange(4),
                c=lambda click, draw, **_: int(click * 5000 + draw.random() * 6000),
                d=lambda click, draw, **_: int(click and draw.random() < 0.1),
                e=lambda number, **_: f"r{number}",
                playTimeMs=lambda draw, **_: draw.randrange(9),
            )
        }
    )
    clicks = settings["clicks"]
    assert (clicks["user"], clicks["user_fields"], clicks["context_fields"]) == ("uid", ["a"], ["b"])
    assert clicks["ad_fields"] == []
    for name, why in {
        "c": "gives the click away",
        "d": "only set on",
        "e": "unique id",
        "playTimeMs": "outcome",
    }.items():
        assert any(f'Left out "{name}"' in line and why in line for line in text.splitlines())


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        (["logs/monday.csv", "logs/tuesday.csv"], "logs/*.csv"),
        (["logs/day=1/part-0.csv", "logs/day=2/part-0.csv"], "logs/**/*.csv"),
        (["imp_01.csv", "imp_02.csv"], "imp_*.csv"),
        (["2026-03-01.csv", "2026-03-02.csv"], "[0-9]*.csv"),
    ],
)
def test_the_pattern_names_the_logs_and_nothing_else(propose, names, pattern):
    settings, _ = propose(dict.fromkeys(names, log()) | {"follows.csv": "user_id,item\n1,2\n"})
    assert settings["clicks"]["logs"] == pattern


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("14102109", "%y%m%d%H"),
        ("21/10/2014 09:00", "%d/%m/%Y %H:%M"),
        ("01/02/2014 09:00", None),
        ("1772355900", None),
    ],
)
def test_a_time_format_is_proposed_only_if_it_alone_fits(propose, time, expected):
    assert propose({"log.csv": log(time)})[0]["clicks"].get("time_format") == expected


def test_other_peoples_headers_are_recognised(propose):
    settings, _ = propose(
        {
            "users.csv": "User;Bio;E-mail\n1;Likes tea;a@example.com\n",
            "links.txt": "# SNAP\n1 2\n2 3\n",
            "Unsubscribed.csv": "Email\na@example.com\n",
            "briefs/Green tea.txt": "Loose leaves.",
        }
    )
    assert settings["social"] == {"profiles": "users.csv", "edges": "links.txt"}
    assert (settings["audience"]["contacts"], settings["audience"]["suppress"]) == ("users.csv", "Unsubscribed.csv")
    assert settings["campaigns"] == [{"name": "green-tea", "file": "briefs/Green tea.txt", "k": 1000}]


def test_files_that_are_not_used_are_listed_with_the_reason(propose):
    settings, text = propose(
        {
            "empty.csv": "",
            "edges.csv": "source,target\n1,2\n",
            "optout_a.csv": "email\nab\n",
            "optout_b.csv": "who\na\n",
        }
    )
    assert set(settings) == {"timezone", "audience"}
    assert '"empty.csv": it is empty' in text
    assert "no use without profiles" in text
    assert "IF THESE ARE OPT-OUTS" in text


def test_an_empty_folder_gets_a_template_and_nothing_is_overwritten(propose):
    assert propose({})[0] == {"timezone": "UTC"}
    with pytest.raises(UserError, match="left as it is"):
        propose({})


def test_orders_do_not_displace_the_contacts(propose):
    orders = "customer_id,email,total\n" + "1,a@example.com,9\n" * 9
    settings, _ = propose({"orders.csv": orders, "customers.csv": "customer_id,email,consent\n1,a@example.com,no\n"})
    assert settings["audience"]["contacts"] == "customers.csv"


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("taxonomy", "# Version: 1\n1 - Food\n2 - Food > Tea\n3 - Food > Jam\n"),
        ("taxonomy", "IAB Code\tTier\tIAB Category\nIAB1\tTier 1\tFood\nIAB1-1\tTier 2\tTea\n"),
        ("taxonomy", "Level 1,Level 2\nFood,Tea\n"),
        ("categories", "product,genre\ntea,Food > Tea\n"),
        ("responses", "Nr,Datum,Seite,Sprache,G1,G2\n" + "7,2026-03-01 10:00:00,2,de,Tee,Oft\n" * 3),
        ("responses", "ID,Startzeit,Ende,Email,Tee\n" + "1,2026-03-01,2026-03-01,anonymous,Ja\n" * 3),
        ("responses", "tea,milk\nmilk,jam\njam,tea\n"),
    ],
)
def test_taxonomies_and_surveys_are_told_by_their_cells(propose, key, text):
    settings, _ = propose({"follows.csv": "follower_id,page\n1,tea\n", "export.csv": text})
    assert (settings["interests"] | settings.get("survey", {}))[key] == "export.csv"


def test_every_file_of_opt_outs_is_named(propose):
    settings, _ = propose({"optouts_1.csv": "email\na@example.com\n", "sms/unsubscribed.csv": "phone\n+12025550143\n"})
    assert settings["audience"] == {"suppress": ["optouts_1.csv", "sms/unsubscribed.csv"]}


def test_odd_files_are_left_out_and_cannot_break_the_settings(propose):
    odd = {
        "array.json": '[{"a": 1}]',
        "archive.zip": "PK\x03\x04",
        "cut.parquet": "PAR1",
        "nul.csv": "\0\0\0",
        "one.csv": "x",
        "marks.csv": ",,\n,,\n",
        "quote.csv": 'a,"b\n1\n',
        'line\nbreak "x".csv': "a,b\n",
        "bare.jsonl": "{}\n",
        "headed.csv": "impressions,clicks\n",
    }
    settings, text = propose(odd)
    assert set(settings) == {"timezone"}
    assert text.count("\n#   ") == len(odd)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Unsubscribes/2026-01.csv", "Email,First Name,Last Name,Reason\na@example.com,A,B,moved"),
        ("members_export.csv", "Email,First Name,Last Name,UNSUB_TIME\na@example.com,A,B,2026-01-02 10:00:00"),
        ("contacts.csv", "Email,First Name,Last Name,Status\na@example.com,A,B,unsubscribed"),
        ("customers_removed.csv", "id,email\n7,a@example.com"),
        ("klienci_wypisani_crm.csv", "email\na@example.com"),
    ],
)
def test_what_may_be_opt_outs_is_left_for_the_user_to_place(propose, name, text):
    settings, proposal = propose({name: text, "follows.csv": "user_id,item\n7,tea"})
    assert "audience" not in settings
    assert f'"{name}": it may list contacts or opt-outs' in proposal


def test_customers_are_not_taken_for_opt_outs(propose):
    rows = "id,email,unsubscribed\n7,a@example.com,yes\n8,b@example.com,no"
    assert propose({"exclusive_customers.csv": rows})[0]["audience"] == {"contacts": "exclusive_customers.csv"}
