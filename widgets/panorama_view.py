"""The flat panorama, with its layout and mask."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent

from roomwright.scene import sphere
from roomwright.scene.strokes import Stroke, Strokes
from roomwright.widgets import style
from roomwright.widgets.panorama_items import BrushRing, LayoutItem, MaskItem, PhotoItem
from roomwright.widgets.tools import Aim, Tool

BRUSH_RADII = (0.0003, 0.08)
NARROWEST_VIEW = 0.01


class PanoramaView(pg.GraphicsView):
    pointed = Signal(object)  # Aim, or None on leaving
    clicked = Signal(object)  # Aim
    stroked = Signal(object)  # Stroke

    def __init__(self) -> None:
        super().__init__(background=style.BACKGROUND)
        self._box = pg.ViewBox(lockAspect=True, invertY=True, enableMouse=False, enableMenu=False, defaultPadding=0)
        self.setCentralItem(self._box)
        self.photo, self.overlay, self._mask, self._ring = PhotoItem(), LayoutItem(), MaskItem(), BrushRing()
        for item in (self.photo, self._mask, self.overlay, self._ring):
            self._box.addItem(item, ignoreBounds=True)
        self._tool, self._strokes = Tool.BRUSH, Strokes()
        self._stroke: Stroke | None = None
        self._grip: QPointF | None = None
        self._space_held, self._fitted = False, True
        self.radius = 0.01
        self._ring.hide()
        self.setMouseTracking(True)
        self.setAcceptDrops(False)
        self.fit()

    def set_tool(self, tool: Tool) -> None:
        self._tool = tool
        self._ring.hide()
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if tool.paints else Qt.CursorShape.ArrowCursor)

    def show_mask(self, strokes: Strokes) -> None:
        self._strokes = strokes
        self._mask.show_strokes(strokes + ((self._stroke,) if self._stroke else ()))

    def scale_brush(self, factor: float) -> None:
        self.radius = float(np.clip(self.radius * factor, *BRUSH_RADII))
        self._ring.set_radius(self.radius)

    def abandon_stroke(self) -> bool:
        """Whether one was under way."""
        stroke, self._stroke = self._stroke, None
        self.show_mask(self._strokes)
        return stroke is not None

    def fit(self) -> None:
        self._box.setRange(xRange=(0, 1), yRange=(0, 0.5), padding=0)
        self._fitted = True

    def show_actual_size(self, width: int) -> None:
        """One pixel of a panorama that wide to one of the screen."""
        self._zoom(
            self.width() * self.devicePixelRatioF() / width / self._box.viewRect().width(),
            self._box.viewRect().center(),
        )

    def position_of(self, x: float, y: float) -> QPoint:
        """Where a place, in widths of the panorama, is in the widget."""
        return self.mapFromScene(self._box.mapViewToScene(QPointF(x, y)))

    def _place(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        return self._box.mapSceneToView(self.viewportTransform().inverted()[0].map(event.position()))

    def _aim(self, event: QMouseEvent) -> Aim | None:
        place = self._place(event)
        if not 0 <= place.y() <= 0.5:
            return None
        ray = sphere.directions(np.array(2 * place.x() - 0.5), np.array(2 * place.y() - 0.5), 2)
        return Aim(np.zeros(3), ray, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def _zoom(self, factor: float, centre: QPointF) -> None:
        shown = self._box.viewRect()
        if shown.width() * factor >= 1 and shown.height() * factor >= 0.5:
            self.fit()
            return
        self._box.scaleBy([max(factor, NARROWEST_VIEW / shown.width())] * 2, center=centre)
        self._fitted = False

    def _pan(self, shift: QPointF) -> None:
        """Sideways without end, by jumping a whole lap whenever the middle leaves the panorama."""
        centre = self._box.viewRect().center()
        lap = np.floor(centre.x() + shift.x())
        self._box.translateBy(x=shift.x() - lap, y=float(np.clip(centre.y() + shift.y(), 0, 0.5)) - centre.y())
        self._fitted = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        place = self._place(event)
        if event.button() != Qt.MouseButton.LeftButton or self._space_held:
            self._grip = place
        elif self._tool.paints:
            radius = None if self._tool is Tool.LASSO else self.radius
            self._stroke = Stroke(np.array([[place.x(), place.y()]]), radius, erases=self._tool is Tool.ERASER)
            self.show_mask(self._strokes)
        elif aim := self._aim(event):
            self.clicked.emit(aim)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self._pan(self._grip - self._place(event))
            self._grip = self._place(event)
        place = self._place(event)
        self._ring.setPos(place)
        self._ring.setVisible(self._tool in (Tool.BRUSH, Tool.ERASER))
        if self._stroke:
            self._stroke = replace(self._stroke, path=np.vstack([self._stroke.path, (place.x(), place.y())]))
            self.show_mask(self._strokes)
        elif not self._tool.paints:
            self.pointed.emit(self._aim(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        if event.button() == Qt.MouseButton.LeftButton and (stroke := self._stroke):
            self.abandon_stroke()
            if stroke.radius or len(stroke.path) > 2:
                self.stroked.emit(stroke)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # With Alt held, some systems report the wheel as sideways.
        notches = (event.angleDelta().y() or event.angleDelta().x()) / 120
        if event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self.scale_brush(1.15**notches)
        else:
            self._zoom(0.8**notches, self._place(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._space_held |= event.key() == Qt.Key.Key_Space
        event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._space_held &= event.key() != Qt.Key.Key_Space
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._ring.hide()
        self._space_held = False
        self.pointed.emit(None)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if getattr(self, "_fitted", False):  # pyqtgraph resizes before our constructor has run
            self.fit()
