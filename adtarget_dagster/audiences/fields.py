"""The columns of the [audience] section's files."""

from adtarget_dagster.inputs.fields import Field


def _optional(name: str, aliases: str) -> Field:
    return Field(name, required=False, aliases=tuple(aliases.split(", ")))


_ID_HEADERS = ("user", "customer_id", "contact_id")
_EMAIL = _optional("email", "email address, mail")
# Customer databases often have both, and an opt-out may name either.
_PHONES = (
    _optional("phone", "phone number, telephone, telephone number, tel"),
    _optional("mobile", "mobile number, mobile phone, mobile phone number, cell, cell phone"),
)

CONTACTS = (
    Field("user_id", person=True, aliases=_ID_HEADERS),
    _EMAIL,
    *_PHONES,
    _optional("handle", "x handle, twitter, twitter handle"),
    _optional("age", "age group, age range, age band"),
    _optional("birth_date", "date of birth, dob, birthday, born, birth year, year of birth, year birth, yob"),
    _optional("gender", "sex"),
    _optional("country", "country code"),
    _optional(
        "consent",
        "marketing consent, ad consent, has consent, consented, opt in, opted in, marketing opt in, "
        "accepts marketing, accepts email marketing, email consent, email opt in",
    ),
    _optional(
        "opted_out",
        "opt out, marketing opt out, email opt out, has opted out of email, unsubscribed, unsubscribed at, "
        "do not contact, do not sell, suppressed",
    ),
)
# An erased user's row is read too, since its address may bar a duplicate record. Nothing of it is stored.
OPT_OUTS = (Field("user_id", required=False, aliases=_ID_HEADERS), _EMAIL, *_PHONES)
IDENTITIES = (
    Field("user_id", person=True, aliases=_ID_HEADERS),
    Field("alias", person=True, blank_ok=True, aliases=("device", "device_id")),
)
CONVERSIONS = (
    Field("user_id", required=False, person=True, aliases=_ID_HEADERS),
    _EMAIL,
    Field("time", "time", required=False, aliases=("order date", "created at", "date", "timestamp", "paid at")),
)

BOTH_PHONES = "nullif(concat_ws(';', phone, nullif(mobile, phone)), '')"
"""SQL for the two columns as one cell."""
