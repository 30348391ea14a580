"""The builder's form, to and from a campaign's keys."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData

from adtarget_dagster.app.choices import Attribute
from adtarget_dagster.app.masking import MASK, masked
from adtarget_dagster.app.rules import Rule, from_condition, to_condition
from adtarget_dagster.errors import UserError
from adtarget_dagster.settings.campaigns import SOURCES, Campaign
from adtarget_dagster.warehouse.files import digest_of

MAX_PEOPLE, MAX_ROWS, MAX_BRIEF = 100_000_000, 200, 20_000

_EDITED_SOURCES = ("items", "text", "interest", "community", "seed_users")
_SOURCE_KEYS = (*SOURCES, "prospects", "from_orders")
_TEXTS = ("product", "about", "link")
_ASKS = {
    "items": "Choose an item or a category to see who is likely to buy it.",
    "text": "Describe what you are selling to see who it suits.",
    "interest": "Choose an interest to see who has it.",
    "community": "Choose a community to see who is in it.",
    "seed_users": "Paste the ids or email addresses of some customers to see who resembles them.",
}


class FieldError(UserError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Incomplete(FieldError):
    """Nothing is wrong, but there is nothing to preview yet."""


class CampaignForm(BaseModel):
    """Each field as it was typed, so that a mistake can be shown again. Most are named after a campaign's keys."""

    name: str = ""
    source: str = "value"  # one of `SOURCES`, or the most valuable customers
    items: list[str] = []
    text: str = ""
    interest: str = ""
    community: str = ""
    seed_users: str = ""  # those that are saved are never shown, since they may be addresses
    seeds_digest: str = ""  # tells whether someone else has changed them
    prospects: bool = False
    from_orders: bool = False
    rules: list[Rule] = []
    sql: str = ""
    exclude_buyers_days: str = ""
    exclude_campaigns: list[str] = []
    k: str = "1000"
    holdout: str = "0"  # in percent
    product: str = ""
    about: str = ""
    claims: str = ""
    link: str = ""
    ad: dict[str, str] = {}
    cost_per_click: str = ""

    @classmethod
    def posted(cls, data: FormData) -> Self:
        def texts(name: str) -> list[str]:
            return [str(each).replace("\r\n", "\n").strip() for each in data.getlist(name)]

        given: dict[str, Any] = {name: texts(name)[0] for name in cls.model_fields if name in data}
        rows = zip(texts("rule_column"), texts("rule_test"), texts("rule_value"), strict=False)
        given |= {name: list(filter(None, texts(name))) for name in ("items", "exclude_campaigns")}
        given |= {name: name in data for name in ("prospects", "from_orders")}
        given["rules"] = [Rule(*row) for row in rows if row[0]]
        given["ad"] = {name[3:]: value for name in data if name.startswith("ad.") and (value := texts(name)[0])}
        if max(len(given["items"]), len(given["rules"])) > MAX_ROWS or len(given.get("text", "")) > MAX_BRIEF:
            raise UserError(f"The app takes {MAX_ROWS} items, {MAX_ROWS} rules and a brief of {MAX_BRIEF:,} letters.")
        return cls(**given)

    @classmethod
    def decoded(cls, text: str) -> Self | None:
        """From a hidden field."""
        try:
            return cls.model_validate_json(text) if text else None
        except ValidationError:
            raise UserError("This page is from another version of the app. Open it again.") from None

    @classmethod
    def of(cls, campaign: Campaign, attributes: Mapping[str, Attribute]) -> Self:
        rules, sql = from_condition(masked(campaign.where or ""), attributes)
        texts = ("name", "text", "interest", "community", "exclude_buyers_days", "k", "cost_per_click", *_TEXTS)
        fields: dict[str, Any] = {key: str(getattr(campaign, key) or "").strip() for key in texts}
        return cls(
            source=next((key for key in SOURCES if getattr(campaign, key) is not None), "value"),
            items=campaign.items or [],
            seeds_digest=digest_of(campaign.seed_users)[:8],
            prospects=campaign.prospects,
            from_orders=campaign.from_orders,
            rules=rules,
            sql=sql.strip(),
            exclude_campaigns=campaign.exclude_campaigns,
            holdout=f"{campaign.holdout * 100:g}",
            claims="\n".join(campaign.claims),
            ad=campaign.ad,
            **fields,
        )

    def changes(self, original: "CampaignForm | None", attributes: Mapping[str, Attribute]) -> dict[str, Any]:
        """Only the keys that differ from the form as it was opened, so that nobody else's edit is undone."""
        new, old = self.as_keys(attributes), original.as_keys(attributes) if original else {}
        is_same_source = original and original.source == self.source
        if self.source in _ASKS and not new.get(self.source) and not (is_same_source and self.source == "seed_users"):
            raise Incomplete(self.source, _ASKS[self.source])
        changes = {key: new.get(key) for key in new | old if new.get(key) != old.get(key)}
        if original and not is_same_source:
            changes = {key: new.get(key) for key in _SOURCE_KEYS} | changes
        if MASK in (changes.get("where") or ""):
            raise FieldError("rules", "Its rules name an address, which is hidden here. Change them in adtarget.toml.")
        return changes

    def as_keys(self, attributes: Mapping[str, Attribute]) -> dict[str, Any]:
        try:
            where = to_condition([rule for rule in self.rules if rule.value], self.sql, attributes)
        except UserError as error:
            raise FieldError("rules", str(error)) from None
        given = dict(self) | {"seed_users": list(filter(None, map(str.strip, re.split(r"[\n,;\t]", self.seed_users))))}
        keys = {self.source: given[self.source]} if self.source in _EDITED_SOURCES else {}
        keys |= {
            "prospects": self.prospects and self.source in ("items", "text", "file"),
            "from_orders": self.from_orders and self.source in ("items", "text", "file", "seed_users"),
            "where": where,
            "exclude_buyers_days": self._whole("exclude_buyers_days", "days", 0, 36_500),
            "exclude_campaigns": sorted(self.exclude_campaigns),
            "k": self._whole("k", "people", 1, MAX_PEOPLE),
            "holdout": round(self._number("holdout", "the hold-out as a percentage from 0 to 99", 100) / 100, 10),
            **{key: given[key] for key in _TEXTS},
            "claims": list(filter(None, map(str.strip, self.claims.splitlines()))),
            "ad": self.ad,
            "cost_per_click": self._number("cost_per_click", "the cost of a click as a number, such as 0.40", 1e9),
        }
        return {key: value for key, value in keys.items() if value}

    def _whole(self, field: str, noun: str, least: int, most: int) -> int:
        text = re.sub(r"[ ,.'\u202f\xa0](?=\d{3}\b)", "", getattr(self, field)) or "0"
        if not (re.fullmatch(r"\d{1,12}", text) and least <= int(text) <= most):
            raise FieldError(field, f"Write a whole number of {noun}, from {least} to {most:,}.")
        return int(text)

    def _number(self, field: str, what: str, below: float) -> float:
        text = re.sub(r",(?=\d\d?$)", ".", getattr(self, field).removesuffix("%").strip()) or "0"
        if not (re.fullmatch(r"\d*\.?\d+(e-\d+)?", text) and float(text) < below):
            raise FieldError(field, f"Write {what}.")
        return float(text)


def in_form_words(error: UserError) -> FieldError:
    """A mistake in the settings, without the place in adtarget.toml, which the reader has never seen."""
    if isinstance(error, FieldError):
        return error
    first = str(error).partition("\n")[0]
    if match := re.match(r"adtarget\.toml: campaigns(?:\[\d+\])?(?:\.(\w+)\S*)?: (.*)", first):
        field, message = match[1] or "", match[2]
    elif match := re.match(r"adtarget\.toml: (the `where` of )?campaign '.*?' (.*)", first):
        field, message = ("rules", f"The rule {match[2]}") if match[1] else ("source", f"This audience {match[2]}")
    else:
        return FieldError("", str(error))
    return FieldError(field, (message[0].upper() + message[1:]).replace("in `text`", "in a brief"))
