"""Cells that hold several options, whose own wording may hold the separator.

`Yoga, Cycling (road, gravel)` is two options and `Durability, above all` is one. No cell says so; the column does.
An option can begin a cell and end one and has varied neighbours, while a fragment is always found in the same company.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

Cells = Mapping[str, int]  # a column's distinct cells, blanks aside, with their counts
Options = dict[str, list[str]]  # a cell's options

_SEPARATORS = {";": r";\s*", "|": r"\|\s*", "\n": r"\n\s*", ",": r",(?!\s|\d{3}(?!\d))", ", ": r",\s+"}
FEW_ANSWERS = 50  # with no more than these, the column shows little of its options' company

# No option begins with the first, and one that begins with the second goes on.
_CONTINUES = re.compile(
    r"(and|or|but|etc|e\.g|such as|including|und|oder|aber|et|ou|mais|y|pero|mas|и|или|но)\b(?![-'])"
)
_LAST_OF_LIST = re.compile(" (&|and|or|und|oder|et|ou|y|и|или) ")
_YES_OR_NO = re.compile("yes|no|ja|nein|oui|non|sí|sim|não|да|нет", re.IGNORECASE)


@dataclass(frozen=True)
class Split:
    separator: str
    options: Options

    @property
    def distinct(self) -> int:
        return len({option for options in self.options.values() for option in options})


def spelling_key(option: str) -> str:
    """The same for options that differ only by letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", option).casefold().split())


def usual_spellings(uses: Counter[str]) -> dict[str, str]:
    """The commonest spelling of each option."""
    usual: dict[str, str] = {}
    return {option: usual.setdefault(spelling_key(option), option) for option, _ in uses.most_common()}


def count_mentions(options: Options, cells: Cells) -> Counter[str]:
    mentions: Counter[str] = Counter()
    for cell, count in cells.items():
        for option in options[cell]:
            mentions[option] += count
    return mentions


def respelled(options: Options, cells: Cells) -> Options:
    usual = usual_spellings(count_mentions(options, cells))
    return {cell: list(dict.fromkeys(map(usual.__getitem__, chosen))) for cell, chosen in options.items()}


def split_options(cells: Cells, *, certain: bool = False) -> Split | None:
    """Split a column's cells. None if each is one option.

    `certain` says that they are known to hold several.
    """
    splits = []
    for separator in _SEPARATORS:
        if any(separator in cell for cell in cells):
            fragments = _Fragments(cells, separator)
            split = Split(separator, {cell: fragments.options(cell) for cell in cells})
            if certain or fragments.are_lists(split):
                splits.append(split)
    return min(splits, key=lambda split: split.distinct, default=None)


class _Fragments:
    """The pieces of a column's cells between one separator, and the company that each keeps."""

    def __init__(self, cells: Cells, separator: str) -> None:
        self._separator = separator
        self._pattern = re.compile(rf"\([^()]*\)|\[[^\[\]]*\]|({_SEPARATORS[separator]})")  # never inside brackets
        self._cuts = {cell: self._cut(cell) for cell in cells}
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._uses: Counter[str] = Counter()
        for cell, (pieces, _) in self._cuts.items():
            for pair in pairwise(pieces):
                self._pairs[pair] += cells[cell]
            for piece in pieces:
                self._uses[piece] += cells[cell]
        self._firsts = {pieces[0] for pieces, _ in self._cuts.values()}
        self._lasts = {pieces[-1] for pieces, _ in self._cuts.values()}
        self._after = Counter(left for left, _ in self._pairs)
        self._before = Counter(right for _, right in self._pairs)
        lower = sum(cells[cell] for cell in cells if cell[0].islower())
        self._capitalised = lower < 0.2 * sum(cells.values())
        self._answers = sum(cells.values())
        self._whole_pairs = sum(left in self._lasts and right in self._firsts for left, right in self._pairs)
        self._before_last = {left for left, right in self._pairs if _LAST_OF_LIST.match(f" {right}")}
        self._bound = {pair for pair in self._pairs if self._belong_together(*pair)}

    def options(self, cell: str) -> list[str]:
        pieces, gaps = self._cuts[cell]
        options = [pieces[0]]
        for pair, gap in zip(pairwise(pieces), gaps, strict=True):
            # People put a space after their punctuation, so a bare separator is the tool's.
            if gap.endswith(" ") and pair in self._bound:
                options[-1] += gap + pair[1]
            else:
                options.append(pair[1])
        return list(dict.fromkeys(filter(None, options)))

    def are_lists(self, split: Split) -> bool:
        """Is there evidence that the separator joins options?"""
        whole = self._whole_pairs
        varied = any(self._after[a] > 1 and self._before[b] > 1 for a, b in self._pairs.keys() - self._bound)
        if "," in self._separator:  # common in ordinary text, so splitting must also make the column simpler
            simpler = split.distinct <= len(self._cuts) + 2 * whole
            return ((whole > 0 or varied) and simpler) or (self._answers <= FEW_ANSWERS and _moving(split) >= 2)
        bare = any(cell.endswith(";") or ";" in gaps for cell, (_, gaps) in self._cuts.items())
        return whole > 0 or varied or bare

    def _cut(self, cell: str) -> tuple[list[str], list[str]]:
        """A cell's pieces, and the text between them."""
        cell = cell.removesuffix(";") if self._separator == ";" else cell  # Microsoft Forms ends each option so
        pieces, gaps, start = [], [], 0
        for found in self._pattern.finditer(cell):
            if found[1]:
                pieces.append(cell[start : found.start()].strip())
                gaps.append(found[1])
                start = found.end()
        return [*pieces, cell[start:].strip()], gaps

    def _belong_together(self, left: str, right: str) -> bool:
        ends, begins, together = left in self._lasts, right in self._firsts, self._pairs[left, right]
        always_followed, always_led = together == self._uses[left], together == self._uses[right]
        if not begins and (_CONTINUES.match(right) or (not ends and _YES_OR_NO.fullmatch(left))):
            return True
        lower_case = right[:1].islower() and right.split()[0].islower()  # iPhone is not
        mid_sentence = self._capitalised and (lower_case or (not begins and right.startswith("I ")))
        if ends and begins:  # unless somebody typed these very words as an answer of their own
            return mid_sentence and together >= 0.8 * max(self._uses[left], self._uses[right])
        if mid_sentence and not begins:
            # An "Other" answer follows a real option now and then, or follows several.
            seldom = together < max(2, 0.15 * self._uses[left]) and not always_followed
            return not (self._whole_pairs and (seldom or (ends and not always_led)))
        if ends or begins:  # popular options are neighbours by chance, so only many cases count
            return together >= max(20, 0.15 * self._uses[left]) and (always_led if ends else always_followed)
        if always_followed and always_led and self._ends_a_list(right, together):
            return True
        # How likely is it that a real option kept such company by luck?
        company = self._uses[right if always_followed else left] / self._answers
        enough = together >= (3 if always_followed and always_led else 5)
        return (always_followed or always_led) and enough and company**together < 0.001

    def _ends_a_list(self, right: str, together: int) -> bool:
        """As in `Arts, Crafts, and Toys` or, less surely, `Food, Drink & Dining`."""
        return right in self._before_last or (together > 1 and bool(_LAST_OF_LIST.search(right)))


def _moving(split: Split) -> int:
    """The options that are found at several places in a cell. A town is always before its state."""
    places = {(option, place) for options in split.options.values() for place, option in enumerate(options)}
    return sum(count > 1 for count in Counter(option for option, _ in places).values())
