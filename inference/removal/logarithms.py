"""Colours as logarithms, in which light and texture add up."""

from functools import cache

import cv2
import numpy as np

BLACK_LEVEL = 0.06


@cache
def _table(dtype: type) -> np.ndarray:
    return np.log(np.linspace(0, 1, np.iinfo(dtype).max + 1) + BLACK_LEVEL).astype(np.float32)


def to_logarithms(pixels: np.ndarray) -> np.ndarray:
    return cv2.LUT(pixels, _table(np.uint8)) if pixels.dtype == np.uint8 else _table(np.uint16)[pixels]


def from_logarithms(colours: np.ndarray, dtype: np.dtype) -> np.ndarray:
    light, full = cv2.exp(colours), np.iinfo(dtype).max
    return cv2.addWeighted(light, full, light, 0, -full * BLACK_LEVEL, dtype=cv2.CV_8U if full == 255 else cv2.CV_16U)


# NumPy reduces a last axis of three about ten times more slowly than these do.
def brightness(colours: np.ndarray) -> np.ndarray:
    """The mean of the three channels."""
    return cv2.transform(colours, np.full((1, 3), 1 / 3))


def largest_channel(differences: np.ndarray) -> np.ndarray:
    """In size, whatever its sign."""
    red, green, blue = cv2.split(np.abs(differences))
    return cv2.max(cv2.max(red, green), blue)
