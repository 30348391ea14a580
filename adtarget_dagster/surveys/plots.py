"""Answer frequencies, and rules by support and lift."""

import numpy as np
import pyarrow as pa

from adtarget_dagster import charts
from adtarget_dagster.surveys.responses import Responses

MOST_BARS = 20
MOST_POINTS = 2000


def answer_frequencies(responses: Responses) -> charts.Plot:
    """The commonest answers, by question. One that few gave may be somebody's own words, so it is never shown."""
    common = [n for n in np.argsort(-responses.counts, kind="stable")[:MOST_BARS] if responses.counts[n] >= 5]
    questions: dict[str, list[charts.Bar]] = {}
    for number in common:
        item, share = responses.items[number], responses.counts[number] / len(responses.respondents)
        questions.setdefault(item.row or item.question, []).append(charts.Bar(item.answer, share))
    panels = [charts.bars(rows, title=question, longest=1) for question, rows in questions.items()]
    return charts.Plot(panels, "As shares of all respondents.")


def rules_by_support_and_lift(rules: pa.Table) -> charts.Plot:
    support, lift, reliable = (rules[name].to_numpy() for name in ("support", "lift", "reliable"))
    series = []
    for chosen, label, colour in ((~reliable, "May be chance", charts.MUTED), (reliable, "Reliable", charts.ACCENT)):
        shown = np.flatnonzero(chosen)[:: chosen.sum() // MOST_POINTS + 1]
        points = list(zip(support[shown].tolist(), lift[shown].tolist(), strict=True))
        series.append(charts.Series(f"{label} ({chosen.sum():,})", points, colour, "dots"))
    axes = charts.percent_axis("Support: respondents with the pattern"), charts.Axis("Lift: times as often as usual")
    return charts.Plot([charts.curves(series, *axes)], "Each dot is a pattern of answers. A lift of 1 is no link.")
