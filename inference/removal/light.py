"""The broad colour of a fill: bands of paint, the light across the hole, and the seam at its rim."""

import cv2
import numpy as np

from roomwright.inference.removal.logarithms import brightness, largest_channel
from roomwright.inference.removal.smooth import box_round, low_pass, membrane, resize, spline, within

PATTERN_FOUND, PATTERN_LOST = 0.4, 0.8  # shares of the detail at the rim that the patches miss
MOST_DOUBT = 0.95
# By how much of the rim is bare. Where all of it is, the rim knows better than the network.
FORECAST_SHARES = (0.0, 0.1, 0.65, 0.9), (1.0, 0.5, 0.4, 0.0)
LEAST_RIM, FORECAST_LIMIT = 0.1, 0.4
FORECAST_NOISE = 0.04  # a smaller difference from the spline is more often the network's error
CELL, BLUR, MAX_CELLS = 0.05, 1.2, 2500  # a cell is a share of a patch, and the blur is in cells
SEAM_LIMIT = 0.1
BAND_COLUMNS, BAND_STEP, BAND_AGREEMENT, BAND_WIDTH = 96, 0.15, 0.75, 0.25


def paint_bands(colours: np.ndarray, bare: np.ndarray) -> np.ndarray | None:
    """(rows, 1, 3): the steps of colour that run level right across a wall. Without them it is all one surface."""
    picked = np.s_[:, :: max(bare.shape[1] // BAND_COLUMNS, 1)]
    colours, bare, reach = colours[picked], bare[picked], max(len(bare) // 120, 2)
    across = np.roll(colours, -2 * reach, axis=0) - np.roll(colours, 2 * reach, axis=0)
    seen = cv2.erode(bare.astype(np.uint8), np.ones((4 * reach + 1, 1)), borderValue=(0,)) > 0
    counts = seen.sum(axis=1, keepdims=True)
    usual = within(across, seen).sum(axis=1, keepdims=True) / np.maximum(counts, 1)[..., None].astype(np.float32)
    size = largest_channel(usual)
    agreeing = (seen & (largest_channel(across - usual) < 0.5 * size)).sum(axis=1, keepdims=True)
    is_step = (size > BAND_STEP) & (agreeing > BAND_AGREEMENT * counts) & (counts > BAND_WIDTH * bare.shape[1])
    if not is_step.any():
        return None
    is_step = cv2.dilate(is_step.view(np.uint8), np.ones((2 * reach + 1, 1))) > 0
    steps = within(np.diff(colours, axis=0, prepend=colours[:1]), seen & is_step).sum(axis=1, keepdims=True)
    return np.cumsum(steps / np.maximum(counts, 1)[..., None], axis=0, dtype=np.float32)


def doubt_in(missed: np.ndarray, detail: np.ndarray) -> float:
    """How far patches are overruled: hardly at all where they continue a pattern as it meets the rim."""
    unexplained = np.abs(missed).sum() / (np.abs(detail).sum() + 1e-6)
    return MOST_DOUBT * float(np.clip((unexplained - PATTERN_FOUND) / (PATTERN_LOST - PATTERN_FOUND), 0, 1))


def even_out(
    filled: np.ndarray, colours: np.ndarray, forecast: np.ndarray | None, hole: np.ndarray, known: np.ndarray,
    doubt: float, patch: float,
) -> None:  # fmt: skip
    """Patches bring blotches of their own. The rim and the `forecast`, a smaller copy of the sheet, know better."""
    if not doubt:
        return
    cell = max(CELL * patch, np.sqrt(hole[box_round(hole, 0)].size / MAX_CELLS), 1)
    box = box_round(hole, int(5 * cell))
    shape = tuple(max(round(side / cell), 3) for side in hole[box].shape)
    weights, inside = (resize(mask[box].astype(np.float32), shape) for mask in (known, hole))
    if not weights.any():
        return
    light = spline(resize(within(colours[box], known[box]), shape) / (weights[..., None] + 1e-6), weights)
    if forecast is not None:
        ratio = forecast.shape[1] / hole.shape[1]
        own = forecast[tuple(slice(int(side.start * ratio), int(side.stop * ratio) + 1) for side in box)]
        # The network lets the colour of neighbouring furniture into the hole, so only its brightness is heeded.
        brighter = brightness(resize(own, shape) - light)[..., None]
        brighter -= np.clip(brighter, -FORECAST_NOISE, FORECAST_NOISE)
        rim = cv2.dilate(inside, np.ones((3, 3))) * (1 - inside)
        bare = float((rim * weights).sum() / (rim.sum() + 1e-6))
        sure = np.clip(brighter, -FORECAST_LIMIT, FORECAST_LIMIT) if bare > LEAST_RIM else brighter
        light += np.interp(bare, *FORECAST_SHARES) * sure
    lacking = low_pass(light - resize(filled[box], shape), inside > 0, BLUR)
    filled[box] += cv2.resize(doubt * lacking, hole[box].shape[::-1], interpolation=cv2.INTER_CUBIC)


def close_seam(filled: np.ndarray, colours: np.ndarray, rim: np.ndarray, scale: int) -> None:
    """Spreads the fill's error at the rim smoothly over the hole."""
    shape = tuple(max(2, round(side / max(scale / 2, 1))) for side in rim.shape)
    weights = resize(rim.astype(np.float32), shape)
    means = resize(cv2.subtract(colours, filled, mask=rim.view(np.uint8)), shape) / np.maximum(weights, 1e-6)[..., None]
    # A joint that misses its continuation by a pixel is no difference of light, and must not be smeared about.
    broad = low_pass(means, weights > 0.3, 6)
    filled += resize(membrane(broad + np.clip(means - broad, -SEAM_LIMIT, SEAM_LIMIT), weights > 0.3), rim.shape)
