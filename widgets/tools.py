"""The tools, and the pointer events that views hand to them."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from roomwright.scene import Pose

CLICK_SLOP, GRAB_PIXELS = 4, 7


class Tool(Enum):
    """The value is what the status line says of the tool."""

    BRUSH = "Paint over furniture, then press Enter to remove it. [ and ] size the brush."
    LASSO = "Draw round furniture, then press Enter to remove it."
    ERASER = "Rub out part of the mask. [ and ] size the eraser."
    OBJECT = "Click an object to add it to the mask, or Shift-click to take it out. Enter removes the mask."
    RESTORE = "Paint on a removal to bring the original back, with its shadow."
    RELIGHT = "Paint to lift a removal's shadow in full there, or to take back a restoring stroke."
    SOURCE = "Paint where the chosen removal should copy from. With Shift, rub that out."
    FIX = "Click a wrong wall, door or window. Click again for alternatives. Ctrl-drag a wall to hint where it belongs."
    SELECT = (
        "Click to select; Enter fixes and Delete removes. Drag in the plan or the panorama. Alt-click splits a wall."
    )
    ADD_DOOR = "Click a wall where a door is missing."
    ADD_WINDOW = "Click a wall where a window is missing."
    ADD_WALL = "Click the floor where a wall is missing."
    DRAW_WALL = "Drag in the plan from one end of a new wall to the other. One that crosses a room divides it."
    DRAW_ROOM = "Drag in the plan from one corner of a new room to the opposite one."
    MEASURE = "Click two points, in any view, or drag between them."

    @property
    def paints(self) -> bool:
        return self is Tool.LASSO or self.is_brush

    @property
    def is_brush(self) -> bool:
        return self in (Tool.BRUSH, Tool.ERASER, Tool.RESTORE, Tool.RELIGHT, Tool.SOURCE)

    @property
    def needs_photograph(self) -> bool:
        return self is Tool.OBJECT or self.paints

    @property
    def retouches(self) -> bool:
        return self in (Tool.RESTORE, Tool.RELIGHT, Tool.SOURCE)


@dataclass(frozen=True, eq=False)
class Aim:
    """The ray under the pointer, in the layout's frame. Shift `extends`, Alt `alters`, and without Ctrl it `snaps`.

    `slack` is what a few pixels span: an angle in a panorama, and metres in the plan. `pose` is of whoever is looking.
    """

    origin: np.ndarray
    ray: np.ndarray
    extends: bool = False
    slack: float = 0.0
    snaps: bool = True
    alters: bool = False
    pose: Pose | None = None

    @property
    def in_plan(self) -> bool:
        return bool(self.slack) and not self.ray[:2].any()

    @property
    def in_panorama(self) -> bool:
        return bool(self.slack) and not self.in_plan


def keys_of(event: QMouseEvent) -> dict[str, Any]:
    """As fields of an `Aim`."""
    held, keys = event.modifiers(), Qt.KeyboardModifier
    return {
        "extends": bool(held & keys.ShiftModifier),
        "snaps": not held & keys.ControlModifier,
        "alters": bool(held & keys.AltModifier),
    }


def keyless[W: QWidget](widget: W) -> W:
    """It never takes the focus, so the keys go on working the tools."""
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget
