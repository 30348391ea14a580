"""Dropping the HTML that exports leave in text."""

import regex

_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+)(?:\s+[\w-]+\b)*?)*\s*/?>"""
MARKUP = {
    r"(?is)<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>|<!doctype[^<>]*>": " ",
    rf"(?i)</?(?:b|i|u|em|strong|span){_ATTRIBUTES}": "",  # these may stand inside a word or a hashtag
    rf"</?[a-zA-Z][a-zA-Z0-9]*{_ATTRIBUTES}": " ",  # `<3` and `a < b` are no tags
}
"""What replaces each piece of HTML. DuckDB applies these patterns to the profiles."""


def without_markup(text: str) -> str:
    for pattern, replacement in MARKUP.items():
        text = regex.sub(pattern, replacement, text)
    return text
