"""One storey from above, with its lengths and areas. It needs no OpenGL."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QTransform, QWheelEvent
from PySide6.QtWidgets import QComboBox, QWidget

from roomwright.scene import Layout, Wall
from roomwright.scene.drawing import RoomLabel, main_angle, reading_angle, room_labels
from roomwright.scene.layout import UP, Entity, rotation_z
from roomwright.scene.rooms import facing_walls, rooms
from roomwright.scene.storeys import floors, storey_at
from roomwright.widgets import style
from roomwright.widgets.overlay import HANDLE_RADIUS, Shown, polygon_of, translucent
from roomwright.widgets.tools import CLICK_SLOP, GRAB_PIXELS, Aim, keyless, keys_of

ZOOMS, NAMES_ZOOM, LENGTHS_ZOOM = (1.0, 2000.0), 12, 24  # pixels to a metre
MAX_CELLS, CELL = 2400, 0.025
FEW_POINTS = 20_000
Button = Qt.MouseButton


class PlanView(QWidget):
    pointed = Signal(object)  # Aim, or None on leaving
    clicked = Signal(object)  # Aim
    double_clicked = Signal(object)  # Aim
    dragged = Signal(object, object, bool)  # the Aim at the press, the Aim now, and whether the button is let go
    asked = Signal(object, QPoint)  # for the menu: an Aim, and a place on the screen

    def __init__(self, shown: Shown) -> None:
        super().__init__()
        self._shown, self._points = shown, np.empty((0, 3))
        self._layout, self._storey, self._labels = Layout(), Layout(), list[RoomLabel]()
        self._centre, self._zoom, self._axes, self._fitted = np.zeros(2), 50.0, np.eye(2), True
        self._floors, self._density = list[float](), None
        self._held: Aim | None = None
        self._base: tuple[tuple, QPixmap] = (), QPixmap()
        self._pressed_at, self._last, self._travelled = QPointF(), QPointF(), False
        self.storeys = keyless(QComboBox(self))
        self.storeys.move(8, 8)
        self.storeys.hide()
        self.storeys.activated.connect(self._change_storey)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def show_points(self, points: np.ndarray) -> None:
        """In no order, so that the first few stand for all."""
        self._points, self._density = points, None
        self.follow_layout()

    @property
    def floor(self) -> float:
        if self._floors:
            return self._floors[max(self.storeys.currentIndex(), 0)]
        return float(np.percentile(self._points[:FEW_POINTS, 2], 2)) if len(self._points) else 0.0

    def follow_layout(self) -> None:
        layout, is_first = self._shown.layout, not self._layout.walls
        if len(levels := floors(layout)) != len(self._floors):
            self.storeys.clear()
            self.storeys.addItems([f"Storey {number + 1}" for number in range(len(levels))])
            self.storeys.adjustSize()
            self.storeys.setVisible(len(levels) > 1)
            self._density = None
        self._layout, self._floors, self._base = layout, levels, ((), QPixmap())
        self._storey = storey_at(layout, self.floor)
        self._labels = room_labels(self._storey, self._shown.ruler) if self.isVisible() else []
        self.fit() if is_first else self.update()

    def _change_storey(self) -> None:
        self._density = None
        self.follow_layout()

    def fly_to(self, corners: np.ndarray) -> None:
        self.storeys.setCurrentIndex(max(int(np.searchsorted(self._floors, corners[0, 2] + 0.3)) - 1, 0))
        if not self.rect().contains(self.position_of(corners.mean(axis=0))):
            self._centre, self._fitted = corners[:, :2].mean(axis=0), False
        self._change_storey()

    def fit(self) -> None:
        self._axes, self._fitted = rotation_z(main_angle(self._layout))[:2, :2], True
        spots = np.array([wall.ends for wall in self._layout.walls]).reshape(-1, 2) @ self._axes
        if not len(spots) and len(self._points):
            spots = np.percentile(self._points[:FEW_POINTS, :2], [2, 98], axis=0)
        low, high = (spots.min(axis=0), spots.max(axis=0)) if len(spots) else (-np.ones(2), np.ones(2))
        self._centre = self._axes @ (low + high) / 2
        self._zoom = float(np.clip((np.array(self.size().toTuple()) / (1.08 * (high - low) + 1)).min(), *ZOOMS))
        self.update()

    def _on_screen(self, spots: np.ndarray) -> np.ndarray:
        return (spots[..., :2] - self._centre) @ self._axes * (self._zoom, -self._zoom) + np.array(
            self.size().toTuple()
        ) / 2

    def _spot(self, position: QPointF) -> np.ndarray:
        offset = np.array(position.toTuple()) - np.array(self.size().toTuple()) / 2
        return self._centre + self._axes @ (offset / (self._zoom, -self._zoom))

    def position_of(self, point: np.ndarray) -> QPoint:
        return QPointF(*np.clip(self._on_screen(point), -1e6, 1e6)).toPoint()

    def _aim(self, event: QMouseEvent) -> Aim:
        origin = np.append(self._spot(event.position()), self.floor + 1)
        return Aim(origin, -UP, slack=GRAB_PIXELS / self._zoom, **keys_of(event))

    def abandon(self) -> bool:
        held, self._held = self._held, None
        if held:
            self.dragged.emit(held, None, True)
        return bool(held)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._last, self._travelled = event.position(), event.position(), False
        self._held = self._aim(event) if event.button() == Button.LeftButton and not self._shown.panning else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if self._held:
            self.double_clicked.emit(self._held)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._travelled |= (event.position() - self._pressed_at).manhattanLength() > CLICK_SLOP
        if self._held and self._travelled:
            self.dragged.emit(self._held, self._aim(event), False)
        elif event.buttons() & (Button.RightButton | Button.MiddleButton) or (event.buttons() and self._shown.panning):
            self._centre, self._fitted = self._centre + self._spot(self._last) - self._spot(event.position()), False
            self.update()
        elif not event.buttons():
            self.pointed.emit(self._aim(event))
        self._last = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        if held:
            self.dragged.emit(held, self._aim(event), True) if self._travelled else self.clicked.emit(held)
        elif event.button() == Button.RightButton and not self._travelled:
            self.asked.emit(self._aim(event), event.globalPosition().toPoint())

    def wheelEvent(self, event: QWheelEvent) -> None:
        before = self._spot(event.position())
        self._zoom = float(np.clip(self._zoom * 1.25 ** (event.angleDelta().y() / 120), *ZOOMS))
        self._centre, self._fitted = self._centre + before - self._spot(event.position()), False
        self.update()

    def leaveEvent(self, _: Any) -> None:
        self.pointed.emit(None)

    def showEvent(self, _: Any) -> None:
        self.follow_layout()

    def resizeEvent(self, _: Any) -> None:
        if self._fitted:
            self.fit()

    def paintEvent(self, _: QPaintEvent) -> None:
        """What hovering does not change is kept as a picture."""
        shown, ratio = self._shown, self.devicePixelRatioF()
        view = *self._centre, self._zoom, *self._axes.flat, self.size(), ratio, shown.points, shown.outlines
        if self._base[0] != view:
            self._base = view, QPixmap(self.size() * ratio)
            self._base[1].setDevicePixelRatio(ratio)
            self._draw_base(self._base[1])
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._base[1])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if shown.outlines:
                self._draw_entities(
                    painter, [self._storey[i] for i in shown.highlights if i in self._storey], shown.highlights
                )
                self._draw_marks(painter)

    def _draw_base(self, base: QPixmap) -> None:
        base.fill(QColor(style.BACKGROUND))
        with QPainter(base) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(style.FLOOR))
            for room in rooms(self._storey):
                painter.drawPolygon(polygon_of(self._on_screen(room.corners)))
            if self._shown.points and len(self._points):
                self._draw_points(painter)
            if self._shown.outlines:
                self._draw_entities(painter, list(self._storey), {})
                self._draw_words(painter)

    def _draw_points(self, painter: QPainter) -> None:
        if self._density is None:
            top = next((floor for floor in self._floors if floor > self.floor), np.inf)
            kept = np.flatnonzero((self._points[:, 2] > self.floor + 0.15) & (self._points[:, 2] < top - 0.4))
            self._density = _density(self._points.T[:2].take(kept, axis=1))  # type: ignore[assignment]
        assert self._density
        counts, low, cell = self._density
        image = QImage(counts.data, counts.shape[1], counts.shape[0], counts.strides[0], QImage.Format.Format_Indexed8)
        image.setColorTable([translucent(style.POINTS, level).rgba() for level in range(256)])
        origin, right, up = self._on_screen(low + cell * np.array([(0, 0), (1, 0), (0, 1)]))
        painter.setTransform(QTransform(*(right - origin), *(up - origin), *origin))
        painter.drawImage(0, 0, image)
        painter.resetTransform()

    def _draw_entities(self, painter: QPainter, entities: list[Entity], lit: dict[int, str]) -> None:
        """With the openings of the walls among them, which would be painted over."""
        hosted = [o for wall in entities if lit and isinstance(wall, Wall) for o in self._storey.openings_in(wall)]
        for entity in sorted({*entities, *hosted}, key=lambda entity: not isinstance(entity, Wall)):
            width = (2 if isinstance(entity, Wall) else 5.5) + 1.5 * (entity.id in lit)
            pen = QPen(QColor(lit.get(entity.id, style.ENTITY_COLOURS[entity.kind])), width)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            painter.setPen(pen)
            painter.drawPolyline(polygon_of(self._on_screen(self._storey.corners(entity)[:2])))

    def _draw_marks(self, painter: QPainter) -> None:
        for colour, outlines in self._shown.marks.items():
            painter.setPen(QPen(QColor(colour), 2, Qt.PenStyle.DashLine))
            for outline in outlines[np.abs(outlines[:, 0, 2] - self.floor - 1) < 1.6]:
                painter.drawPolyline(polygon_of(self._on_screen(outline[:2])))
        painter.setPen(QColor(style.BACKGROUND))
        painter.setBrush(QColor(style.HOVERED))
        for corner in (corner for wall in self._storey.walls for corner in wall.ends) if self._shown.handles else ():
            painter.drawEllipse(QPointF(*self._on_screen(corner)), HANDLE_RADIUS, HANDLE_RADIUS)

    def _draw_words(self, painter: QPainter) -> None:
        centred, metrics = Qt.AlignmentFlag.AlignCenter, painter.fontMetrics()
        painter.setBackgroundMode(Qt.BGMode.OpaqueMode)  # or furniture's points would show through the figures
        painter.setBackground(QColor(style.FLOOR))
        painter.setPen(QColor(style.FAINT_WORDS))
        for wall in facing_walls(self._storey).values() if self._zoom > LENGTHS_ZOOM else ():
            words, (a, b) = self._shown.ruler.length(wall.length), self._on_screen(wall.ends)
            if wall.length * self._zoom > metrics.horizontalAdvance(words) + 16:
                painter.translate(*self._on_screen(wall.ends.mean(axis=0) + wall.normal * 13 / self._zoom))
                painter.rotate(-reading_angle((b - a) * (1, -1)))
                painter.drawText(QRectF(-100, -10, 200, 20), centred, words)
                painter.resetTransform()
        painter.setPen(QColor(style.HOVERED))
        for label in self._labels if self._zoom > NAMES_ZOOM else ():
            x, y = self._on_screen(label.spot)
            painter.drawText(QRectF(x - 200, y - 40, 400, 80), centred, "\n".join(label.lines))


def _density(spots: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Bytes, brightest where points stack up into walls; the image's corner; and the size of its cells."""
    low, high = np.percentile(spots[:, :FEW_POINTS] if spots.size else np.zeros((2, 1)), [0.2, 99.8], axis=1)
    low, cell = low - 1, max(CELL, float((high - low).max() + 3) / MAX_CELLS)
    (width, height), (x, y) = ((high + 1 - low) / cell).astype(int) // 4 * 4, np.floor((spots - low[:, None]) / cell)
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    counts = np.bincount((y * width + x)[inside].astype(int), minlength=width * height).reshape(height, width)
    full = np.percentile(counts[counts > 0], 98) if counts.any() else 1
    return (215 * np.minimum(counts / full, 1) ** 0.7).astype(np.uint8), low, cell
