"""What the glasses' camera saw at one moment, with the layout on it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from roomwright.scene import Pose
from roomwright.scene.film import FIELD_OF_VIEW, Eye
from roomwright.scene.sight import visible_outlines
from roomwright.scene.storeys import storey_at
from roomwright.widgets import style
from roomwright.widgets.overlay import Shown, draw_outlines, in_front, rgb_image
from roomwright.widgets.tools import Aim, keys_of


class FrameView(QWidget):
    pointed = Signal(object)  # Aim, or None on leaving
    clicked = Signal(object)  # Aim

    def __init__(self, shown: Shown) -> None:
        super().__init__()
        self._shown, self._caption = shown, ""
        self._picture: np.ndarray | None = None
        self._eye: Eye | None = None
        self.setMouseTracking(True)

    def show_frame(self, picture: np.ndarray | None, eye: Eye | None, caption: str = "") -> None:
        """Without an eye, no layout is drawn."""
        self._picture, self._eye, self._caption = picture, eye, caption
        self.update()

    @property
    def _square(self) -> QRectF:
        side = min(self.width(), self.height())
        return QRectF((self.width() - side) / 2, (self.height() - side) / 2, side, side)

    @property
    def _focal_length(self) -> float:
        return self._square.width() / 2 / float(np.tan(FIELD_OF_VIEW / 2))

    def _project(self, corners: np.ndarray) -> Iterator[np.ndarray]:
        assert self._eye
        right, ahead, up = self._eye.axes
        if len(seen := in_front((corners - self._eye.position) @ np.array([right, -up, ahead]).T)):
            yield seen[:, :2] / seen[:, 2:] * self._focal_length + self._square.center().toTuple()

    def position_of(self, point: np.ndarray) -> QPoint:
        return QPointF(*next(self._project(point[None]))[0]).toPoint()

    def _aim(self, event: QMouseEvent) -> Aim | None:
        if self._eye is None or not self._square.contains(event.position()):
            return None
        x, y = (event.position() - self._square.center()).toTuple()
        ray, position = np.array([x, self._focal_length, -y]) @ self._eye.axes, self._eye.position
        pose = Pose.facing(position, position + self._eye.ahead)
        return Aim(position, ray / np.linalg.norm(ray), pose=pose, **keys_of(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self._aim(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (aim := self._aim(event)):
            self.clicked.emit(aim)

    def leaveEvent(self, _: Any) -> None:
        self.pointed.emit(None)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(style.BACKGROUND))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if self._picture is not None:
                painter.drawImage(self._square, rgb_image(self._picture))
            if self._caption:
                flags = Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
                area = painter.boundingRect(self.rect().adjusted(12, 12, -12, -12), flags, self._caption)
                painter.fillRect(area.adjusted(-12, -12, self.width(), 12), QColor(style.BACKGROUND))
                painter.setPen(QColor(style.HOVERED))
                painter.drawText(area, flags, self._caption)
            if self._eye and self._shown.outlines:
                painter.setClipRect(self._square)
                storey = storey_at(self._shown.layout, self._eye.position[2])
                draw_outlines(painter, self._shown, visible_outlines(storey, self._eye.position), self._project)
