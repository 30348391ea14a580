"""What becomes of the rows that are not plainly data."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import isclose
from pathlib import Path
from typing import NamedTuple, get_args

from duckdb import DuckDBPyConnection

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions, SetAside
from adtarget_dagster.inputs.headers import TOTAL_LABELS, TOTAL_PATTERN, is_total, normalise
from adtarget_dagster.inputs.layout import COMMENT_MARKS, is_comment
from adtarget_dagster.inputs.numbers import Mark, number_sql, parse_number
from adtarget_dagster.inputs.sources import Source
from adtarget_dagster.warehouse.sql import quote_value

MAX_SET_ASIDE = 1_000_000
_MAX_TEXT = 2_000


class FlaggedRow(NamedTuple):
    line: int
    problem: str | None
    cells: list[str]


@dataclass
class Triage:
    """Where the flagged rows went."""

    kept_lines: list[int] = field(default_factory=list)
    erased_lines: list[int] = field(default_factory=list)
    skipped: int = 0
    set_aside: list[SetAside] = field(default_factory=list)


def looks_unlike_data(source: Source, options: ReadOptions) -> str:
    """A cheap SQL test for rows that cast well but may be blank, a total, a comment or the header again."""
    first = min(source.layout.positions.values())
    tests = [
        f"coalesce({', '.join(f'c{position}' for position in source.layout.used(options))}) is null",
        f"c{first} = {quote_value(source.layout.header[first].strip())}",
    ]
    # Comparing the initial first spares nearly every row the pattern.
    initials = sorted({ord(label[0].upper()) for label in TOTAL_LABELS})
    tests += [
        f"case when ascii({cell}) in ({quote_value(initials)}) then regexp_full_match({cell}, '{TOTAL_PATTERN}') end"
        for cell in sorted({"c0", f"c{first}"})
    ]
    if options.header_optional:
        tests += [f"prefix(c0, '{mark}')" for mark in COMMENT_MARKS]
    return " or ".join(tests)


def is_closing_total(db: DuckDBPyConnection, last: FlaggedRow, rows: int, source: Source, options: ReadOptions) -> bool:
    """Whether the last row adds up the others. A label is no proof, since a user may be called Sum."""
    is_labelled = is_total(last.cells)
    if not is_labelled and not (last.problem and options.max_set_aside and rows > 3):
        return False
    if is_labelled and options.max_set_aside and len(last.cells) > 1 and sum(map(bool, last.cells)) == 1:
        return True
    totals = {
        f"sum({number_sql(source.cell(position), mark, whole=False)})": number
        for position, cell in enumerate(last.cells[: len(source.layout.header)])
        for mark in get_args(Mark)
        if (number := _number_in(cell, mark)) is not None and (is_labelled or number > 1)
    }
    if not totals or (is_labelled and rows - 1 in totals.values()):  # it may count the rows
        return bool(totals)
    [sums] = db.execute(f"select {', '.join(totals)} from {source.rows}").fetchall()
    # Each sum takes in the last row itself.
    return any(isclose(found or 0, 2 * total, rel_tol=1e-4) for found, total in zip(sums, totals.values(), strict=True))


def allowance(rows: int, share: float) -> int:
    """How many rows may be set aside. A share of a small file is no rows at all, so it is allowed a few."""
    return min(max(int(rows * share), min(3, rows // 10)), MAX_SET_ASIDE) if share else 0


def triage(path: Path, flagged: Iterable[FlaggedRow], rows: int, source: Source, options: ReadOptions) -> Triage:
    """Sort the flagged rows among `rows` rows, and fail as soon as too many are unreadable."""
    outcome = Triage()
    header = list(map(normalise, source.layout.header))
    allowed = allowance(rows, options.max_set_aside)
    for line, problem, cells in flagged:
        text = source.delimiter.join(cells).rstrip(source.delimiter)
        is_header = normalise(cells[0]) == header[0] and list(map(normalise, cells)) == header
        if is_header or (problem and is_total(cells)) or is_comment(cells, options):
            outcome.skipped += 1
        elif not problem:
            outcome.kept_lines.append(line)
        elif options.erased and any(word in options.erased for word in _possible_ids(cells, text)):
            outcome.erased_lines.append(line)
        else:
            outcome.set_aside.append(SetAside(line, problem, text[:_MAX_TEXT]))
            if len(outcome.set_aside) > allowed + 1000:  # enough to name the commonest reason
                break
    if len(outcome.set_aside) > allowed:
        raise _too_many(path, outcome.set_aside, rows, allowed, options)
    return outcome


def _number_in(cell: str, mark: Mark) -> float | None:
    try:
        return parse_number(cell, mark)
    except ValueError:
        return None


def _possible_ids(cells: Sequence[str], text: str) -> set[str]:
    """A broken row's cells may be split in the wrong places."""
    pieces = (*cells, *re.split(r"[,;|^\t\n]", text), *re.split(r'[\s,;|":{}\[\]]', text))
    words = {piece.strip(quotes) for piece in pieces for quotes in (' "', " \"'")}
    return words | {word.lower() for word in words if "@" in word}


def _too_many(path: Path, rows_aside: Sequence[SetAside], rows: int, allowed: int, options: ReadOptions) -> UserError:
    count = f"{'at least ' if len(rows_aside) > allowed + 1000 else ''}{len(rows_aside):,}"
    findings = []
    for reason, times in Counter(row.reason for row in rows_aside).most_common(3):
        lines = [str(row.line) for row in rows_aside if row.reason == reason][:3]
        findings.append(
            f"Line{'s' if times > 1 else ''} {', '.join(lines)}{' and more' if times > 3 else ''}: {reason}."
        )
    if options.max_set_aside:
        remedy = f"Mend them, or raise max_set_aside under [reading] (now {options.max_set_aside:g}) to go on without."
    else:
        remedy = "Every row of this file must be read, so mend or remove them."
    return UserError(
        f"{path}: {count} of {rows:,} rows cannot be read. {' '.join(findings)} {remedy}",
        private="\n".join(f"Line {row.line}: {row.text[:200]}" for row in rows_aside[:3]),
    )
