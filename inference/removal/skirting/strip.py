"""The foot of the walls, unrolled into a strip in which it runs level, round the corners too.

Heights are on the wall, as shares of the camera's. Below 0 lies the floor in front of it.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from roomwright.inference.removal.logarithms import largest_channel, to_logarithms
from roomwright.inference.removal.photo import Photo
from roomwright.scene import sphere
from roomwright.scene.planes import RoomPlanes

EXTENT, BOARD = (-0.24, 0.3), (-0.03, 0.13)
COLUMNS, SAMPLES_IN_COLUMN, STRETCH = 512, 4, 3


@dataclass(frozen=True, eq=False)
class Strip:
    """(heights, COLUMNS) grids: the mean colours, how much they vary along the wall, and where the hole is."""

    heights: np.ndarray
    colours: np.ndarray
    spread: np.ndarray
    hidden: np.ndarray

    @staticmethod
    def of(pixels: np.ndarray, photo: Photo) -> Strip:
        heights = np.linspace(*EXTENT, int(np.clip(photo.width / 11, 96, 384)), dtype=np.float32)
        u, v = places(photo.planes, COLUMNS * SAMPLES_IN_COLUMN, heights)
        fine = to_logarithms(sphere.sample(pixels, u, v, cv2.INTER_CUBIC))
        spread = largest_channel(fine - cv2.blur(fine, (STRETCH * SAMPLES_IN_COLUMN + 1, 1)))
        colours, squares, hidden = (
            cv2.resize(image, (COLUMNS, len(heights)), interpolation=cv2.INTER_AREA)
            for image in (fine, spread**2, sphere.sample(photo.hidden, u, v))
        )
        return Strip(heights, colours, np.sqrt(squares), hidden > 0)


def on_skirting(planes: RoomPlanes, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Pixels that are neither plain wall nor plain floor."""
    lowest, highest = rows_at(planes, np.arange(planes.width), np.array(BOARD))
    columns = np.rint(u).astype(np.int32)
    return (v < lowest.take(columns, mode="wrap")) & (v > highest.take(columns, mode="wrap"))


def places(planes: RoomPlanes, count: int, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The panorama's pixels at those heights, in `count` columns all round."""
    columns = ((np.arange(count) + 0.5) * planes.width / count).astype(int)
    v = rows_at(planes, columns, heights)
    return np.broadcast_to(columns.astype(np.float32), v.shape), v


def rows_at(planes: RoomPlanes, columns: np.ndarray, heights: np.ndarray) -> np.ndarray:
    latitudes = np.arctan(_slopes(planes, columns) * (1 - heights[:, None]).astype(np.float32))
    return sphere.row_of(latitudes, planes.width // 2)


def heights_at(planes: RoomPlanes, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return 1 - np.tan(sphere.latitude(rows.astype(np.float32), planes.width // 2)) / _slopes(planes, columns)


def _slopes(planes: RoomPlanes, columns: np.ndarray) -> np.ndarray:
    return np.tan(sphere.latitude(planes.boundaries[0, columns % planes.width], planes.width // 2)).astype(np.float32)


def along(values: np.ndarray, size: int = STRETCH, mode: str = "wrap") -> np.ndarray:
    """Averaged along the wall."""
    return ndimage.uniform_filter1d(values, size, axis=1, mode=mode)


def edges_of(profiles: np.ndarray, softness: float = 1) -> np.ndarray:
    """The change from row to row."""
    return ndimage.gaussian_filter1d(profiles, softness * len(profiles) / 90, axis=0, order=1)
