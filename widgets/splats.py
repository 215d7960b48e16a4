"""Points as a picture. NumPy draws them some fifty times faster than OpenGL does without a GPU."""

import cv2
import numpy as np

from roomwright.widgets import style

SHADES = 255
BY_HEIGHT = ((92, 97, 158), (250, 230, 199))
BY_DOUBT = ((86, 180, 233), (230, 115, 0))


def splat(points: np.ndarray, shades: np.ndarray, matrix: np.ndarray, size: tuple[int, int], ramp: tuple) -> np.ndarray:
    """RGB, with the nearest point in each pixel. `points` are (3, n), and `matrix` (4, 4) takes rows to the screen."""
    (width, height), matrix = size, matrix[:, [0, 1, 3]].T.astype(np.float32)
    x, y, depth = matrix[:, :3] @ points + matrix[:, 3:]
    shown = np.flatnonzero((x > 0) & (y > 0) & (x < (width - 1) * depth) & (y < (height - 1) * depth))
    x, y, depth = x[shown], y[shown], depth[shown]
    # Positive floats are ordered as their bits are, so the shade can ride in the last byte.
    nearest = np.full(height * width, np.inf, np.float32)
    keys = (depth.view(np.int32) & ~0xFF | shades[shown] + 1).view(np.float32)
    np.minimum.at(nearest, (y / depth).astype(np.int32) * width + (x / depth).astype(np.int32), keys)
    dots = cv2.erode(nearest.reshape(height, width), np.ones((2, 2), np.uint8))
    colours = np.vstack([tuple(bytes.fromhex(style.BACKGROUND[1:])), np.linspace(*ramp, SHADES)]).astype(np.uint8)
    return cv2.applyColorMap(dots.view(np.int32).astype(np.uint8), colours[:, None])
