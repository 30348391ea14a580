"""E-mail addresses, recognised however they were typed.

A hash is what a platform takes. A key is 64 bits of a hash, and serves to match one file against another.
"""

import hashlib
import re
import unicodedata

GMAIL_DOMAINS = ("gmail.com", "googlemail.com")
MAX_CELL = 1000  # characters; an address has at most 254
ERASED_PREFIX = "contact detail "  # keeps the keys of erased people's details apart from their ids
HASHED = re.compile(r"[0-9a-f]{64}")

_ADDRESS = re.compile(r"[^\s@<>()\[\],;:\"]+@[\w-]+(?:\.[\w-]+)+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_SPACE_AROUND_AT = re.compile(r"\s*@\s*")


def key_of(digest: bytes) -> int:
    return int.from_bytes(digest[:8], signed=True)


def guest_id(key: int) -> str:
    """The id of someone who has an address and no id."""
    return f"email-{key % 2**64:016x}"


def tidy_detail(cell: str | None) -> str:
    """A cell in lower case, without the characters that only differ in print."""
    if not cell or len(cell) > MAX_CELL:
        return ""
    return (cell if cell.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", cell))).strip().lower()


def find_addresses(cell: str | None) -> list[str]:
    """The addresses in a cell such as `Ann <Ann@Example.com>; mailto:ann@example.org`, or the hash in their place."""
    text = tidy_detail(cell)
    if "@" not in text:
        return [text] if HASHED.fullmatch(text) else []
    return [address.lstrip("'/|") for address in _ADDRESS.findall(_SPACE_AROUND_AT.sub("@", text))]


def email_keys(cell: str | None) -> list[int]:
    """The key of each address in a cell. For whole columns, sql/audiences/details/details.sql gives the same."""
    return [_mailbox_key(address) for address in find_addresses(cell)]


def _mailbox_key(address: str) -> int:
    """The same for all addresses of one mailbox."""
    name, _, domain = address.partition("@")
    if domain in GMAIL_DOMAINS:
        address = name.partition("+")[0].replace(".", "") + "@gmail.com"
    return key_of(hashlib.sha256(address.encode()).digest() if domain else bytes.fromhex(address))
