"""Rectangles of a panorama, which may lie across its seam."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

BAND = 256  # rows that are worked on at once, which bounds the memory


@dataclass(frozen=True)
class Region:
    """Columns run from `left` for `width`, wrapping at the edge of the image."""

    top: int
    left: int
    height: int
    width: int

    @staticmethod
    def around(mask: np.ndarray, margin: int = 0) -> Region:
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

    def cut(self, image: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        rows, (first, width) = image[self.top : self.top + self.height], (self.left % image.shape[1], image.shape[1])
        laps = [
            rows[:, max(first - start, 0) : first + self.width - start] for start in range(0, first + self.width, width)
        ]
        return np.concatenate(laps, axis=1, out=out)

    def within(self, image: np.ndarray) -> np.ndarray:
        """As `cut`, but only to be read: unless it crosses the seam, it is the image's own memory."""
        if self.left + self.width > image.shape[1]:
            return self.cut(image)
        return image[self.top : self.top + self.height, self.left : self.left + self.width]

    def paste(self, image: np.ndarray, values: np.ndarray, where: np.ndarray | None = None) -> None:
        rows, fitting = image[self.top : self.top + self.height], min(self.width, image.shape[1] - self.left)
        for left, part in ((self.left, slice(fitting)), (0, slice(fitting, None))):
            target = rows[:, left : left + values[:, part].shape[1]]
            if where is None:
                target[:] = values[:, part]
            elif image.ndim == 2:
                np.copyto(target, values[:, part], where=where[:, part])
            elif where[:, part].any():  # NumPy is slow at spreading a mask over channels
                target[:] = cv2.copyTo(values[:, part], where[:, part].view(np.uint8), target.copy())


@dataclass(frozen=True, eq=False)
class Patch:
    """New `colours` for a region that was `before`. They fill the `hole`, and round it they are a change of light.

    `share`, in bytes, is how much of that change is wanted.
    """

    region: Region
    colours: np.ndarray
    before: np.ndarray
    hole: np.ndarray
    share: np.ndarray | None = None

    @property
    def changed(self) -> np.ndarray:
        differs = cv2.inRange(self.colours, self.before, self.before) == 0
        return self.hole | (differs if self.share is None else differs & (self.share > 0))


def grown(mask: np.ndarray, radius: int) -> np.ndarray:
    """A panorama's mask with a margin, across the seam too."""
    result, disc = np.zeros_like(mask), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    if mask.any():
        region = Region.around(mask, radius)
        wider = replace(region, left=region.left - radius, width=region.width + 2 * radius)
        region.paste(result, cv2.dilate(wider.cut(mask).view(np.uint8), disc)[:, radius:-radius] > 0)
    return result


def apply_patches(pixels: np.ndarray, patches: list[Patch]) -> None:
    """Changes of light add up, and all go first, so that none brings back what another patch removed."""
    for patch in patches:
        for top in range(0, patch.region.height, BAND):
            colours, before = patch.colours[top : top + BAND], patch.before[top : top + BAND]
            brighter, darker = cv2.subtract(colours, before), cv2.subtract(before, colours)
            if patch.share is not None:
                share = cv2.merge([patch.share[top : top + BAND].astype(pixels.dtype)] * 3)
                brighter, darker = (cv2.multiply(change, share, scale=1 / 255) for change in (brighter, darker))
            band = replace(patch.region, top=patch.region.top + top, height=len(colours))
            band.paste(pixels[..., :3], cv2.subtract(cv2.add(band.cut(pixels[..., :3]), brighter), darker))
    for patch in patches:
        patch.region.paste(pixels[..., :3], patch.colours, patch.hole)
