"""Rectangles of a panorama, which may lie across its seam."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Region:
    """Columns run from `left` for `width`, wrapping at the edge of the image."""

    top: int
    left: int
    height: int
    width: int

    @staticmethod
    def around(mask: np.ndarray, margin: int = 0) -> "Region":
        """The smallest one that holds a mask that is not empty."""
        height, width = mask.shape
        rows, columns = np.flatnonzero(mask.any(axis=1)).tolist(), np.flatnonzero(mask.any(axis=0))
        gaps = np.diff(columns, append=columns[0] + width)
        left, span = columns[(gaps.argmax() + 1) % len(columns)] - margin, width - gaps.max() + 1 + 2 * margin
        top, bottom = max(rows[0] - margin, 0), min(rows[-1] + 1 + margin, height)
        return Region(int(top), int(left % width) if span < width else 0, int(bottom - top), int(min(span, width)))

    @property
    def rows(self) -> np.ndarray:
        return self.top + np.arange(self.height)

    @property
    def columns(self) -> np.ndarray:
        """Counted on past the seam."""
        return self.left + np.arange(self.width)

    def cut(self, image: np.ndarray) -> np.ndarray:
        return np.take(image[self.top : self.top + self.height], self.columns, axis=1, mode="wrap")

    def paste(self, image: np.ndarray, values: np.ndarray, where: np.ndarray) -> None:
        rows, fitting = image[self.top : self.top + self.height], min(self.width, image.shape[1] - self.left)
        where = where[..., None] if image.ndim == 3 else where
        np.copyto(rows[:, self.left : self.left + fitting], values[:, :fitting], where=where[:, :fitting])
        np.copyto(rows[:, : self.width - fitting], values[:, fitting:], where=where[:, fitting:])


@dataclass(frozen=True, eq=False)
class Patch:
    """New colours for those pixels of a region that are `changed`."""

    region: Region
    colours: np.ndarray
    changed: np.ndarray

    def apply(self, pixels: np.ndarray) -> None:
        self.region.paste(pixels[..., :3], self.colours, self.changed)
