"""A 360° photograph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from roomwright.scene.errors import RoomwrightError


@dataclass(frozen=True, eq=False)
class Panorama:
    """`pixels` is (height, 2 * height, 3 or 4), RGB or RGBA, of 8 or 16 bits. The camera is the origin.

    `metadata` is what goes back into an exported file: the ICC profile, EXIF and XMP.
    """

    pixels: np.ndarray
    metadata: Mapping[str, Any] = field(default_factory=dict)
    path: Path | None = None

    def __post_init__(self) -> None:
        require_full_sphere(self.pixels.shape[1], self.pixels.shape[0])

    @property
    def width(self) -> int:
        return self.pixels.shape[1]

    @property
    def rgb(self) -> np.ndarray:
        """The colours in 8 bits, for models and screens."""
        return as_rgb8(self.pixels)


def as_rgb8(pixels: np.ndarray) -> np.ndarray:
    colours = pixels[..., :3]
    return np.ascontiguousarray(colours if colours.dtype == np.uint8 else colours >> 8, dtype=np.uint8)


def require_full_sphere(width: int, height: int) -> None:
    if abs(width - 2 * height) > 1:
        raise RoomwrightError(f"This is not a 360° panorama: it is {width} x {height}, not twice as wide as high.")
    if width < 256:
        raise RoomwrightError(f"The panorama is only {width} pixels wide; at least 256 are needed.")
