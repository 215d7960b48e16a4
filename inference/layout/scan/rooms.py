"""The rooms of a scan: free space is divided where walls stand, and each part gets its cheapest outline."""

from copy import copy

import cv2
import numpy as np
import shapely
from scipy import ndimage

from roomwright.inference.layout.evidence import Line
from roomwright.inference.layout.scan.cloud import Cloud, ceiling_over
from roomwright.inference.layout.scan.evidence import CELL as SUPPORT_CELL
from roomwright.inference.layout.scan.evidence import ScanEvidence
from roomwright.inference.layout.search import LineGraph, fitted, lines_through, without_jogs
from roomwright.inference.progress import Progress
from roomwright.scene.errors import RoomwrightError
from roomwright.scene.layout import Layout, Wall, loop_of_walls

CELL = 0.05
SURROUNDINGS = 40  # cells round a room that its outline may use
NECK, GROWTH = 0.4, 0.8
WALL_SEEN = 0.45
MIN_CORE_AREA = 0.25
MAX_JOG = 0.22  # a smaller step is the outline slipping onto a curtain, or a partition's far face
INSIDE_TOLL, OUTSIDE_TOLL, TRESPASS_TOLL, CORE_TOLL = 0.6, 0.5, 4.0, 60.0


class PlanGrid:
    """Cells in plan, square to the main direction."""

    def __init__(self, spots: np.ndarray, angle: float) -> None:
        self._axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        turned = spots @ self._axes.T
        self._low = turned.min(axis=0) - 2
        self.shape = tuple(((turned.max(axis=0) + 2 - self._low) / CELL).astype(int))

    def cells(self, spots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cells = np.clip((spots @ self._axes.T - self._low) / CELL, 0, np.array(self.shape) - 1).astype(int)
        return cells[:, 0], cells[:, 1]

    def spots(self, cells: np.ndarray) -> np.ndarray:
        return ((cells + 0.5) * CELL + self._low) @ self._axes

    def part(self, window: tuple[slice, slice]) -> PlanGrid:
        part = copy(self)
        part._low = self._low + CELL * np.array([axis.start for axis in window])
        part.shape = tuple(min(axis.stop, side) - axis.start for axis, side in zip(window, self.shape, strict=True))
        return part

    def counts(self, spots: np.ndarray) -> np.ndarray:
        flat = np.ravel_multi_index(self.cells(spots), self.shape)
        return np.bincount(flat, minlength=int(np.prod(self.shape))).reshape(self.shape)


def _distance_from(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 5) * CELL


def searched_loops(evidence: ScanEvidence, progress: Progress) -> list[np.ndarray]:
    """The corners of each room."""
    cloud = evidence.cloud
    grid = PlanGrid(np.vstack([cloud.points[:, :2], cloud.walk[:, :2]]), evidence.angle)
    regions = _regions(evidence, grid)
    loops, taken = [], np.zeros(grid.shape, bool)
    for index, region in enumerate(regions):
        progress(index / len(regions), "Fitting walls")
        if taken[region].mean() <= 0.5 and (corners := _outline(evidence, grid, region, taken)) is not None:
            loops.append(corners)
            outline = np.column_stack(grid.cells(corners)[::-1]).astype(np.int32)
            taken |= cv2.fillPoly(np.zeros(grid.shape, np.uint8), [outline], (1,)) > 0
    return loops


def walls_of(loops: list[np.ndarray], cloud: Cloud) -> Layout:
    """Each room gets the height of its own ceiling."""
    if not loops:
        raise RoomwrightError("No room was found in the scan: it shows too little of the walls.")
    walls: list[Wall] = []
    for corners in loops:
        near = cloud.points[
            cloud.around((corners.min(axis=0) + corners.max(axis=0)) / 2, np.ptp(corners, axis=0).max() / 2)
        ]
        heights = near[shapely.contains_xy(shapely.Polygon(corners).buffer(0.03), *near[:, :2].T), 2]
        walls += loop_of_walls(corners, cloud.floor, ceiling_over(heights, cloud) - cloud.floor, len(walls))
    return Layout(tuple(walls))


def _barriers(evidence: ScanEvidence, grid: PlanGrid) -> np.ndarray:
    """Stretches of line that are seen both high and low. A beam is seen only high, and furniture only low."""
    spots = [np.empty((0, 2))]
    for line in evidence.lines:
        along, high, low = evidence.support(line)
        seen = (high > WALL_SEEN) & (along > line.reach[0]) & (along < line.reach[1])
        seen = ndimage.binary_opening(ndimage.binary_closing(seen, np.ones(5)), np.ones(8))
        runs, count = ndimage.label(ndimage.binary_closing(seen, np.ones(round(1.2 / SUPPORT_CELL))))
        for run in range(1, count + 1):
            if (low[runs == run] > 0.5).mean() > 0.4 and seen[runs == run].mean() > 0.5:
                start, end = along[runs == run][[0, -1]]
                spots.append(line.at(np.arange(start, end, CELL / 2)))
    return grid.counts(np.vstack(spots)) > 0


def _regions(evidence: ScanEvidence, grid: PlanGrid) -> list[np.ndarray]:
    """A mask of each room's free space, the largest first."""
    cloud, barriers = evidence.cloud, _barriers(evidence, grid)
    walked = grid.counts(cloud.walk[:, :2]) > 0
    crowded = cv2.blur(np.minimum(grid.counts(cloud.points[:, :2]), 3).astype(np.float32), (7, 7)) > 0.1
    footprint = _distance_from(~(_distance_from(crowded | walked | barriers) < 1.0)) > 1.0
    free = ndimage.binary_fill_holes(footprint) & ~ndimage.binary_dilation(barriers)
    cores, count = ndimage.label(_distance_from(~free) > NECK)
    on_floor = grid.counts(cloud.points[np.abs(cloud.points[:, 2] - cloud.floor) < 0.04, :2]) > 0
    # Whatever is outdoors was not walked through; without a walk, it has no floor.
    visits = ndimage.sum(walked if len(cloud.walk) else on_floor, cores, np.arange(count + 1))
    areas = np.bincount(cores.ravel()) * CELL**2
    grown = cores.astype(np.float32)
    for _ in range(round(GROWTH / CELL)):
        grown = np.where(free & (grown == 0), cv2.dilate(grown, np.ones((3, 3), np.uint8)), grown)
    is_room = (areas > MIN_CORE_AREA) & (visits >= (3 if len(cloud.walk) else 5 * areas))
    return [grown == core for core in np.argsort(-areas) if core and is_room[core]]


def _outline(evidence: ScanEvidence, grid: PlanGrid, region: np.ndarray, taken: np.ndarray) -> np.ndarray | None:
    (extent,) = ndimage.find_objects(region.view(np.uint8))
    rows, columns = (slice(max(axis.start - SURROUNDINGS, 0), axis.stop + SURROUNDINGS) for axis in extent)
    window = rows, columns
    grid, region, taken = grid.part(window), region[window], taken[window]
    depth, outside = _distance_from(~region), _distance_from(region)
    tolls = INSIDE_TOLL * np.clip((depth - 0.1) / 0.2, 0, 1) + OUTSIDE_TOLL * np.clip((outside - 0.1) / 0.15, 0, 1)
    tolls += TRESPASS_TOLL * taken + CORE_TOLL * np.clip((depth - NECK + CELL) / CELL, 0, 1)
    cells = np.argwhere(region)
    low, high = cells.min(axis=0) - 1, cells.max(axis=0) + 1
    box = grid.spots(np.array([low, (high[0], low[1]), high, (low[0], high[1])]))
    # Where no wall was seen, the room ends where the points do.
    limits = [Line.through(a, b) for a, b in zip(box, np.roll(box, -1, axis=0), strict=True)]
    area = shapely.Polygon(box).buffer(1.2, join_style="mitre")
    graph = LineGraph(
        evidence, lines_through(evidence, area) + limits, area, lambda spots: tolls[grid.cells(spots)], {}
    )
    corners = graph.loop(grid.spots(np.array(np.unravel_index(depth.argmax(), depth.shape))))
    return None if corners is None else fitted(evidence, without_jogs(corners, MAX_JOG), closed=True)
