"""The flat panorama. Its unit is the panorama's width, and everything repeats across the seam."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from roomwright.scene import sphere
from roomwright.scene.strokes import painted
from roomwright.widgets import style
from roomwright.widgets.overlay import Shown, draw_layout, draw_ring, mask_image, rgb_image

EXTENT = QRectF(-1, 0, 3, 0.5)
NARROWEST_VIEW = 0.01


class _Photo(pg.GraphicsObject):
    def __init__(self, shown: Shown) -> None:
        super().__init__()
        self._shown = shown

    def boundingRect(self) -> QRectF:
        return EXTENT

    def paint(self, painter: QPainter, *_: Any) -> None:
        area, width = self.viewRect().intersected(EXTENT), painter.deviceTransform().m11()
        if not self._shown.levels or area.isEmpty():
            return
        image = rgb_image(self._shown.level_for(width))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for lap in (-1, 0, 1):
            if not (target := QRectF(lap, 0, 1, 0.5).intersected(area)).isEmpty():
                part = target.translated(-lap, 0)
                painter.drawImage(target, image, QRectF(part.topLeft() * image.width(), part.size() * image.width()))
        for colour, strokes in self._shown.masks.items():
            shape = math.ceil(area.height() * width), math.ceil(area.width() * width)
            mask = painted(strokes, width, shape, (area.left() * width, area.top() * width)).view(np.uint8)
            painter.drawImage(area, mask_image(mask, colour))


class FlatView(pg.GraphicsView):
    on_sphere = False

    def __init__(self, shown: Shown) -> None:
        super().__init__(background=style.BACKGROUND)
        self._box = pg.ViewBox(lockAspect=True, invertY=True, enableMouse=False, enableMenu=False, defaultPadding=0)
        self.setCentralItem(self._box)
        self._box.addItem(_Photo(shown), ignoreBounds=True)
        self._shown, self._fitted = shown, True
        self._ring: tuple[QPointF, float] | None = None
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setAcceptDrops(False)
        self.fit()

    @property
    def surface(self) -> QWidget:
        return self.viewport()

    @property
    def pixel_size(self) -> float:
        return float(self._box.viewPixelSize()[0])

    def place(self, position: QPointF) -> np.ndarray:
        return np.array(self._box.mapSceneToView(self.viewportTransform().inverted()[0].map(position)).toTuple())

    def position_of(self, place: np.ndarray) -> QPoint:
        return self.mapFromScene(self._box.mapViewToScene(QPointF(*place)))

    def fit(self) -> None:
        self._box.setRange(xRange=(0, 1), yRange=(0, 0.5), padding=0)
        self._fitted = True

    def show_actual_size(self) -> None:
        """One pixel of the panorama to one of the screen."""
        width = self._shown.levels[0].shape[1]
        self.zoom(self.devicePixelRatioF() / width / self.pixel_size, QPointF(self.rect().center()))

    def zoom(self, factor: float, position: QPointF) -> None:
        area = self._box.viewRect()
        if area.width() * factor >= 1 and area.height() * factor >= 0.5:
            self.fit()
            return
        self._box.scaleBy([max(factor, NARROWEST_VIEW / area.width())] * 2, center=self.place(position))
        self._fitted = False

    def pan(self, start: QPointF, end: QPointF) -> None:
        """Sideways without end, by jumping a whole lap whenever the middle leaves the panorama."""
        (across, down), centre = self.place(start) - self.place(end), self._box.viewRect().center()
        self._box.translateBy(
            x=(centre.x() + across) % 1 - centre.x(), y=np.clip(centre.y() + down, 0, 0.5) - centre.y()
        )
        self._fitted = False

    def show_ring(self, position: QPointF | None, radius: float) -> None:
        if self._ring or position is not None:
            self.surface.update()
        self._ring = None if position is None else (position, radius / self.pixel_size)

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        origin, scale = self.place(QPointF()), 1 / self.pixel_size

        def project(corners: np.ndarray) -> Iterator[np.ndarray]:
            edges = pairwise([*corners, corners[0]])
            places = sphere.ray_places(
                np.vstack([np.linspace(a, b, 2 if (a[:2] == b[:2]).all() else 64) for a, b in edges])
            )
            places[:, 0] = np.unwrap(places[:, 0], period=1)
            for lap in range(-2, 3):
                polygon = (places + np.array([lap, 0]) - origin) * scale
                if polygon[:, 0].max() > 0 and polygon[:, 0].min() < self.width():
                    yield polygon

        painter.resetTransform()
        draw_layout(painter, self._shown, project)
        if self._ring:
            draw_ring(painter, *self._ring)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if getattr(self, "_fitted", False):  # pyqtgraph resizes before our constructor has run
            self.fit()
