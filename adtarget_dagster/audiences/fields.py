"""The standard columns of the [audience] section's files. roles.py tells what the others are."""

from adtarget_dagster.inputs.fields import USER_HEADERS, Field, optional

_ID_HEADERS = ("user", "customer_id", "contact_id", "record_id", "klaviyo_id", "lead_id", *USER_HEADERS)
_EMAIL = optional("email", "email address, mail, user email, customer email, e-mail-adresse, correo, courriel")
_DETAILS = (
    _EMAIL,
    optional("phone", "phone number, telephone, telephone number, tel, telefon, teléfono, téléphone"),
    optional("mobile", "mobile number, mobile phone, mobile phone number, cell, cell phone, sms phone number"),
    optional("handle", "x handle, twitter, twitter handle, twitter username, screen name"),
    optional(
        "country",
        "country code, default address country code, country/region, country/region code, billing country, "
        "mailing country code, mailing country, land, pays, país",
    ),
)

CONTACTS = (
    Field("user_id", required=False, person=True, aliases=(*_ID_HEADERS, "id", "handle", "screen_name")),
    *_DETAILS,
    optional("gender", "sex, geschlecht, sexe, sexo, género"),
)
# An erased user's row is read too, since its address may bar a duplicate record. Only salted hashes are stored.
OPT_OUTS = (
    Field("user_id", required=False, aliases=_ID_HEADERS),
    Field("id", required=False),  # it may only number the rows, so it counts where a row has nothing else
    *_DETAILS,
)
IDENTITIES = (
    Field("user_id", person=True, aliases=_ID_HEADERS),
    Field("alias", person=True, blank_ok=True, aliases=("device", "device_id")),
)
CONVERSIONS = (
    Field("user_id", required=False, person=True, aliases=_ID_HEADERS),
    _EMAIL,
    Field("time", "time", required=False, aliases=("order date", "created at", "date", "timestamp", "paid at")),
)
