from datetime import date

import pytest

from adtarget_dagster.errors import UserError
from tests.audiences.shop import sha

SETTINGS = '[audience]\ncontacts = "contacts.csv"\nsuppress = "opt_outs.csv"\nidentities = "identities.csv"\n'
PLACEHOLDERS = "".join(f"filler{n},none@example.com,+1 212 555 01{n:02},{15 + 15 * (n > 0)},yes\n" for n in range(25))


def lay_out(project, contacts="a,a@example.com,,,yes\n", opt_outs="email\n", identities="", settings=""):
    project.write("contacts.csv", "user_id,email,phone,age,consent\n" + contacts)
    project.write("opt_outs.csv", opt_outs)
    project.write("identities.csv", "user_id,alias\n" + identities)
    project.configure(SETTINGS + settings)


def test_each_person_is_barred_for_the_first_reason_that_applies(project):
    cases = {
        "fine": ("fine@example.com,,30,yes", None),
        "ageless": ("ageless@example.com,,,yes", None),
        "by_id": ("id@example.com,,12,no", "opted_out"),
        "twin_of_by_id": ("ID@example.com,,30,yes", "opted_out"),
        "0042": ("zeros@example.com,,30,yes", "opted_out"),
        "by_gmail": ("jo.lee@gmail.com,,30,yes", "opted_out"),
        "by_phone": (",+1 (415) 555-0100,30,yes", "opted_out"),
        "by_hash": ("hash@example.com,,30,yes", "opted_out"),
        "by_alias": ("alias@example.com,,30,yes", "opted_out"),
        "by_second_address": ("one@example.com; two@example.com,,30,yes", "opted_out"),
        "blank": ("blank@example.com,,30,", "no_consent"),
        "young": ("young@example.com,,13-17,yes", "minor"),
        "born": ("born@example.com,,2012,yes", "unclear_age"),
        "unreachable": ("not an address,123,30,yes", "no_contact"),
    }
    lay_out(
        project,
        contacts="".join(f"{name},{cells}\n" for name, (cells, _) in cases.items()) + PLACEHOLDERS,
        opt_outs="User ID,E-mail,Mobile\nBY_ID,,\n42,,\n,JoLee+ads@googlemail.com,\n,,415.555.0100\ndevice-7,,\n"
        f",{sha('hash@example.com')},\n,two@example.com,\n,stranger@example.com,\n",
        identities="by_alias,device-7\n",
    )
    project.build()
    barred = project.query("select user_id, coalesce(barred_because, '') as why from eligibility").set_index("user_id")
    assert {name: barred.why[name] or None for name in cases} == {name: why for name, (_, why) in cases.items()}
    assert (barred.filter(like="filler", axis=0).why == "").sum() == 24  # one minor does not bar all with a placeholder
    figures = project.outcome("eligibility").figures
    assert (figures["opted_out"], figures["opt_outs"], figures["opt_outs_matched"]) == (8, 8, 7)
    assert not project.files_holding(b"example.com", inside=".adtarget")


@pytest.mark.parametrize(
    "opt_outs",
    [
        "phone\n1.41556E+10\n",
        "email\nann at example\n",
        "email,name\nb@example.com,\n,Ann Lee\n",
        "user_id,email\nx9,ann at example.com\n",
        "email,phone\nb@example.com,1.41556E+10\n",
        "phone\n415 555 0100 212 555 0199\n",
        "user_id\n1.23457E+17\n",
        "",
    ],
)
def test_an_opt_out_that_cannot_be_read_stops_the_run(project, opt_outs):
    project.write("opt_outs.csv", opt_outs)
    project.configure('[audience]\nsuppress = "opt_outs.csv"')
    with pytest.raises(UserError, match=r"opt_outs\.csv") as raised:
        project.build()
    assert "@" not in str(raised.value)


def test_a_mistyped_consent_header_is_refused(project):
    lay_out(project, settings='columns = { consent = "alowed" }')
    project.write("contacts.csv", "user_id,email,allowed\na,a@example.com,no\n")
    with pytest.raises(UserError, match="no column 'alowed'"):
        project.build()


def test_chains_and_cycles_of_aliases_are_one_person_but_a_shared_device_merges_nobody(project):
    lay_out(project, identities="a,b\nb,c\nx,y\ny,x\np,tablet\nq,tablet\na,a\n")
    project.build("identities")
    assert project.rows("from identities") == [
        ["b", "a", False],
        ["c", "a", False],
        ["tablet", "p", True],
        ["tablet", "q", True],
        ["y", "x", False],
    ]


def test_a_customer_databases_own_columns_bar_people(project):
    lay_out(project, opt_outs="Phone,Cell phone\n+1 646 555 0100,+1 212 555 0100\n")
    project.write(
        "contacts.csv",
        "Contact ID,Email,Phone,Mobile Phone,Age,Date of Birth,Unsubscribed\n"
        "adult,a@example.com,,,,1980-01-01,false\n"
        f"child,b@example.com,,,30,{date.today().year - 12}-01-01,\n"
        "left,c@example.com,,,,,2025-03-01\n"
        "texted,d@example.com,+1 415 555 0100,+1 212 555 0100,,,\n",
    )
    project.build("eligibility")
    reasons = project.query("select coalesce(barred_because, '') as why from eligibility order by user_id").why
    assert reasons.tolist() == ["", "minor", "opted_out", "opted_out"]


def test_an_id_that_is_linked_to_an_erased_one_later_is_barred_but_a_shared_device_bars_nobody(project):
    contacts = "".join(f"{name},{name}@example.com,,,yes\n" for name in ("crm", "new", "other"))
    lay_out(project, contacts, identities="crm,gone\nleft,new\nleft,tablet\nother,tablet\n")
    project.plan().project.erased.add(["gone", "left"])
    project.build("eligibility")
    assert project.query("select user_id from eligibility where barred_because = 'erased'").user_id.tolist() == [
        "crm",
        "new",
    ]


def test_the_count_of_the_eligible_says_when_it_counts_a_person_twice(project):
    project.configure('audience = { contacts = "contacts.csv" }')
    for second, has_twins in ("bob", False), ("ann", True):
        project.write("contacts.csv", f"user_id,email\n1,ann@example.com\n2,{second}@example.com\n")
        project.build("eligibility")
        assert ("count apart here" in project.outcome("eligibility").summary) == has_twins
