"""Colours as logarithms, in which light and texture add up."""

import cv2
import numpy as np

BLACK_LEVEL = 0.06


def to_logarithms(pixels: np.ndarray) -> np.ndarray:
    return cv2.log(pixels * np.float32(1 / np.iinfo(pixels.dtype).max) + np.float32(BLACK_LEVEL))


def from_logarithms(colours: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return (np.clip(cv2.exp(colours) - np.float32(BLACK_LEVEL), 0, 1) * np.iinfo(dtype).max + 0.5).astype(dtype)
