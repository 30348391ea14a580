"""Keeping credentials out of messages. Drivers quote the addresses and keys that they are given."""

import os
import re
from urllib.parse import unquote

_SECRET_NAME = re.compile("KEY|SECRET|TOKEN|PASSWORD|CONNECTION_STRING", re.IGNORECASE)
_SHORTEST = 4  # of a variable's value; one such as "1" is a switch


def without_secrets(text: str, address: str = "") -> str:
    """Hide the address, its password and options, and the value of any variable that is named like a secret."""
    hidden = {value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) >= _SHORTEST}
    if password := re.search(r"://[^:]*:(.+)@", address):
        # A driver may split a password at a character that was not escaped, and quote a piece of it as the host.
        hidden |= {password[1], *re.split(r"[@/:?#,&=]", password[1])}
    hidden |= {value for name, value in re.findall(r"(\w+)=([^&]+)", address) if _SECRET_NAME.search(name)}
    for secret in sorted(filter(None, {address, *hidden, *map(unquote, hidden)}), key=len, reverse=True):
        text = text.replace(secret, "***")
    return " ".join(text.split())
