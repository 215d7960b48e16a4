"""A scan reduced to what tells of walls: its levels, and its points thinned and weighted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage, signal
from scipy.spatial import KDTree

from roomwright.inference.layout.evidence import Line
from roomwright.inference.layout.scan.index import PlanIndex
from roomwright.scene.errors import RoomwrightError
from roomwright.scene.layout import Wall
from roomwright.scene.scan import Scan

MIN_POINTS = 500
MAX_EXTENT = 150.0
SIGHT = 12.0
TYPICAL_CEILING = 2.5
LEVEL_STEP = 0.02
HIGHEST_WALL_MARK = 4.8  # what is seen further above the floor is mostly a roof's beams and ducts


@dataclass(frozen=True, eq=False)
class Cloud:
    """`points` (n, 3) has one point to a small voxel. `upright` marks those that lie on no broad level surface.

    `lofty` says how surely a point is above the furniture, from 0 to 1.
    """

    points: np.ndarray
    weights: np.ndarray
    upright: np.ndarray
    lofty: np.ndarray
    floor: float
    ceiling: float
    walk: np.ndarray

    @staticmethod
    def of(scan: Scan) -> Cloud:
        if scan.film and not len(scan.points):
            raise RoomwrightError("The recording has no points. They come from MPS.")
        if len(scan.points) < MIN_POINTS:
            raise RoomwrightError(f"The scan has {len(scan.points)} usable points; a layout needs {MIN_POINTS}.")
        points, weights, walk = thinned(scan)
        floor, ceiling = _levels(points, walk)
        indoors = (points[:, 2] > floor - 0.1) & (points[:, 2] < max(ceiling + 0.8, floor + 3.5))
        points, weights = points[indoors], weights[indoors]
        upright = ~_on_level_surface(points) & (points[:, 2] < floor + HIGHEST_WALL_MARK)
        above_furniture = min(ceiling - 0.08, floor + 2.42)
        lofty = np.clip(1 + (points[:, 2] - above_furniture) / 0.25, 0, 1)
        return Cloud(points, weights, upright, lofty, floor, ceiling, walk)

    @cached_property
    def _index(self) -> PlanIndex:
        return PlanIndex(self.points[:, :2])

    def beside(self, wall: Wall, reach: float) -> np.ndarray:
        """The points within `reach` of a wall, and some beyond."""
        return self.points.take(self._index.near(Line.through(*wall.ends), reach, 0, wall.length), axis=0)

    def around(self, centre: np.ndarray, reach: float) -> np.ndarray:
        """In order, the indices of the points in a square round a spot, and of some beyond."""
        return np.sort(self._index.near(Line(centre, np.array([1.0, 0])), reach, 0, 0))


def cell_keys(points: np.ndarray, cell: tuple[float, float, float]) -> np.ndarray:
    cells = np.floor((points - points[:1]) / cell).astype(np.int64)
    return (cells[:, 0] * 2**20 + cells[:, 1]) * 2**20 + cells[:, 2]


def merged(points: np.ndarray, weights: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weighted mean of the points of each key, and their whole weight."""
    order = np.argsort(keys)
    keys, weights = keys.take(order), weights.take(order).astype(float)  # map coordinates need all 64 bits
    starts = np.append(0, np.flatnonzero(keys[1:] != keys[:-1]) + 1)
    totals = np.add.reduceat(weights, starts)
    sums = [np.add.reduceat(axis.take(order) * weights, starts) / totals for axis in points.T]
    return np.column_stack(sums), totals


def thinned(scan: Scan) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One point to a small voxel, their weights, and the walk's positions a step apart."""
    walk = np.empty((0, 3)) if scan.trajectory is None else scan.trajectory.positions
    walk = walk[np.sort(np.unique(cell_keys(walk, (0.1, 0.1, 1.0)), return_index=True)[1])]
    trust = 1 / (1 + (scan.deviations / 0.025) ** 2)
    points, totals = merged(scan.points, trust, cell_keys(scan.points, (0.025, 0.025, 0.04)))
    if len(walk):
        near = np.isfinite(KDTree(walk[::5]).query(points, distance_upper_bound=SIGHT)[0])
    else:
        low, high = np.percentile(points, [1, 99], axis=0)
        near = ((points > low - 2) & (points < high + 2)).all(axis=1)
    if near.sum() < MIN_POINTS / 5:
        raise RoomwrightError("Hardly any of the scan's points lie near its walk, so no layout can be found.")
    if (extent := np.ptp(points[near], axis=0).max()) > MAX_EXTENT:
        raise RoomwrightError(f"The scan is {extent:.0f} m across; the limit for a layout is {MAX_EXTENT:.0f} m.")
    return points[near], np.minimum(totals[near], 1), walk


def _levels(points: np.ndarray, walk: np.ndarray) -> tuple[float, float]:
    """The floor is the lowest height, and the ceiling the highest, at which points spread widely in plan."""
    heights = points[np.unique(cell_keys(points, (0.25, 0.25, LEVEL_STEP)), return_index=True)[1], 2]
    eye = float(np.median(walk[:, 2])) if len(walk) else float(np.percentile(heights, 2)) + 1.5
    floor = min(_broad_levels(heights, eye - 2.2, eye - 0.6), default=eye - 1.6)
    ceiling = max(_broad_levels(heights, floor + 2.05, floor + 8), default=floor + TYPICAL_CEILING)
    return settled_level(points[:, 2], floor), settled_level(points[:, 2], ceiling)


def _broad_levels(heights: np.ndarray, low: float, high: float, share: float = 0.45) -> list[float]:
    counts, edges = np.histogram(heights, np.arange(low, high, LEVEL_STEP))
    spread = ndimage.gaussian_filter1d(counts.astype(float), 1.0)
    peaks = signal.find_peaks(spread, height=max(share * spread.max(), 2), prominence=0.3 * share * spread.max())[0]
    return (edges[peaks] + LEVEL_STEP / 2).tolist()


def ceiling_over(heights: np.ndarray, cloud: Cloud) -> float:
    """One room's ceiling, from the heights of the points in it."""
    levels = _broad_levels(heights, cloud.floor + 2.15, max(cloud.ceiling, cloud.floor + 2.7) + 0.8, share=0.3)
    return settled_level(heights, max(levels)) if levels else cloud.ceiling


def settled_level(values: np.ndarray, guess: float, width: float = 0.015) -> float:
    """The nearest peak in the values' density."""
    values = values[np.abs(values - guess) < 6 * width]
    for _ in range(5 if len(values) else 0):
        weights = np.exp(-0.5 * ((values - guess) / width) ** 2)
        guess = float(values @ weights / weights.sum())
    return guess


def _on_level_surface(points: np.ndarray) -> np.ndarray:
    """Floors, ceilings and table tops fill the cells around a point at its height; a wall fills one row of them."""
    cells = ((points - points.min(axis=0)) / 0.1).astype(int)
    filled = np.zeros(cells.max(axis=0) + 1, np.uint8)
    filled[tuple(cells.T)] = 255
    return ndimage.uniform_filter(filled, (7, 7, 1), mode="constant")[tuple(cells.T)] > 0.62 * 255
