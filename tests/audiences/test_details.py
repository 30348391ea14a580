import random
from collections import namedtuple

import phonenumbers
import pytest
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from adtarget_dagster.audiences.details import DetailColumn, hash_details
from adtarget_dagster.audiences.phones import find_numbers, parse_phone
from adtarget_dagster.inputs.emails import email_keys, find_addresses
from adtarget_dagster.warehouse.engine import connect, stage_rows
from tests.audiences.shop import sha

Detail = namedtuple("Detail", "line plain google key keys sought")


def hashed(cells, kind, regions=None):
    rows = zip(range(len(cells)), cells, regions or [None] * len(cells), strict=True)
    with connect() as db:
        stage_rows(db, "rows", rows, {"line": "BIGINT", "cell": "VARCHAR", "region": "VARCHAR"})
        hash_details(db, "rows", [DetailColumn("cell", kind)], into="details", seeking=True)
        google = kind if kind == "handle" else f"google_{kind}"
        columns = f"line, lower(hex({kind})), lower(hex({google})), {kind}_key, keys, sought"
        found = db.execute(f"select {columns} from details order by line, slot").fetchall()
    return [Detail(*row) for row in found]


@pytest.mark.parametrize(
    ("typed", "for_meta", "for_google"),
    [
        (" Cloudy.Day+shop@Gmail.com ", "cloudy.day+shop@gmail.com", "cloudyday@gmail.com"),
        ("a.b@googlemail.com", "a.b@googlemail.com", "ab@googlemail.com"),
        ("user.name+NYC@Example.com", "user.name+nyc@example.com", "user.name+nyc@example.com"),
        ("Pat O'Neil <o'neil@example.com>", "o'neil@example.com", "o'neil@example.com"),
        ("mailto:zoë@example.com\u200b.", "zoë@example.com", "zoë@example.com"),
    ],
)
def test_addresses_follow_each_platforms_rules(typed, for_meta, for_google):
    [row] = hashed([typed], "email")
    assert (row.plain, row.google, [row.key]) == (sha(for_meta), sha(for_google), email_keys(typed))


@pytest.mark.parametrize(
    ("typed", "region", "digits"),
    [
        ("(415) 555-0100", "US", "14155550100"),
        ("415.555.0100 ext. 12", "US", "14155550100"),
        ("14155550100.0", "US", "14155550100"),
        ("+44 (0)20 7946 0018", None, "442079460018"),
        ("0044 20 7946 0018", None, "442079460018"),
        ("442079460018", "US", "442079460018"),
        ("020 7946 0018", "GB", "442079460018"),
        ("+52 1 55 1234 5678", None, "525512345678"),
        ("011 15 2345 6789", "AR", "5491123456789"),
        ("02 3661 8300", "IT", "390236618300"),
        ("030 / 23125 000", "DE", "493023125000"),
        ("0301 / 23125000", "DE", "4930123125000"),
    ],
)
def test_numbers_follow_each_platforms_rules(typed, region, digits):
    [phone] = hashed([typed], "phone", [region])
    assert (phone.plain, phone.google) == (sha(digits), sha(f"+{digits}"))


@pytest.mark.parametrize("typed", ["415 555 0100", "555-0100", "1.41556E+10", "n/a", "000-000-0000"])
def test_a_number_is_never_guessed(typed):
    assert not any(phone.plain for phone in hashed([typed], "phone"))


@pytest.mark.parametrize(
    ("contact", "opt_out", "same"),
    [
        ("+1 415 555 0100", "4155550100", True),
        ("+1 415 555 0100", "1-415-555-0100", True),
        ("415 555 0100", "+14155550100", True),
        ("14155550100", "+14155550100", True),
        ("+44 20 7946 0018", "020 7946 0018", True),
        ("+1 415 555 0100", "+1 212 555 0199; +1 415 555 0100", True),
        ("+1 415 555 0100", "212-555-0199 / 415-555-0100", True),
        ("+52 55 1234 5678", "+52 1 55 1234 5678", True),
        ("+52 1 55 1234 5678", "+52 55 1234 5678", True),
        ("+52 55 1234 5678", "5215512345678", True),
        ("+54 11 2345 6789", "+54 9 11 2345 6789", True),
        ("+54 9 11 2345 6789", "+54 11 2345 6789", True),
        ("+54 9 11 2345 6789", "11 2345 6789", True),
        ("+45 3212 3456", "+47 3212 3456", False),
        ("+1 415 555 0100", "212 555 0100", False),
    ],
)
def test_an_opt_out_finds_its_number_with_no_region_set(contact, opt_out, same):
    known, *sought = hashed([contact, opt_out], "phone")
    assert any(set(known.keys) & set(phone.sought) for phone in sought) == same


