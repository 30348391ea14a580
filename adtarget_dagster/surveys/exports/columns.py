"""What one column holds: choices, numbers, or something that is no answer."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from statistics import median

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.headers import normalise
from adtarget_dagster.language.demographics import ASKS_AGE
from adtarget_dagster.language.folding import fold, word_pattern
from adtarget_dagster.settings.surveys import ReadAs
from adtarget_dagster.surveys.exports.bands import age_bands, age_in, is_number, numbers_in, quantile_bands
from adtarget_dagster.surveys.exports.headers import Heading
from adtarget_dagster.surveys.exports.options import Cells, Options, count_mentions, respelled, split_options

LONGEST_SCALE = 11  # 0 to 10; more numbers than that become bands
MOST_OPTIONS = 300  # room for a list of countries

_TOOL_COLUMNS = re.compile(
    "(start|end|recorded|submit)(date|time)|date(started|submitted|created|modified|lastaction)|completiontime"
    r"|timestamp|lastmodifiedtime|responsetype|responseset|progress|finished|duration\(inseconds\)|ipaddress|lastpage"
    "|(recipient)?(first|last)?name|external(data)?reference|location(latitude|longitude|accuracy)|distributionchannel"
    r"|(user|start)language|collectorid|customdata\d*|totalscore|.*displayorder.*"
    r"|timing.*(click|submit|count)|.*metainfo.*|.*\[(score|feedback)\]"
)
# Qualtrics' codes stay the same in every language: display order, timers, the browser, and its own Q_ fields.
_TOOL_CODES = re.compile(
    r"Q_(URL|TotalDuration|Language|Terminate\w+|Ballot\w+|Duplicate\w+|Recaptcha\w+|RelevantID\w+)"
    r"|.+_DO(_.+)?|.+_((First|Last) Click|Page Submit|Click Count)|Q\d+_(Browser|Version|Operating System|Resolution)"
)
_QUIZ_SCORE = re.compile(r"(--|\d+([.,]\d+)?) / \d+")  # Google Forms
_ASKS_NAME = re.compile(
    r"[\W\d]*((what is |what's |please enter |enter )?(your )?(full |first |last |sur)?name|(vor|nach)name"
    r"|(votre )?(pre)?nom|(tu |su |seu )?(nombre|nome)( completo)?|apellidos?|naam|nama( lengkap)?|(ваше )?имя|фио"
    r"|姓名|氏名|お?名前)( ?\(.*\))?\W*"
)
_ID_HEADER = re.compile(r"(?i:(^|[\s_(-])(id|uid|uuid|username)\)?$|^(user|respondent|customer)(id)?$)|[a-z]I[Dd]$")
_CONTACT = word_pattern("phone telephone mobile_number telefon* teléfono телефон* zip zip_code postcode postal_code")
_WRITE_IN = re.compile(r"specify|open-ended|(^|- ?)(text|comments?)$")
_ASKS_FOR_TEXT = word_pattern(
    "comment* anything_else suggest* feedback explain elaborate own_words kommentar* comentari*"
)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_TIME = re.compile(
    r"\d{1,4}([-/.]) ?\d{1,2}\1 ?\d{2,4}|\d{4}[-/.年] ?\d{1,2}[-/.月] ?\d|.{0,20}\d{4}.{1,12}\d:\d\d"
    r"|(\d\d?[ -][^\W\d]{3,9}|[^\W\d]{3,9} \d\d?,)[ -](19|20)\d\d$"
    r"|4\d{4}[.,]\d{3,}$"  # a spreadsheet's serial number
    r"|-?infinity$"  # PostgreSQL
)


@dataclass(frozen=True)
class Content:
    """A column's kind, why it was taken for that, and each cell's answers."""

    kind: str
    reason: str
    options: Options = field(default_factory=dict)


def read_column(heading: Heading, cells: Cells, rows: int, read_as: ReadAs | None = None) -> Content:
    """Decide by the cells rather than by the header wherever they can tell, since they do so in any language."""
    if not cells:
        return Content("empty", "nobody answered")
    if read_as:
        return Content(read_as, "set by read_as", _as_configured(heading, cells, read_as))
    return _no_answer(heading, cells) or _banded(heading, cells) or _worded(heading, cells, rows)


def is_anonymous(cell: str) -> bool:
    """What Microsoft Forms gives in place of an e-mail address."""
    return bool(re.fullmatch(r"anon[yi]m\w*\W?", fold(cell)))


def _no_answer(heading: Heading, cells: Cells) -> Content | None:
    if _share(cells, _EMAIL.fullmatch) >= 0.5:
        return Content("email", "e-mail addresses")
    if _share(cells, _TIME.match) >= 0.8:
        return Content("time", "dates or times")
    named_id = any(_ID_HEADER.search(name) and len(name.split()) <= 5 for name in (heading.text, heading.code))
    if named_id and (len(cells) > 5 or _share(cells, re.compile(r"\d").search) > 0.5):
        return Content("id", "its header names an id")
    known = any(_TOOL_COLUMNS.fullmatch(normalise(name)) for name in (heading.text, heading.code))
    coded = heading.code and (_TOOL_CODES.fullmatch(heading.code) or "Status" in (heading.code, heading.text))
    # "IP Address" is Qualtrics' usual Status.
    if known or coded or heading.added_by_tool or "IP Address" in cells or all(map(is_anonymous, cells)):
        return Content("metadata", "added by the survey tool")
    if all(map(_QUIZ_SCORE.fullmatch, cells)):
        return Content("metadata", "a quiz's points")
    if _ASKS_NAME.fullmatch(fold(heading.text)) and _share(cells, is_number) < 0.5:  # French "nombre" is a count
        return Content("text", "people's names")
    if _CONTACT.search(fold(heading.text)) and _share(cells, re.compile(r"\+?(\d[ ()-]*){4}").match) >= 0.8:
        return Content("id", "phone numbers or postcodes")
    return None


def _banded(heading: Heading, cells: Cells) -> Content | None:
    # Numbers below 13 are a child's age, or the codes of age groups.
    if ASKS_AGE.search(fold(heading.text)) and _share(cells, lambda cell: (age_in(cell) or 0) >= 13) >= 0.8:
        return Content("number", "ages, in the ad platforms' bands", age_bands(cells))
    if _share(cells, is_number) < 0.9 or len(set((numbers := numbers_in(cells)).values())) <= LONGEST_SCALE:
        return None
    if _are_serial(numbers, cells):
        return Content("id", "whole numbers that do not repeat, and are huge, equally long or in sequence")
    return Content("number", "in bands of about equal size", quantile_bands(cells))


def _worded(heading: Heading, cells: Cells, rows: int) -> Content:
    split = split_options(cells)
    options = respelled(split.options, cells) if split else _whole(cells)
    if _is_typed_in(heading, options, cells, rows):
        if _share(cells, re.compile(r"\S*\d\S*").fullmatch) >= 0.9:
            return Content("id", "codes that seldom repeat")
        return Content("text", "free text: the answers seldom repeat")
    if split and _is_ranking(options, cells):
        return Content("ranking", "every answer puts the same options in an order", options)
    if split:
        return Content("choices", f"several options joined by {split.separator!r}", options)
    return Content("choice", "one option each", options)


def _is_ranking(options: Options, cells: Cells) -> bool:
    everything = {option for chosen in options.values() for option in chosen}
    orders = {tuple(chosen) for chosen in options.values()}
    return len(orders) > 1 and _share(cells, lambda cell: len(options[cell]) == len(everything)) >= 0.95


def _as_configured(heading: Heading, cells: Cells, read_as: ReadAs) -> Options:
    if read_as == "ignore":
        return {}
    if read_as == "choices" and (split := split_options(cells, certain=True)):
        return respelled(split.options, cells)
    if read_as == "age" and _share(cells, age_in) >= 0.8:
        return age_bands(cells)
    if read_as == "number":
        if not numbers_in(cells):
            raise UserError(f"'{heading.text}' holds no numbers. Remove it from read_as under [survey].")
        return quantile_bands(cells)
    return _whole(cells)


def _whole(cells: Cells) -> Options:
    return respelled({cell: [cell] for cell in cells}, cells)


def _share(cells: Cells, test: Callable[[str], object]) -> float:
    return sum(count for cell, count in cells.items() if test(cell)) / sum(cells.values())


def _is_typed_in(heading: Heading, options: Options, cells: Cells, rows: int) -> bool:
    """Options are chosen again and again, while typed answers mostly occur once."""
    mentions = count_mentions(options, cells)
    once = [option for option, count in mentions.items() if count == 1 and option != heading.part]
    total, text = mentions.total(), fold(heading.text)
    if heading.code.endswith("_TEXT") or _WRITE_IN.search(fold(heading.part)):
        return len(once) > 0.1 * total
    if len(once) <= 2:  # all that a rarely used comment box holds
        return len(once) == total and rows >= 10 and not heading.part
    if len(mentions) <= 8:
        return len(once) > 0.5 * total and (rows >= 10 or len(once) == sum(cells.values()))
    remarks = len(once) if _ASKS_FOR_TEXT.search(text) else sum(len(option.split()) >= 4 for option in once)
    common = sum(count for _, count in mentions.most_common(MOST_OPTIONS))
    return len(once) > 0.4 * total or remarks > max(0.2 * total, 10) or common < 0.8 * total


def _are_serial(numbers: Mapping[str, float], cells: Cells) -> bool:
    if len(cells) < 0.98 * sum(cells.values()) or not all(map(str.isdigit, numbers)):
        return False
    lengths = set(map(len, numbers))
    is_random = median(numbers.values()) > 10**8  # a seed or a key, as no answer is so large and so exact
    return is_random or (len(lengths) == 1 and min(lengths) > 3) or list(numbers.values()) == sorted(numbers.values())
