"""Customer lists in the shapes that common tools export. The rows are invented."""

from datetime import date

import pandas as pd
import pytest

from adtarget_dagster.errors import UserError
from tests.audiences.shop import sha

CHILD = f"{date.today().year - 12}-05-06"


def reasons(project, contacts, settings=""):
    project.write("contacts.csv", contacts)
    project.configure(f'[audience]\ncontacts = "contacts.csv"\n{settings}')
    project.build("eligibility")
    return dict(project.rows("select user_id, coalesce(barred_because, '') from eligibility"))


def stored_contacts(project):
    return pd.concat(map(pd.read_parquet, project.plan().project.warehouse.files_of("contacts")))


EXPORTS = {
    "Shopify": (
        "Customer ID=#|First Name=Ola|Email=@|Accepts Email Marketing=yes|Default Address Address1=1 High St"
        "|Default Address City=Oslo|Default Address Country Code=US|Default Address Phone=|Phone="
        "|Accepts SMS Marketing=no"
        "|Accepts WhatsApp Marketing=no|Total Spent=40.00|Total Orders=2|Note=|Tax Exempt=no|Tags=vip, newsletter",
        {"Accepts Email Marketing=no": "no_consent", "Tags=vip, do-not-contact": "opted_out", "Total Orders=14": ""},
    ),
    "Klaviyo": (
        "Email=@|Klaviyo ID=#|Email Marketing Consent=SUBSCRIBED|Email Marketing Consent Timestamp=2025-01-01"
        "|Email Suppressions=[]|SMS Marketing Consent=NEVER_SUBSCRIBED|SMS Transactional Consent=NEVER_SUBSCRIBED"
        '|$consent=["email"]|$consent_method=Klaviyo Form|$consent_form_id=Xy12|Accepts Marketing='
        "|Email Marketing Double Opt-In=False",
        {
            "Email Marketing Consent=NEVER_SUBSCRIBED": "no_consent",
            'Email Suppressions=[{"reason": "SPAM_COMPLAINT"}]': "opted_out",
            "SMS Marketing Consent=UNSUBSCRIBED": "opted_out",
            "$consent=": "",
        },
    ),
    "Mailchimp": (
        "Email Address=#@|Birthday=03/14|MEMBER_RATING=2|OPTIN_TIME=2025-01-01 10:00:00|OPTIN_IP=192.0.2.1"
        "|CONFIRM_TIME=2025-01-01 10:00:00|LATITUDE='59.9|GMTOFF='1|CC=no|LEID=123456789|UNSUB_TIME=|CLEAN_TIME=",
        {
            "OPTIN_TIME=": "",
            "UNSUB_TIME=2026-01-01 10:00:00": "opted_out",
            "CLEAN_TIME=2026-01-01 10:00:00": "opted_out",
        },
    ),
    "HubSpot": (
        "Record ID=#|Email=@|Lead Status=Open|Lifecycle Stage=Subscriber"
        "|Marketing contact status=Marketing contact|Marketing emails opened=0"
        "|Marketing contact until next update=false|Marketing email confirmation status=|Unsubscribed from all email="
        "|Opted out of email: Marketing Information=|Legal basis for processing contact's data=Not applicable"
        "|Last marketing email name=Spring|Date of birth=|Create Date=2024-02-01 10:00|Contact owner=rep@example.org",
        {
            "Marketing contact status=Non-marketing contact": "no_consent",
            "Unsubscribed from all email=true": "opted_out",
            "Opted out of email: Marketing Information=true": "opted_out",
            f"Date of birth={CHILD}": "minor",
            "Lifecycle Stage=Customer": "",
        },
    ),
    "Salesforce": (
        "ID=#|ISDELETED=0|MAILINGCOUNTRY=United States|EMAIL=@|ASSISTANTPHONE=(415) 555-0100|BIRTHDATE=1980-01-01"
        "|HASOPTEDOUTOFEMAIL=0|HASOPTEDOUTOFFAX=0|DONOTCALL=0|ISEMAILBOUNCED=0|CountryOfBirth__c=Peru|Account_Age__c=2",
        {"HASOPTEDOUTOFEMAIL=1": "opted_out", "DONOTCALL=1": "opted_out", "ISDELETED=1": "opted_out"},
    ),
    "Shopify through Matrixify": (
        "ID=#|Email=@|State=disabled|Email Marketing: Status=subscribed|Email Marketing: Level=single_opt_in"
        "|Verified Email=TRUE|Send Account Activation Email=FALSE|Send Welcome Email=FALSE",
        {"Email Marketing: Status=not_subscribed": "no_consent"},
    ),
    "WooCommerce's report": (
        "Name=Ola Berg|Username=#|Last Active=2025-01-01T10:00:00|Sign Up=2011-01-01T10:00:00|Email=@|Orders=12"
        "|Total Spend=40.00|AOV=13|Country / Region=GB|City=Leeds|Region=|Postal Code=LS1",
        {"Orders=30": ""},
    ),
    "WooCommerce's users": (
        "ID=#|user_email=@|user_status=0|user_registered=2024-01-01 10:00:00|billing_email=@|billing_phone="
        "|billing_country=US|Orders=3|mailchimp_woocommerce_is_subscribed=1",
        {"mailchimp_woocommerce_is_subscribed=0": "no_consent"},
    ),
    "every column": (
        "user_id=#|email=@|unsubscribed=no|do_not_sell=no|marketing_consent=yes|ad_consent=yes|birth_year=1990"
        "|Status=subscribed|Stage=lead|Alter=30|Is minor=no|Q7=1985-02-03|Q8=41|May we contact you?=yes"
        "|consent_given_by_user=1|Opt out type=|Birth month=3|Birthday (day/month/year)=03/04/1990",
        {
            "do_not_sell=yes": "opted_out",
            "ad_consent=no": "no_consent",
            "ad_consent=": "no_consent",
            f"birth_year={CHILD[:4]}": "minor",
            "birth_year=twenty twelve": "unclear_age",
            "Status=pending": "no_consent",
            "Stage=cleaned": "opted_out",
            "Alter=14": "minor",
            "Is minor=yes": "minor",
            f"Q7={CHILD}": "minor",
            "May we contact you?=no": "no_consent",
            "consent_given_by_user=0": "no_consent",
            "Opt out type=all": "opted_out",
            f"Birthday (day/month/year)=03/04/{CHILD[:4]}": "minor",
            "Q8=13": "minor",
        },
    ),
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_bars_exactly_those_who_said_no(project, tool):
    usual, changes = EXPORTS[tool]
    rows, expected = [], {}
    for number, (change, reason) in enumerate([(usual.split("|")[0], ""), *changes.items()]):
        cells = dict(cell.split("=") for cell in (*usual.split("|"), change))
        own = {"#": f"c{number}", "@": f"p{number}@example.com", "#@": f"p{number}@example.com"}
        rows.append({header: own.get(cell, cell) for header, cell in cells.items()})
        expected[own["#@" if "#@" in usual else "#"]] = reason
    assert reasons(project, pd.DataFrame(rows)) == expected


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("GDPR", ["A", "B"]),
        ("Consent", ["level 2", "level 0"]),
        ("Opt in/out", ["yes", "no"]),
        ("opted_in_at", ["2025-01-01", ""]),
        ("Age", ["1990", "2015"]),
        ("Q8", ["13", "15"]),
        ("Subscription status", ["active", "paused"]),
    ],
)
def test_a_possible_gate_that_cannot_be_read_stops_the_run_until_it_is_ignored(project, header, cells):
    contacts = pd.DataFrame({"user_id": ["a", "b"], "email": ["a@example.com", "b@example.com"], header: cells})
    with pytest.raises(UserError, match=f"'{header}' may say who must be left out"):
        reasons(project, contacts)
    assert reasons(project, contacts, f'read_as = {{ "{header}" = "ignore" }}') == {"a": "", "b": ""}


