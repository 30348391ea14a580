"""Phone numbers: finding them in a cell, and their country code and national digits by libphonenumber's rules."""

import re
from typing import NamedTuple

import phonenumbers
from phonenumbers import NumberParseException, PhoneNumber, ValidationResult

from adtarget_dagster.inputs.emails import HASHED, tidy_detail
from adtarget_dagster.inputs.numbers import ROUNDED

_DECIMALS = re.compile(r"^(\+?\d{7,})[.,]0$")  # a spreadsheet's 14155550100.0
_EXTENSION = re.compile(r"(?<=\d)\s*(?:x|ext|#).*")
_SEVERAL = re.compile(r"[;,|\n]|or |(?<=\d)[ /]+(?=\+)|/(?:(?<=\d{3}[-. ]\d{4}/)|(?<=\d{3}[-. ]\d{4} /)|(?<=\d{9}/))")
# Mexico dropped these prefixes in 2019, but messaging apps and old records still have them.
_OLD_MEXICAN = re.compile(r"(?:1|01|04[45])(\d{10})")
_MEXICO = 52


class ParsedPhone(NamedTuple):
    country: str
    national: str


def find_numbers(cell: str) -> list[str]:
    """Each number in a cell as its digits, after a plus if it has one."""
    text = tidy_detail(cell)
    if "@" in text or re.search(ROUNDED, text) or HASHED.fullmatch(text):
        return []
    parts = (_EXTENSION.sub("", part) for part in _SEVERAL.split(_DECIMALS.sub(r"\1", text)))
    return [("+" if "+" in part else "") + phonenumbers.normalize_digits_only(part) for part in parts]


def parse_phone(digits: str, region: str | None) -> ParsedPhone | None:
    """None unless the number can be dialled from abroad. `region` is the country of a number that names none."""
    number = _parse(digits, region)
    # People write 00 for the plus, and a spreadsheet drops it. A number that is wrong at home may be right abroad.
    if not number and (digits.startswith("00") or (region and digits[0] not in "+0")):
        abroad = _parse(f"+{digits.lstrip('0')}", None)
        number = abroad if abroad and phonenumbers.is_valid_number(abroad) else None
    return ParsedPhone(str(number.country_code), phonenumbers.national_significant_number(number)) if number else None


def parse_prefix(prefix: str, rest: int, region: str | None) -> ParsedPhone | None:
    """How all the numbers begin that have this prefix and `rest` more digits.

    Exit codes, country codes and trunk prefixes all come first, so one parse serves up to a million numbers.
    """
    number = parse_phone(prefix + "5" * rest, region)
    return ParsedPhone(number.country, number.national[:-rest]) if number and len(number.national) >= rest else None


def _parse(digits: str, region: str | None) -> PhoneNumber | None:
    try:
        number = phonenumbers.parse(digits, region if region in phonenumbers.SUPPORTED_REGIONS else None)
    except NumberParseException:
        return None
    old = number.country_code == _MEXICO and _OLD_MEXICAN.fullmatch(phonenumbers.national_significant_number(number))
    if old:
        number = PhoneNumber(_MEXICO, int(old[1]))
    return number if phonenumbers.is_possible_number_with_reason(number) == ValidationResult.IS_POSSIBLE else None
