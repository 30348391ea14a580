"""Finding columns by their headers, however these were typed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from adtarget_dagster.errors import UserError, nearest
from adtarget_dagster.inputs.fields import Field
from adtarget_dagster.language.folding import fold

TOTAL_LABELS = ("total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totaal", "totale")
TOTAL_PATTERN = rf"(?i)({'|'.join(TOTAL_LABELS)})\s*([:(].*)?"


def normalise(name: str) -> str:
    """`User ID `, `user-id` and `userId` all give `userid`."""
    return re.sub(r"[\s_.\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


def loose(name: str) -> str:
    """Without accents too: `Teléfono` gives `telefono`."""
    return normalise(fold(name))


def words(name: str) -> str:
    """`playTimeMs` and `Play time (ms)` both give `play time ms`."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def mentions(name: str, pattern: str) -> bool:
    return bool(re.search(rf"\b({pattern})\b", words(name)))


def find_column(header: Sequence[str], names: Iterable[str]) -> int | None:
    """The position of the first of these names that the header has."""
    return next(iter(_candidates(header, names)), None)


def is_total(cells: Sequence[str]) -> bool:
    """Whether a row starts with a label such as `Total` or `Total: Account`."""
    return bool(re.fullmatch(TOTAL_PATTERN, next((cell.strip() for cell in cells if cell.strip()), "")))


def names_of(field: Field, columns: Mapping[str, str]) -> tuple[str, ...]:
    """The headers that a field may go by. A section's mapping serves all its files, so our own name still works."""
    mapped = (columns[field.name],) if field.name in columns else ()
    return (*mapped, field.name, *field.aliases)


def locate(path: Path, header: Sequence[str], fields: Sequence[Field], columns: Mapping[str, str]) -> dict[str, int]:
    """The position of each field that the header has."""
    positions = {}
    for field in fields:
        candidates = _candidates(header, names_of(field, columns))
        if len(candidates) > 1:
            where = " and ".join(str(position + 1) for position in candidates)
            raise UserError(f"{path}: columns {where} are all headed '{header[candidates[0]].strip()}'. Rename one.")
        if candidates:
            positions[field.name] = candidates[0]
    missing = [field for field in fields if field.required and field.name not in positions]
    if missing or not positions:
        unused = [cell for position, cell in enumerate(header) if position not in positions.values()]
        raise _missing_columns(path, missing or fields, unused, header, columns)
    return positions


def _candidates(header: Sequence[str], names: Iterable[str]) -> list[int]:
    for name in names:
        for spelling in (str.strip, normalise, loose):
            wanted = spelling(name)
            if wanted and (found := [position for position, cell in enumerate(header) if spelling(cell) == wanted]):
                return found
    return []


def _missing_columns(
    path: Path, missing: Sequence[Field], unused: Sequence[str], header: Sequence[str], columns: Mapping[str, str]
) -> UserError:
    described = []
    for field in missing:
        name = names_of(field, columns)[0]
        close = nearest(name, unused)
        described.append(f"'{name}'" + (f" (the nearest header is '{close}')" if close else ""))
    first = missing[0].name
    return UserError(
        f"{path} has no column {' or '.join(described)}. Correct the file's header, or give the column's name in "
        f'adtarget.toml, such as columns = {{ "{first}" = "your header" }}.',
        # A file with no header has somebody's row here.
        private="Its header reads: " + ", ".join(cell.strip()[:40] for cell in header[:60]),
    )
