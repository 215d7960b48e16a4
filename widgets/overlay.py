"""How the layout, the mask and the brush are drawn over a photograph, in whichever view."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from roomwright.scene import Layout
from roomwright.scene.layout import Entity
from roomwright.scene.lengths import Ruler
from roomwright.scene.rooms import facing_walls
from roomwright.scene.strokes import Strokes
from roomwright.widgets import style

HANDLE_RADIUS = 3.5
NEAR = 0.02
Projection = Callable[[np.ndarray], Iterable[np.ndarray]]
"""From a closed outline (n, 3), or one point, to its polygons on the screen."""


@dataclass
class Shown:
    """What the views draw. `levels` are RGB images, each half the size of the one before."""

    levels: list[np.ndarray] = field(default_factory=list)
    masks: dict[str, Strokes] = field(default_factory=dict)  # by colour
    layout: Layout = field(default_factory=Layout)
    highlights: dict[int, str] = field(default_factory=dict)
    marks: dict[str, np.ndarray] = field(default_factory=dict)  # dashed outlines (n, 4, 3), by colour
    ruler: Ruler = field(default_factory=Ruler)
    points: bool = True
    outlines: bool = True
    handles: bool = False
    panning: bool = False  # Space is held

    def level_for(self, width: float) -> np.ndarray:
        return next((level for level in self.levels[::-1] if level.shape[1] >= width), self.levels[0])


def rgb_image(pixels: np.ndarray) -> QImage:
    """It shares the array's memory."""
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_RGB888)


def mask_image(mask: np.ndarray, colour: str) -> QImage:
    image = QImage(mask.data, mask.shape[1], mask.shape[0], mask.strides[0], QImage.Format.Format_Indexed8)
    image.setColorTable([0, translucent(colour, 125).rgba()])
    return image


def translucent(name: str, alpha: int) -> QColor:
    colour = QColor(name)
    colour.setAlpha(alpha)
    return colour


def in_front(outline: np.ndarray) -> np.ndarray:
    """A closed outline (n, 3) in a camera's frame, cut off where it passes behind the camera."""
    kept = []
    for a, b in pairwise([*outline, outline[0]]):
        kept += [a] * bool(a[2] > NEAR)
        if (a[2] > NEAR) != (b[2] > NEAR):
            kept.append(a + (b - a) * (NEAR - a[2]) / (b[2] - a[2]))
    return np.array(kept)


def draw_outlines(
    painter: QPainter,
    shown: Shown,
    outlines: list[tuple[Entity, np.ndarray]],
    project: Projection,
    dotted: Container[int] = (),
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, marks in shown.marks.items():
        painter.setPen(QPen(QColor(colour), 2, Qt.PenStyle.DashLine))
        for polygon in (polygon for outline in marks for polygon in project(outline)):
            painter.drawPolygon(polygon_of(polygon))
    for entity, corners in sorted(outlines, key=lambda pair: pair[0].id in shown.highlights):
        lit = shown.highlights.get(entity.id)
        dashes = Qt.PenStyle.DotLine if entity.id in dotted else Qt.PenStyle.SolidLine
        painter.setPen(QPen(QColor(lit or style.ENTITY_COLOURS[entity.kind]), 2.5 if lit else 1.5, dashes))
        painter.setBrush(translucent(lit, 45) if lit else Qt.BrushStyle.NoBrush)
        for polygon in project(corners):
            painter.drawPolygon(polygon_of(polygon))


def draw_layout(painter: QPainter, shown: Shown, project: Projection) -> None:
    """As a panorama sees it. Walls that face away from the camera are dotted."""
    if not shown.outlines:
        return
    layout = shown.layout
    away = {wall.id for wall in facing_walls(layout).values() if wall.local(np.zeros(2))[1] < 0}
    draw_outlines(painter, shown, [(entity, layout.corners(entity)) for entity in layout], project, away)
    painter.setPen(QColor(style.BACKGROUND))
    painter.setBrush(QColor(style.HOVERED))
    for corner in (corner for wall in layout.walls for corner in layout.corners(wall)) if shown.handles else ():
        for polygon in project(corner[None]):
            painter.drawEllipse(QPointF(*polygon[0]), HANDLE_RADIUS, HANDLE_RADIUS)


def polygon_of(polygon: np.ndarray) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in polygon.tolist()])


def draw_ring(painter: QPainter, centre: QPointF, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in (("black", 3), ("white", 1.2)):
        painter.setPen(QPen(QColor(colour), width))
        painter.drawEllipse(centre, radius, radius)
