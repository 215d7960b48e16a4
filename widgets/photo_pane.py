"""The flat panorama above the look-around view. They show the same things and take the same tools."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from roomwright.scene.strokes import Stroke, Strokes
from roomwright.widgets import style
from roomwright.widgets.flat_view import FlatView
from roomwright.widgets.gestures import Gestures
from roomwright.widgets.look_view import LookView
from roomwright.widgets.overlay import Shown
from roomwright.widgets.tools import Tool


class PhotoPane(QSplitter):
    def __init__(self, shown: Shown) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._shown, self._masks = shown, dict[str, Strokes]()
        self._sketch: Stroke | None = None
        self.flat, self.look = FlatView(self._shown), LookView(self._shown)
        self.gestures = Gestures([self.flat, self.look], shown)
        self.gestures.sketched.connect(self._show_sketch)
        self.gestures.looked_at.connect(self.look.look_at)
        for view in (self.flat, self.look):
            view.setMinimumHeight(100)
            self.addWidget(view)
        self.setChildrenCollapsible(False)
        self.setSizes([1000, 1000])

    def redraw(self) -> None:
        self.flat.surface.update()
        self.look.update()

    def show_masks(self, masks: dict[str, Strokes]) -> None:
        """By colour."""
        self._masks = masks
        self._show_sketch(self._sketch)

    def _show_sketch(self, sketch: Stroke | None) -> None:
        self._sketch, masks, tool = sketch, dict(self._masks), self.gestures.tool
        if sketch:
            colour = style.RETOUCH if tool.retouches else style.MASK
            masks[colour] = (*masks.get(colour, ()), replace(sketch, erases=False) if tool is Tool.RESTORE else sketch)
        self._shown.masks = {colour: strokes for colour, strokes in masks.items() if strokes}
        self.redraw()

    def fit(self) -> None:
        self.flat.fit()
        self.look.fit()
