"""What the photograph's own edges add to the network's coarse boundaries."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from roomwright.inference.layout.evidence import Line
from roomwright.inference.panorama.lines import find_lines
from roomwright.scene import Wall, sphere

WORKING_WIDTH = 4096
SAMPLES_ALONG = 96
CLEAR_EDGE = 0.15
MAX_TURN = np.radians(3)
# The factors by which a wall's distance is tried, evenly spaced on a logarithmic scale.
SCALE_STEP = 0.001
LOG_SCALES = np.arange(-150, 151) * SCALE_STEP


class Edges:
    def __init__(self, rgb: np.ndarray, covered: np.ndarray | None = None) -> None:
        while rgb.shape[1] > WORKING_WIDTH:
            rgb = sphere.resized(rgb, rgb.shape[1] // 2)
        self._rgb, self._covered = rgb, covered

    @cached_property
    def lines(self) -> np.ndarray:
        return find_lines(self._rgb, self._covered)

    def strength(self, a: np.ndarray, b: np.ndarray, level: float) -> np.ndarray:
        """For each of LOG_SCALES: how clear an edge runs at height `level`, were the wall that much further off."""
        line, length = Line.through(a, b), float(np.linalg.norm(b - a))
        spots = line.at(np.linspace(0.04, 0.96, SAMPLES_ALONG) * length)
        u, v = sphere.project(spots[:, 0], spots[:, 1], level * np.exp(-LOG_SCALES)[:, None], self._rgb.shape[1])
        u = np.broadcast_to(u, v.shape)
        return self._clearness((u, v - 1), (u, v + 1))

    def upright(self, corner: np.ndarray, levels: np.ndarray, spots: np.ndarray) -> np.ndarray:
        """How clear an upright edge runs between two levels, at the bearing of each of the spots round a corner."""
        width, turns = self._rgb.shape[1], np.linspace(-MAX_TURN, MAX_TURN, 161)
        heights = np.linspace(*levels, SAMPLES_ALONG + 16)[8:-8]
        u, v = sphere.project(corner[:1], corner[1:], heights, width)
        u, v = np.broadcast_arrays(u - turns[:, None] * width / (2 * np.pi), v)
        reach = max(width / 2048, 1)
        strength = self._clearness((u - reach, v), (u + reach, v))
        turned = np.arctan2(corner[0] * spots[..., 1] - corner[1] * spots[..., 0], spots @ corner)
        return np.interp(turned, turns, strength * np.exp(-((2 * turns / MAX_TURN) ** 2) / 2))

    def _clearness(self, *sides: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """Of the edges between two sets of pixels, each (edges, SAMPLES_ALONG)."""
        one, other = (np.log(sphere.sample(self._rgb, *side) + np.float32(8)) for side in sides)
        # Signed contrast is averaged over short pieces, so that texture cancels and a true edge does not.
        contrast = np.abs((one - other).reshape(len(one), 12, -1, 3).mean(axis=2)).mean(axis=-1)
        return ndimage.gaussian_filter1d(np.log1p(np.minimum(contrast, 0.25) / 0.015).mean(axis=1), 1.0)

    def nearest(self, wall: Wall, level: float, reach: float) -> float:
        """The factor on the wall's distance that puts its boundary on a clear edge within `reach` radians, or 1."""
        distance = float(np.linalg.norm(wall.ends.mean(axis=0)))
        moved = np.abs(np.arctan2(level, distance * np.exp(LOG_SCALES)) - np.arctan2(level, distance)) / reach
        strength = self.strength(wall.ends[0], wall.ends[1], level)
        best = np.where(moved <= 1, strength * (1 - 0.6 * moved**2), -np.inf).argmax()
        return float(np.exp(LOG_SCALES[best])) if strength[best] > np.median(strength) + CLEAR_EDGE else 1.0