def test_a_handle_hashes_as_in_the_x_documentation():
    expected = "49e0be2aeccfb51a8dee4c945c8a70a9ac500cf6f5cb08112575f74db9b1470d"
    assert [row.plain for row in hashed(["@AdsAPI", "https://x.com/AdsAPI"], "handle")] == [expected] * 2


def test_a_slash_between_addresses_is_not_part_of_one():
    assert find_addresses("a@example.com/b@example.com|c@example.com") == [f"{name}@example.com" for name in "abc"]


def spellings(region, rng):
    """A country's example numbers in each format, as they are and with digits changed, added and dropped."""
    for kind in (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE):
        if example := phonenumbers.example_number_for_type(region, kind):
            for style in (PhoneNumberFormat.NATIONAL, PhoneNumberFormat.INTERNATIONAL):
                text = phonenumbers.format_number(example, style)
                yield text
                for place in rng.choices(range(1, len(text)), k=4):
                    yield text[:place] + rng.choice(["", *"0012345689"]) + text[place + rng.randrange(2) :]


def test_parsing_each_prefix_once_agrees_with_parsing_each_number_in_every_country():
    rng = random.Random(0)
    cases = [(text, region) for region in sorted(phonenumbers.SUPPORTED_REGIONS) for text in spellings(region, rng)]
    cases = [(text, region) for text, region in cases if len(find_numbers(text)[0].lstrip("+0")) >= 7]
    found = {
        row.line: row.plain for row in hashed([text for text, _ in cases], "phone", [region for _, region in cases])
    }
    numbers = [parse_phone(find_numbers(text)[0], region) for text, region in cases]
    expected = [number and sha("".join(number)) for number in numbers]
    assert sum(map(bool, expected)) > len(cases) / 2
    assert [(case, numbers[line]) for line, case in enumerate(cases) if found.get(line) != expected[line]] == []


PIECES = [
    *("a@example.com", "A.b+c@Gmail.com", "ｂ＠example.com", sha("a@example.com"), "x@y", "Ann", "n/a", "12"),
    *("(415) 555-0100", "+44 20 7946 0018", "14155550101.0", "+52 1 55 1234 5678", "000-000-0000"),
]


def address_hashes(address):
    """For Meta and for Google."""
    name, _, domain = address.partition("@")
    plain = sha(address) if domain else address
    is_gmail = domain in ("gmail.com", "googlemail.com")
    return plain, sha(f"{name.partition('+')[0].replace('.', '')}@{domain}") if is_gmail else plain


def test_hashing_columns_side_by_side_agrees_with_reading_each_cell():
    rng = random.Random(0)
    rows = [
        [rng.choice(["; ", " or "]).join(rng.choices(PIECES, k=rng.randrange(4))) or None for _ in "abc"]
        for _ in range(500)
    ]
    columns = [DetailColumn(name, kind) for name in "abc" for kind in ("email", "phone")]
    schema = {"line": "BIGINT", "region": "VARCHAR"} | dict.fromkeys("abc", "VARCHAR")
    hashes = ", ".join(f"lower(hex({name}))" for name in ("email", "google_email", "phone"))
    with connect() as db:
        stage_rows(db, "rows", [(line, "US", *row) for line, row in enumerate(rows)], schema)
        hash_details(db, "rows", columns[:-1], into="details", seeking=False)
        found = db.execute(f"select line, slot, {hashes}, email_key from details").fetchall()
    emails, phones = set(), set()
    for line, row in enumerate(rows):
        for place, cell in enumerate(row):
            addresses = enumerate(zip(find_addresses(cell), email_keys(cell), strict=True), place * 1000)
            emails |= {(line, slot, *address_hashes(address), key) for slot, (address, key) in addresses}
            for slot, digits in enumerate(find_numbers(cell) if place < 2 else [], place * 1000):
                if len(digits.lstrip("+0")) > 6 and (number := parse_phone(digits, "US")):
                    phones.add((line, slot, sha("".join(number))))
    assert {(*row[:4], row[5]) for row in found if row[2]} == emails
    assert {(*row[:2], row[4]) for row in found if row[4]} == phones
    assert sorted(line for line, slot, *_ in found if not slot) == list(range(len(rows)))
