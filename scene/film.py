"""A recording's camera frames, and the cameras that look at a scene."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from roomwright.scene.layout import UP
from roomwright.scene.lenses import Lens

FIELD_OF_VIEW = np.radians(100)


@dataclass(frozen=True, eq=False)
class Eye:
    """The rows of `axes` point right, ahead and up."""

    position: np.ndarray
    axes: np.ndarray

    @staticmethod
    def looking(position: np.ndarray, ahead: np.ndarray, up: np.ndarray = UP) -> Eye:
        axes = np.array([right := np.cross(ahead, up), ahead, np.cross(right, ahead)])
        return Eye(position, axes / np.linalg.norm(axes, axis=1, keepdims=True))

    @property
    def ahead(self) -> np.ndarray:
        return self.axes[1]


def pinhole_rays(side: int, field_of_view: float = FIELD_OF_VIEW) -> np.ndarray:
    """(side, side, 3): right, ahead and up."""
    offsets = np.tan(field_of_view / 2) * ((np.arange(side, dtype=np.float32) + 0.5) * 2 / side - 1)
    return np.stack(np.broadcast_arrays(offsets[None], 1, -offsets[:, None]), axis=-1, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Film:
    """`decode` gives the frame of an index as the lens saw it, and `times` are on the walk's clock.

    The camera of Gen 1 glasses lies `sideways`.
    """

    times: np.ndarray
    lens: Lens
    sideways: bool
    decode: Callable[[int], np.ndarray]
    in_colour: bool = True

    @cached_property
    def _upright(self) -> np.ndarray:
        """Right, ahead and up, in the lens's frame."""
        return Eye.looking(np.zeros(3), UP, -np.eye(3)[0 if self.sideways else 1]).axes

    def eye(self, position: np.ndarray, rotation: np.ndarray) -> Eye:
        """For a pose of the device."""
        return Eye(position + rotation @ self.lens.offset, self._upright @ (rotation @ self.lens.rotation).T)

    def picture(self, index: int, side: int) -> np.ndarray:
        """(side, side, 3): upright, with straight lines straight, as `pinhole_rays` sees it."""
        raw = self.decode(index)
        shrink = max(max(raw.shape) // (2 * side), 1)
        raw = cv2.resize(raw, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        sources = _sources(self.lens, self._upright.tobytes(), side)
        picture = cv2.remap(raw, (sources + 0.5) * (raw.shape[1] / self.lens.size[0]) - 0.5, None, cv2.INTER_LINEAR)
        return picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)


@lru_cache(maxsize=4)
def _sources(lens: Lens, upright: bytes, side: int) -> np.ndarray:
    return lens.pixels(pinhole_rays(side) @ np.frombuffer(upright).reshape(3, 3)).astype(np.float32)
