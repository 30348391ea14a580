"""Writing a campaign into adtarget.toml, and leaving every other line as it is."""

import re
import shutil
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import tomlkit
from filelock import FileLock

from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from adtarget_dagster.settings import SETTINGS_FILE, Settings, load_settings, validate_settings
from adtarget_dagster.warehouse.files import replacing

_BOM = "\ufeff"
_HEADER = re.compile(r"^(?=[ \t]*\[)", re.MULTILINE)


def save_campaign(
    project: Project, name: str, changes: Mapping[str, Any], check: Callable[[Settings], None] = lambda settings: None
) -> None:
    """Change some keys, or add the campaign. None removes a key. `check` may object to the settings as they are now."""
    file = (project.folder / SETTINGS_FILE).resolve()
    with FileLock(project.state / "settings.lock"):
        before = file.read_bytes()
        check(load_settings(project.folder))
        text = before.decode()
        edited = _edited(text.removeprefix(_BOM).replace("\r\n", "\n"), name, changes)
        validate_settings(tomllib.loads(edited), project.folder)
        with replacing(file, private=False) as draft:
            encoding, newline = "utf-8-sig" if text.startswith(_BOM) else "utf-8", "\r\n" if "\r\n" in text else "\n"
            draft.write_text(edited, encoding, newline=newline)
            shutil.copymode(file, draft)
            if file.read_bytes() != before:  # an editor takes no lock
                raise UserError(f"{SETTINGS_FILE} was changed just now. Nothing was saved: save again.")


def _edited(text: str, name: str, changes: Mapping[str, Any]) -> str:
    """tomlkit gathers scattered [[campaigns]] and adds keys below the next table's comment, so it gets only one."""
    blocks = _blocks(text if text.endswith("\n") or not text else f"{text}\n")
    holders = [number for number, block in enumerate(blocks) if "campaigns" in tomllib.loads(block)]
    found = [number for number in holders if name in _names(blocks[number])]
    if not found and holders != [0]:  # the first block has no header, so campaigns there are an inline array
        place = holders[-1] if holders else len(blocks) - 1
        body, comments = _without_last_comments(blocks[place]) if holders else (blocks[place], "")
        blocks[place : place + 1] = [body, f"\n[[campaigns]]\nname = {tomlkit.item(name).as_string()}\n{comments}"]
        found = [place + 1]
    [place] = found or [0]
    body, comments = _without_last_comments(blocks[place])
    document: Any = tomlkit.parse(body)
    if name not in _names(body):
        document["campaigns"].append({"name": name})
    campaign = document["campaigns"][_names(document.as_string()).index(name)]
    for key, value in changes.items():
        if value is None:
            campaign.pop(key, None)
        else:
            campaign[key] = _as_toml(value)
    blocks[place] = document.as_string() + comments
    return "".join(blocks)


def _blocks(text: str) -> list[str]:
    """The text before the first header, and then each table. A campaign's block includes its own tables."""
    first, *pieces = _HEADER.split(text)
    blocks = [first]
    for piece in pieces:
        # A bracket may also start a line within a string or an array.
        if _is_toml(blocks[-1]) and not re.match(r"\s*\[\s*campaigns\s*\.", piece):
            blocks.append(piece)
        else:
            blocks[-1] += piece
    return blocks


def _without_last_comments(block: str) -> tuple[str, str]:
    """They are about whatever comes next."""
    lines = block.splitlines(keepends=True)
    end = len(lines)
    while end and lines[end - 1].strip()[:1] in ("", "#") and _is_toml("".join(lines[: end - 1])):
        end -= 1
    return "".join(lines[:end]), "".join(lines[end:])


def _names(block: str) -> list[str]:
    return [str(each["name"]) for each in tomllib.loads(block)["campaigns"]]


def _is_toml(text: str) -> bool:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(text) is not None
    return False


def _as_toml(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    inline = tomlkit.inline_table()
    inline.update(value)
    return inline