def test_a_gate_that_is_left_out_of_a_later_export_stops_the_run_unless_it_was_renamed(project):
    for header in ("Accepts Marketing", "Accepts Email Marketing"):
        assert reasons(project, f"user_id,email,{header}\na,a@example.com,no\n") == {"a": "no_consent"}
    assert f"'{header}' was taken for consent, and bars 1 of 1" in project.outcome("contacts").checks[1].detail
    without = "user_id,email\na,a@example.com\n"
    with pytest.raises(UserError, match=f"no longer has the column '{header}'"):
        reasons(project, without)
    assert reasons(project, without, f'read_as = {{ "{header}" = "ignore" }}') == {"a": ""}


def test_guests_who_share_the_id_0_are_different_people(project):
    found = reasons(project, "customer_id,email,consent\n0,a@example.com,yes\n0,b@example.com,no\n")
    assert found == {f"email-{sha('a@example.com')[:16]}": "", f"email-{sha('b@example.com')[:16]}": "no_consent"}


def test_a_column_can_be_mapped_with_its_own_words_for_yes(project):
    contacts = "user_id,email,GDPR\na,a@example.com,A\nb,b@example.com,B\n"
    settings = 'read_as = { gdpr = "consent" }\nconsent_values = ["a"]'
    assert reasons(project, contacts, settings) == {"a": "", "b": "no_consent"}


