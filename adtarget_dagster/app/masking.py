"""No page shows an email address, even where one serves as an id or was typed into the settings."""

import re

MASK = "•••@•••"

_ADDRESS = re.compile(r"(?<![\w.+%-])[\w.+%-]+@[\w-]+(?:\.[\w-]+)+")


def masked(text: str) -> str:
    return _ADDRESS.sub(MASK, text)
