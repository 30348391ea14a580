"""Times as SQL that gives the wall clock in the project's time zone, or NULL.

DuckDB's own cast drops an offset or a PM and reads 01/02/24 as the year 1, so each form is matched before it is cast.
"""

import re
from collections.abc import Iterable

from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.sql import quote_value

_ISO_DATE = r"\d{4}[-/]\d\d?[-/]\d\d?"
_CLOCK = r"[T ]+\d\d?:\d\d?(:\d\d?(\.\d+)?)?"
_OFFSET = r"(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)"
_YEAR_LAST = r"^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)\b"
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %I:%M%p")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%y", "%d-%b-%Y")
INFINITE = ("infinity", "-infinity")  # what PostgreSQL writes for a time that is still open, or unknown
SERIAL_DAY_ZERO = "1899-12-30"  # Excel and Google Sheets count days from it
_SERIALS = (36_526, 48_945)  # 2000 to 2033; other small numbers are more likely counts or offsets
_TOKENS = {"YYYY": "%Y", "YY": "%y", "MM": "%m", "DD": "%d", "HH": "%H", "MI": "%M", "mm": "%M", "SS": "%S"}
_TOKENS |= {"yyyy": "%Y", "yy": "%y", "dd": "%d", "hh": "%H", "ss": "%S"}


def time_sql(cell: str, timezone: str, time_format: str | None = None, date_order: str | None = None) -> str:
    """Read ISO times, and either the given format or else epoch numbers, spreadsheet serials and written dates."""
    if time_format:
        pattern = strptime_pattern(time_format)
        # Whatever the pattern, DuckDB takes the words infinity and epoch for times.
        has_digit = f"ascii({cell}) between 48 and 57 or regexp_matches({cell}, '[0-9]')"
        parsed = f"if({has_digit}, try_strptime({cell}, {quote_value(pattern)}), null)"
        forms = [_local(parsed, timezone) if re.search("%[zZ]", pattern) else parsed, _iso(cell, timezone)]
    else:
        forms = [_iso(cell, timezone), _epoch(cell, timezone), _serial(cell), _written(cell, date_order)]
        forms.append(_rarer_iso(cell, timezone))
    return f"coalesce({', '.join(forms)})"


def strptime_pattern(time_format: str) -> str:
    """Accept strptime's codes, or a picture such as YYMMDDHH or DD/MM/YYYY HH:MM:SS."""
    if "%" in time_format:
        return time_format
    picture = re.sub(r"(?i)(HH\W?)MM", r"\1MI", time_format)
    if "MM" not in picture:
        picture = picture.replace("mm", "MM", 1)
    return re.sub("|".join(_TOKENS), lambda token: _TOKENS[token[0]], picture)


def is_instant(cell: str, time_format: str | None) -> bool:
    """Whether the time has an offset or counts from 1970, so that its wall clock depends on the time zone."""
    if re.search(rf":\d\d([.,]\d+)? ?{_OFFSET}$", cell.strip().upper()):
        return True
    return bool(re.search("%[zZ]", time_format) if time_format else re.fullmatch(r"\d{9,}([.,]\d+)?", cell.strip()))


def has_year_last(cells: Iterable[str]) -> bool:
    return any(re.match(_YEAR_LAST, cell.strip()) for cell in cells)


def year_last_dates_sql(cell: str, rows: str) -> str:
    """A query for the distinct dates such as 01/02/2024 in a column."""
    starts = f"(select distinct left({cell}, 11) as start from {rows})"
    return f"select distinct regexp_extract(start, '{_YEAR_LAST}') from {starts} order by 1"


