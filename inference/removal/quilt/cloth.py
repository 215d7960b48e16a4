"""What a quilt is made from, at full size and as a small copy with a rim round it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from roomwright.inference.removal.smooth import resize, within

PATCH, CORE = 36, 18  # in pixels of the small copy
RIM = PATCH // 2 + 1
HINT_WEIGHT = 0.7


@dataclass(frozen=True, eq=False)
class Cloth:
    """`detail` and `light` are logarithms of colour, which add up to the picture. `light` and `guides` may be smaller.

    `known` pixels are to be continued, and `usable` ones may be copied. A patch and its place should agree in `guides`.
    `box` lies round the hole. Over it, `expected` has the detail that is thought to be there, and the belief in that.
    A pixel of the small copy is `scale` wide.
    """

    detail: np.ndarray
    light: np.ndarray
    hole: np.ndarray
    known: np.ndarray
    usable: np.ndarray
    guides: np.ndarray
    box: tuple[slice, slice]
    expected: np.ndarray | None
    scale: int

    @property
    def cells(self) -> tuple[int, ...]:
        """The shape of the small copy, without its rim."""
        return tuple(-(-side // self.scale) for side in self.hole.shape)

    def reduced(self, image: np.ndarray) -> np.ndarray:
        below, beside = (-side % self.scale for side in self.hole.shape)
        whole = cv2.copyMakeBorder(image.astype(np.float32, copy=False), 0, below, 0, beside, cv2.BORDER_CONSTANT)
        return cv2.copyMakeBorder(resize(whole, self.cells), RIM, RIM, RIM, RIM, cv2.BORDER_CONSTANT)

    def canvas(self, channel: int) -> np.ndarray:
        """The detail that is known, and in the hole that which is expected."""
        canvas = within(cv2.extractChannel(self.detail, channel), self.known)
        if self.expected is not None:
            canvas[self.box] += self.expected[..., channel] * self.hole[self.box]
        return canvas

    def source(self, channel: int) -> np.ndarray:
        return within(cv2.extractChannel(self.detail, channel), self.usable)

    @cached_property
    def hints(self) -> np.ndarray:
        """On the small copy: how much what is expected counts."""
        beliefs = np.zeros(self.hole.shape, np.float32)
        if self.expected is not None:
            beliefs[self.box] = self.expected[..., 3] * self.hole[self.box]
        return HINT_WEIGHT * np.minimum(self.reduced(beliefs), 1)


class Choice(NamedTuple):
    """Corners on the small copy, and how far each of the patch's pixels is from those that it is to fill."""

    place: tuple[int, int]
    origin: tuple[int, int]
    gaps: np.ndarray


def squared_difference(template: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """A kernel for an image's squares and then its channels, and a constant: the weighted squared difference."""
    weighted = template * weights[..., None]
    return np.dstack([weights, -2 * weighted]).astype(np.float32), float((weighted * template).sum())
