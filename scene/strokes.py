"""A mask as the strokes that painted it, which is small to keep and can be drawn at any size."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from roomwright.scene import sphere

SUBPIXEL_BITS = 4
DISC_ROWS = 25


@dataclass(frozen=True, eq=False)
class Stroke:
    """`path` (n, 2) and `radius` are in widths of the panorama, from its top left corner. A lasso has no radius.

    A stroke `on_sphere` was made in the look-around view: its brush is round there, and not in the flat picture.
    A mask that was traced has `rings`, which are filled together, so that one within another is a gap.
    """

    path: np.ndarray
    radius: float | None
    erases: bool = False
    on_sphere: bool = False
    rings: tuple[np.ndarray, ...] = ()

    @staticmethod
    def tracing(mask: np.ndarray, width: float, corner: tuple[float, float]) -> Stroke:
        """Of a mask that starts at pixel `corner` of a panorama `width` pixels wide."""
        beyond_poles = np.pad(mask, ((1, 1), (0, 0)), "edge").view(np.uint8)
        contours, _ = cv2.findContours(beyond_poles, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        rings = tuple((contour[:, 0] + np.add(corner, (0.5, -0.5))) / width for contour in contours)
        return Stroke(np.vstack(rings) if rings else np.full((1, 2), -1.0), None, rings=rings)

    @staticmethod
    def tracing_all_round(mask: np.ndarray) -> Stroke:
        """Of a whole panorama's mask."""
        return Stroke.tracing(np.pad(mask, ((0, 0), (2, 2)), "wrap"), mask.shape[1], (-2, 0))

    @cached_property
    def outlines(self) -> list[np.ndarray]:
        """The polygons to fill, for any stroke but a flat brush's."""
        if not self.on_sphere:
            return [self.path]
        if self.radius is None:
            return [_closed_outline(_along_sphere(np.vstack([self.path, self.path[:1]]), 0.002))]
        return list(_discs(_along_sphere(self.path, self.radius / 3), self.radius))


def _along_sphere(path: np.ndarray, step: float) -> np.ndarray:
    """Evenly spaced places on the shortest way through the path's."""
    rays = sphere.place_rays(path)
    travelled = np.append(0, np.cumsum(np.linalg.norm(np.diff(rays, axis=0), axis=1)))
    stops = np.linspace(0, travelled[-1], int(travelled[-1] / (2 * np.pi * step)) + 2)
    return sphere.ray_places(np.column_stack([np.interp(stops, travelled, axis) for axis in rays.T]))


def _closed_outline(ring: np.ndarray) -> np.ndarray:
    """One that goes round a pole ends a lap from its start, and is closed along the picture's edge."""
    ring = np.column_stack([np.unwrap(ring[:, 0], period=1), ring[:, 1]])
    pole = 0.5 * (ring[:, 1].mean() > 0.25)
    return np.vstack([ring, (ring[-1, 0], pole), (ring[0, 0], pole)]) if abs(ring[-1, 0] - ring[0, 0]) > 0.5 else ring


def _discs(centres: np.ndarray, radius: float) -> np.ndarray:
    """(n, corners, 2): down the right side of each disc and up its left."""
    x, y = centres.T[..., None]
    rows = np.clip(y - radius * np.cos(np.linspace(0, np.pi, DISC_ROWS)), 0, 0.5)
    own, other = 2 * np.pi * y, 2 * np.pi * rows
    cosine = (np.cos(2 * np.pi * radius) - np.cos(own) * np.cos(other)) / (np.sin(own) * np.sin(other) + 1e-12)
    half = np.arccos(np.clip(cosine, -1, 1)) / (2 * np.pi)
    return np.dstack([np.hstack([x + half, x - half[:, ::-1]]), np.hstack([rows, rows[:, ::-1]])])


Strokes = tuple[Stroke, ...]


def painted(
    strokes: Iterable[Stroke], width: float, shape: tuple[int, int] | None = None, corner: tuple[float, float] = (0, 0)
) -> np.ndarray:
    """The mask on a panorama `width` pixels wide, or on the part of it of `shape` that starts at pixel `corner`."""
    mask = np.zeros(shape or (int(width) // 2, int(width)), np.uint8)
    for stroke in strokes:
        colour, is_line = (0 if stroke.erases else 1,), stroke.radius is not None and not stroke.on_sphere
        reach = (stroke.radius or 0) * width * is_line
        for outline in [stroke.path] if is_line else stroke.outlines:
            path = np.vstack([outline[:1], outline]) * width - corner - 0.5
            first, last = (-reach - 1 - path[:, 0].max()) / width, (mask.shape[1] + reach - path[:, 0].min()) / width
            for lap in range(math.ceil(first), math.floor(last) + 1):
                fixed = np.rint((path + np.array([lap * width, 0])) * 2**SUBPIXEL_BITS).astype(np.int32)
                if is_line:
                    cv2.polylines(
                        mask, [fixed], False, colour, min(max(round(2 * reach), 1), 32000), shift=SUBPIXEL_BITS
                    )
                else:
                    rings = np.split(fixed[1:], np.cumsum([len(ring) for ring in stroke.rings[:-1]], dtype=int))
                    cv2.fillPoly(mask, rings, colour, shift=SUBPIXEL_BITS)
    return mask.view(bool)
