"""Numbers as spreadsheets write them: 1,234.5, 1.234,5, 1 234,5, $12, (12) and 3.9%."""

import re
from collections.abc import Iterable
from typing import Literal

from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.sql import quote_value

Mark = Literal[".", ","]

BLANKS = ("", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n")
"""What exports write, in any case, where a number, flag or time is missing."""

# These patterns mean the same to Python and to DuckDB.
ROUNDED = r"\d(?:[.,]\d+)?[eE]\+\d+"  # what a spreadsheet leaves of a long id or phone number: 1.23E+15
_DECORATION = "[ \u00a0\u202f'’$€£¥₹₴%]|^[A-Z]{3}|[A-Z]{3}$"
_NEGATIVE = r"^(?:\((.+)\)|([^-]+)-)$"  # as accountants write it: (12.50) or 12.50-
_WRITTEN_WITH: dict[Mark, str] = {
    ".": r"[-+]?(([1-9][0-9]{0,2}(,[0-9]{2,3})*,[0-9]{3}|[0-9]+)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?",
    ",": r"[-+]?(([1-9][0-9]{0,2}(\.[0-9]{3})+|[0-9]+)(,[0-9]*)?|,[0-9]+)([eE][-+]?[0-9]{1,2})?",
}
_GROUPING: dict[Mark, Mark] = {".": ",", ",": "."}


def decimal_mark(cells: Iterable[str], *, where: str = "", whole: bool = False, usual: Mark | None = None) -> Mark:
    """The decimal mark that these cells were written with.

    Cells such as 1.234 fit both. If no other cell settles it, `whole` (they are counts) does, or else `usual` (the
    mark to expect, if that is the one they have). Otherwise a UserError names `where`.
    """
    settled: dict[Mark, str] = {}
    unsettled = []
    for cell in cells:
        bare = _bare(cell)
        if "." in bare or "," in bare:
            marks = [mark for mark, pattern in _WRITTEN_WITH.items() if re.fullmatch(pattern, bare)]
            if len(marks) == 1:
                settled.setdefault(marks[0], cell)
            elif marks:
                unsettled.append(cell)
    if len(settled) == 1:
        return next(iter(settled))
    if settled:
        problem, examples = "mixes decimal points with decimal commas", list(settled.values())
    elif not unsettled:
        return "."
    else:
        seen = {mark for mark in _GROUPING if any(mark in cell for cell in unsettled)}
        if len(seen) == 1 and whole:
            return _GROUPING[seen.pop()]
        if usual and seen == {usual}:
            return usual
        problem, examples = "has numbers whose '.' or ',' could mark either decimals or thousands", unsettled[:3]
    raise UserError(
        f"{where or 'The file'} {problem}. Save the numbers with a decimal point and no thousands separator.",
        private=f"For example: {' and '.join(examples)}",
    )


def parse_number(text: str, mark: Mark = ".") -> float | None:
    """A cell's number, or None if it is blank. 3.9% gives 3.9. Anything else raises ValueError."""
    if text.strip().lower() in BLANKS:
        return None
    bare = _bare(text)
    if not re.fullmatch(_WRITTEN_WITH[mark], bare):
        raise ValueError("not a number")
    return float(bare.replace(_GROUPING[mark], "").replace(mark, "."))


def number_sql(cell: str, mark: Mark, *, whole: bool) -> str:
    """`parse_number` in SQL, giving NULL where it raises."""
    bare = f"replace(regexp_replace({cell}, {quote_value(_DECORATION)}, '', 'g'), '−', '-')"
    bare = rf"regexp_replace({bare}, '{_NEGATIVE}', '-\1\2')"
    plain = f"replace(replace({bare}, '{_GROUPING[mark]}', ''), '{mark}', '.')"
    number = f"case when regexp_full_match({bare}, '{_WRITTEN_WITH[mark]}') then {plain} end"
    if whole:  # a bare cast would round 0.45 to 0
        number = f"case when try_cast({number} as double) % 1 = 0 then {plain} end"
    kind = "bigint" if whole else "double"
    usual = "-?[0-9]+" if whole else f"-?[0-9]+([{mark}][0-9]+)?"
    pointed = cell if mark == "." else f"replace({cell}, ',', '.')"
    return f"try_cast(case when regexp_full_match({cell}, '{usual}') then {pointed} else {number} end as {kind})"


def is_rounded_sql(cell: str) -> str:
    """The plain search spares nearly all ids the pattern."""
    return f"(contains({cell}, '+') and regexp_full_match({cell}, '{ROUNDED}'))"


def _bare(text: str) -> str:
    return re.sub(_NEGATIVE, r"-\1\2", re.sub(_DECORATION, "", text.strip()).replace("−", "-"))
