"""Consent, opt-outs and ages that come with the rows to be scored.

Headers and cells mean what they do in the contacts. But a request cannot wait for a question about a column, so each
cell is judged by itself, and one that is in doubt bars its row.
"""

import re
from collections import Counter
from datetime import date
from functools import lru_cache

from adtarget_dagster.audiences.columns import FileColumn
from adtarget_dagster.audiences.gates import AGE_ROLES, CONSENT_ROLES, AssignedColumn, meaning_of
from adtarget_dagster.audiences.roles import Role, role_of
from adtarget_dagster.audiences.tables.eligibility import audience_of
from adtarget_dagster.clicks.serving.serving_model import Gate, GateFinder
from adtarget_dagster.inputs.consent import answer_of
from adtarget_dagster.inputs.headers import mentions, normalise
from adtarget_dagster.language.folding import fold
from adtarget_dagster.settings import Settings

_MAX_CELL = 1000
_MAX_AGE_CODE = 7  # logs often number their age bands

# What ad servers, browsers and phones call these signals. Customer lists do not have them.
_OPT_OUT_SIGNALS = (
    "lmt|dnt|gpc|npa|gpp$|coppa|us ?privacy|global privacy control|limit(ed)? ad tracking|child directed"
    "|non? personali[sz]\\w*|gdpr applies|regs (ext )?gdpr"
)
_CONSENT_SIGNALS = (
    "personali[sz](ed|ation)$|ad user data|ad storage|att( status)?$|tcf$|tc string"
    "|tracking( allowed| enabled| permission| authori[sz]\\w*( status)?)?$"
)
_US_PRIVACY = re.compile(r"1[yn-][n-][yn-]", re.IGNORECASE)  # the IAB's string, if its third letter is no opt-out
_HOW_IT_WAS_GIVEN = "(source|method|form|ip)$"
_MAY_BE_A_CATEGORY = r"^(user |customer )?(subscri\w*|marketing|advertising|promotion\w*)( status| state)?$"
_THINGS = "ads?|creative|video|item|product|content|post|article|app|device|session|listing"


class _OneCell(FileColumn):
    def __init__(self, header: str, cell: str) -> None:
        self.header, self.cells, self.sample = header, Counter([cell]), Counter([cell])

    def has_refusal(self) -> bool:
        return False


def gate_finder(settings: Settings) -> GateFinder:
    """The function that gives a header's gate, or None if its cells bar nobody."""
    audience, clicks, today = audience_of(settings), settings.clicks, date.today()
    if not clicks or not clicks.user:
        return lambda header: None
    renamed = {normalise(header): name for name, header in clicks.columns.items()}
    not_of_people = set(map(normalise, [clicks.time, clicks.label, clicks.user, *clicks.ad_fields]))
    fields = [*clicks.user_fields, *clicks.context_fields]
    categories = {normalise(name) for name in fields if mentions(name, _MAY_BE_A_CATEGORY)}
    told = {normalise(header): role for header, role in audience.read_as.items()}
    yes_values = set(map(fold, audience.consent_values))

    @lru_cache(maxsize=1024)
    def gate_of(header: str) -> Gate | None:
        name = renamed.get(normalise(header), header)
        given = told.get(normalise(header)) or told.get(normalise(name))
        role = given or _role_by_header(name)
        if role not in AGE_ROLES + CONSENT_ROLES or normalise(name) in not_of_people:
            return None
        column = AssignedColumn(_OneCell(name, ""), role, by_user=True)
        has_categories = not given and normalise(name) in categories

        def bars(cell: str) -> bool:
            if len(cell) > _MAX_CELL:
                return True
            if role == "opted_out" and _US_PRIVACY.fullmatch(cell):
                return False
            if has_categories and answer_of(cell) == "unknown":  # such as subscription = premium
                return False
            meaning = meaning_of(column, cell, yes_values, today)
            if role == "age" and not given and (meaning.age.highest or 0) <= _MAX_AGE_CODE:
                return False
            return meaning.bars or (meaning.age.lowest or audience.minimum_age) < audience.minimum_age

        return bars

    return gate_of


@lru_cache(maxsize=1024)
def _role_by_header(header: str) -> Role:
    """A nested key, such as user.gdpr, is read by its last part before it is read whole."""
    if mentions(header, _OPT_OUT_SIGNALS):
        return "opted_out"
    for name in header.rpartition(".")[2], header:
        # The first cell that the header accepts shows what it asks for.
        roles = (role_of(_OneCell(name, cell), date.today()) for cell in ("yes", "30", "1990-01-31"))
        role = next((role for role in roles if role != "unreadable"), None) or "consent"
        if role == "consent" and mentions(name, _HOW_IT_WAS_GIVEN):
            return "status"
        if role in CONSENT_ROLES or (role in AGE_ROLES and not mentions(header, _THINGS)):
            return role
    if mentions(header, _CONSENT_SIGNALS):
        return "consent"
    return "status" if mentions(header, "status$|tags$") else "ignore"