def date_order(dates: Iterable[str], where: str) -> str:
    """`%d/%m` or `%m/%d`, if the dates themselves prove which."""
    parts = [found for date in dates if date and (found := re.match(_YEAR_LAST, date))]
    day_first = any(int(part[1]) > 12 for part in parts)
    month_first = any(int(part[3]) > 12 for part in parts)
    _, mark, _, year = parts[0].groups()
    # With a two-digit year, 24-03-05 could also be year-first.
    if day_first != month_first and (len(year) == 4 or month_first or mark != "-"):
        return "%d/%m" if day_first else "%m/%d"
    options = [f'"{mark.join([*order, "Y" * len(year)])} HH:MM:SS"' for order in (("DD", "MM"), ("MM", "DD"))]
    raise UserError(
        f"{where} has dates that could be day-first or month-first. "
        f"Set time_format in adtarget.toml, such as {' or '.join(options)}, or write the dates as YYYY-MM-DD.",
        private=f"For example: {parts[0][0]}",
    )


def _local(instant: str, timezone: str) -> str:
    if timezone == "UTC":  # spares the calendar library
        return f"make_timestamp(epoch_us({instant}))"
    return f"timezone({quote_value(timezone)}, {instant})"


def _iso(cell: str, timezone: str) -> str:
    offset_joined = rf"regexp_replace(regexp_replace({cell}, ' ?(UTC|GMT)$', 'Z'), ' ([-+Z])', '\1')"
    return f"""case
        when {cell} like '____-__-__ __:__:__' or regexp_full_match({cell}, '{_ISO_DATE}({_CLOCK})?')
            then try_cast({cell} as timestamp)
        when regexp_full_match({cell}, '{_ISO_DATE}{_CLOCK}(Z|[-+]\\d\\d:\\d\\d)')
            then {_local(f"try_cast({cell} as timestamptz)", timezone)}
        when regexp_full_match({cell}, '{_ISO_DATE}{_CLOCK} ?{_OFFSET}')
            then {_local(f"try_cast({offset_joined} as timestamptz)", timezone)}
    end"""


def _rarer_iso(cell: str, timezone: str) -> str:
    """In lower case, with a decimal comma or no punctuation, ending at the hour, or with Ad Manager's `-` for T."""
    text = f"replace(upper({cell}), ',', '.')"
    text = rf"regexp_replace({text}, '^(\d{{4}})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)', '\1-\2-\3T\4:\5:\6')"
    text = rf"regexp_replace({text}, '^({_ISO_DATE})-(\d\d:\d\d:)', '\1 \2')"
    text = rf"regexp_replace({text}, '^({_ISO_DATE}[T ]\d\d?)$', '\1:00')"
    return f"list_transform([{text}], lambda usual: {_iso('usual', timezone)})[1]"


def _epoch(cell: str, timezone: str) -> str:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970, which the number of digits tells apart.

    That covers 1979 to 2033; a number that begins with 20 could be YYYYMMDDHH, and is left for `time_format`.
    """
    digits = f"replace(replace({cell}, '.', ''), ',', '')"
    microseconds = f"cast(rpad({digits}, case when {cell} < '2' then 16 else 15 end, '0') as bigint)"
    return f"""case when regexp_full_match({cell}, '(1\\d|[3-9])\\d{{8}}(\\d{{3}}){{0,3}}([.,]\\d+)?')
        then {_local(f"make_timestamptz({microseconds})", timezone)} end"""


def _serial(cell: str) -> str:
    days = f"try_cast(replace({cell}, ',', '.') as double)"
    return f"""case when regexp_full_match({cell}, '\\d{{5}}([.,]\\d+)?')
        and {days} >= {_SERIALS[0]} and {days} < {_SERIALS[1]}
        then timestamp '{SERIAL_DAY_ZERO}' + to_seconds(round({days} * 86400)) end"""


def _written(cell: str, date_order: str | None) -> str:
    dates = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", *_NAMED_MONTHS]
    if date_order:
        dates[:0] = [f"{date_order}/{year}".replace("/", mark) for mark in "/.-" for year in ("%y", "%Y")]
    patterns = [date + clock for date in dates for clock in _CLOCKS]
    parsed = f"try_strptime(replace({cell}, ',', ''), [{quote_value(patterns)}])"
    return f"list_filter([{parsed}], lambda parsed: year(parsed) >= 1900)[1]"
