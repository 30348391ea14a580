import random

import pytest

from adtarget_dagster.audiences.readmitting import readmit
from adtarget_dagster.errors import UserError
from tests.audiences.shop import email_hash, listed

CONTACTS = "user_id,email,phone,Billing Phone\n" + "".join(
    f"u{n},p{n}@example.com,+1 415 555 010{n},+1 212 555 010{n}\n" for n in range(5)
)


@pytest.fixture
def shop(project):
    project.write("contacts.csv", CONTACTS)
    project.configure('[audience]\ncontacts = "contacts.csv"\nsuppress = "opt_outs.csv"')
    return project


def barred(project, opt_outs=None):
    if opt_outs:
        project.write("opt_outs.csv", opt_outs)
    project.build("eligibility")
    return sorted(project.query("select user_id from eligibility where barred_because is not null").user_id)


def test_every_column_of_every_file_is_matched_against_every_detail(shop):
    shop.configure('[audience]\ncontacts = "contacts.csv"\nsuppress = ["opt_outs.csv", "more/*.csv"]')
    shop.write("more/a.csv", "id,Email,Other address\n4,x@example.com,p1@example.com\n")
    shop.write("more/b.csv", "Customer ID\n'u2\n")
    assert barred(shop, "phone\n(212) 555-0100\n") == ["u0", "u1", "u2"]


@pytest.mark.parametrize("seed", range(3))
def test_sparing_the_ids_that_no_address_can_name_bars_the_same_people(shop, seed):
    rng = random.Random(seed)
    forms = ["id{}@example.com", "ID{}@Example.com", "0id{}@example.com", "@id{}", "id{}", "@@id{}@example.com"]
    ids = [rng.choice(forms).format(n) for n in range(60)]
    shop.write(
        "contacts.csv", "user_id,phone\n" + "".join(f"{each},+1 415 555 01{n:02}\n" for n, each in enumerate(ids))
    )
    opt_outs = "user_id,email\n" + "".join(f",id{n}@example.com\n" for n in range(0, 60, 2))
    named = sorted(each for each in ids[::2] if each.endswith(".com"))
    assert barred(shop, opt_outs) == named
    assert barred(shop, f"{opt_outs}nobody,\n") == named  # a plain id has every id hashed


def test_a_list_of_addresses_needs_no_header(shop):
    assert barred(shop, "P0@example.com\np1@example.com\n") == ["u0", "u1"]
    with pytest.raises(UserError, match="has no column"):
        barred(shop, "u2\nu3\n")


def test_an_opt_out_by_the_address_of_an_order_is_removed_while_the_orders_are_broken(shop):
    orders = "".join(f"u{n},buyer{n}@example.com,2026-0{month}-01,5\n" for n in range(5) for month in range(1, 6))
    shop.write("orders.csv", f"user_id,email,time,amount\n{orders}")
    shop.write("opt_outs.csv", "email\n")
    settings = shop.toml
    shop.configure(f'{settings}\n[orders]\nlines = "orders.csv"\n[[campaigns]]\nname = "best"\n')
    shop.run("exports")
    shop.write("orders.csv", "what\nis this\n")
    shop.write("opt_outs.csv", "email\nbuyer1@example.com\n")
    with pytest.raises(UserError, match=r"orders\.csv"):
        shop.run("exports")
    assert listed(shop, "best/remove/x.csv") == {email_hash(1)}


def test_an_opt_out_outlives_its_file_and_its_setting_until_it_is_lifted(shop):
    assert barred(shop, "user_id,email,phone\nu0,,\n,p1@example.com,\n,,+14155550102\n") == ["u0", "u1", "u2"]
    with pytest.raises(UserError, match=r"opt_outs\.csv still lists 1 .* line 3"):
        readmit(shop.plan(), ["u1"])
    assert barred(shop, "email\n") == ["u0", "u1", "u2"]
    shop.configure('[audience]\ncontacts = "contacts.csv"')
    assert barred(shop) == ["u0", "u1", "u2"]
    assert readmit(shop.plan(), ["u1", "P0@example.com"]).lifted == 2
    assert barred(shop) == ["u2"]
    assert readmit(shop.plan(), ["+1 415 555 0102"]).lifted == 1
    assert barred(shop) == []


def test_undoing_a_wrong_file_keeps_the_real_opt_outs(shop):
    barred(shop, "email\np0@example.com\n")
    wrong = shop.write("wrong.csv", "email\np0@example.com\np1@example.com\np2@example.com\n")
    barred(shop, wrong.read_text())
    assert barred(shop, "email\np2@example.com\n") == ["u0", "u1", "u2"]
    assert readmit(shop.plan(), wrong) == (1, 2)
    assert barred(shop, "email\n") == ["u0", "u2"]
    assert readmit(shop.plan(), wrong, everyone=True) == (2, 0)
    assert barred(shop) == []


def test_the_readable_rows_of_a_broken_file_are_remembered(shop):
    barred(shop, "email\n")
    with pytest.raises(UserError, match=r"opt_outs\.csv"):
        barred(shop, "email\np1@example.com\nsomeone\n")
    assert barred(shop, "email\n") == ["u1"]


def test_losing_the_remembered_opt_outs_stops_the_gate(shop):
    barred(shop, "email\np1@example.com\n")
    next(shop.folder.glob(".adtarget/records/opt_outs-*.parquet")).unlink()
    with pytest.raises(UserError, match="remembered opt-outs"):
        barred(shop)


def test_opt_outs_by_id_stop_the_run_if_the_contacts_have_no_ids(shop):
    shop.write("contacts.csv", "Kundennummer,email\n7,a@example.com\n")
    with pytest.raises(UserError, match="give only an id"):
        barred(shop, "user_id\n7\n")


def test_opt_outs_by_another_systems_ids_stop_the_run(shop):
    assert barred(shop, "user_id\nu5\nu6\nu7\nu8\nu9\n") == []  # customers who have been deleted
    with pytest.raises(UserError, match="5 opt-outs give only an id"):
        barred(shop, "Customer ID\nu1\n7001\n7002\n7003\n7004\n7005\n")


def test_an_id_matches_in_the_forms_of_a_report_and_of_an_api(shop):
    ids = ["0035g00000AbCdEAAV", "0035g00000AbCdeAAF", "7001"]
    shop.write("contacts.csv", "Id,Email\n" + "".join(f"{each},p{n}@example.com\n" for n, each in enumerate(ids)))
    assert barred(shop, "Contact ID\n0035g00000AbCdE\ngid://shopify/Customer/7001\n") == [ids[0], "7001"]


def test_a_refusal_outlives_its_record_but_ends_when_that_record_changes_its_mind(shop):
    def with_contacts(*rows):
        shop.write("contacts.csv", "\n".join(["user_id,email,HasOptedOutOfEmail", "twin,a@example.com,0", *rows]))
        return barred(shop, "email\n")

    assert with_contacts("a,a@example.com,1") == ["a", "twin"]
    assert with_contacts("a,a@example.com,0") == []
    assert with_contacts() == []
    assert with_contacts("a,a@example.com,1") == ["a", "twin"]
    assert with_contacts() == ["twin"]
    assert readmit(shop.plan(), ["twin"]).lifted == 1
    assert with_contacts() == []


def test_the_command_says_when_it_lifted_nothing(shop):
    barred(shop, "email\np1@example.com\n")
    shop.write("opt_outs.csv", "email\n")
    assert "Lifted 1 opt-out." in shop.command("readmit", "u1").stdout
    assert "No remembered opt-out" in shop.command("readmit", "u1").stderr
