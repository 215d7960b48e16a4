"""Giving a fill as much fine grain as the surface round it has."""

import cv2
import numpy as np

from roomwright.inference.removal.logarithms import brightness
from roomwright.inference.removal.smooth import box_round, low_pass, resize

FINE = 5  # pixels
GAINS = (0.6, 1.7)
CELLS = 128


def match_grain(filled: np.ndarray, colours: np.ndarray, hole: np.ndarray, bare: np.ndarray, patch: float) -> None:
    """Patches overlap, and come from nearer or further off, so they are seldom as sharp as their surroundings."""
    box = box_round(hole, int(patch / 3))
    shape = tuple(max(round(side * min(CELLS / max(hole[box].shape), 0.5)), 2) for side in hole[box].shape)
    made, seen = (
        grey - cv2.GaussianBlur(grey, (9, 9), 1.7) for grey in (brightness(filled[box]), brightness(colours[box]))
    )
    strengths = []
    for grain, area in ((made, hole[box]), (seen, bare[box])):
        inner = cv2.erode(area.view(np.uint8), np.ones((FINE, FINE), np.uint8))
        if not (cells := resize(inner.astype(np.float32), shape) > 0.95).any():
            return
        # As logarithms, so that a socket or a joint counts for little.
        strength = np.log(resize(np.abs(grain), shape) + 5e-4)
        strengths.append(low_pass(cv2.merge([strength] * 3), cells, 0.2 * patch * shape[0] / len(area))[..., 0])
    gain = np.clip(np.exp(strengths[1] - strengths[0]), *GAINS)
    limit = 4 * float(np.exp(strengths[1].mean()))
    filled[box] += cv2.merge([np.clip(made, -limit, limit) * resize(gain - 1, made.shape)] * 3)
