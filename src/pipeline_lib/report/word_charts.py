"""Charts of words on a plane. They are laid out in pixels, so that no two labels overlap."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyArrowPatch
from matplotlib.textpath import text_to_path

from pipeline_lib.core.arrays import Array
from pipeline_lib.report.sheet import ACCENT, FONT, INK, Sheet, add_label, add_tips, new_sheet

LINE = FONT + 2
LONGEST_TERM = 24
Box = tuple[float, float, float]  # A label's centre, and half its width.


def draw_map(points: list[dict[str, Any]], width: int) -> Sheet:
    """Frequent words come first, so they are the ones that get a label where room is short."""
    height = 560
    sheet = _plane(width, height)
    places = _spread(points, (30, width - 30), (height - 12, 12))
    taken: list[Box] = []
    unnamed = []
    for row, (point, (x, y)) in enumerate(zip(points, places.tolist(), strict=True)):
        half = half_width(point["term"])
        box = (min(max(x, half), width - half), y, half)
        if _is_clear(box, taken):
            taken.append(box)
            _write(sheet, box, point["term"])
        else:
            unnamed.append(row)
    x, y = places[unnamed].T
    sheet.axes.plot(x, y, "o", color=ACCENT, markersize=4, alpha=0.35)
    if unnamed:
        add_tips(sheet, x, y, [points[row]["term"] for row in unnamed])
    return sheet


def draw_arrows(pairs: list[Sequence[dict[str, Any]]], width: int) -> Sheet:
    """A pair is left out if one of its labels finds no room."""
    height = 290
    sheet = _plane(width, height)
    ends = [end for pair in pairs for end in pair]
    places = _spread(ends, (76, width - 76), (26, height - 26)).reshape(-1, 2, 2).tolist()
    # Labels keep off the arrows' ends as well as off each other.
    taken: list[Box] = [(x, y, 2) for pair in places for x, y in pair]
    for pair, (tail, head) in zip(pairs, places, strict=True):
        terms = [shorten(end["term"]) for end in pair]
        first = _beside(tail, -1, half_width(terms[0]), taken, width)
        second = first and _beside(head, 1, half_width(terms[1]), [*taken, first], width)
        if not (first and second):
            continue
        taken += [first, second]
        _write(sheet, first, terms[0])
        _write(sheet, second, terms[1])
        sheet.axes.plot(*zip(tail, head, strict=True), "o", color=INK, markersize=4)
        look: dict[str, Any] = {"arrowstyle": "->", "mutation_scale": 14, "linewidth": 1.5}
        sheet.axes.add_artist(
            FancyArrowPatch(tuple(tail), tuple(head), shrinkA=4, shrinkB=3, color=ACCENT, **look)
        )
    return sheet


def shorten(term: str) -> str:
    return term if len(term) <= LONGEST_TERM else f"{term[: LONGEST_TERM - 1]}…"


def half_width(term: str) -> float:
    """A generous guess, since the reader's browser chooses the font."""
    return sum(map(_letter_width, term)) / 2 + 2


@cache
def _letter_width(letter: str) -> float:
    if " " <= letter <= "~":
        # Between two others, a letter takes up its side bearings too.
        font = FontProperties(size=FONT)
        measure = text_to_path.get_text_width_height_descent
        return measure(f"|{letter}|", font, False)[0] - measure("||", font, False)[0]
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    return FONT * (1.05 if unicodedata.east_asian_width(letter) in "WF" else 0.75)


def _plane(width: int, height: int) -> Sheet:
    sheet = new_sheet(width, height)
    sheet.axes.set(xlim=(0, width), ylim=(0, height))
    sheet.axes.set_axis_off()
    return sheet


def _spread(points: list[dict[str, Any]], across: tuple[int, int], up: tuple[int, int]) -> Array:
    places = np.array([(point["x"], point["y"]) for point in points])
    low, span = places.min(axis=0), np.ptp(places, axis=0)
    shares = np.divide(places - low, span, out=np.full(places.shape, 0.5), where=span > 0)
    start, end = np.transpose([across, up])
    return np.asarray(start + shares * (end - start))


def _is_clear(box: Box, taken: list[Box]) -> bool:
    x, y, half = box
    return not any(abs(y - v) < LINE and abs(x - u) < half + other for u, v, other in taken)


def _beside(end: list[float], side: int, half: float, taken: list[Box], width: int) -> Box | None:
    """Room for a label near an arrow's end, if possible on the side away from the arrow."""
    x, y = end
    outward = x + side * (half + 5)
    rises = (0, 5, -5, 10, -10, LINE + 1, -LINE - 1)
    spots = [(outward, y + rise) for rise in rises] + [(x, y + LINE + 1), (x, y - LINE - 1)]
    boxes = ((min(max(u, half), width - half), v, half) for u, v in spots)
    return next((box for box in boxes if _is_clear(box, taken)), None)


def _write(sheet: Sheet, box: Box, term: str) -> None:
    add_label(sheet, box[0], box[1] - FONT / 3, term, horizontalalignment="center")
