"""Dropping the HTML that exports leave in text."""

import html
from html.entities import html5

import regex

_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+)(?:\s+[\w-]+\b)*?)*\s*/?>"""
MARKUP = {
    r"(?is)<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>|<!doctype[^<>]*>": " ",
    rf"(?i)</?(?:b|i|u|em|strong|span){_ATTRIBUTES}": "",  # these may stand inside a word or a hashtag
    rf"</?[a-zA-Z][a-zA-Z0-9:-]*{_ATTRIBUTES}": " ",  # `<3` and `a < b` are no tags
    r"(?i)<(?:audio|details|iframe|img|input|video)\s[^<>]{0,900}>": " ",  # their attributes may have no value
    r"&lt;/?[a-zA-Z][a-zA-Z0-9]*(?:\s+[\w-]+=[^<>]{0,900}?)?\s*/?&gt;": " ",  # as feeds and some APIs escape them
}
"""What replaces each piece of HTML. DuckDB applies these patterns to the profiles."""


def without_markup(text: str) -> str:
    for pattern, replacement in MARKUP.items():
        text = regex.sub(pattern, replacement, text)
    return text


def without_entities(text: str) -> str:
    """Only whole ones are decoded: `html.unescape` would also find one in `pens&notebooks;ink`."""
    if "&" not in text:
        return text
    return regex.sub(r"&(#x?\w+;|\w+;)", lambda m: html.unescape(m[0]) if m[1] in html5 or "#" in m[1] else m[0], text)
