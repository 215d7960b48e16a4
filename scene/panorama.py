"""A 360° photograph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.patch import Region

MIN_WIDTH, MAX_WIDTH = 256, 16384


@dataclass(frozen=True)
class Crop:
    """Where the top left pixel of a partial panorama lies, on a whole sphere `width` pixels wide."""

    width: int
    left: int
    top: int


@dataclass(frozen=True, eq=False)
class Panorama:
    """`pixels` is (height, width, 3 or 4), RGB or RGBA, of 8 or 16 bits. Without a `crop` it is the whole sphere.

    `metadata` is what goes back into an exported file: the ICC profile, EXIF and XMP. On a whole sphere that was made
    from a partial one, `covered` marks the pixels that were photographed.
    """

    pixels: np.ndarray
    metadata: Mapping[str, Any] = field(default_factory=dict)
    path: Path | None = None
    crop: Crop | None = None
    covered: np.ndarray | None = None

    def __post_init__(self) -> None:
        height, width = self.pixels.shape[:2]
        if not self.crop and abs(width - 2 * height) > 1:
            raise RoomwrightError(
                f"This is not a 360° panorama: it is {width} x {height}, not twice as wide as high, "
                "and no GPano tags place it on the sphere."
            )
        if not MIN_WIDTH <= self.width <= MAX_WIDTH:
            raise RoomwrightError(
                f"The panorama is {self.width} pixels round; {MIN_WIDTH} to {MAX_WIDTH} are possible."
            )

    @property
    def width(self) -> int:
        """Of the whole sphere."""
        return self.crop.width if self.crop else self.pixels.shape[1]

    @property
    def region(self) -> Region:
        """The part of the sphere that `pixels` holds."""
        return Region(*((self.crop.top, self.crop.left) if self.crop else (0, 0)), *self.pixels.shape[:2])

    def on_sphere(self, image: np.ndarray, beyond: Literal["edge", "constant"]) -> np.ndarray:
        """An image of the size of `pixels`, in its place on the whole sphere."""
        if not self.crop:
            return image
        below, beside = self.width // 2 - self.crop.top - image.shape[0], self.width - image.shape[1]
        padding = [(self.crop.top, below), (beside // 2, beside - beside // 2), (0, 0)][: image.ndim]
        return np.roll(np.pad(image, padding, beyond), self.crop.left - beside // 2, axis=1)

    @property
    def rgb(self) -> np.ndarray:
        """The colours in 8 bits, for models and screens."""
        return as_rgb8(self.pixels)


def as_rgb8(pixels: np.ndarray) -> np.ndarray:
    colours = pixels[..., :3]
    return np.ascontiguousarray(colours if colours.dtype == np.uint8 else colours >> 8, dtype=np.uint8)
