"""A proposal as a commented adtarget.toml, and as lines for the terminal."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import tomlkit

from adtarget_dagster.inputs.recognition import InputKind, Setting
from adtarget_dagster.proposal.folder import INPUTS, Proposal

_COMMENT_COLUMN = 42
_MAX_LISTED = 30
_INTRO = """\
# Proposed by `adtarget init` from the files in this folder. Check it, then run `adtarget run`.
# Every section is optional, and paths are relative to this file.
"""
_QUESTIONS = {
    "orders": "Who buys, and who will?",
    "social": "Who should see it?",
    "campaigns": "What is advertised?",
    "interests": "What are they into?",
    "survey": "What should it say?",
    "clicks": "Will they click?",
    "audience": "What do I upload?",
    "ad_results": "Which text won?",
    "experiments": "Did it work?",
}


def describe(proposal: Proposal) -> tuple[str, list[str]]:
    """The text of adtarget.toml, and what to tell the user."""
    lines = [_INTRO, _line(Setting("timezone", "UTC", "where a day begins"))]
    told = [f"  {kind.name:<22} {_toml(choice.value)}" for kind, choice in proposal.chosen.items()] or [
        "  No input was recognised."
    ]
    for section, question in _QUESTIONS.items():
        if not (kinds := [kind for kind in INPUTS if kind.section == section]):
            continue
        heading = f"[[{section}]]" if kinds[0].files == "each" else f"[{section}]"
        lines += ["", f"# {question}"]
        if tables := _tables(proposal, kinds):
            lines.append("\n\n".join("\n".join([heading, *map(_line, settings)]) for settings in tables))
            told += [setting.comment for settings in tables for setting in settings if not setting.key]
        else:
            lines += [f"# {heading}", *map(_line, _template(kinds))]
    if left_out := list(_left_out(proposal)):
        lines += ["", "# Files that are not used:", *(f"#   {line}" for line in left_out)]
    return "\n".join(lines) + "\n", told + [f"Not used: {line}" for line in left_out]


def _tables(proposal: Proposal, kinds: Sequence[InputKind]) -> list[list[Setting]]:
    """A section's settings: of one table, or of one for each file."""
    tables, shared = [], []
    for kind in filter(proposal.chosen.__contains__, kinds):
        choice = proposal.chosen[kind]
        if kind.files != "each":
            shared += [Setting(kind.key, choice.value, kind.holds), *kind.more_settings(choice.paths)]
            continue
        for name, path in _named(proposal, choice.paths).items():
            own = [Setting("name", name), Setting(kind.key, proposal.name_of(path), kind.holds)]
            tables.append([*own, *kind.more_settings([path])])
    return [shared] if shared else tables


def _named(proposal: Proposal, paths: Sequence[Path]) -> dict[str, Path]:
    """A name for each file: its stem or, if two share one, its whole path."""
    stems = [path.stem.lower() for path in paths]
    texts = stems if len(set(stems)) == len(stems) else map(proposal.name_of, paths)
    return {re.sub(r"\W+", "-", text.lower()).strip("-"): path for text, path in zip(texts, paths, strict=True)}


def _template(kinds: Sequence[InputKind]) -> Iterator[Setting]:
    """What to fill in when no file fits."""
    if kinds[0].files == "each":
        yield Setting("name", "spring", commented_out=True)
    yield from (Setting(kind.key, "", kind.holds, commented_out=True) for kind in kinds)


def _left_out(proposal: Proposal) -> Iterator[str]:
    # The longest reasons, such as a warning about opt-outs, must not be among those that are cut off.
    by_urgency = sorted(proposal.left_out.items(), key=lambda item: (-len(item[1]), item[0]))
    for path, why in by_urgency[:_MAX_LISTED]:
        yield f"{_toml(proposal.name_of(path))}: {' '.join(why.split())}."
    if len(by_urgency) > _MAX_LISTED:
        yield f"and {len(by_urgency) - _MAX_LISTED:,} more."


def _line(setting: Setting) -> str:
    comment = "# " + " ".join(filter(str.isprintable, setting.comment.split())) if setting.comment else ""
    if not setting.key:
        return comment
    entry = f"{'# ' if setting.commented_out else ''}{setting.key} = {_toml(setting.value)} "
    return f"{entry:<{_COMMENT_COLUMN}}{comment}".rstrip()


def _toml(value: object) -> str:
    if not isinstance(value, dict):
        return tomlkit.item(value).as_string()
    table = tomlkit.inline_table()
    table.update(value)
    return table.as_string()
