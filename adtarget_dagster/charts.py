"""Plots as SVG. Their text is real text, so the browser draws any script with its own fonts.

A panel is as wide as a phone, and a page sets panels side by side where there is room.
"""

import json
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

# Okabe and Ito's colours, which people with colour blindness can tell apart.
PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a6a00", "#555555"]
ACCENT, CONTRAST, GOOD, BAD, MUTED = PALETTE[0], PALETTE[1], PALETTE[2], PALETTE[5], "#9aa3ad"
_INK, _SOFT, _GRID = "#1b2430", "#566270", "#e3e7eb"

WIDTH = 360
_FONT_SIZE, _LINE_HEIGHT = 12, 15
_CURVES_HEIGHT = 170
_CONTROLS = re.compile(r"[\x00-\x1f]")  # XML allows none


class Plot(NamedTuple):
    """Panels of SVG, and a note on how to read them. The page that shows it supplies the title."""

    panels: Sequence[str]
    note: str = ""

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self), "utf-8")


def load_plots(folder: Path, files: Mapping[str, str]) -> dict[str, Plot]:
    """A stored table's plots, by title. A table of the first stored format has pictures until it is built again."""
    return {
        title: Plot(*json.loads((folder / file).read_bytes()))
        for title, file in files.items()
        if file.endswith(".json")
    }


class Bar(NamedTuple):
    label: str
    value: float
    colour: str = ACCENT
    depth: int = 0  # in a tree


class Interval(NamedTuple):
    label: str
    value: float
    low: float
    high: float  # infinite or NaN if it has no end
    colour: str


class Series(NamedTuple):
    label: str  # in the legend, unless it is empty
    points: Sequence[tuple[float, float]]
    colour: str = ACCENT
    style: str = "line"  # or dashes, dots, or both for a line with dots


class Axis(NamedTuple):
    title: str
    show: Callable[[float], str] = "{:,.10g}".format
    is_log: bool = False
    unit: int = 0  # if given, ticks fall only on its multiples


def percent(share: float) -> str:
    """With the digits that it needs, so that a rare event is never 0.00%."""
    return f"{significant(100 * share)}%"


def significant(number: float) -> str:
    """To two significant digits, or to the nearest whole."""
    decimals = max(0, 1 - math.floor(math.log10(abs(number)))) if number and math.isfinite(number) else 0
    return f"{number:,.{decimals}f}"


def percent_axis(title: str) -> Axis:
    return Axis(title, lambda share: f"{100 * share:g}%")


class Panel:
    """Drawn from the top down: `y` is where the next thing goes."""

    def __init__(self, title: str) -> None:
        self._svg = Element("svg", xmlns="http://www.w3.org/2000/svg", fill=_INK)
        self.add("rect", width="100%", height="100%", fill="white")  # Dagster's UI may be dark
        self.y = 0.0
        self.write(title, font_weight=600)
        self.y += 4

    def add(self, tag: str, text: str | None = None, /, **attributes: object) -> None:
        shown = {
            key.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
            for key, value in attributes.items()
        }
        SubElement(self._svg, tag, shown).text = text

    def write(self, text: str, x: float = 0, **attributes: object) -> None:
        """A paragraph, on as many lines as it takes."""
        for line in _wrap(text, WIDTH - x):
            self.y += _LINE_HEIGHT
            self.add("text", line, x=x, y=self.y - 3, **attributes)

    def line(self, points: Iterable[tuple[float, float]], colour: str, width: float = 1, **attributes: object) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.add("polyline", points=path, fill="none", stroke=colour, stroke_width=width, **attributes)

    def x_axis(self, scale: "_Scale", top: float) -> None:
        """Its grid lines run from `top` to here."""
        free = -math.inf
        for tick in scale.ticks:
            self.line([(scale(tick), top), (scale(tick), self.y + 3)], _GRID)
            half = _width(label := scale.axis.show(tick)) / 2
            if (x := min(max(scale(tick), half), WIDTH - half)) - half > free:  # long labels take turns
                self.add("text", label, x=x, y=self.y + 15, text_anchor="middle", fill=_SOFT)
                free = x + half + 2
        self.y += 20
        self.write(scale.axis.title, scale.start, fill=_SOFT)

    def svg(self) -> str:
        size = {"viewBox": f"0 0 {WIDTH} {self.y + 4:.0f}", "width": str(WIDTH)}
        self._svg.attrib |= size | {"font-size": str(_FONT_SIZE), "font-family": "system-ui, sans-serif"}
        return tostring(self._svg, encoding="unicode")


def bars(rows: Sequence[Bar], show: Callable[[float], str] = percent, title: str = "", longest: float = 0) -> str:
    """Each bar lies under its label, so that no label is cut. `longest` is the value that would fill the panel."""
    panel, rows = Panel(title), [row for row in rows if math.isfinite(row.value)]
    longest = longest or max((row.value for row in rows), default=0) or 1
    room = WIDTH - max((_width(show(row.value)) + 16 * row.depth for row in rows), default=0) - 6
    for row in rows:
        left, length = 16 * row.depth, max(1.0, room * row.value / longest)
        panel.write(row.label, left)
        panel.add("rect", x=left, y=panel.y + 1, width=length, height=10, rx=2, fill=row.colour)
        panel.add("text", show(row.value), x=left + length + 5, y=panel.y + 10, fill=_SOFT)
        panel.y += 17
    return panel.svg()


