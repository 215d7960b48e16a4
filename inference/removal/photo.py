"""What a removal works from."""

from dataclasses import dataclass

import cv2
import numpy as np

from roomwright.scene import sphere
from roomwright.scene.planes import RoomPlanes
from roomwright.scene.sight import Surface

RELIT_REACH = 1 / 8  # of the width
THINGS = ([Surface.FURNITURE], [Surface.DOOR, Surface.WINDOW, Surface.FIXTURE], [Surface.WALL], [Surface.WINDOW])


@dataclass(frozen=True, eq=False)
class Relighting:
    """Small whole panoramas. A pixel is relit by adding `slope` times its mean logarithm, and `offset`.

    So the light follows edges that are too fine for the network. `gain` is about the brightness that this adds.
    """

    gain: np.ndarray
    slope: np.ndarray
    offset: np.ndarray

    @staticmethod
    def applied(colours: np.ndarray, slope: np.ndarray, offset: np.ndarray) -> np.ndarray:
        return colours + offset + slope * cv2.transform(colours, np.full((3, 3), 1 / 3))


@dataclass(frozen=True, eq=False)
class Forecast:
    """`colours` are the logarithms of a small whole panorama of the room without what is removed."""

    colours: np.ndarray
    relighting: Relighting | None


@dataclass(frozen=True, eq=False)
class Photo:
    """`pixels` (h, w, 3) and `hidden` (h, w), the bytes that must not be read, are full size.

    `things` (rows, columns, 4) is coarse: the odds of each of THINGS, which are furniture, fittings, wall and window.
    Patches come from `sources`, bytes of any size, on the planes that it marks. Each `variant` chooses other ones.
    """

    pixels: np.ndarray
    hidden: np.ndarray
    things: np.ndarray
    planes: RoomPlanes
    covered: np.ndarray | None
    forecast: Forecast | None
    sources: np.ndarray | None
    variant: int
    device: str | None

    @property
    def width(self) -> int:
        return self.planes.width

    def coarse_at(self, image: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """A smaller panorama, at the photograph's pixels (u, v), which broadcast."""
        ratio = image.shape[1] / self.width
        return sphere.sample(image, *np.broadcast_arrays((u + 0.5) * ratio - 0.5, (v + 0.5) * ratio - 0.5))
