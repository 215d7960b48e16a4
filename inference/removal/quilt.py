"""Filling a hole in a flat texture with overlapping patches of the same texture.

Each patch is chosen on a small copy of the image, where every place can be tried, and is then aligned and copied at
full size. Patches are large, which keeps tiles and boards in line.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from roomwright.inference.progress import Progress
from roomwright.inference.removal.correlation import Correlator
from roomwright.inference.removal.smooth import distance_from, resize, within

PATCH = 36
CORE = 18
QUIET = 0.012
NOVELTY_COST = 1.5
VARIANT_WHIM = 4.0
GUIDE_WEIGHT, TINT_WEIGHT, UNUSABLE_COST, TRAVEL_COST, REUSE_COST = 6.0, 0.12, 30.0, 0.12, 0.25


@dataclass(frozen=True, eq=False)
class Cloth:
    """`detail` and `light` are logarithms of colour, which add up to the picture. `light` and `guides` may be smaller.

    `known` pixels are to be continued, and `usable` ones may be copied. A patch and its place should agree in `guides`.
    """

    detail: np.ndarray
    light: np.ndarray
    hole: np.ndarray
    known: np.ndarray
    usable: np.ndarray
    guides: np.ndarray


def quilt(cloth: Cloth, scale: int, variant: int, device: str | None, progress: Progress) -> np.ndarray:
    """The detail, continued through the hole and a little beyond. A patch is PATCH * `scale` pixels wide."""
    quilter = _Quilter(cloth, scale, variant, device)
    total = quilter.waiting.sum()
    while quilter.waiting.any():
        progress(1 - quilter.waiting.sum() / total, "Filling")
        quilter.place_patch()
    return quilter.result()


def _squared_difference(template: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """A kernel for an image's squares and then its channels, and a constant: the weighted squared difference."""
    weighted = template * weights[..., None]
    return np.dstack([weights, -2 * weighted]).astype(np.float32), float((weighted * template).sum())


def _squares(image: np.ndarray) -> np.ndarray:
    return np.einsum("...c,...c", image, image)


