"""Consent, opt-outs and ages that come with the rows to be scored.

Headers and cells mean what they do in the contacts. But a request cannot wait for a question about a column, so each
cell is judged without the rest of its column, and one that is in doubt bars its row.
"""

from collections import Counter
from datetime import date
from functools import lru_cache, partial

from adtarget_dagster.audiences import signals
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
        strings = [header for header in headers if header == "user.consent" or signals.is_tcf_string(name_of(header))]
        flags = [header for header in headers if strings and signals.is_gdpr_flag(name_of(header))]
        gates = {header: gate_of(header, header in flags, bool(flags) and header in strings) for header in headers}
        return {header: gate for header, gate in gates.items() if gate}

    @lru_cache(maxsize=1024)
    def gate_of(header: str, is_gdpr_flag: bool, has_gdpr_flag: bool) -> Gate | None:
        name = name_of(header)
        given = told.get(normalise(header)) or told.get(normalise(name))
        role = given or ("opted_out" if is_gdpr_flag else _role_by_header(name))
        if role not in AGE_ROLES + CONSENT_ROLES or normalise(name) in not_of_people:
            return None
        codes = [] if given else [*signals.codes_under(name, role)]
        if role == "opted_out":
            codes.append(signals.no_opt_out)
        if has_gdpr_flag and not given:
            codes.append(signals.may_be_blank)
        if normalise(name) in categories and not given:
            codes.append(_category)
        return partial(bars, AssignedColumn(_OneCell(name, ""), role, by_user=True), codes)

    def bars(column: AssignedColumn, codes: list[signals.Code], cell: str) -> bool:
        if len(cell) > _MAX_CELL:
            return True
        for code in codes:
            if (verdict := code(cell)) is not None:
                return verdict
        meaning = meaning_of(column, cell, yes_values, today)
        return meaning.bars or (meaning.age.lowest or audience.minimum_age) < audience.minimum_age

    return gates_of


def _category(cell: str) -> bool | None:
    """Such as marketing = search."""
    return False if answer_of(cell) == "unknown" else None


@lru_cache(maxsize=1024)
def _role_by_header(header: str) -> Role:
    """A nested key, such as user.gdpr, is read by its last part before it is read whole."""
    if mentions(header, signals.OPT_OUT_SIGNALS):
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
    if mentions(header, signals.CONSENT_SIGNALS):
        return "consent"
    return "status" if mentions(header, "status$|tags$") else "ignore"
