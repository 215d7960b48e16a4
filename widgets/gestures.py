"""What the pointer does in a view of the panorama. The flat view and the look-around view share it."""

from dataclasses import replace
from typing import Protocol

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from roomwright.scene import sphere
from roomwright.scene.strokes import Stroke
from roomwright.widgets.overlay import Shown
from roomwright.widgets.tools import CLICK_SLOP, GRAB_PIXELS, Aim, Tool, keys_of

BRUSH_RADII = (0.0003, 0.08)
Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier


class PhotoView(Protocol):
    """Places and sizes are in widths of the panorama; positions are in the pixels of `surface`."""

    on_sphere: bool

    @property
    def surface(self) -> QWidget: ...

    @property
    def pixel_size(self) -> float: ...

    def place(self, position: QPointF) -> np.ndarray: ...

    def pan(self, start: QPointF, end: QPointF) -> None: ...

    def zoom(self, factor: float, position: QPointF) -> None: ...

    def show_ring(self, position: QPointF | None, radius: float) -> None: ...


class Gestures(QObject):
    pointed = Signal(object)  # Aim, or None on leaving
    clicked = Signal(object)  # Aim
    dragged = Signal(object, object, bool)  # the Aim at the press, the Aim now, and whether the button is let go
    sketched = Signal(object)  # the Stroke under way, or None
    stroked = Signal(object)  # Stroke
    looked_at = Signal(object)  # a place

    def __init__(self, views: list[PhotoView], shown: Shown) -> None:
        super().__init__()
        self._shown = shown
        self.tool, self.radius = Tool.BRUSH, 0.01
        self._views: dict[QObject, PhotoView] = {view.surface: view for view in views}
        self._stroke: Stroke | None = None
        self._held: Aim | None = None
        self._grip: QPointF | None = None
        self._ring: tuple[PhotoView, QPointF] | None = None
        self._pressed_at, self._travelled = QPointF(), False
        for surface in (view.surface for view in views):
            surface.setMouseTracking(True)
            surface.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            surface.installEventFilter(self)

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.abandon()
        self.show_cursor(movable=False)
        self._show_ring()

    def show_cursor(self, movable: bool) -> None:
        shapes = Qt.CursorShape
        for view in self._views.values():
            view.surface.setCursor(
                shapes.SizeAllCursor
                if movable
                else shapes.CrossCursor
                if self.tool.needs_photograph
                else shapes.ArrowCursor
            )

    def scale_brush(self, factor: float) -> None:
        self.radius = float(np.clip(self.radius * factor, *BRUSH_RADII))
        self._show_ring()

    def abandon(self) -> bool:
        """Drops the stroke or drag that is under way, and says whether there was one."""
        stroke, held, self._stroke, self._held = self._stroke, self._held, None, None
        self.sketched.emit(None)
        if held:
            self.dragged.emit(held, None, True)
        return bool(stroke or held)

    def eventFilter(self, surface: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent):
            handlers = {QEvent.Type.MouseMove: self._move, QEvent.Type.MouseButtonRelease: self._release}
            handlers.get(kind, self._press)(self._views[surface], event)
        elif isinstance(event, QWheelEvent):
            self._wheel(self._views[surface], event)
        elif kind == QEvent.Type.Leave:
            self._ring = None
            self._show_ring()
            self.pointed.emit(None)
        return isinstance(event, QMouseEvent | QWheelEvent)

    def _show_ring(self) -> None:
        for view in self._views.values():
            shown = self._ring and self._ring[0] is view and self.tool.is_brush
            view.show_ring(self._ring[1] if self._ring and shown else None, self.radius)

    @staticmethod
    def _aim(view: PhotoView, event: QMouseEvent) -> Aim | None:
        place = view.place(event.position())
        if not 0 <= place[1] <= 0.5:
            return None
        slack = 2 * np.pi * GRAB_PIXELS * view.pixel_size
        return Aim(np.zeros(3), sphere.place_rays(place), slack=slack, **keys_of(event))

    def _press(self, view: PhotoView, event: QMouseEvent) -> None:
        view.surface.setFocus()
        self._pressed_at, self._travelled = event.position(), False
        if event.button() != Button.LeftButton or self._shown.panning:
            self._grip = event.position()
        elif self.tool.paints:
            radius = None if self.tool is Tool.LASSO else self.radius
            rubs_out = self.tool is Tool.SOURCE and bool(event.modifiers() & Modifier.ShiftModifier)
            erases = rubs_out or self.tool in (Tool.ERASER, Tool.RESTORE)
            self._stroke = Stroke(view.place(event.position())[None], radius, erases, view.on_sphere)
            self.sketched.emit(self._stroke)
        else:
            self._held = self._aim(view, event)

    def _move(self, view: PhotoView, event: QMouseEvent) -> None:
        self._travelled |= (event.position() - self._pressed_at).manhattanLength() > CLICK_SLOP
        if self._grip is not None:
            view.pan(self._grip, event.position())
            self._grip = event.position()
        elif self._stroke:
            self._stroke = replace(self._stroke, path=np.vstack([self._stroke.path, view.place(event.position())]))
            self.sketched.emit(self._stroke)
        elif self._held and self._travelled:
            self.dragged.emit(self._held, self._aim(view, event), False)
        elif not self.tool.needs_photograph:
            self.pointed.emit(self._aim(view, event))
        self._ring = view, event.position()
        self._show_ring()

    def _release(self, view: PhotoView, event: QMouseEvent) -> None:
        self._grip = None
        if event.button() == Button.RightButton and not self._travelled:
            self.looked_at.emit(view.place(event.position()))
        if event.button() != Button.LeftButton:
            return
        stroke, held, self._held = self._stroke, self._held, None
        self.abandon()
        if stroke and (stroke.radius or len(stroke.path) > 2):
            self.stroked.emit(stroke)
        elif held and self._travelled:
            self.dragged.emit(held, self._aim(view, event), True)
        elif held:
            self.clicked.emit(held)

    def _wheel(self, view: PhotoView, event: QWheelEvent) -> None:
        # With Alt held, some systems report the wheel as sideways.
        notches = (event.angleDelta().y() or event.angleDelta().x()) / 120
        if event.modifiers() & Modifier.AltModifier:
            self.scale_brush(1.15**notches)
        else:
            view.zoom(0.8**notches, event.position())
            self._show_ring()
