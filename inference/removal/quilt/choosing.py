"""Choosing patches on the small copy, where every place can be tried."""

from collections.abc import Callable

import cv2
import numpy as np

from roomwright.inference.removal.quilt.cloth import CORE, PATCH, RIM, Choice, Cloth, squared_difference
from roomwright.inference.removal.quilt.correlation import Correlator
from roomwright.inference.removal.smooth import distance_from, resize

QUIET = 0.012
NOVELTY_COST = 1.0
VARIANT_WHIM = 4.0
GUIDE_WEIGHT, TINT_WEIGHT, UNUSABLE_COST, TRAVEL_COST, REUSE_COST = 6.0, 0.12, 30.0, 0.3, 0.25


def _squares(image: np.ndarray) -> np.ndarray:
    return np.einsum("...c,...c", image, image)


class Chooser:
    def __init__(self, cloth: Cloth, variant: int, device: str | None) -> None:
        def described(channel: Callable[[int], np.ndarray]) -> np.ndarray:
            """Colour, and the strength of the grain that is too fine for the small copy."""
            grey = channel(1)
            grain = 3 * cv2.blur(cloth.reduced(cv2.absdiff(grey, cv2.blur(grey, (5, 5)))), (3, 3))
            return np.dstack([cloth.reduced(channel(0)), cloth.reduced(grey), cloth.reduced(channel(2)), grain])

        self._canvas, self._source, self._hints = described(cloth.canvas), described(cloth.source), cloth.hints
        self.waiting = cv2.dilate((cloth.reduced(cloth.hole) > 0).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
        self._trust = (cloth.reduced(cloth.known) > 0.9).astype(np.float32)
        unusable, squares = 1 - cloth.reduced(cloth.usable), _squares(self._source)
        cleanest = unusable <= unusable.min() + 0.1
        self._usual_contrast = float(np.median(cv2.blur(squares, (CORE, CORE))[cleanest])) + 3 * QUIET**2
        self._guides, self._tints = (
            cv2.copyMakeBorder(resize(smooth, cloth.cells), RIM, RIM, RIM, RIM, cv2.BORDER_REPLICATE)
            for smooth in (cloth.guides, cloth.light)
        )
        self._tints = cv2.blur(self._tints, (CORE, CORE))
        layers = squares, self._source, _squares(self._guides), self._guides, unusable
        self._search = Correlator(np.dstack(layers), device)
        self._used = np.zeros(np.subtract(cloth.hints.shape, PATCH - 1), np.float32)
        if variant:  # some places count as used already
            whims = np.random.default_rng(variant).random((9, 9), np.float32)
            self._used += resize(VARIANT_WHIM * whims, self._used.shape)

    def choose(self) -> Choice:
        top, left = self._next_place()
        window = np.s_[top : top + PATCH, left : left + PATCH]
        core = np.zeros((PATCH, PATCH), bool)
        core[(PATCH - CORE) // 2 : (PATCH + CORE) // 2, (PATCH - CORE) // 2 : (PATCH + CORE) // 2] = True
        new = self.waiting[window] & core
        gaps = distance_from(new)
        context = np.maximum(self._trust[window], self._hints[window]) * np.exp(-gaps / 7)
        row, column = self._best_origin(top, left, gaps <= 2, context)
        self._used[max(row - 4, 0) : row + 5, max(column - 4, 0) : column + 5] += 1
        unseen = new & (self._trust[window] == 0)
        self._canvas[window][unseen] = self._source[row : row + PATCH, column : column + PATCH][unseen]
        self._trust[window][unseen] = 0.5
        self.waiting[window] &= ~core
        return Choice((top, left), (row, column), gaps)

    def _next_place(self) -> tuple[int, int]:
        """Where the most is already known, so that the fill grows in from the rim."""
        known = cv2.blur(self._trust, (PATCH, PATCH), borderType=cv2.BORDER_CONSTANT)
        gain = cv2.blur(self.waiting.astype(np.float32), (CORE, CORE), borderType=cv2.BORDER_CONSTANT)
        half = PATCH // 2
        priority = ((known + 0.01) * np.maximum(gain - 1e-4, 0))[half : 1 - half, half : 1 - half]
        top, left = np.unravel_index(priority.argmax(), priority.shape)
        return int(top), int(left)

    def _best_origin(self, top: int, left: int, needed: np.ndarray, context: np.ndarray) -> tuple[int, int]:
        window = np.s_[top : top + PATCH, left : left + PATCH]
        template = self._canvas[window]
        contrast = float((_squares(template) * context).sum() / max(context.sum(), 1e-6)) + 3 * QUIET**2
        heeded, wanted = context / max(context.sum(), 1e-6), needed / needed.sum()
        colours, offset = squared_difference(template, heeded / contrast)
        guides, guide_offset = squared_difference(self._guides[window], GUIDE_WEIGHT * wanted)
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
