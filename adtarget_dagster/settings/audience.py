"""[audience]: how people are reached, and who must not be."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from adtarget_dagster.settings.base import FileSection, InputFile, InputFiles

ColumnRole = Literal[
    "consent", "phone_consent", "opted_out", "status", "age", "birth_date", "minor", "adult", "email", "phone", "ignore"
]


class ContactFormat(FileSection):
    """How the contacts are read."""

    phone_region: str | None = None
    read_as: dict[str, ColumnRole] = {}
    consent_values: list[str] = []


class Audience(FileSection):
    """Contacts, opt-outs, identities and conversions."""

    contacts: InputFile | None = Field(
        default=None,
        description="Columns: user_id or email, and any of phone, mobile, handle, age, birth_date, gender, country, "
        "consent, opted_out.",
    )
    suppress: InputFiles | None = Field(
        default=None,
        description="Opt-outs: a file, folder or pattern, or a list of those. Columns: any of user_id, email, phone.",
    )
    identities: InputFile | None = Field(
        default=None, description="A person's ids in other sources, such as devices. Columns: user_id, alias."
    )
    conversions: InputFile | None = Field(
        default=None, description="Who bought, to measure lift. Columns: user_id or email, and optionally time."
    )
    time_format: str | None = Field(
        default=None, description="How the conversions' dates are written, if in doubt: `DD/MM/YYYY`."
    )
    phone_region: str | None = Field(
        default=None, description="The country, such as `US`, of numbers with no country code and no country column."
    )
    read_as: dict[str, ColumnRole] = Field(
        default={}, description='What a column of the contacts is: `{ "Mailing code" = "consent", Tier = "ignore" }`.'
    )
    consent_values: list[str] = Field(default=[], description="Your own words for yes in a column read as consent.")
    minimum_age: int = Field(default=18, ge=18, le=99, description="Anyone younger counts as a minor.")
    sensitive: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = Field(
        default=[], description="Your own sensitive words and phrases, beside the built-in ones."
    )
    platforms: list[Literal["meta", "google", "x", "x_handles", "x_phones", "tiktok", "linkedin"]] = Field(
        default=["meta", "google", "x", "x_handles"],
        min_length=1,
        description="The lists to write. The others are `x_phones`, `tiktok` and `linkedin`.",
    )
    holdout_salt: str = Field(default="adtarget", description="Change it to draw new hold-outs.")

    @property
    def contact_format(self) -> ContactFormat:
        return self.only(ContactFormat)

    @field_validator("phone_region")
    @classmethod
    def _known_region(cls, given: str | None) -> str | None:
        from phonenumbers import SUPPORTED_REGIONS

        if given is not None and given.upper() not in SUPPORTED_REGIONS:
            raise ValueError(f"'{given}' is not a country's two-letter code, such as US, GB or DE.")
        return given and given.upper()
