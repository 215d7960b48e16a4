"""The panorama as an ordinary camera would see it, turned by the user."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from roomwright.scene import sphere
from roomwright.scene.strokes import painted
from roomwright.widgets import style
from roomwright.widgets.overlay import Shown, draw_layout, draw_ring, in_front, mask_image, rgb_image

FIELDS_OF_VIEW = np.radians([8, 100, 130])  # across the longer side: the least, the first and the most
MAX_MASK_WIDTH = 4096
_painted = lru_cache(maxsize=3)(painted)


class LookView(QWidget):
    on_sphere = True

    def __init__(self, shown: Shown) -> None:
        super().__init__()
        self._shown = shown
        self._ring: tuple[QPointF, float] | None = None
        self._sampled: tuple[tuple[float, ...], np.ndarray] = ((), np.empty(0))
        self.fit()

    @property
    def surface(self) -> QWidget:
        return self

    @property
    def _focal_length(self) -> float:
        return max(self.width(), self.height()) / 2 / float(np.tan(self._field / 2))

    @property
    def pixel_size(self) -> float:
        return 1 / (2 * np.pi * self._focal_length)

    @property
    def _axes(self) -> np.ndarray:
        """Right, down and forward."""
        forward, lon = sphere.place_rays(self._centre), 2 * np.pi * (self._centre[0] - 0.5)
        right = np.array([np.cos(lon), -np.sin(lon), 0])
        return np.array([right, np.cross(forward, right), forward])

    def _places(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        right, down, forward = self._axes.astype(x.dtype)
        x, y = x[..., None] - self.width() / 2, y[..., None] - self.height() / 2
        return sphere.ray_places(x * right + (y * down + self._focal_length * forward))

    def _on_screen(self, seen: np.ndarray) -> np.ndarray:
        return seen[..., :2] / seen[..., 2:] * self._focal_length + np.array([self.width(), self.height()]) / 2

    def place(self, position: QPointF) -> np.ndarray:
        return self._places(np.array(position.x()), np.array(position.y()))

    def position_of(self, place: np.ndarray) -> QPoint:
        return QPointF(*self._on_screen(self._axes @ sphere.place_rays(place))).toPoint()

    def fit(self) -> None:
        self._field = float(FIELDS_OF_VIEW[1])
        self.look_at(np.array([0.5, 0.275]))

    def look_at(self, place: np.ndarray) -> None:
        self._centre = np.array([place[0] % 1, np.clip(place[1], 0, 0.5)])
        self.update()

    def pan(self, start: QPointF, end: QPointF) -> None:
        self.look_at(self._centre + np.array((start - end).toTuple()) * self.pixel_size)

    def zoom(self, factor: float, position: QPointF) -> None:
        before = self.place(position)
        self._field = float(np.clip(2 * np.arctan(np.tan(self._field / 2) * factor), *FIELDS_OF_VIEW[::2]))
        self.look_at(self._centre + (before - self.place(position) + 0.5) % 1 - 0.5)

    def show_ring(self, position: QPointF | None, radius: float) -> None:
        if self._ring or position is not None:
            self.update()
        self._ring = None if position is None else (position, radius)

    def places(self, width: int) -> np.ndarray:
        """(2, rows, columns): what each pixel shows, were the view that many pixels wide."""
        ratio = width / self.width()
        x, y = ((np.arange(round(side * ratio), dtype=np.float32) + 0.5) / ratio for side in self.size().toTuple())
        return self._places(x[None], y[:, None]).transpose(2, 0, 1).copy()

    def _sample(self, image: np.ndarray) -> np.ndarray:
        width = round(self.width() * self.devicePixelRatioF())
        if self._sampled[0] != (view := (*self._centre, self._field, self.width(), self.height(), width)):
            self._sampled = view, self.places(width)
        u, v = self._sampled[1] * image.shape[1] - 0.5
        return sphere.sample(image, u, v)

    def _project(self, corners: np.ndarray) -> Iterator[np.ndarray]:
        if len(seen := in_front(corners @ self._axes.T)):
            yield self._on_screen(seen)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(style.BACKGROUND))
            if not self._shown.levels:
                return
            level = self._shown.level_for(1.5 * self.devicePixelRatioF() / self.pixel_size)
            pixels = self._sample(level)
            painter.drawImage(self.rect(), rgb_image(pixels))
            for colour, strokes in self._shown.masks.items():
                whole = _painted(strokes, min(level.shape[1], MAX_MASK_WIDTH))
                mask = self._sample(whole.view(np.uint8))
                painter.drawImage(self.rect(), mask_image(mask, colour))
            draw_layout(painter, self._shown, self._project)
            if self._ring:
                position, radius = self._ring
                # Perspective enlarges what lies towards the edge of the view.
                facing = float(sphere.place_rays(self.place(position)) @ self._axes[2])
                draw_ring(painter, position, radius / self.pixel_size / facing**1.5)
