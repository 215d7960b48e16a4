"""How the layout, the mask and the brush are drawn over a photograph, in whichever view."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from roomwright.scene import Layout
from roomwright.scene.rooms import facing_walls
from roomwright.scene.strokes import Strokes
from roomwright.widgets import style

HANDLE_RADIUS = 3.5
Projection = Callable[[np.ndarray], Iterable[np.ndarray]]
"""From a closed outline (n, 3), or one point, to its polygons on the screen."""


@dataclass
class Shown:
    """What both views draw. `levels` are RGB images, each half the size of the one before."""

    levels: list[np.ndarray] = field(default_factory=list)
    masks: dict[str, Strokes] = field(default_factory=dict)  # by colour
    layout: Layout = field(default_factory=Layout)
    highlights: dict[int, str] = field(default_factory=dict)
    replaced: np.ndarray = field(default_factory=lambda: np.empty((0, 4, 3)))  # outlines that a fix has just changed
    outlines: bool = True
    handles: bool = False

    def level_for(self, width: float) -> np.ndarray:
        return next((level for level in self.levels[::-1] if level.shape[1] >= width), self.levels[0])


def rgb_image(pixels: np.ndarray) -> QImage:
    """It shares the array's memory."""
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_RGB888)


def mask_image(mask: np.ndarray, colour: str) -> QImage:
    image = QImage(mask.data, mask.shape[1], mask.shape[0], mask.strides[0], QImage.Format.Format_Indexed8)
    image.setColorTable([0, _translucent(colour, 125).rgba()])
    return image


def _translucent(name: str, alpha: int) -> QColor:
    colour = QColor(name)
    colour.setAlpha(alpha)
    return colour


def draw_layout(painter: QPainter, shown: Shown, project: Projection) -> None:
    """Walls that face away from the camera are dotted."""
    if not shown.outlines:
        return
    layout = shown.layout
    away = {wall.id for wall in facing_walls(layout).values() if wall.local(np.zeros(2))[1] < 0}
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(style.REPLACED), 2, Qt.PenStyle.DashLine))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for polygon in (polygon for outline in shown.replaced for polygon in project(outline)):
        painter.drawPolygon(_on_screen(polygon))
    for entity in sorted(layout, key=lambda entity: entity.id in shown.highlights):
        lit, dashes = (
            shown.highlights.get(entity.id),
            Qt.PenStyle.DotLine if entity.id in away else Qt.PenStyle.SolidLine,
        )
        painter.setPen(QPen(QColor(lit or style.ENTITY_COLOURS[entity.kind]), 2.5 if lit else 1.5, dashes))
        painter.setBrush(_translucent(lit, 45) if lit else Qt.BrushStyle.NoBrush)
        for polygon in project(layout.corners(entity)):
            painter.drawPolygon(_on_screen(polygon))
    painter.setPen(QColor(style.BACKGROUND))
    painter.setBrush(QColor(style.HOVERED))
    for corner in (corner for wall in layout.walls for corner in layout.corners(wall)) if shown.handles else ():
        for polygon in project(corner[None]):
            painter.drawEllipse(QPointF(*polygon[0]), HANDLE_RADIUS, HANDLE_RADIUS)


def _on_screen(polygon: np.ndarray) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in polygon.tolist()])


def draw_ring(painter: QPainter, centre: QPointF, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in (("black", 3), ("white", 1.2)):
        painter.setPen(QPen(QColor(colour), width))
        painter.drawEllipse(centre, radius, radius)
