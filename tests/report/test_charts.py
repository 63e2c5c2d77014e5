import itertools

import matplotlib
import pytest

from pipeline_lib.report.charts import draw_chart

WORD = {"term": "a\x00\nb", "x": 0.0, "y": 0.0}
FLAT = [{"line": "df", "features": n, "score": 1.0} for n in (1, 2)]


def draw(kind, data):
    return draw_chart(kind, data, itertools.count())


def test_a_chart_is_the_same_each_time_whatever_the_users_style():
    plain = draw("loss", [3.0, 2.0, 1.5])
    with matplotlib.rc_context({"text.usetex": True, "axes.grid": True, "axes.xmargin": 0.4}):
        assert draw("loss", [3.0, 2.0, 1.5]) == plain


def test_colours_are_the_pages_own():
    chart = draw("loss", [3.0, 2.0])
    assert "var(--accent)" in chart
    assert ": #" not in chart


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("selection", {"points": FLAT, "metric": "accuracy", "percent": True}),
        ("coverage", [{"share": n / 2, "accuracy": 0.0, "confidence": 1.0} for n in (1, 2)]),
        ("scatter", [(5.0, 5.0)]),
        ("lengths", [{"from": 0, "to": 1, "documents": 0}]),
        ("zipf", [{"rank": 1, "count": 1, "term": ""}]),
        ("loss", [1.0, float("nan")]),
        ("map", [WORD] * 10),
        ("arrows", [(WORD, WORD)] * 3),
    ],
)
def test_data_with_no_spread_is_drawn(kind, data):
    chart = draw(kind, data)
    assert "<text" in chart
    assert "\x00" not in chart
