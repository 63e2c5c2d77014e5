"""A matplotlib figure of a fixed size, and the SVG that stands for it in the page."""

import io
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, cast
from xml.etree import ElementTree

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

FONT = 12
# Matplotlib takes no CSS variable as a colour, so these stand in until the SVG is written.
INK, SOFT, RULE, ACCENT = "#000001", "#000002", "#000003", "#000004"
VARIABLES = {INK: "--ink", SOFT: "--soft", RULE: "--rule", ACCENT: "--accent"}
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "lexmill",
    "font.size": FONT,
    "font.family": "DejaVu Sans",
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": SOFT,
    "axes.labelcolor": INK,
    "axes.axisbelow": True,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "grid.linewidth": 1,
    "lines.linewidth": 2,
    "lines.markeredgewidth": 0,
    "lines.solid_capstyle": "round",
    "xtick.color": SOFT,
    "ytick.color": SOFT,
    "ytick.major.size": 0,
    "ytick.major.pad": 7,
}
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Sheet:
    """Users' terms wait in `labels` and `tips`, by their artist's id, until the SVG is written.

    Matplotlib then never reads them as markup, nor misses their letters in its own font.
    """

    axes: Axes
    labels: dict[str, str] = field(default_factory=dict)
    tips: dict[str, Sequence[str]] = field(default_factory=dict)


def own_style() -> AbstractContextManager[None]:
    """The same look whatever the user's matplotlibrc says."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    return matplotlib.rc_context(cast(Any, defaults | STYLE))


def new_sheet(width: int, height: int, margins: Sequence[int] = (0, 0, 0, 0)) -> Sheet:
    """Sizes are in pixels, and `margins` run top, right, bottom, left."""
    top, right, bottom, left = margins
    figure = Figure(figsize=(width / 72, height / 72), dpi=72, frameon=False)
    FigureCanvasSVG(figure)
    inner = (1 - (left + right) / width, 1 - (top + bottom) / height)
    return Sheet(figure.add_axes((left / width, bottom / height, *inner), facecolor="none"))


def add_label(sheet: Sheet, x: float, y: float, term: str, **options: Any) -> None:
    name = f"label{len(sheet.labels)}"
    sheet.labels[name] = term
    sheet.axes.text(x, y, "x", gid=name, **options)


def add_tips(sheet: Sheet, x: ArrayLike, y: ArrayLike, tips: Sequence[str]) -> None:
    """Spots that show a tip when they are pointed at."""
    name = f"tips{len(sheet.tips)}"
    sheet.tips[name] = tips
    sheet.axes.plot(x, y, "o", color=ACCENT, markersize=14, gid=name, clip_on=False)


def to_svg(sheet: Sheet, prefix: str, classes: str) -> Markup:
    """`prefix` keeps the ids apart from those of the page's other drawings."""
    written = io.StringIO()
    unsigned = dict.fromkeys(["Date", "Creator", "Format", "Type"])
    cast(Figure, sheet.axes.figure).savefig(written, format="svg", metadata=unsigned)
    root = ElementTree.fromstring(written.getvalue())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.text, element.tail = (element.text or "").strip(), None
        element.attrib = {
            name.rpartition("}")[2]: _for_page(value, prefix) for name, value in element.items()
        }
        if element.tag != "g" and "id" in element.attrib:
            element.set("id", prefix + element.attrib["id"])
    # The first definition is a style sheet, which would apply to the whole page.
    root.remove(root[0])
    for group in list(root.iter("g")):
        _fill_in(group, group.attrib.pop("id", ""), sheet)
    root.attrib = {"class": classes, "viewBox": root.attrib["viewBox"]}
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _for_page(value: str, prefix: str) -> str:
    value = re.sub(r"#00000[1-4](?!\w)", lambda colour: f"var({VARIABLES[colour[0]]})", value)
    value = re.sub(r"#(?=[mp][0-9a-f]{10})", f"#{prefix}", value)
    value = re.sub(r"font-family: [^;]*;? ?", "", value)
    return re.sub(r"(\.\d\d)\d+", r"\1", value)


def _fill_in(group: ElementTree.Element, name: str, sheet: Sheet) -> None:
    if name in sheet.labels:
        group.set("class", "term")
        next(group.iter("text")).text = UNPRINTABLE.sub(" ", sheet.labels[name])
    if name in sheet.tips:
        group.set("class", "tips")
        for spot, tip in zip(list(group.iter("use")), sheet.tips[name], strict=True):
            del spot.attrib["style"]
            ElementTree.SubElement(spot, "title").text = UNPRINTABLE.sub(" ", tip)
