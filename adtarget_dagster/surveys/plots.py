"""Answer frequencies, and rules by support and lift."""

import numpy as np
import pyarrow as pa
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from adtarget_dagster import charts
from adtarget_dagster.surveys.responses import Responses

MOST_BARS = 20
MOST_POINTS = 5000


def answer_frequencies(responses: Responses) -> Figure:
    """The commonest answers. One that few gave may be somebody's own words, so it is never shown."""
    common = [n for n in np.argsort(-responses.counts, kind="stable")[:MOST_BARS] if responses.counts[n] >= 5]
    figure = charts.figure(9, 1 + 0.22 * len(common))
    axes = figure.subplots()
    labels = []
    for item in (responses.items[number] for number in common):
        asked = _without_middle(item.row or item.question)
        labels.append(f"{asked}  ·  {_without_middle(item.answer)}" if asked else charts.shorten(item.answer))
    axes.barh(range(len(common)), responses.counts[common] / len(responses.respondents), color=charts.ACCENT)
    axes.set_yticks(range(len(common)), labels, fontsize=8)
    axes.invert_yaxis()
    axes.margins(y=0.01)
    axes.grid(axis="y", visible=False)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_xlabel("Share of respondents")
    return figure


def _without_middle(text: str) -> str:
    """Questions and options often start alike, and differ at their end."""
    return text if len(text) <= 44 else f"{text[:15].rstrip()}…{text[-28:].lstrip()}"


def rules_by_support_and_lift(rules: pa.Table) -> Figure:
    figure = charts.figure()
    axes = figure.subplots()
    support, lift, reliable = (rules[name].to_numpy() for name in ("support", "lift", "reliable"))
    for chosen, label, colour in ((~reliable, "Not reliable", charts.MUTED), (reliable, "Reliable", charts.ACCENT)):
        shown = np.flatnonzero(chosen)[:: chosen.sum() // MOST_POINTS + 1]
        axes.scatter(support[shown], lift[shown], s=16, c=colour, alpha=0.7, lw=0, label=f"{label} ({chosen.sum():,})")
    axes.axhline(1, color=charts.MUTED, lw=1, ls="--")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlabel="Support: share of respondents", ylabel="Lift: 1 is no link")
    axes.legend()
    return figure
