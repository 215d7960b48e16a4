"""What is drawn in the panorama view. Its unit is the panorama's width, and everything repeats across the seam."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPolygonF

from roomwright.scene import Layout, sphere
from roomwright.scene.rooms import facing_walls
from roomwright.scene.strokes import Strokes, painted
from roomwright.widgets import style

LAPS = (-1, 0, 1)
EXTENT = QRectF(-1, 0, 3, 0.5)


class _Layer(pg.GraphicsObject):
    def boundingRect(self) -> QRectF:
        return EXTENT


class PhotoItem(_Layer):
    def __init__(self) -> None:
        super().__init__()
        self._levels: list[np.ndarray] = []

    def show_levels(self, levels: list[np.ndarray]) -> None:
        """RGB images, each half the size of the one before."""
        self._levels = levels
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not self._levels:
            return
        on_screen = painter.deviceTransform().m11()
        pixels = next((level for level in self._levels[::-1] if level.shape[1] >= on_screen), self._levels[0])
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_RGB888)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for lap in LAPS:
            target = QRectF(lap, 0, 1, 0.5).intersected(self.viewRect())
            if not target.isEmpty():
                shown = target.translated(-lap, 0)
                painter.drawImage(target, image, QRectF(shown.topLeft() * image.width(), shown.size() * image.width()))


class MaskItem(_Layer):
    def __init__(self) -> None:
        super().__init__()
        self._strokes: Strokes = ()

    def show_strokes(self, strokes: Strokes) -> None:
        self._strokes = strokes
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        shown, width = self.viewRect().intersected(EXTENT), painter.deviceTransform().m11()
        if not self._strokes or shown.isEmpty():
            return
        shape = math.ceil(shown.height() * width), math.ceil(shown.width() * width)
        mask = painted(self._strokes, width, shape, (shown.left() * width, shown.top() * width)).view(np.uint8)
        image = QImage(mask.data, shape[1], shape[0], mask.strides[0], QImage.Format.Format_Indexed8)
        image.setColorTable([0, _translucent(style.MASK, 125).rgba()])
        painter.drawImage(shown, image)


class LayoutItem(_Layer):
    def __init__(self) -> None:
        super().__init__()
        self._outlines: dict[int, tuple[QPainterPath, str, bool]] = {}
        self._highlights: dict[int, str] = {}

    def show_layout(self, layout: Layout) -> None:
        away = {wall.id for wall in facing_walls(layout).values() if wall.local(np.zeros(2))[1] < 0}
        self._outlines = {
            entity.id: (_outline(layout.corners(entity)), style.ENTITY_COLOURS[entity.kind], entity.id in away)
            for entity in layout
        }
        self.update()

    def highlight(self, colours: dict[int, str]) -> None:
        self._highlights = colours
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for entity_id in sorted(self._outlines, key=self._highlights.__contains__):
            path, colour, faces_away = self._outlines[entity_id]
            lit = self._highlights.get(entity_id)
            dashes = Qt.PenStyle.DotLine if faces_away else Qt.PenStyle.SolidLine
            painter.setPen(pg.mkPen(lit or colour, width=2.5 if lit else 1.5, style=dashes))
            painter.setBrush(_translucent(lit, 45) if lit else Qt.BrushStyle.NoBrush)
            for lap in range(-2, 3):
                if (moved := path.translated(lap, 0)).boundingRect().intersects(self.viewRect()):
                    painter.drawPath(moved)


def _translucent(name: str, alpha: int) -> QColor:
    colour = QColor(name)
    colour.setAlpha(alpha)
    return colour


def _outline(corners: np.ndarray) -> QPainterPath:
    points = np.vstack([np.linspace(a, b, 64 if a[2] == b[2] else 2) for a, b in pairwise([*corners, corners[0]])])
    u, v = sphere.project(points[:, 0], points[:, 1], points[:, 2], 2)
    path = QPainterPath()
    path.addPolygon(
        QPolygonF([QPointF(x, y) for x, y in zip(np.unwrap(u + 0.5, period=2) / 2, (v + 0.5) / 2, strict=True)])
    )
    return path


class BrushRing(_Layer):
    def __init__(self) -> None:
        super().__init__()
        self._radius = 0.01

    def set_radius(self, radius: float) -> None:
        self.prepareGeometryChange()
        self._radius = radius

    def boundingRect(self) -> QRectF:
        reach = self._radius + 0.005
        return QRectF(-reach, -reach, 2 * reach, 2 * reach)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, width in (("k", 3), ("w", 1.2)):
            painter.setPen(pg.mkPen(colour, width=width))
            painter.drawEllipse(QPointF(), self._radius, self._radius)
