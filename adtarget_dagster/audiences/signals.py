"""The privacy signals of ad servers, browsers and phones. Logs and requests have them, and customer lists do not."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from adtarget_dagster.audiences.ages import read_age
from adtarget_dagster.audiences.roles import Role
from adtarget_dagster.inputs.consent import answer_of
from adtarget_dagster.inputs.headers import mentions
from adtarget_dagster.language.folding import fold

Code = Callable[[str], bool | None]
"""Whether a cell bars its row, or None if it is not written in this code."""

_GDPR_APPLIES = "gdpr applies|regs (ext )?gdpr$"
_TCF_STRING = "(gdpr|user ext) consent$|tcf$|tc string"
_APPLE_STATUS = r"atts?( status)?$|tracking authori[sz]ation( status)?$"
OPT_OUT_SIGNALS = (
    "lmt|dnt|gpc|npa|rdp|tfcd|tfua|gpp$|coppa|us ?privacy|usp( string)?$|global privacy control|serving restriction"
    r"|limit(ed)? ad tracking|(is|dc) lat$|lat enabled|child directed|under age of consent|non? personali[sz]\w*"
    f"|consent required|{_GDPR_APPLIES}"
)
CONSENT_SIGNALS = (
    f"personali[sz](ed|ation)$|ads? (user data|storage)|{_TCF_STRING}|{_APPLE_STATUS}"
    "|(?<!click )(?<!impression )(?<!conversion )tracking( allowed| enabled| permission| authori[sz]ed)?$"
)

_NO_OPT_OUT = re.compile(r"1[yn-][n-][yn-]|no restrictions?", re.IGNORECASE)
_APPLE_BARS = {"1": True, "3": False, "authorized": False, "authorised": False}  # 1 is "restricted", and no yes
_MAX_AGE_CODE, _MAX_BAND_CODE = 7, 12  # logs often number their age bands, and higher under a header that says so
_AGE_BAND = "group|range|band|bucket|bracket|level|code"


def is_tcf_string(header: str) -> bool:
    return mentions(header, _TCF_STRING)


def is_gdpr_flag(header: str) -> bool:
    """Beside a TCF string, it says whether the GDPR applies. Where it does not, the string is blank."""
    return mentions(header, f"^gdpr$|{_GDPR_APPLIES}")


def codes_under(header: str, role: Role) -> Iterator[Code]:
    """The codes that a header suggests, the strictest first."""
    if mentions(header, "gdpr$"):
        yield _gdpr_applies
    if mentions(header, _APPLE_STATUS):
        yield _apple_status
    if role == "age":
        yield partial(_numbered_band, _MAX_BAND_CODE if mentions(header, _AGE_BAND) else _MAX_AGE_CODE)


def no_opt_out(cell: str) -> bool | None:
    """The IAB's US privacy string, if its third letter is no opt-out, and Ad Manager's serving restriction."""
    return False if _NO_OPT_OUT.fullmatch(cell) else None


def may_be_blank(cell: str) -> bool | None:
    return False if answer_of(cell) == "blank" else None


def _gdpr_applies(cell: str) -> bool | None:
    """A 1 may be the flag, and no yes: an ad server may leave out an empty consent string."""
    return True if cell.removesuffix(".0") == "1" else None


def _apple_status(cell: str) -> bool | None:
    """Only Apple's devices have one."""
    return _APPLE_BARS.get(fold(cell).removesuffix(".0"), may_be_blank(cell))


def _numbered_band(max_code: int, cell: str) -> bool | None:
    highest_code = max_code if cell.removesuffix(".0").isdigit() else _MAX_AGE_CODE
    return False if (read_age(cell).highest or 0) <= highest_code else None
