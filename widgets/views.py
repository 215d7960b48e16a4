"""The views side by side, above the timeline. They draw the same things, and what the pointer does comes out as one."""

from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from roomwright.scene import Panorama, Scan, sphere
from roomwright.widgets.frame_view import FrameView
from roomwright.widgets.overlay import Shown
from roomwright.widgets.photo_pane import PhotoPane
from roomwright.widgets.plan_view import PlanView
from roomwright.widgets.scene_view import SceneView
from roomwright.widgets.timeline import Timeline


class Views(QWidget):
    pointed = Signal(object)  # Aim, or None on leaving
    clicked = Signal(object)  # Aim
    dragged = Signal(object, object, bool)  # the Aim at the press, the Aim now, and whether the button is let go

    def __init__(self) -> None:
        super().__init__()
        self.shown, self.timeline, self._plan_wanted = Shown(), Timeline(), False
        self.photo, self.frame = PhotoPane(self.shown), FrameView(self.shown)
        self.space, self.plan = SceneView(self.shown), PlanView(self.shown)
        self._panes, column = QSplitter(childrenCollapsible=False), QVBoxLayout(self)
        for view in (self.photo, self.frame, self.space, self.plan):
            view.setMinimumWidth(200)
            self._panes.addWidget(view)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._panes, 1)
        column.addWidget(self.timeline)
        for source in (self.photo.gestures, self.frame, self.space, self.plan):
            source.pointed.connect(self.pointed)
            source.clicked.connect(self.clicked)
        for source in (self.photo.gestures, self.space, self.plan):
            source.dragged.connect(self.dragged)
        self.show_scene(None)

    def show_scene(self, scene: Panorama | Scan | None) -> None:
        scan = scene if isinstance(scene, Scan) else None
        self.photo.setVisible(scan is None)
        self.frame.setVisible(bool(scan and scan.film))
        self.timeline.setVisible(bool(scan and (scan.film or scan.trajectory)))
        self.space.show_scan(scan)
        self.plan.show_points(scan.sample[:3].T if scan else np.empty((0, 3)))
        self.show_plan(self._plan_wanted)

    def show_plan(self, wanted: bool) -> None:
        """In place of the 3D view. A scan without pictures has room for both."""
        self._plan_wanted = wanted
        self.space.setVisible(not wanted)
        self.plan.setVisible(wanted or (self.photo.isHidden() and self.frame.isHidden()))
        self._panes.setSizes([2000, 1100, 1100, 1400 if wanted else 1000])

    def draw(self, **changes: Any) -> None:
        """Changes fields of what is `Shown`."""
        vars(self.shown).update(changes)
        self.photo.redraw()
        self.frame.update()
        self.space.redraw()
        self.plan.follow_layout() if changes.keys() & {"layout", "ruler"} else self.plan.update()

    def mark(self, colour: str, outlines: Any = ()) -> None:
        """Dashed outlines (n, 4, 3), in place of those of that colour."""
        self.draw(marks=self.shown.marks | {colour: np.array(outlines, float).reshape(-1, 4, 3)})

    def fly_to(self, corners: np.ndarray) -> None:
        self.space.fly_to(corners)
        self.plan.fly_to(corners)
        self.photo.look.look_at(sphere.ray_places(corners.mean(axis=0)))

    def fit(self) -> None:
        for view in (self.photo, self.space, self.plan):
            view.fit()

    def abandon(self) -> bool:
        """Drops the gesture that is under way, and says whether there was one."""
        return self.photo.gestures.abandon() or self.plan.abandon()