class _Quilter:
    def __init__(self, cloth: Cloth, scale: int, variant: int, device: str | None) -> None:
        self._scale, self._size = scale, cloth.hole.shape
        pad = (PATCH // 2 + 1) * scale
        spare = [(pad, pad + -side % scale) for side in self._size]

        def padded(image: np.ndarray) -> np.ndarray:
            return cv2.copyMakeBorder(image.astype(np.float32, copy=False), *spare[0], *spare[1], cv2.BORDER_CONSTANT)

        def reduced(smooth: np.ndarray) -> np.ndarray:
            shape = tuple(-(-side // scale) for side in self._size)
            return cv2.copyMakeBorder(resize(smooth, shape), *[pad // scale] * 4, cv2.BORDER_REPLICATE)

        hole, known = padded(cloth.hole), padded(cloth.known)
        small = hole.shape[0] // scale, hole.shape[1] // scale
        self._source = padded(within(cloth.detail, cloth.usable))
        self._canvas, self._settled = padded(within(cloth.detail, cloth.known)), known
        self._placed = np.zeros(hole.shape, bool)
        self._fill = np.zeros_like(self._canvas)

        self.waiting = cv2.dilate((resize(hole, small) > 0).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
        self._trust = (resize(known, small) > 0.9).astype(np.float32)
        self._unusable = 1 - resize(padded(cloth.usable), small)
        self._small_source = self._described(self._source, small)
        self._small_canvas = self._described(self._canvas, small)
        self._source_squares = _squares(self._small_source)
        cleanest = self._unusable <= self._unusable.min() + 0.1
        self._usual_contrast = float(np.median(cv2.blur(self._source_squares, (CORE, CORE))[cleanest])) + 3 * QUIET**2
        self._guides, self._tints = reduced(cloth.guides), cv2.blur(reduced(cloth.light), (CORE, CORE))
        layers = self._source_squares, self._small_source, _squares(self._guides), self._guides, self._unusable
        self._search = Correlator(np.dstack(layers), device)
        self._used = np.zeros((small[0] - PATCH + 1, small[1] - PATCH + 1), np.float32)
        if variant:  # some places count as used already
            self._used += resize(
                VARIANT_WHIM * np.random.default_rng(variant).random((9, 9), np.float32), self._used.shape
            )

    @staticmethod
    def _described(detail: np.ndarray, small: tuple[int, int]) -> np.ndarray:
        """Colour, and the strength of the grain that is too fine for the small copy."""
        colour, grey = resize(detail, small), detail[..., 1]
        grain = resize(np.abs(grey - cv2.blur(grey, (5, 5))), small)
        return np.dstack([colour, 3 * cv2.blur(grain, (3, 3))])

    def place_patch(self) -> None:
        top, left = self._next_place()
        window = np.s_[top : top + PATCH, left : left + PATCH]
        core = np.zeros((PATCH, PATCH), bool)
        core[(PATCH - CORE) // 2 : (PATCH + CORE) // 2, (PATCH - CORE) // 2 : (PATCH + CORE) // 2] = True
        new = self.waiting[window] & core
        gaps = distance_from(new)
        context = self._trust[window] * np.exp(-gaps / 7)
        row, column = self._choose(top, left, gaps <= 2, context)
        self._used[max(row - 4, 0) : row + 5, max(column - 4, 0) : column + 5] += 1
        unseen = new & (self._trust[window] == 0)
        self._small_canvas[window][unseen] = self._small_source[row : row + PATCH, column : column + PATCH][unseen]
        self._trust[window][unseen] = 0.5
        self.waiting[window] &= ~core
        self._copy((top, left), (row, column), gaps)

    def _next_place(self) -> tuple[int, int]:
        """Where the most is already known, so that the fill grows in from the rim."""
        known = cv2.blur(self._trust, (PATCH, PATCH), borderType=cv2.BORDER_CONSTANT)
        gain = cv2.blur(self.waiting.astype(np.float32), (CORE, CORE), borderType=cv2.BORDER_CONSTANT)
        half = PATCH // 2
        priority = ((known + 0.01) * np.maximum(gain - 1e-4, 0))[half : 1 - half, half : 1 - half]
        top, left = np.unravel_index(priority.argmax(), priority.shape)
        return int(top), int(left)

    def _choose(self, top: int, left: int, needed: np.ndarray, context: np.ndarray) -> tuple[int, int]:
        window = np.s_[top : top + PATCH, left : left + PATCH]
        template = self._small_canvas[window]
        contrast = float((_squares(template) * context).sum() / max(context.sum(), 1e-6)) + 3 * QUIET**2
        heeded, wanted = context / max(context.sum(), 1e-6), needed / needed.sum()
        colours, offset = _squared_difference(template, heeded / contrast)
        guides, guide_offset = _squared_difference(self._guides[window], GUIDE_WEIGHT * wanted)
        costs = (
            self._search(np.dstack([colours, guides, UNUSABLE_COST * wanted + 0.6 * heeded])) + offset + guide_offset
        )
        # A socket or a stain matches the rim as well as bare surface does, if it lies where nothing is known.
        brought = np.maximum(self._search(wanted[..., None]), 0)
        photographed = min(2 * float(heeded[self._trust[window] == 1].sum()), 1)
        expected = contrast**photographed * min(contrast, self._usual_contrast) ** (1 - photographed)
        costs += NOVELTY_COST * np.maximum(np.sqrt(brought / expected) - 1, 0)
        half = PATCH // 2
        tints = self._tints[half : 1 - half, half : 1 - half] - self._tints[top + half, left + half]
        costs += TINT_WEIGHT * np.sqrt(_squares(tints)) / 0.2 + REUSE_COST * self._used
        rows, columns = np.ogrid[-top : costs.shape[0] - top, -left : costs.shape[1] - left]
        costs += TRAVEL_COST * np.sqrt(np.hypot(rows, columns) / PATCH)
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        return int(row), int(column)

    def _copy(self, place: tuple[int, int], origin: tuple[int, int], gaps: np.ndarray) -> None:
        scale, size = self._scale, PATCH * self._scale
        window = np.s_[place[0] * scale : place[0] * scale + size, place[1] * scale : place[1] * scale + size]
        gaps = resize(gaps, (size, size))
        row, column = (max(index - 1, 0) * scale for index in origin)
        around = self._source[row : (origin[0] + 1) * scale + size, column : (origin[1] + 1) * scale + size]
        grey, context = around[..., 1], self._settled[window] * np.exp(-gaps / 5)
        kernel, offset = _squared_difference(self._canvas[window][..., 1:2], context / max(context.sum(), 1e-6))
        errors = cv2.matchTemplate(cv2.merge([grey * grey, grey]), kernel, cv2.TM_CCORR) + offset
        rows, columns = np.indices(errors.shape)
        drift = np.hypot(rows + row - origin[0] * scale, columns + column - origin[1] * scale) / scale
        down, across = np.unravel_index((errors * (1 + 0.03 * drift) + 1e-7 * drift).argmin(), errors.shape)
        patch = around[down : down + size, across : across + size]
        share = np.where(self._placed[window], np.clip(1.25 - gaps / 2, 0, 1), gaps < 2.5).astype(np.float32)
        self._fill[window] = cv2.blendLinear(patch, self._fill[window], share, 1 - share)
        self._placed[window] |= gaps < 2.5
        fresh = (gaps < 0.5) & (self._settled[window] == 0)
        self._canvas[window][fresh], self._settled[window][fresh] = patch[fresh], 0.5

    def result(self) -> np.ndarray:
        pad = (PATCH // 2 + 1) * self._scale
        return self._fill[pad : pad + self._size[0], pad : pad + self._size[1]]
