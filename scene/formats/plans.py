"""A dimensioned floor plan to scale, as SVG or PDF, with the storeys side by side."""

import warnings
from pathlib import Path

import matplotlib
import numpy as np
import shapely
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from roomwright.scene.drawing import ESTIMATE_NOTE, Drawing, main_angle, reading_angle
from roomwright.scene.formats import Export
from roomwright.scene.layout import Layout
from roomwright.scene.lengths import FOOT, INCH, Ruler
from roomwright.scene.solids import storeys_to_export

# Lengths on paper are in metres too.
PAPERS = {
    False: {"A4": (0.297, 0.210), "A3": (0.420, 0.297), "A2": (0.594, 0.420)},
    True: {"Letter": (11 * INCH, 8.5 * INCH), "Tabloid": (17 * INCH, 11 * INCH), "ANSI C": (22 * INCH, 17 * INCH)},
}
SCALES = {False: (25, 50, 100, 200, 500), True: (24, 48, 96, 192, 384)}
MARGIN, FOOTER, DIMENSION_GAP = 0.014, 0.018, 0.004
INK, FAINT = "#22252a", "#6b7078"
FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")


def write(layout: Layout, path: Path, export: Export) -> None:
    ruler, square = Ruler(export.imperial, layout.scale_is_estimated), layout.moved(-main_angle(layout))
    drawings = [Drawing.of(storey, solids, ruler) for _, storey, solids in storeys_to_export(square)]
    low, high = np.reshape(shapely.total_bounds([wall for drawing in drawings for wall in drawing.walls]), (2, 2))
    pitch = np.array([high[0] - low[0] + 1.5, 0])
    high = high + pitch * (len(drawings) - 1)
    name, paper, scale = _sheet(high - low, export.imperial)
    corner = (low + high) / 2 - (paper + np.array([0, FOOTER])) * scale / 2
    fonts = [font for font in FONTS if font in font_manager.get_font_names()]
    settings = {"svg.fonttype": "none", "pdf.fonttype": 42, "text.parse_math": False, "font.family": fonts}
    with matplotlib.rc_context(settings), warnings.catch_warnings(action="ignore"):
        figure = Figure(paper / INCH)
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, paper[0] * scale), ylim=(0, paper[1] * scale))
        axes.set_axis_off()
        for index, drawing in enumerate(drawings):
            _draw(axes, drawing, index * pitch - corner, ruler, scale)
            if len(drawings) > 1:
                axes.text(*(low - corner + index * pitch - (0, 0.006 * scale)), f"Storey {index + 1}", size=9)
        _draw_footer(axes, f"Scale 1:{scale} on {name}", ruler, scale)
        figure.savefig(path, format=path.suffix[1:].lower(), metadata={"Creator": "Roomwright"})


def _sheet(size: np.ndarray, imperial: bool) -> tuple[str, np.ndarray, int]:
    """The smallest paper that holds the plan at 1:100 or so, and the largest usual scale on it."""
    papers, scales = list(PAPERS[imperial].items()), SCALES[imperial]
    choices = [(*paper, scale) for paper in papers for scale in scales[:3]] + [(*papers[-1], s) for s in scales[3:]]
    for name, sides, scale in choices:
        for paper in (np.array(sides), np.array(sides[::-1])):
            if np.all(size / scale <= paper - 2 * MARGIN - (0, FOOTER)):
                return name, paper, scale
    return name, np.array(sides), 500 * int(size.max() / (sides[1] - 4 * MARGIN) / 500 + 1)


def _draw(axes: Axes, drawing: Drawing, shift: np.ndarray, ruler: Ruler, scale: int) -> None:
    for wall in drawing.walls:
        rings = (Outline(np.array(ring.coords) + shift, closed=True) for ring in (wall.exterior, *wall.interiors))
        axes.add_patch(PathPatch(Outline.make_compound_path(*rings), facecolor=INK, linewidth=0))
    for _, line in drawing.symbols:
        axes.plot(*(line + shift).T, color=INK, linewidth=0.5, solid_capstyle="butt")
    for measured in drawing.measured:
        ends, words = measured.ends + shift + DIMENSION_GAP * scale * measured.normal, ruler.length(measured.length)
        if measured.length / scale > 0.0017 * len(words):
            axes.plot(*ends.T, color=FAINT, linewidth=0.35, marker=(2, 0, 45), markersize=4, markeredgewidth=0.6)
            backing = {"facecolor": "white", "linewidth": 0, "pad": 0.8}
            turn = reading_angle(measured.direction)
            axes.text(*ends.mean(axis=0), words, size=6.5, ha="center", va="center", rotation=turn, bbox=backing)
    for label in drawing.labels:
        axes.text(*(label.spot + shift), "\n".join(label.lines), size=8.5, ha="center", va="center", linespacing=1.4)


def _draw_footer(axes: Axes, caption: str, ruler: Ruler, scale: int) -> None:
    """The bar stays true when the page is not printed at its own size."""
    count = max(round(scale / (10 if ruler.imperial else 25)), 1)
    left, bar = MARGIN * scale, count * (FOOT if ruler.imperial else 1)
    axes.plot([left, left + bar], [left, left], color=INK, linewidth=1.5, marker="|", markersize=6)
    words = [f"{count} {'ft' if ruler.imperial else 'm'}", caption, *[ESTIMATE_NOTE] * ruler.estimated]
    axes.text(left + bar + 0.002 * scale, left, " · ".join(words), size=7.5, va="center")
