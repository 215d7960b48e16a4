"""What a cloud's file seldom says: its unit, which way is up, and whether it leans."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.layout import UP
from roomwright.scene.lengths import FOOT, INCH
from roomwright.scene.levelling import turn_to_level
from roomwright.scene.scan import UNIT_NAMES, ScanOptions
from roomwright.scene.storeys import level_surfaces

# Each with its size in metres, and with how unusual it is.
UNITS = {"m": (1.0, 0.0), "mm": (0.001, 1.0), "cm": (0.01, 1.5), "ft": (FOOT, 3.0), "in": (INCH, 3.5)}
UP_AXES = {
    "z": ((1, 0, 0), (0, 1, 0), (0, 0, 1)), "y": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "x": ((0, 1, 0), (0, 0, 1), (1, 0, 0)), "-z": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "-y": ((1, 0, 0), (0, 0, 1), (0, -1, 0)), "-x": ((0, 1, 0), (0, 0, -1), (-1, 0, 0)),
}  # fmt: skip
UNUSUAL_UP = {"z": 0.0, "y": 0.7, "x": 3.0}
STOREY, STOREY_DOUBT = 2.75, 0.22
SAMPLE = 60_000
LEAST_TILT, MAX_TILT = np.radians([0.3, 12])


@dataclass(frozen=True, eq=False)
class Bearings:
    """`lean` is the true vertical, once the `up` axis is z. The cloud is levelled about `pivot`, in metres."""

    unit: str
    up: str
    lean: np.ndarray
    pivot: np.ndarray

    @staticmethod
    def of(points: np.ndarray, options: ScanOptions) -> Bearings:
        if options.unit not in (None, *UNITS) or options.up not in (None, *UP_AXES):
            raise RoomwrightError(f"The unit is one of {', '.join(UNITS)}, and up is one of {', '.join(UP_AXES)}.")
        sample = points[np.random.default_rng(0).integers(len(points), size=min(SAMPLE, 2 * len(points)))]
        middle = np.median(sample, axis=0)
        sample = _evened(sample - middle)
        normals, choices = _normals(sample), []
        for up in [options.up] if options.up else UNUSUAL_UP:
            axes = np.array(UP_AXES[up], float)
            lean = _vertical(sample @ axes.T, normals @ axes.T)
            height, doubt = _storey(sample @ axes.T @ turn_to_level(lean).T)
            for unit in [options.unit] if options.unit else UNITS:
                metres, unusual = UNITS[unit]
                oddness = 2 * np.log1p((np.log(height * metres / STOREY) / STOREY_DOUBT) ** 2 / 3)
                bearings = Bearings(unit, up, lean, axes @ middle * metres)
                choices.append((oddness + doubt + unusual + UNUSUAL_UP.get(up, 0), bearings))
        return min(choices, key=lambda choice: choice[0])[1]

    @property
    def metres(self) -> float:
        return UNITS[self.unit][0]

    def placed(self, points: np.ndarray) -> np.ndarray:
        turn = turn_to_level(self.lean)
        placed = points @ (self.metres * turn @ UP_AXES[self.up]).T
        placed += self.pivot - turn @ self.pivot
        return placed

    def __str__(self) -> str:
        tilt = f", and levelled by {np.degrees(np.arccos(self.lean[2])):.1f}°" if self.lean[2] < 1 else ""
        return f"Read in {UNIT_NAMES[self.unit]} with {self.up} up{tilt}."


def _evened(points: np.ndarray) -> np.ndarray:
    """Without strays, and without the crowd of points at a scanner's foot."""
    low, high = np.percentile(points, [0.5, 99.5], axis=0)
    points = points[((points >= low - 0.1 * (high - low)) & (points <= high + 0.1 * (high - low))).all(axis=1)]
    cells = np.floor(points / max(np.min(high - low) / 80, np.max(high - low) / 4000, 1e-9)).astype(np.int64)
    return points[np.unique(cells @ [1, 2**20, 2**40], return_index=True)[1]]


def _normals(points: np.ndarray, count: int = 4000, neighbours: int = 40) -> np.ndarray:
    """Of the places that are flat."""
    if len(points) <= neighbours:
        return np.empty((0, 3))
    near = points[KDTree(points).query(points[:: len(points) // count + 1], neighbours)[1]]
    near -= near.mean(axis=1, keepdims=True)
    spreads, axes = np.linalg.eigh(near.mT @ near)
    return axes[spreads[:, 0] < 0.04 * spreads[:, 1], :, 0]


def _vertical(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Roughly from the normals, and then as the direction along which heights gather most sharply."""
    up = UP
    for width in (0.2, 0.1, 0.05):
        along = normals @ up
        level = normals * (np.sign(along) * np.exp(-(1 - along**2) / width**2))[:, None]
        upright = normals * np.exp(-((along / width) ** 2) / 2)[:, None]
        up = np.linalg.solve(upright.T @ upright + (3 + np.abs(level @ up).sum()) * np.eye(3), 3 * up + level.sum(0))
        up /= np.linalg.norm(up)
    step = max(float(np.ptp(points[:, 2])), 1e-9) / 300

    def sharpness(up: np.ndarray) -> float:
        heights = points @ up / step
        counts = np.convolve(np.bincount((2 * (heights - heights.min())).astype(int)), (1, 2, 3, 2, 1)).astype(float)
        return float(counts @ counts)

    for reach in np.radians([0.8, 0.4, 0.2, 0.1, 0.05]):
        tried = [up + reach * np.array([x, y, 0]) for x in (0, -1, 1) for y in (0, -1, 1)]
        up = max((each / np.linalg.norm(each) for each in tried), key=sharpness)
    leans = np.cos(MAX_TILT) < up[2] < np.cos(LEAST_TILT) and sharpness(up) > 1.03 * sharpness(UP)
    return up if leans else UP


def _storey(points: np.ndarray) -> tuple[float, float]:
    """If z is up: the height of a storey, and how unlike a building the cloud then looks."""
    low, high = np.percentile(points[:, 2], [0.5, 99.5])
    span = max(float(high - low), 1e-9)
    heights, cover = level_surfaces(points, span / 12, span / 120)
    broad = heights[cover > 0.5 * cover.max(initial=0)]
    # Between two storeys lie a ceiling and a floor, close together.
    gaps = np.diff(broad)
    slabs = [n for n in range(1, len(gaps) - 1) if gaps[n] < 0.25 * min(gaps[:n].sum(), gaps[n + 1 :].sum())]
    height = max(float(gaps.max()), span / (len(slabs) + 1.2)) if slabs else span
    shares = np.histogram((points[:, 2] - low) / span, [0.08, 0.4, 0.6, 0.92])[0] + 1
    # Furniture stands on the floor, so the lower part is the fuller.
    return height, float(-2 * np.log(cover.max(initial=0.01)) - 2 * np.log(shares[0] / shares[2]).clip(-0.7, 0.7))
