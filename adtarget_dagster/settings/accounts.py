"""What names an ad account, for sending audiences to it and for pulling its reports."""

import re
from datetime import date
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator


class AdAccount(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True)

    account: str = Field(description="The ad account's number.")
    manager_account: str | None = Field(
        default=None, description="Google only: the manager account through which you reach it, if any."
    )
    base_url: str | None = Field(default=None, description="For tests: stands for the API's scheme and host.")

    @field_validator("account", "manager_account")
    @classmethod
    def _digits(cls, given: str) -> str:
        if not re.fullmatch(r"[0-9]{1,20}", digits := re.sub(r"^act_|[- ]", "", given.strip())):
            raise ValueError("write the account's number, such as 123-456-7890. Tokens come from the environment.")
        return digits

    @field_validator("base_url")
    @classmethod
    def _encrypted(cls, given: str) -> str:
        url = urlsplit(given)
        is_local = url.scheme == "http" and url.hostname in ("127.0.0.1", "localhost", "::1")
        if not (is_local or url.scheme == "https") or url.username or url.query:
            raise ValueError("the token is sent there, so give a plain https:// address, or http:// on loopback.")
        return given.rstrip("/")


class PlatformReport(AdAccount):
    """`{ platform = "meta", account = "123", since = 2026-01-01 }`."""

    platform: Literal["meta", "google"]
    since: date = Field(ge=date(2010, 1, 1))
    refresh_days: int = Field(default=30, ge=1, le=365)
    """Conversions are credited to the day of the click, so this many days before the last pull are pulled again."""
    every_minutes: int = Field(default=60, ge=0)
