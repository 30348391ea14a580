"""The look that every plot shares."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which people with colour blindness can tell apart.
PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a6a00", "#555555"]
ACCENT, CONTRAST, GOOD, BAD, MUTED = PALETTE[0], PALETTE[1], PALETTE[2], PALETTE[5], "#9aa3ad"

mpl.rcParams.update(
    {
        "axes.axisbelow": True,
        "axes.edgecolor": MUTED,
        "axes.grid": True,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 11,
        "font.size": 10,
        "grid.color": "#e8ebee",
        "legend.frameon": False,
        "text.parse_math": False,  # users' text with two dollar signs stays text
    }
)


def figure(width: float = 7.0, height: float = 3.6) -> Figure:
    """An empty figure, sized in inches. The page that shows it supplies the title."""
    return Figure(figsize=(width, height), dpi=120, layout="constrained")


def shorten(label: str, length: int = 40) -> str:
    return label if len(label) <= length else label[: length - 1].rstrip() + "…"


def save(plot: Figure, path: Path) -> None:
    plot.savefig(path, format="png", metadata={"Software": None})
