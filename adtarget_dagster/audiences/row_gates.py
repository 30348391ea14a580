"""Consent, opt-outs and ages that come with the rows to be scored.

Headers and cells mean what they do in the contacts. But a request cannot wait for a question about a column, so each
cell is judged without the rest of its column, and one that is in doubt bars its row.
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
_MAX_AGE_CODE, _MAX_BAND_CODE = 7, 12  # logs often number their age bands, and higher under a header that says so
_AGE_BAND = "group|range|band|bucket|bracket|level|code"

# What ad servers, browsers and phones call these signals. Customer lists do not have them.
_GDPR_APPLIES = "gdpr applies|regs (ext )?gdpr$"
_TCF_STRING = "(gdpr|user ext) consent$|tcf$|tc string"
_APPLE_STATUS = r"atts?( status)?$|tracking authori[sz]ation( status)?$"
_OPT_OUT_SIGNALS = (
    "lmt|dnt|gpc|npa|rdp|tfcd|tfua|gpp$|coppa|us ?privacy|usp( string)?$|global privacy control|serving restriction"
    r"|limit(ed)? ad tracking|(is|dc) lat$|lat enabled|child directed|under age of consent|non? personali[sz]\w*"
    f"|consent required|{_GDPR_APPLIES}"
)
_CONSENT_SIGNALS = (
    f"personali[sz](ed|ation)$|ads? (user data|storage)|{_TCF_STRING}|{_APPLE_STATUS}"
    "|(?<!click )(?<!impression )(?<!conversion )tracking( allowed| enabled| permission| authori[sz]ed)?$"
)
# The IAB's US privacy string, if its third letter is no opt-out, and Ad Manager's serving restriction.
_NO_OPT_OUT = re.compile(r"1[yn-][n-][yn-]|no restrictions?", re.IGNORECASE)
_HOW_IT_WAS_GIVEN = "(source|method|form|ip)$"
_PAID_PLAN = "^(is |has )?(user |customer )?subscri(ber|ption)( status| state)?$"
_MAY_BE_A_CATEGORY = r"^(user |customer )?(subscribed|newsletter|marketing|advertising|promotion\w*)( status| state)?$"
_THINGS = (  # unless a person follows, as in app_user_age
    r"(ads?|creative|campaign|target\w*|rating|video|item|product|content|post|article|listing|site|page|app|device"
    r"|session|os|browser|version)(?!.* (user|viewer|visitor|customer)\b)"
)


class _OneCell(FileColumn):
    def __init__(self, header: str, cell: str) -> None:
        self.header, self.cells, self.sample = header, Counter([cell]), Counter([cell])

    def has_refusal(self) -> bool:
        return False


def gate_finder(settings: Settings) -> GateFinder:
    """The function that gives the gates among some rows' headers."""
    audience, clicks, today = audience_of(settings), settings.clicks, date.today()
    if not clicks or not clicks.user:
        return lambda headers: {}
    renamed = {normalise(header): name for name, header in clicks.columns.items()}
    not_of_people = set(map(normalise, [clicks.time, clicks.label, clicks.user, *clicks.ad_fields]))
    fields = [*clicks.user_fields, *clicks.context_fields]
    categories = {normalise(name) for name in fields if mentions(name, _MAY_BE_A_CATEGORY)}
    told = {normalise(header): role for header, role in audience.read_as.items()}
    yes_values = set(map(fold, audience.consent_values))

    def name_of(header: str) -> str:
        return renamed.get(normalise(header), header)

    @lru_cache(maxsize=64)
    def gates_of(headers: tuple[str, ...]) -> dict[str, Gate]:
        # The IAB's pair: a flag says whether the GDPR applies, and where it does not, the consent string is blank.
        strings = [header for header in headers if header == "user.consent" or mentions(name_of(header), _TCF_STRING)]
        flags = [header for header in headers if strings and mentions(name_of(header), f"^gdpr$|{_GDPR_APPLIES}")]
        gates = {header: gate_of(header, header in flags, bool(flags) and header in strings) for header in headers}
        return {header: gate for header, gate in gates.items() if gate}

    @lru_cache(maxsize=1024)
    def gate_of(header: str, is_gdpr_flag: bool, may_be_blank: bool) -> Gate | None:
        name = name_of(header)
        given = told.get(normalise(header)) or told.get(normalise(name))
        role = given or ("opted_out" if is_gdpr_flag else _role_by_header(name))
        if role not in AGE_ROLES + CONSENT_ROLES or normalise(name) in not_of_people:
            return None
        column = AssignedColumn(_OneCell(name, ""), role, by_user=True)
        has_categories = not given and normalise(name) in categories
        is_apples = not given and mentions(name, _APPLE_STATUS)
        may_be_gdpr_flag = not given and mentions(name, "gdpr$")  # an ad server may leave out an empty consent string
        max_code = _MAX_BAND_CODE if mentions(name, _AGE_BAND) else _MAX_AGE_CODE

        def bars(cell: str) -> bool:
            if len(cell) > _MAX_CELL or (may_be_gdpr_flag and cell.removesuffix(".0") == "1"):
                return True
            if role == "opted_out" and _NO_OPT_OUT.fullmatch(cell):
                return False
            if (is_apples or (may_be_blank and not given)) and answer_of(cell) == "blank":
                return False
            if is_apples and (status := fold(cell).removesuffix(".0")) in ("1", "3", "authorized", "authorised"):
                return status == "1"  # which is "restricted", and no yes
            if has_categories and answer_of(cell) == "unknown":  # such as marketing = search
                return False
            meaning = meaning_of(column, cell, yes_values, today)
            highest_code = max_code if cell.removesuffix(".0").isdigit() else _MAX_AGE_CODE
            if role == "age" and not given and (meaning.age.highest or 0) <= highest_code:
                return False
            return meaning.bars or (meaning.age.lowest or audience.minimum_age) < audience.minimum_age

        return bars

    return gates_of


@lru_cache(maxsize=1024)
def _role_by_header(header: str) -> Role:
    """A nested key, such as user.gdpr, is read by its last part before it is read whole."""
    if mentions(header, _OPT_OUT_SIGNALS):
        return "opted_out"
    if mentions(header.rpartition(".")[2], _PAID_PLAN):
        return "status"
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
