"""A mask as the strokes that painted it, which is small to keep and can be drawn at any size."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class Stroke:
    """`path` (n, 2) and `radius` are in widths of the panorama, from its top left corner. A lasso has no radius."""

    path: np.ndarray
    radius: float | None
    erases: bool = False


Strokes = tuple[Stroke, ...]


def painted(
    strokes: Iterable[Stroke], width: float, shape: tuple[int, int] | None = None, corner: tuple[float, float] = (0, 0)
) -> np.ndarray:
    """The mask on a panorama `width` pixels wide, or on the part of it of `shape` that starts at pixel `corner`."""
    mask = np.zeros(shape or (int(width) // 2, int(width)), np.uint8)
    for stroke in strokes:
        colour = (0 if stroke.erases else 1,)
        for lap in range(-2, 3):
            path = (stroke.path + np.array([lap, 0])) * width - corner - 0.5
            reach = (stroke.radius or 0) * width
            if path[:, 0].max() < -reach - 1 or path[:, 0].min() > mask.shape[1] + reach:
                continue
            fixed = np.rint(np.vstack([path[:1], path]) * 2**SUBPIXEL_BITS).astype(np.int32)
            if stroke.radius is None:
                cv2.fillPoly(mask, [fixed], colour, shift=SUBPIXEL_BITS)
            else:
                cv2.polylines(
                    mask, [fixed], False, colour, int(np.clip(round(2 * reach), 1, 32000)), shift=SUBPIXEL_BITS
                )
    return mask.view(bool)
