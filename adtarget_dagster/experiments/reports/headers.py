"""Where a report's header is, and what each of its columns holds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

from adtarget_dagster.errors import UserError, did_you_mean
from adtarget_dagster.experiments.reports import vocabulary
from adtarget_dagster.experiments.reports.vocabulary import IDS, LEVELS, MEASURES
from adtarget_dagster.language.folding import fold

_AD_TEXT = re.compile(
    fold(
        r"(headline|anzeigentitel|beschreibung|tit(re|ulo|olo|lepart)|kop|nagłówek|başlık|заголовок|広告見出し|descri\w+)\d+"
    )
)
_CURRENCY = re.compile(r"\s*[(（\[]([A-Z]{3}|[$€£¥₹])[)）\]]\s*$")
# What may stand around a name without changing it, as in Amazon's "7 Day Total Orders (#)" and "purchases7d".
_QUALIFIERS = re.compile(r"^(\d+[ -]?days? )?(total |website |paid )*|\s*\((?!.*(%|per |rate|value))[^()]*\)$|\d+d$")


@dataclass(frozen=True)
class ReportColumns:
    """The positions of a report's columns."""

    row: int
    header: Sequence[str]
    measures: dict[str, list[int]]  # for each, its candidates from the best down
    names: dict[str, list[int]]  # by level, from the ad up
    ids: dict[str, list[int]]
    chosen: int | None  # the column that the user gave for the variants

    def places(self, names: Sequence[str]) -> list[int]:
        return _places(self.header, names)

    @property
    def of_measures(self) -> list[int]:
        return list(chain(*self.measures.values()))

    @property
    def of_names(self) -> list[int]:
        return list(chain(*self.names.values()))

    @property
    def of_ids(self) -> list[int]:
        return list(chain(*self.ids.values()))

    @property
    def breakdowns(self) -> list[int]:
        return self.places([*vocabulary.BREAKDOWNS, *vocabulary.DAYS])

    @property
    def ad_text(self) -> list[int]:
        """Headlines and descriptions, which tell apart ads of one name."""
        return [place for place, cell in enumerate(self.header) if any(map(_AD_TEXT.fullmatch, _spellings(cell)))]

    @property
    def currency(self) -> str | None:
        spend = self.measures["spend"]
        return found[1] if spend and (found := _CURRENCY.search(self.header[spend[0]])) else None


def header_row(rows: Sequence[Sequence[str]], columns: Mapping[str, str]) -> int | None:
    """The first row that names the impressions; Google puts a title and the dates above it."""
    wanted = [columns["impressions"]] if "impressions" in columns else MEASURES["impressions"]
    return next((number for number, cells in enumerate(rows[:50]) if _places(cells, wanted)), None)


def find_columns(path: Path, rows: Sequence[Sequence[str]], columns: Mapping[str, str]) -> ReportColumns:
    if unknown := columns.keys() - {"variant", *MEASURES}:
        raise UserError(f"columns under [ad_results] has '{min(unknown)}'. It takes variant, {', '.join(MEASURES)}.")
    if (row := header_row(rows, columns)) is None:
        raise missing_column(path, "impressions")
    header = rows[row]
    mapped = {ours: [named_column(path, header, theirs, "columns")] for ours, theirs in columns.items()}
    measures = {name: mapped.get(name) or _places(header, names) for name, names in MEASURES.items()}
    if "results" in mapped and mapped["results"] != _places(header, MEASURES["results"])[:1]:
        measures["result_type"] = mapped.get("result_type", [])  # the indicator describes another column
    names, ids = ({level: _places(header, words) for level, words in each.items()} for each in (LEVELS, IDS))
    return ReportColumns(row, header, measures, names, ids, mapped["variant"][0] if "variant" in mapped else None)


def named_column(path: Path, header: Sequence[str], name: str, setting: str) -> int:
    """The column that a setting names."""
    if name in header:
        return header.index(name)
    if places := _places(header, [name]):
        return places[0]
    remedy = did_you_mean(name, header, "Copy its header exactly.")
    raise UserError(f"{path} has no column '{name}', which {setting} under [ad_results] names. {remedy}")


def missing_column(path: Path, name: str) -> UserError:
    return UserError(
        f"{path} has no column of {name}. Export the report with one, or name it under [ad_results]: "
        f'columns = {{ {name} = "your header" }}.'
    )


def _places(header: Sequence[str], names: Sequence[str]) -> list[int]:
    """The column of each name that the header has. One that is spelt in full wins over a qualified one."""
    known: dict[str, int] = {}
    for closeness in range(4):
        for place, cell in enumerate(header):
            known.setdefault(_spellings(cell)[closeness], place)
    return list(dict.fromkeys(known[key] for name in names if (key := _spellings(name)[0]) and key in known))


@lru_cache(maxsize=4096)
def _spellings(cell: str) -> list[str]:
    """A header in full, without its qualifiers, and by the end of an API's path such as `ad_group_ad.ad.id`."""
    text = " ".join(fold(_CURRENCY.sub("", cell)).split())
    path = text.split(".") if re.fullmatch(r"\w+(\.\w+)+", text) else [text]
    forms = [text, _QUALIFIERS.sub("", text.replace("_", " ")), "".join(path[-2:]), path[-1]]
    return [re.sub(r"[\s_.\-]", "", form) for form in forms]
