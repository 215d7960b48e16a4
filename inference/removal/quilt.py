"""Filling a hole in a flat texture with overlapping patches of the same texture.

Each patch is chosen on a small copy of the image, where every place can be tried, and is then aligned and copied at
full size. Patches are large, which keeps tiles and boards in line.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from roomwright.inference.progress import Progress
from roomwright.inference.removal.correlation import Correlator
from roomwright.inference.removal.smooth import distance_from, resize, within

PATCH = 36
CORE = 18
ALIGNED_AT = 8  # pixels to one of the small copy; beyond that, patches are aligned on a reduced one
HINT_WEIGHT = 0.7
QUIET = 0.012
NOVELTY_COST = 1.0
VARIANT_WHIM = 4.0
GUIDE_WEIGHT, TINT_WEIGHT, UNUSABLE_COST, TRAVEL_COST, REUSE_COST = 6.0, 0.12, 30.0, 0.3, 0.25


@dataclass(frozen=True, eq=False)
class Cloth:
    """`detail` and `light` are logarithms of colour, which add up to the picture. `light` and `guides` may be smaller.

    `known` pixels are to be continued, and `usable` ones may be copied. A patch and its place should agree in `guides`.
    `box` lies round the hole. Over it, `expected` has the detail that is thought to be there, and the belief in that.
    """

    detail: np.ndarray
    light: np.ndarray
    hole: np.ndarray
    known: np.ndarray
    usable: np.ndarray
    guides: np.ndarray
    box: tuple[slice, slice]
    expected: np.ndarray | None


def quilt(cloth: Cloth, scale: int, variant: int, device: str | None, progress: Progress) -> np.ndarray:
    """Over the box: the detail, continued through the hole and a little beyond. A patch is PATCH * `scale` wide."""
    quilter = _Quilter(cloth, scale, variant, device)
    total = quilter.waiting.sum()
    # No choice depends on the copying, so that goes on beside it.
    with ThreadPoolExecutor(1) as copier:
        copied = copier.submit(int)
        while quilter.waiting.any():
            progress(1 - quilter.waiting.sum() / total, "Filling")
            choice = quilter.choose_patch()
            copied.result()
            copied = copier.submit(quilter.copy_patch, *choice)
        copied.result()
    return quilter.result()[cloth.box].copy()


def _squared_difference(template: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """A kernel for an image's squares and then its channels, and a constant: the weighted squared difference."""
    weighted = template * weights[..., None]
    return np.dstack([weights, -2 * weighted]).astype(np.float32), float((weighted * template).sum())


def _squares(image: np.ndarray) -> np.ndarray:
    return np.einsum("...c,...c", image, image)


