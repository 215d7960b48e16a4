"""What a removal works from."""

from dataclasses import dataclass

import numpy as np

from roomwright.scene import sphere
from roomwright.scene.planes import RoomPlanes


@dataclass(frozen=True, eq=False)
class Forecast:
    """Small whole panoramas, from the network. `colours` are the logarithms of the room without what is removed.

    Round the hole, a pixel is relit by adding `slope` times its mean logarithm, and `offset`. So the light follows
    edges that are too fine for the network.
    """

    colours: np.ndarray
    slope: np.ndarray
    offset: np.ndarray


@dataclass(frozen=True, eq=False)
class Photo:
    """`pixels` (h, w, 3) and `hidden` (h, w), the bytes that must not be read, are full size.

    `things` (rows, columns, 3) is coarse: the odds of furniture, of a door, window or fixture, and of wall.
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
        """A smaller panorama, at the photograph's pixels (u, v)."""
        ratio = image.shape[1] / self.width
        return sphere.sample(image, (u + 0.5) * ratio - 0.5, (v + 0.5) * ratio - 0.5)
