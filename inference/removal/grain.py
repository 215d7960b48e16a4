"""Giving a fill as much fine grain as the surface round it has."""

import cv2
import numpy as np

from roomwright.inference.removal.logarithms import brightness
from roomwright.inference.removal.smooth import box_round, low_pass, resize

FINE = 5  # pixels
GAINS = (0.6, 1.7)
CELLS = 128
NOISE_RING, NOISE_ROWS, NOISE_SAMPLES = 24, 199, 20_000
MAX_NOISE = 2.5  # in levels of 255; what is rougher is texture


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


def restore_noise(pixels: np.ndarray, hole: np.ndarray, seed: int) -> None:
    """Resampling smooths away the camera's noise, so what the hole has less of than its surroundings is put back."""
    box = box_round(hole, NOISE_RING)
    pixels, hole, level = pixels[box], hole[box], np.iinfo(pixels.dtype).max / 255
    rng = np.random.default_rng(seed)
    rows, columns = (rng.integers(0, side, NOISE_SAMPLES) for side in hole.shape)
    cross = np.array([(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)])
    spots = tuple(
        np.clip(own + steps[:, None], 0, side - 1)
        for own, steps, side in zip((rows, columns), cross.T, hole.shape, strict=True)
    )
    grey, inside = pixels[spots].mean(axis=2) / level, hole[spots].sum(axis=0)
    roughness = np.abs(grey[0] - grey[1:].mean(axis=0))
    if min(np.count_nonzero(inside == count) for count in (0, 5)) < 100:
        return
    # Most of what is rough is no edge. Of white noise, this much is 0.43 of its deviation.
    seen, made = (
        np.sort(own)[: len(own) * 6 // 10].mean() / 0.43 for own in (roughness[inside == 0], roughness[inside == 5])
    )
    deviation = np.sqrt(max(min(seen, MAX_NOISE) ** 2 - made**2, 0)) * level
    noise = np.rint(rng.normal(0, deviation, (NOISE_ROWS, hole.shape[1], 1))).astype(np.int16).repeat(3, axis=2)
    for top in range(0, len(hole), NOISE_ROWS) if noise.any() else ():
        band, own = pixels[top : top + NOISE_ROWS], hole[top : top + NOISE_ROWS]
        noisy = cv2.add(band, noise[: len(band)], dtype=cv2.CV_8U if level == 1 else cv2.CV_16U)
        band[:] = cv2.copyTo(noisy, own.astype(np.uint8), band.copy())
