"""A square-on view of part of a plane, at about the photograph's own resolution."""

from dataclasses import dataclass

import cv2
import numpy as np

from roomwright.scene import sphere
from roomwright.scene.planes import Plane

MAX_PIXELS = 3_500_000
MIN_SIDE = 48


@dataclass(frozen=True, eq=False)
class Sheet:
    """A grid of `shape` on a plane. Its first pixel is at the spot `low`, and each is `step` metres wide."""

    plane: Plane
    low: np.ndarray
    step: float
    shape: tuple[int, int]

    @staticmethod
    def around(plane: Plane, rays: np.ndarray, margin: float, width: int) -> Sheet:
        """Covers what `rays` (n, 3) see, and `margin` metres round it, for a panorama `width` pixels wide."""
        spots = plane.spots(rays)
        step = float(np.percentile(np.linalg.norm(plane.points(*spots.T), axis=0), 15)) * 2 * np.pi / width
        low = np.maximum(spots.min(axis=0) - margin, plane.bounds[0] - 4 * step)
        high = np.minimum(spots.max(axis=0) + margin, plane.bounds[1] + 4 * step)
        size = np.maximum(high - low, MIN_SIDE * step)
        step = max(step, float(np.sqrt(size.prod() / MAX_PIXELS)), float(size.max()) / 16000)
        return Sheet(plane, low, step, (int(size[1] / step) + 2, int(size[0] / step) + 2))

    def points(self) -> list[np.ndarray]:
        """x, y and z of each pixel, as arrays that broadcast. On a wall, a column shares x and y, and a row z."""
        t, s = (np.arange(side, dtype=np.float32) * self.step for side in self.shape)
        s, t = s[None] + float(self.low[0]), t[:, None] + float(self.low[1])
        x, y, _ = self.plane.points(s, t[:1] if self.plane.is_upright else t)
        return [x, y, self.plane.points(s[:, :1], t)[2]]

    def part(self, box: tuple[slice, slice]) -> Sheet:
        rows, columns = (range(*own.indices(side)) for own, side in zip(box, self.shape, strict=True))
        return Sheet(
            self.plane, self.low + self.step * np.array([columns[0], rows[0]]), self.step, (len(rows), len(columns))
        )

    def seen(self, image: np.ndarray, rays: np.ndarray, way: int = cv2.INTER_LINEAR, beyond: int = 0) -> np.ndarray:
        """An image on the sheet, where rays (h, w, 3) meet it."""
        return cv2.remap(image, self.places(rays), None, way, borderMode=beyond)

    def reduced(self, step: int) -> Sheet:
        """The same area, with one pixel for each square of `step`."""
        shape = -(-self.shape[0] // step), -(-self.shape[1] // step)
        return Sheet(self.plane, self.low + self.step * (step - 1) / 2, self.step * step, shape)

    def pixels(self, width: int) -> tuple[np.ndarray, np.ndarray]:
        """Where each pixel lies in a panorama of that width, as arrays that broadcast."""
        x, y, z = self.points()
        return sphere.project(x, y, z, width)

    def places(self, rays: np.ndarray) -> np.ndarray:
        """(h, w, 2): the pixels at which rays (h, w, 3) meet the sheet."""
        return cv2.transform(self.plane.spots(rays), np.column_stack([np.eye(2), -self.low]) / self.step)
