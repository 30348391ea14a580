"""Why each target was chosen, in words."""

import re

from adtarget_dagster.language.plurals import counted

WORDS_IN_A_REASON = 4
_LISTED_WORDS = re.compile(r"(?:Matches the brief on|Also mentions|Mentions) (.+?)\.(?: |$)")


def explain(matching: list[str], related: list[str], interested_friends: int, *, look_alike: bool = False) -> str:
    """A reason for a marketer, from the brief's words that the user has, their related words, and their friends."""
    matching = matching[:WORDS_IN_A_REASON]
    related = related[: WORDS_IN_A_REASON - len(matching)]
    parts = []
    if matching:
        parts.append(f"Matches the brief on {', '.join(matching)}.")
    if related:
        parts.append(f"{'Also mentions' if matching else 'Mentions'} {', '.join(related)}.")
    if interested_friends:
        parts.append(f"Has {counted(interested_friends, 'interested friend')}.")
    return " ".join(parts) or f"Profile or friends resemble the {'seed users' if look_alike else 'brief'} in meaning."


def quoted_words(reason: str) -> list[str]:
    """The words of a profile that `explain` put in a reason."""
    return [word for listed in _LISTED_WORDS.findall(reason) for word in listed.split(", ")]
