"""Aligning the chosen patches at full size, and blending them into the fill."""

import cv2
import numpy as np

from roomwright.inference.removal.quilt.cloth import PATCH, RIM, Choice, Cloth, squared_difference
from roomwright.inference.removal.smooth import box_round, resize, within

ALIGNED_AT = 8  # pixels to one of the small copy; beyond that, patches are aligned on a reduced one


class Copier:
    def __init__(self, cloth: Cloth) -> None:
        self._cloth = cloth
        # The canvas serves only to align patches, for which one channel does.
        self._canvas, self._settled = cloth.canvas(1), 2 * cloth.known.view(np.uint8)
        self.fill = np.zeros_like(cloth.detail[cloth.box])
        self._placed = np.zeros(self.fill.shape[:2], bool)

    def copy(self, choice: Choice) -> None:
        box, scale, needed = self._cloth.box, self._cloth.scale, box_round(choice.gaps < 4, 0)
        gaps = resize(choice.gaps[needed], tuple(scale * side for side in choice.gaps[needed].shape))
        inset = scale * np.array([side.start for side in needed])
        corner = scale * (np.array(choice.place) - RIM) + inset - [side.start for side in box]
        own, shown = _overlap(self._placed.shape, corner, gaps.shape)
        patch, gaps = self._source(self._aligned(choice) + inset, gaps.shape)[shown], gaps[shown]
        share = np.where(self._placed[own], np.clip(1.25 - gaps / 2, 0, 1), gaps < 2.5)
        self.fill[own] = cv2.blendLinear(patch, self.fill[own], share, 1 - share)
        self._placed[own] |= gaps < 2.5
        fresh = (gaps < 0.5) & (self._settled[box][own] == 0)
        np.copyto(self._canvas[box][own], patch[..., 1], where=fresh)
        self._settled[box][own] |= fresh

    def _source(self, corner: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        return within(*(_cut(image, corner, shape) for image in (self._cloth.detail, self._cloth.usable)))

    def _aligned(self, choice: Choice) -> np.ndarray:
        """The corner of the patch at full size, within a pixel of the small copy's."""
        scale, step = self._cloth.scale, -(-self._cloth.scale // ALIGNED_AT)
        place, first = scale * (np.array(choice.place) - RIM), scale * (np.array(choice.origin) - RIM - 1)

        def reduced(image: np.ndarray) -> np.ndarray:
            side = len(image) // step
            return resize(image[: side * step, : side * step], (side, side))

        grey = reduced(cv2.extractChannel(self._source(first, ((PATCH + 2) * scale,) * 2), 1))
        canvas, settled = (reduced(_cut(own, place, (PATCH * scale,) * 2)) for own in (self._canvas, self._settled))
        settled = settled + 2 * resize(_cut(self._cloth.hints, np.array(choice.place), (PATCH, PATCH)), settled.shape)
        context = settled * np.exp(-resize(choice.gaps, settled.shape) / 5)
        kernel, offset = squared_difference(canvas[..., None], context / max(context.sum(), 1e-6))
        errors = cv2.matchTemplate(cv2.merge([grey * grey, grey]), kernel, cv2.TM_CCORR) + offset
        errors = cv2.resize(errors, None, fx=step, fy=step, interpolation=cv2.INTER_CUBIC)[step // 2 :, step // 2 :]
        errors = errors[: 2 * scale + 1, : 2 * scale + 1]
        drift = np.hypot(*(np.indices(errors.shape) / scale - 1))
        return first + np.unravel_index((errors * (1 + 0.03 * drift) + 1e-7 * drift).argmin(), errors.shape)


def _overlap(
    whole: tuple[int, ...], corner: np.ndarray, shape: tuple[int, ...]
) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """What a window shares with an image, as slices of the image and of the window."""
    low, high = np.clip(corner, 0, whole[:2]), np.clip(corner + shape, 0, whole[:2])
    return tuple(map(slice, low, high, strict=True)), tuple(map(slice, low - corner, high - corner, strict=True))


def _cut(image: np.ndarray, corner: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Zero beyond the image."""
    window, (inside, shown) = np.zeros((*shape, *image.shape[2:]), image.dtype), _overlap(image.shape, corner, shape)
    window[shown] = image[inside]
    return window
