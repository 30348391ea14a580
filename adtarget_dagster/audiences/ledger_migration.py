"""Reading the ledger of format 1: a folder for each campaign, of CSV files without headers.

<platform>.csv          token, hashes...        the list last exported
remove/<platform>.csv   hashes...               the rows that await removal
members.csv             token, arm, design      the members of the last export
uploaded.csv            token, arm, design      those of the confirmed exports
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.platforms import PLATFORMS
from adtarget_dagster.inputs.emails import key_of
from adtarget_dagster.warehouse.durable import StateLost
from adtarget_dagster.warehouse.sql import Query

_LINE = re.compile(r"(?:[0-9a-f]{20}|[0-9a-f]{64}|)(?:,(?:[0-9a-f]{64})?){0,2}|[0-9a-f]{20},(?:true|false),\w{8}")


def read_format_1(db: DuckDBPyConnection, folder: Path) -> dict[str, Query]:
    """The rows of each of the ledger's tables that has any, all as version 1."""
    tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
    marks = set()
    for campaign in filter(Path.is_dir, folder.iterdir()):
        for platform in PLATFORMS:
            where = {"campaign": campaign.name, "platform": platform.name, "since": 1}
            for token, *hashes in _rows(campaign / f"{platform.name}.csv"):
                tables["lists"].append(where | _hashes(hashes) | {"token": _token(token)})
                if "handle" not in platform.hashes:
                    marks |= {(_token(token), key_of(bytes.fromhex(each))) for each in hashes if each}
            tables["remove"] += [where | _hashes(row) for row in _rows(campaign / "remove" / f"{platform.name}.csv")]
        tables["arms"] += _arms(campaign)
    tables["keys"] = [{"token": token, "key": key} for token, key in marks]
    marks |= {(arm["token"], arm["token"]) for arm in tables["arms"]}
    tables["marks"] = [{"token": token, "mark": mark} for token, mark in marks]
    filled = {name: rows for name, rows in tables.items() if rows}
    for name, rows in filled.items():
        db.register(f"format_1_{name}", pa.Table.from_pylist(rows))
    return {name: Query(name, f"from format_1_{name}") for name in filled}


def _arms(campaign: Path) -> list[dict[str, Any]]:
    confirmed = campaign / "uploaded.csv"
    members, uploaded = _rows(campaign / "members.csv"), _rows(confirmed)
    # No time was kept. The file's is never before the upload, so no earlier order can be taken for a conversion.
    at = datetime.fromtimestamp(confirmed.stat().st_mtime, UTC).replace(tzinfo=None) if uploaded else None
    return [
        {"campaign": campaign.name, "design": row[2], "token": _token(row[0]), "holdout": row[1] == "true"}
        | ({"since": 1, "until": None} if row in members else {"since": 0, "until": 1})
        | {"uploaded_version": 1 if row in uploaded else None, "uploaded_at": at if row in uploaded else None}
        for row in members | uploaded
    ]


def _rows(file: Path) -> set[tuple[str, ...]]:
    if not file.exists():
        return set()
    lines = file.read_text("ascii", errors="replace").split()
    if not lines or not all(map(_LINE.fullmatch, lines)):  # a file with no rows was never kept
        raise StateLost(f"{file} is damaged, so nothing is exported. Restore it from a backup, or else delete it.")
    return {tuple(line.split(",")) for line in lines}


def _hashes(cells: Sequence[str]) -> dict[str, bytes]:
    first, second, *_ = [*cells, ""]
    return {"hash_1": bytes.fromhex(first), "hash_2": bytes.fromhex(second)}


def _token(text: str) -> int:
    return int(text[:15], 16)