def test_a_number_is_exported_only_with_its_own_consent_and_a_delivery_number_never(project):
    contacts = (
        "user_id,email,phone,Shipping Phone,Accepts Marketing,Accepts SMS Marketing\n"
        "a,a@example.com,+14155550100,+14155550101,yes,yes\nb,b@example.com,+14155550102,,yes,no\n"
    )
    assert reasons(project, contacts) == {"a": "", "b": ""}
    assert [each.hex() for each in stored_contacts(project).phone.dropna()] == [sha("14155550100")]


def test_guests_are_known_by_a_hash_and_attributes_name_nobody(project):
    contacts = (
        "Customer ID,First Name,Email,Street Address,Default Address City,Tier,Last order\n"
        "7,Ola,ola@example.com,1 High St,Oslo,gold,2026-01-01\n,Pim,pim@example.com,2 High St,Bergen,,\n,Rui,,,,,\n"
    )
    assert reasons(project, contacts) == {"7": "", f"email-{sha('pim@example.com')[:16]}": ""}
    attributes = dict(stored_contacts(project).attributes.iloc[0])
    assert attributes == {"default_address_city": "Oslo", "tier": "gold", "last_order": "2026-01-01"}


def test_an_unreadable_row_bars_everyone_whom_it_names_and_is_not_stored(project):
    rows = "".join(f"{n},p{n}@example.com,yes\n" for n in range(40))
    found = reasons(project, f"user_id,email,consent\n{rows}x,P1@example.com,no,3\n2,new@example.com,no,4\n")
    assert {user: why for user, why in found.items() if why} == {"1": "unreadable_row", "2": "unreadable_row"}
    assert "example.com" not in project.query("from set_aside").to_csv()


def test_a_bar_reaches_every_record_of_a_person(project):
    contacts = (
        "user_id,email,phone,Second email,unsubscribed\na,a@example.com,,old@example.com,yes\n"
        "b,old@example.com,+14155550100,,\nc,c@example.com,415 555 0100,,\nd,d@example.com,,,\n"
    )
    assert reasons(project, contacts) == {"a": "opted_out", "b": "opted_out", "c": "opted_out", "d": ""}


def test_a_column_of_dates_may_hold_infinity_which_excuses_no_opt_out(project):
    contacts = "user_id,email,Paid until,suppressed_until\na,a@example.com,infinity,\nb,b@example.com,-infinity,\n"
    contacts += "c,c@example.com,2026-03-01,\nd,d@example.com,,infinity\ne,e@example.com,,2026-03-01\n"
    assert [user for user, why in reasons(project, contacts).items() if why] == ["d", "e"]
    project.build("people")
    assert project.query("from people where paid_until > date '2026-06-01'").user_id.tolist() == ["a"]
