"""The shadow that furniture leaves on the plane around it.

Its core has edges that no gain can hide, so it is filled like the hole. What is left is soft, and is brightened.
"""

import cv2
import numpy as np

from roomwright.inference.removal.logarithms import brightness, largest_channel
from roomwright.inference.removal.smooth import distance_from, low_pass, membrane, resize

# In metres.
SHADOW_REACH = 0.5
CELL = 0.015
BETWEEN_LEGS = 0.3
PENUMBRA = 0.04
SCRAP = 0.3
LEG = 0.08
# As logarithms of colour.
FAINTEST, DARKEST, DARKEST_BENEATH = 0.12, 0.8, 1.6
GENTLE_LIFT = 0.3
TINT_TOLERANCE = 0.14


class Shadows:
    """`step` is the size of a pixel in metres. `bare` pixels show the plane itself."""

    def __init__(self, hole: np.ndarray, bare: np.ndarray, step: float) -> None:
        self._size, self._shape = hole.shape, tuple(max(2, round(side * min(step / CELL, 1))) for side in hole.shape)
        self._step = step * hole.shape[1] / self._shape[1]
        self._hole, self._bare = self._small(hole) > 0.3, self._small(bare) > 0.7
        self._gaps = distance_from(self._hole) * self._step
        self._beneath = distance_from(self._gaps > BETWEEN_LEGS) * self._step > BETWEEN_LEGS
        self._clear = self._bare & (self._gaps > 0.7 * SHADOW_REACH)

    @property
    def can_be_told(self) -> bool:
        """Whether enough of the plane lies clear of the hole to compare with."""
        return bool(self._clear.sum() > 0.05 * self._bare.sum())

    def _small(self, image: np.ndarray) -> np.ndarray:
        return resize(image.astype(np.float32, copy=False), self._shape)

    def _darkness(self, colours: np.ndarray, shown: np.ndarray, blur: float) -> np.ndarray:
        """How much darker than further off, beyond what the surface varies by anyway. Another hue is no shadow."""
        # Closing takes out joints and grain, which are dark too.
        colours = cv2.morphologyEx(self._small(colours), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        reach = 0.25 / self._step
        lacking = low_pass(colours, self._clear, reach) - low_pass(colours, shown, blur / self._step)
        darkness = brightness(lacking)
        tint = largest_channel(lacking - darkness[..., None]) / (TINT_TOLERANCE + 0.35 * np.maximum(darkness, 0))
        variation = np.sqrt(np.maximum(brightness(low_pass(lacking**2, self._clear, reach)), 0))
        return np.maximum(darkness * np.exp(-((tint * ~self._beneath) ** 4)) - np.maximum(1.5 * variation - 0.06, 0), 0)

    def core(
        self, colours: np.ndarray, shown: np.ndarray, furniture: np.ndarray, lifted: np.ndarray, reach: float
    ) -> np.ndarray:
        """The dark pixels that join on to the hole, with a margin. `furniture` is the odds of it.

        The colours are `lifted` already, which evens a deep shadow's brightness but leaves its edge and its tint.
        """
        shown = self._small(shown) > 0.7
        darkness, beneath, furniture = self._darkness(colours, shown, CELL), self._beneath, self._small(furniture)
        # The network takes a sharp shadow for part of its furniture, so only what reaches further off is a neighbour.
        beyond = low_pass(cv2.merge([furniture] * 3), shown & (self._gaps > BETWEEN_LEGS), 2)[..., 0]
        furniture = np.minimum(furniture, 2 * beyond)
        darkness += np.maximum(self._small(lifted) - GENTLE_LIFT * ~beneath, 0)
        limit = np.where(beneath, DARKEST_BENEATH, DARKEST * (self._bare | (furniture < 0.6)))
        dark = shown & (darkness > FAINTEST) & (darkness < limit) & (self._gaps < reach)
        _, patches = cv2.connectedComponents((dark | (self._gaps < 2.5 * self._step)).astype(np.uint8))
        dark &= np.isin(patches, np.unique(patches[self._hole]))
        grown = (distance_from(dark) * self._step < PENUMBRA) & (dark | beneath | self._bare | ~shown)
        # A scrap of floor that is cut off in the shadow would tint the whole fill.
        _, scraps, sizes, _ = cv2.connectedComponentsWithStats((shown & ~grown).astype(np.uint8), connectivity=4)
        grown |= beneath & (~shown | (sizes[scraps, cv2.CC_STAT_AREA] * self._step**2 < SCRAP**2))
        others = shown & ~beneath & (furniture > 0.3) & (~self._bare & ~dark | (darkness > DARKEST))
        grown &= distance_from(others) * self._step > 0.75 * PENUMBRA
        return resize((grown & ~self._legs(colours, shown, grown, beyond)).astype(np.float32), self._size) > 0.5

    def _legs(self, colours: np.ndarray, shown: np.ndarray, shadow: np.ndarray, furniture: np.ndarray) -> np.ndarray:
        """What stands out sharply within a shadow and runs on to other furniture: its leg, or a cable."""
        colours = self._small(colours)
        floor = low_pass(colours, shown & (self._bare | shadow), LEG / self._step)
        apart = colours - floor
        tint = largest_channel(apart - brightness(apart)[..., None])
        odd = shown & (self._gaps > 2 * self._step) & ((np.abs(brightness(apart)) > 0.3) | (tint > TINT_TOLERANCE))
        _, pieces = cv2.connectedComponents(odd.view(np.uint8))
        ends = odd & (distance_from(~(shadow & shown)) < 2) & (self._gaps > LEG) & (furniture > 0.25)
        legs = odd & np.isin(pieces, np.unique(pieces[ends]))
        return distance_from(legs) < 2

    def lift(self, colours: np.ndarray, core: np.ndarray) -> np.ndarray:
        """What to add to the logarithms of the filled plane, as a smaller image."""
        surface = self._hole | self._bare | (self._small(core) > 0.5)
        darkness = self._darkness(colours, surface, 0.06)
        fade = np.clip(2 - 2 * self._gaps / SHADOW_REACH, 0, 1)
        inside = cv2.GaussianBlur(surface.astype(np.float32), (0, 0), max(0.02 / self._step, 0.7))
        lift = np.clip(np.minimum(darkness, DARKEST - darkness), 0, None) * fade * inside
        # The hole's edge gets what lies just outside it does, or it would show beside a curtain, which gets nothing.
        outside = self._gaps > 0.03
        at_rim = membrane(cv2.merge([lift.astype(np.float32)] * 3), outside)[..., 0]
        depth = np.minimum(distance_from(outside) * self._step / BETWEEN_LEGS, 1)
        return (at_rim + depth * (lift - at_rim)).astype(np.float32)
