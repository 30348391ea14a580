import math
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adtarget_dagster import charts


def drawn(svg, tag):
    return list(fromstring(svg).iterfind(f"{{*}}{tag}"))


def test_bars_are_in_proportion_and_keep_their_labels_whole():
    long = "Gardening_Interest_" * 8
    svg = charts.bars([charts.Bar(long, 0.4), charts.Bar("<b>\x07 & c", 0.1), charts.Bar("Unknown", math.nan)])
    _, first, second = drawn(svg, "rect")
    assert float(first.get("width")) / float(second.get("width")) == pytest.approx(4, abs=0.01)
    assert "".join(each.text for each in drawn(svg, "text")) == f"{long}40%<b> & c10%"


def test_a_dot_lies_at_its_value_and_a_range_without_end_does_not_squeeze_it():
    rows = [charts.Interval("a", 2, 1, 3, "red"), charts.Interval("b", 4, 3, math.inf, "red")]
    svg = charts.intervals(rows, charts.Axis("Cost"))
    ticks = {each.text: each.get("x") for each in drawn(svg, "text")}
    assert [each.get("cx") for each in drawn(svg, "circle")] == [ticks["2"], ticks["4"]]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.floats(-1e12, 1e12) | st.just(math.nan)] * 2), max_size=5))
def test_any_points_are_drawn_inside_the_panel(points):
    svg = charts.curves([charts.Series("", points, "red")], charts.Axis("x"), charts.Axis("y"))
    height = float(fromstring(svg).get("viewBox").split()[-1])
    [line] = [each for each in drawn(svg, "polyline") if each.get("stroke") == "red"]
    for point in line.get("points").split():
        x, y = map(float, point.split(","))
        assert 0 <= x <= charts.WIDTH and 0 <= y <= height
