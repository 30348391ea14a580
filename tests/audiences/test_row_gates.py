from datetime import date

import pytest

from adtarget_dagster.audiences.row_gates import gate_finder
from adtarget_dagster.settings import validate_settings

CLICKS = {"logs": "logs.csv", "user": "subscriber", "label": "opted_in", "ad_fields": ["promotional"]}
CONSENTS = (
    "consent, hasConsent, user.ext.consent, page.consent, gdpr_consent, Accepts Marketing, opt_in, ad_personalization, "
    "personalized_ads, ad_user_data, tracking_allowed, ads_storage, "
    "Einwilligung, over_18, consent_given_by_user"
)
OPT_OUTS = (
    "opted_out, optOut, do_not_sell, do_not_track, dnt, device.lmt, Sec-GPC, npa, non_personalized_ads, regs.coppa, "
    "regs.ext.gdpr, limitAdTracking, consent_withdrawn, is_minor, is_lat, dc_lat, tfcd, tfua, rdp, "
    "under_age_of_consent, consent_required"
)
OTHERS = (
    "subscriber, opted_in, promotional, request_id, consent_id, unsubscribe_url, video_age, account_age, os, bid, "
    "tracking_id, is_follow, page, email, gender, device.geo.lat, click_tracking, age_rating, target_age, os.minor, "
    "site.is_adult, user.device.age, page_age"
)


@pytest.fixture
def gates(tmp_path):
    def finder(clicks=CLICKS, beside=(), **audience):
        (tmp_path / "logs.csv").touch()
        gates_of = gate_finder(validate_settings({"clicks": clicks, "audience": audience}, tmp_path))
        return lambda header: gates_of((header, *beside)).get(header)

    return finder


@pytest.mark.parametrize(
    ("headers", "barring", "passing"),
    [
        (CONSENTS, ["no", "false", "0", "", "denied", "pending", "CPXxRfAPXxRfAAf"], ["yes", "true", "1", "granted"]),
        (OPT_OUTS, ["yes", "true", "1", "2026-01-31", "ask me"], ["no", "false", "0", ""]),
        ("consent_source, opt_in_method", ["unsubscribed"], ["checkout", ""]),
        ("gdpr, user.gdpr", ["1", "1.0", "0", "no", ""], ["yes", "granted"]),
        ("consent_date", ["", "no"], ["2026-01-31"]),
        ("us_privacy, usp", ["1YYN", "1-Y-", "2ABC"], ["1YNN", "1---", ""]),
        ("status, customer_tags, sms_consent", ["unsubscribed", "vip, do-not-contact"], ["active", "no", ""]),
        ("ServingRestriction", ["Non-personalized ads", "Limited ads"], ["No restriction", ""]),
        ("device.ext.atts, att_status", ["0", "1", "1.0", "2", "denied", "restricted"], ["3", "authorized", "yes", ""]),
        ("is_subscriber, subscription, user.subscription_status", ["unsubscribed"], ["0", "no", "free", "none", ""]),
        ("age_range, age_bucket", ["13", "8-12", "under 13"], ["8", "10", "12"]),
        (
            "age, user.age, Age group, app_user_age",
            ["15", "13-17", "under 18", "teen"],
            ["18", "25-34", "", "3", "young"],
        ),
        ("birth_date, dob", [f"{date.today().year - 12}-01-31", "soon"], ["1990-01-31", ""]),
    ],
)
def test_what_bars_a_row(gates, headers, barring, passing):
    gate_of = gates()
    for header in headers.split(", "):
        assert (header, list(filter(gate_of(header), barring + passing))) == (header, barring)


def test_other_columns_are_no_gates(gates):
    assert list(filter(gates(), OTHERS.split(", "))) == []


def test_a_models_field_with_a_vague_name_may_hold_categories(gates):
    gate_of, cells = gates(CLICKS | {"user_fields": ["marketing", "accepts_marketing"]}), ["search", "no", "yes"]
    assert list(filter(gate_of("marketing"), cells)) == ["no"]
    assert list(filter(gate_of("accepts_marketing"), cells)) == ["search", "no"]


@pytest.mark.parametrize(
    ("flag", "string"), [("gdpr", "gdpr_consent"), ("regs.ext.gdpr", "user.ext.consent"), ("regs.gdpr", "user.consent")]
)
def test_no_consent_string_is_needed_where_the_gdpr_does_not_apply(gates, flag, string):
    assert list(filter(gates(beside=[string])(flag), ["0", "1"])) == ["1"]
    assert list(filter(gates(beside=[flag])(string), ["", "no", "CPXxRfAPXx"])) == ["no", "CPXxRfAPXx"]
    assert gates(beside=[flag, string])("user_consent")("")


def test_the_settings_say_what_a_column_is(gates):
    clicks = CLICKS | {"user_fields": ["consent"], "columns": {"consent": "c7"}}
    gate_of = gates(clicks, minimum_age=21, read_as={"C9": "opted_out", "gdpr": "ignore"})
    assert [gate_of("age")("20"), gate_of("age")("21"), gate_of("c7")("no"), gate_of("c9")("x")] == [1, 0, 1, 1]
    assert gate_of("gdpr") is None
