"""The report's charts, as SVG that needs no script."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.ticker import EngFormatter, MaxNLocator
from matplotlib.transforms import offset_copy

from pipeline_lib.report.sheet import (
    ACCENT,
    SOFT,
    Sheet,
    add_label,
    add_tips,
    new_sheet,
    own_style,
    to_svg,
)
from pipeline_lib.report.word_charts import draw_arrows, draw_map, shorten

# Text in an SVG shrinks with it, so the style sheet shows the drawing that suits the room.
NARROW, WIDE = 400, 920
COLOURS = (ACCENT, "#d9822b", "#7b61b5", "#c2477a", "#5b9a3c")
DASHED: dict[str, Any] = {"color": SOFT, "linewidth": 1.2, "dashes": (4, 4)}
SHORT = EngFormatter(sep="")
Points = list[dict[str, Any]]


def draw_chart(kind: str, data: Any, numbers: Iterator[int]) -> Markup:
    """`numbers` counts the drawings in the page."""
    draw, widths = CHARTS[kind]
    classes = ["narrow"] if len(widths) == 1 else ["narrow spare", "broad"]
    with own_style():
        return Markup().join(
            to_svg(draw(data, width), f"chart{next(numbers)}-", name)
            for width, name in zip(widths, classes, strict=True)
        )


def _selection(curve: dict[str, Any], width: int) -> Sheet:
    points = curve["points"]
    lines = list(dict.fromkeys(point["line"] for point in points))
    columns = 2 if width == NARROW else len(lines)
    legend = 20 * -(-len(lines) // columns) + 6
    sheet = _frame(width, 280 + legend, "features kept", curve["metric"], above=legend)
    axes = sheet.axes
    axes.set_xscale("log")
    for line, colour in zip(lines, COLOURS, strict=False):
        own = [point for point in points if point["line"] == line]
        axes.plot(*_columns(own, "features", "score"), "o-", color=colour, ms=7, label=line)
    show = "{:.1%}" if curve["percent"] else "{:.3f}"
    tips = [f"{p['line']}, {p['features']:,} features: {show.format(p['score'])}" for p in points]
    add_tips(sheet, *_columns(points, "features", "score"), tips)
    ticks = _apart(sorted({point["features"] for point in points}), 62 / (width - 100))
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(_percent if curve["percent"] else _plain)
    axes.figure.legend(
        loc="upper left", ncols=columns, frameon=False, borderaxespad=0, handlelength=1.2
    )
    return sheet


def _coverage(points: Points, width: int) -> Sheet:
    sheet = _frame(width, 240, "test documents kept, the surest first", "right")
    x, y = _columns(points, "share", "accuracy")
    sheet.axes.plot(x, y, color=ACCENT, clip_on=False)
    tips = [
        "{share:.0%} kept: {accuracy:.1%} right, confidence {confidence:.2f} or more".format_map(p)
        for p in points
    ]
    add_tips(sheet, x, y, tips)
    room = max(max(y) - min(y), 0.02) / 10
    sheet.axes.set(xlim=(0, 1), ylim=(max(min(y) - room, 0), min(max(y) + room, 1)))
    sheet.axes.xaxis.set_major_formatter(_percent)
    sheet.axes.yaxis.set_major_formatter(_percent)
    return sheet


def _scatter(points: list[tuple[float, float]], width: int) -> Sheet:
    sheet = _frame(width, 360, "true value", "predicted")
    x, y = zip(*points, strict=True)
    sheet.axes.plot([min(x), max(x)], [min(x), max(x)], **DASHED)
    sheet.axes.plot(x, y, "o", color=ACCENT, ms=5, alpha=0.25 if len(x) > 300 else 0.7)
    return sheet


def _lengths(bars: Points, width: int) -> Sheet:
    sheet = _frame(width, 240, "tokens", "documents")
    x, y = _columns(bars, "from", "documents")
    step = bars[0]["to"] - bars[0]["from"]
    middles = np.array(x) + (step - 1) / 2
    sheet.axes.bar(middles, y, step * 0.9, color=ACCENT, linewidth=0)
    tips = [
        f"{b['documents']:,} documents of {b['from']:,} to {b['to'] - 1:,} tokens" for b in bars
    ]
    add_tips(sheet, middles, y, tips)
    sheet.axes.margins(x=0.01)
    sheet.axes.locator_params(integer=True, min_n_ticks=1)
    sheet.axes.xaxis.set_major_formatter(SHORT)
    return sheet


def _zipf(points: Points, width: int) -> Sheet:
    sheet = _frame(width, 240, "rank", "occurrences")
    axes = sheet.axes
    ranks, counts = _columns(points, "rank", "count")
    end = min(ranks[-1], counts[0])
    axes.loglog([1, end], [counts[0], counts[0] / end], **DASHED)
    axes.plot(ranks, counts, color=ACCENT)
    tips = [f"{p['term']} (rank {p['rank']:,}, {p['count']:,} times)".strip() for p in points]
    add_tips(sheet, ranks, counts, tips)
    raised = offset_copy(axes.transData, axes.get_figure(root=True), 5, 5, units="points")
    for rank in _powers_of_ten(ranks[-1] / 5):
        point = next(point for point in points if point["rank"] >= rank)
        axes.plot(point["rank"], point["count"], "o", color=ACCENT, ms=6)
        add_label(sheet, point["rank"], point["count"], shorten(point["term"]), transform=raised)
    axes.set(xlim=(0.85, ranks[-1] * 1.15), ylim=(counts[-1] * 0.8, counts[0] * 2))
    for axis, values in ((axes.xaxis, ranks), (axes.yaxis, counts)):
        ticks = [tick for tick in _powers_of_ten(max(values)) if tick >= min(values)]
        axis.set_ticks(ticks, [SHORT(tick) for tick in ticks])
    axes.minorticks_off()
    return sheet


def _loss(losses: list[float], width: int) -> Sheet:
    sheet = _frame(width, 240, "epoch", "loss")
    sheet.axes.plot(range(1, len(losses) + 1), losses, "o-", color=ACCENT, ms=6)
    sheet.axes.locator_params("x", integer=True)
    return sheet


def _frame(width: int, height: int, across: str, up: str, above: int = 0) -> Sheet:
    """Axes with level titles. Fixed margins cost far less than a layout engine."""
    sheet = new_sheet(width, height, (30 + above, 20, 42, 52))
    axes = sheet.axes
    axes.grid(axis="y")
    for axis, most in ((axes.xaxis, 6 if width == NARROW else 10), (axes.yaxis, height // 38)):
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(_plain)
    axes.figure.text(1 - 4 / width, 5 / height, f"{across} →", horizontalalignment="right")
    axes.figure.text(4 / width, 1 - (14 + above) / height, f"↑ {up}")
    # Left to itself, matplotlib measures every tick to place titles that these axes lack.
    axes.xaxis.set_label_coords(0, 0)
    axes.yaxis.set_label_coords(0, 0)
    axes.set_title("", y=1)
    return sheet


def _columns(points: Points, x: str, y: str) -> tuple[list[Any], list[Any]]:
    return [point[x] for point in points], [point[y] for point in points]


def _apart(sizes: Sequence[int], share: float) -> list[int]:
    """The sizes that lie at least `share` of a logarithmic axis from the one before."""
    kept = [sizes[0]]
    for size in sizes[1:]:
        if size >= kept[-1] * (sizes[-1] / max(sizes[0], 1)) ** share:
            kept.append(size)
    return kept


def _powers_of_ten(most: float) -> list[int]:
    return [10**power for power in range(len(str(int(most))))]


def _percent(value: float, _: object = None) -> str:
    return f"{round(100 * value, 2):g}%"


def _plain(value: float, _: object = None) -> str:
    return SHORT(value) if abs(value) >= 100_000 else f"{value:,.6g}"


CHARTS: dict[str, tuple[Callable[[Any, int], Sheet], tuple[int, ...]]] = {
    "selection": (_selection, (NARROW, WIDE)),
    "coverage": (_coverage, (NARROW, WIDE)),
    "scatter": (_scatter, (NARROW, WIDE)),
    "lengths": (_lengths, (NARROW,)),
    "zipf": (_zipf, (NARROW,)),
    "loss": (_loss, (NARROW, WIDE)),
    "map": (draw_map, (NARROW, WIDE)),
    "arrows": (draw_arrows, (NARROW,)),
}