class _Quilter:
    def __init__(self, cloth: Cloth, scale: int, variant: int, device: str | None) -> None:
        self._scale, self._size = scale, cloth.hole.shape
        rim, cells = PATCH // 2 + 1, tuple(-(-side // scale) for side in self._size)
        small = cells[0] + 2 * rim, cells[1] + 2 * rim

        def padded(image: np.ndarray) -> np.ndarray:
            whole = np.zeros((small[0] * scale, small[1] * scale, *image.shape[2:]), image.dtype)
            whole[rim * scale :, rim * scale :][: self._size[0], : self._size[1]] = image
            return whole

        def reduced(whole: np.ndarray) -> np.ndarray:
            """Of a padded image."""
            inner = whole[rim * scale : -rim * scale, rim * scale : -rim * scale].astype(np.float32, copy=False)
            return cv2.copyMakeBorder(resize(inner, cells), rim, rim, rim, rim, cv2.BORDER_CONSTANT)

        def described(detail: np.ndarray) -> np.ndarray:
            """Colour, and the strength of the grain that is too fine for the small copy."""
            grey = cv2.extractChannel(detail, 1)
            return np.dstack(
                [reduced(detail), 3 * cv2.blur(reduced(cv2.absdiff(grey, cv2.blur(grey, (5, 5)))), (3, 3))]
            )

        # The canvas serves only to align patches, for which one channel does.
        canvas, self._hints = within(cloth.detail, cloth.known), np.zeros(small, np.float32)
        if cloth.expected is not None:
            hinted, beliefs = within(cloth.expected, cloth.hole[cloth.box]), np.zeros(self._size, np.float32)
            canvas[cloth.box] += hinted[..., :3]
            beliefs[cloth.box] = hinted[..., 3]
            self._hints = HINT_WEIGHT * np.minimum(reduced(padded(beliefs)), 1)
            del hinted, beliefs
        canvas = padded(canvas)
        self._small_canvas, self._canvas = described(canvas), cv2.extractChannel(canvas, 1)
        del canvas
        self._source = padded(within(cloth.detail, cloth.usable))
        self._small_source, self._settled = described(self._source), padded(2 * cloth.known.view(np.uint8))
        self._placed, self._fill = np.zeros(self._canvas.shape, bool), np.zeros(self._source.shape, np.float32)

        self.waiting = cv2.dilate((reduced(padded(cloth.hole)) > 0).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
        self._trust = (reduced(self._settled) > 1.8).astype(np.float32)
        self._unusable = 1 - reduced(padded(cloth.usable))
        self._source_squares = _squares(self._small_source)
        cleanest = self._unusable <= self._unusable.min() + 0.1
        self._usual_contrast = float(np.median(cv2.blur(self._source_squares, (CORE, CORE))[cleanest])) + 3 * QUIET**2
        self._guides, self._tints = (
            cv2.copyMakeBorder(resize(smooth, cells), rim, rim, rim, rim, cv2.BORDER_REPLICATE)
            for smooth in (cloth.guides, cloth.light)
        )
        self._tints = cv2.blur(self._tints, (CORE, CORE))
        layers = self._source_squares, self._small_source, _squares(self._guides), self._guides, self._unusable
        self._search = Correlator(np.dstack(layers), device)
        self._used = np.zeros((small[0] - PATCH + 1, small[1] - PATCH + 1), np.float32)
        if variant:  # some places count as used already
            self._used += resize(
                VARIANT_WHIM * np.random.default_rng(variant).random((9, 9), np.float32), self._used.shape
            )

    def choose_patch(self) -> tuple[tuple[int, int], tuple[int, int], np.ndarray]:
        """Where it goes, where it comes from, and how far each of its pixels is from those that it fills."""
        top, left = self._next_place()
        window = np.s_[top : top + PATCH, left : left + PATCH]
        core = np.zeros((PATCH, PATCH), bool)
        core[(PATCH - CORE) // 2 : (PATCH + CORE) // 2, (PATCH - CORE) // 2 : (PATCH + CORE) // 2] = True
        new = self.waiting[window] & core
        gaps = distance_from(new)
        context = np.maximum(self._trust[window], self._hints[window]) * np.exp(-gaps / 7)
        row, column = self._choose(top, left, gaps <= 2, context)
        self._used[max(row - 4, 0) : row + 5, max(column - 4, 0) : column + 5] += 1
        unseen = new & (self._trust[window] == 0)
        self._small_canvas[window][unseen] = self._small_source[row : row + PATCH, column : column + PATCH][unseen]
        self._trust[window][unseen] = 0.5
        self.waiting[window] &= ~core
        return (top, left), (row, column), gaps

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

    def _aligned(self, window: tuple[slice, slice], origin: tuple[int, int], gaps: np.ndarray) -> tuple[int, int]:
        """The corner of the patch at full size, within a pixel of the small copy's."""
        scale, step = self._scale, -(-self._scale // ALIGNED_AT)
        side, (row, column) = PATCH * scale, (max(index - 1, 0) * scale for index in origin)
        around = self._source[row : (origin[0] + 1) * scale + side, column : (origin[1] + 1) * scale + side, 1]
        grey, canvas, settled = (
            resize(
                image[: len(image) // step * step, : image.shape[1] // step * step],
                np.floor_divide(image.shape, step).tolist(),
            )
            for image in (around, self._canvas[window], self._settled[window])
        )
        settled = settled + 2 * resize(
            self._hints[tuple(slice(s.start // scale, s.stop // scale) for s in window)], settled.shape
        )
        context = settled * np.exp(-resize(gaps, settled.shape) / 5)
        kernel, offset = _squared_difference(canvas[..., None], context / max(context.sum(), 1e-6))
        errors = cv2.matchTemplate(cv2.merge([grey * grey, grey]), kernel, cv2.TM_CCORR) + offset
        errors = cv2.resize(errors, None, fx=step, fy=step, interpolation=cv2.INTER_CUBIC)[step // 2 :, step // 2 :]
        errors = errors[: len(around) - side + 1, : around.shape[1] - side + 1]
        rows, columns = np.indices(errors.shape)
        drift = np.hypot(rows + row - origin[0] * scale, columns + column - origin[1] * scale) / scale
        down, across = np.unravel_index((errors * (1 + 0.03 * drift) + 1e-7 * drift).argmin(), errors.shape)
        return row + int(down), column + int(across)

    def copy_patch(self, place: tuple[int, int], origin: tuple[int, int], gaps: np.ndarray) -> None:
        scale, (left, top, wide, high) = self._scale, cv2.boundingRect((gaps < 4).view(np.uint8))

        def window(row: int, column: int, rows: int = PATCH, columns: int = PATCH) -> tuple[slice, slice]:
            return np.s_[row : row + rows * scale, column : column + columns * scale]

        row, column = self._aligned(window(place[0] * scale, place[1] * scale), origin, gaps)
        patch = self._source[window(row + top * scale, column + left * scale, high, wide)]
        own = window((place[0] + top) * scale, (place[1] + left) * scale, high, wide)
        gaps = resize(gaps[top : top + high, left : left + wide], patch.shape[:2])
        share = np.where(self._placed[own], np.clip(1.25 - gaps / 2, 0, 1), gaps < 2.5)
        self._fill[own] = cv2.blendLinear(patch, self._fill[own], share, 1 - share)
        self._placed[own] |= gaps < 2.5
        fresh = (gaps < 0.5) & (self._settled[own] == 0)
        np.copyto(self._canvas[own], patch[..., 1], where=fresh)
        self._settled[own] |= fresh

    def result(self) -> np.ndarray:
        pad = (PATCH // 2 + 1) * self._scale
        return self._fill[pad : pad + self._size[0], pad : pad + self._size[1]]