def intervals(rows: Sequence[Interval], axis: Axis, mark: float | None = None) -> str:
    """Dots with their ranges, and a tick at `mark` on each. A range that runs off the scale ends in an arrow."""
    panel, rows = Panel(""), [row for row in rows if math.isfinite(row.value)]
    values = [row.value for row in rows] + ([] if mark is None else [mark])
    widths = sorted(row.high - row.low for row in rows if math.isfinite(row.high - row.low))
    # A barely shown ad's range would squeeze all the others.
    reach = 2 * max(map(abs, values), default=0) + (widths[len(widths) // 2] if widths else 0)
    ends = [min(max(end, -reach), reach) for row in rows for end in (row.low, row.high) if math.isfinite(end)]
    scale = _Scale(axis, values + ends, 26, WIDTH - 26)
    for row in rows:
        panel.write(row.label)
        y = panel.y + 7
        panel.line([(scale.start, y), (scale.end, y)], _GRID)
        if mark is not None:
            panel.line([(scale(mark), y - 7), (scale(mark), y + 7)], _INK)
        for end, edge, outward in ((row.low, scale.start, -1), (row.high, scale.end, 1)):
            fits = scale.ticks[0] <= end <= scale.ticks[-1]
            panel.line([(scale(row.value), y), (scale(end) if fits else edge, y)], row.colour, 2.5)
            if not fits:
                panel.line([(edge, y - 4), (edge + 5 * outward, y), (edge, y + 4)], row.colour, 2)
        panel.add("circle", cx=scale(row.value), cy=y, r=4.5, fill=row.colour)
        panel.y += 18
    panel.x_axis(scale, panel.y - 2)
    return panel.svg()


def curves(all_series: Sequence[Series], x_axis: Axis, y_axis: Axis, title: str = "") -> str:
    panel = Panel(title)
    panel.write(y_axis.title, fill=_SOFT)
    drawn = [[point for point in each.points if all(map(math.isfinite, point))] for each in all_series]
    top = panel.y + 10
    panel.y = top + _CURVES_HEIGHT
    y = _Scale(y_axis, [point[1] for points in drawn for point in points], panel.y, top)
    left = max(26, 8 + max(_width(y_axis.show(tick)) for tick in y.ticks))
    x = _Scale(x_axis, [point[0] for points in drawn for point in points], left, WIDTH - 30)
    for tick in y.ticks:
        panel.line([(x.start, y(tick)), (x.end, y(tick))], _GRID)
        panel.add("text", y_axis.show(tick), x=left - 6, y=y(tick) + 4, text_anchor="end", fill=_SOFT)
    panel.x_axis(x, top)
    panel.y += 4
    for series, points in zip(all_series, drawn, strict=True):
        _trace(panel, series, [(x(across), y(up)) for across, up in points])
        if series.label and points:
            _trace(panel, series, [(left + step, panel.y + 8) for step in (2, 18)])
            panel.write(series.label, left + 26)
    return panel.svg()


def _trace(panel: Panel, series: Series, points: Sequence[tuple[float, float]]) -> None:
    if series.style != "dots":
        panel.line(points, series.colour, 1.8, stroke_dasharray="4 3" if series.style == "dashes" else "none")
    if series.style in ("dots", "both"):  # one path, since there may be thousands
        dots = "".join(dict.fromkeys(f"M{x:.0f} {y:.0f}h0" for x, y in points))
        panel.add("path", d=dots, stroke=series.colour, stroke_width=5, stroke_linecap="round")


class _Scale:
    """Maps values to pixels, between round ticks that span them."""

    def __init__(self, axis: Axis, values: Iterable[float], start: float, end: float) -> None:
        self.axis, self.start, self.end = axis, start, end
        self._place: Callable[[float], float] = math.log10 if axis.is_log else float
        places = [self._place(value) for value in values] or [0]
        low, high = min(places), max(places)
        unit = 1 if axis.is_log else axis.unit
        span = max((high - low) / unit, 1) if unit else max(high - low, abs(high) / 100, 1e-6)
        power = 10 ** math.floor(math.log10(span / 4))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= span / 4.5)
        step = max(step, 1) * unit if unit else step
        first = math.floor(low / step + 1e-9)
        steps = range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)
        self.ticks = [10 ** (number * step) if axis.is_log else round(number * step, 12) for number in steps]

    def __call__(self, value: float) -> float:
        low, high = self._place(self.ticks[0]), self._place(self.ticks[-1])
        return self.start + (self.end - self.start) * (self._place(value) - low) / (high - low)


def shorten(text: str, length: int = 200) -> str:
    """Without its middle, since names often start alike and differ at their end."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-length // 2 :]}"


def _wrap(text: str, room: float) -> list[str]:
    text = shorten(" ".join(_CONTROLS.sub(" ", text).split()), 400)
    for letters in range(int(room / 5), 1, -2):
        lines = textwrap.wrap(text, letters)
        if all(_width(line) <= room for line in lines):
            break
    return lines


def _width(text: str) -> float:
    """The reader's font is not known, so this errs on the wide side."""
    return _FONT_SIZE * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return 1.25 if "\u2600" <= letter < "\u2e80" or letter > "\uffff" else 1.02  # emoji are wider still
    if letter in "mwMW@%…—" or letter > "\u08ff":
        return 1.0
    if letter in " .,:;'|!ijlftrI()":
        return 0.4
    return (0.8 if letter.isupper() else 0.66) + (0 if letter.isascii() else 0.08)
