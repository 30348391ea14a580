"""Where a report's header is, and what each of its columns holds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from adtarget_dagster.errors import UserError
from adtarget_dagster.experiments.reports.vocabulary import BREAKDOWNS, LEVELS, MEASURES
from adtarget_dagster.inputs.headers import find_column, nearest
from adtarget_dagster.language.folding import fold

_AD_TEXT = re.compile(
    fold(
        r"(headline|anzeigentitel|beschreibung|titre|titulo|titolo|kop|nagłówek|başlık|заголовок|広告見出し|descri\w+)\d+"
    )
)
_CURRENCY = re.compile(r"\s*[(（\[]([A-Z]{3}|[$€£¥₹])[)）\]]\s*$")


@dataclass(frozen=True)
class ReportColumns:
    """The positions of a report's columns."""

    row: int
    header: Sequence[str]
    measures: dict[str, list[int]]  # for each, its candidates from the best down
    names: list[int]  # those that can name a variant, from the best down
    breakdowns: list[int]
    ad_text: list[int]  # headlines and descriptions, which tell apart ads of one name

    @property
    def currency(self) -> str | None:
        spend = self.measures["spend"]
        return found[1] if spend and (found := _CURRENCY.search(self.header[spend[0]])) else None


def header_row(rows: Sequence[Sequence[str]], columns: Mapping[str, str]) -> int | None:
    """The first row that names the impressions; Google puts a title and the dates above it."""
    wanted = [columns["impressions"]] if "impressions" in columns else MEASURES["impressions"]
    return next((number for number, cells in enumerate(rows[:50]) if _places(cells, wanted)), None)


def find_layout(path: Path, rows: Sequence[Sequence[str]], columns: Mapping[str, str]) -> ReportColumns:
    if unknown := columns.keys() - {"variant", *MEASURES}:
        raise UserError(f"columns under [ad_results] has '{min(unknown)}'. It takes variant, {', '.join(MEASURES)}.")
    if (row := header_row(rows, columns)) is None:
        raise missing_column(path, "impressions")
    header = rows[row]
    mapped = {}
    for ours, theirs in columns.items():
        if not (places := _places(header, [theirs])):
            remedy = f"Did you mean '{close}'?" if (close := nearest(theirs, header)) else "Copy its header exactly."
            raise UserError(f"{path} has no column '{theirs}', which columns under [ad_results] names. {remedy}")
        mapped[ours] = places
    measures = {name: mapped.get(name) or _places(header, names) for name, names in MEASURES.items()}
    if "results" in mapped and mapped["results"] != _places(header, MEASURES["results"])[:1]:
        measures["result_type"] = mapped.get("result_type", [])  # the indicator describes another column
    names = list(dict.fromkeys([*mapped.get("variant", []), *(p for level in LEVELS for p in _places(header, level))]))
    texts = [place for place, cell in enumerate(header) if _AD_TEXT.fullmatch(_key(cell))]
    ad_text = texts if "variant" not in mapped else []
    return ReportColumns(row, header, measures, names, _places(header, BREAKDOWNS), ad_text)


def missing_column(path: Path, name: str) -> UserError:
    return UserError(
        f"{path} has no column of {name}. Export the report with one, or name it under [ad_results]: "
        f'columns = {{ {name} = "your header" }}.'
    )


def _places(header: Sequence[str], names: Sequence[str]) -> list[int]:
    keys = list(map(_key, header))
    return list(dict.fromkeys(place for name in names if (place := find_column(keys, [_key(name)])) is not None))


def _key(cell: str) -> str:
    return re.sub(r"^metrics\.|[\s_.]", "", fold(_CURRENCY.sub("", cell)))
