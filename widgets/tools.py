"""The tools, and the pointer events that views hand to them."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

CLICK_SLOP = 4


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
    SELECT = "Click to select; Enter fixes and Delete removes. In a panorama, drag a corner or a boundary."
    ADD_DOOR = "Click a wall where a door is missing."
    ADD_WINDOW = "Click a wall where a window is missing."
    ADD_WALL = "Click the floor where a wall is missing."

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
    """The ray under the pointer, in the layout's frame. `extends` is whether Shift is held.

    In a panorama, `slack` is the angle that a few pixels span, and `snaps` is whether Ctrl is not held.
    """

    origin: np.ndarray
    ray: np.ndarray
    extends: bool = False
    slack: float = 0.0
    snaps: bool = True
