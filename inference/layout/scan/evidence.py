"""A scan as evidence for walls and openings."""

from functools import cache, cached_property, lru_cache, partial

import numpy as np
from scipy import ndimage

from roomwright.inference.layout.evidence import Aperture, Evidence, Line
from roomwright.inference.layout.scan import lines as detection
from roomwright.inference.layout.scan.apertures import find_apertures
from roomwright.inference.layout.scan.cloud import Cloud
from roomwright.inference.layout.scan.index import PlanIndex
from roomwright.scene.layout import Wall
from roomwright.scene.scan import Scan

CELL = 0.05
HIGH_SHARE = 0.62
# Weighted points per metre at which a wall counts as two-thirds seen.
HIGH_DENSITY, LOW_DENSITY = 4.0, 9.0


class ScanEvidence(Evidence):
    def __init__(self, scan: Scan) -> None:
        self.cloud = cloud = Cloud.of(scan)
        self._marks = detection.wall_marks(cloud)
        self.angle = detection.main_direction(*self._marks)
        self.noise = detection.wall_noise(*self._marks, self.angle)
        self._spots, weights = cloud.points[cloud.upright, :2], cloud.weights[cloud.upright]
        self._high, self._low = weights * cloud.lofty[cloud.upright], weights * (1 - cloud.lofty[cloud.upright])
        self.bounds = np.array([self._spots.min(axis=0), self._spots.max(axis=0)])
        self._index = PlanIndex(self._spots)
        self._candidates: set[Line] = set()
        self.support = cache(self._support)  # of whole candidate lines
        self._apertures = lru_cache(maxsize=1024)(partial(find_apertures, cloud, noise=self.noise))

    @cached_property
    def lines(self) -> list[Line]:
        spots, weights = self._marks
        square = detection.square_lines(spots, weights, self.angle, self.noise)
        unexplained = np.ones(len(spots), bool)
        for line in square:
            along, high, _ = self.support(line)
            solid = ndimage.maximum_filter1d(ndimage.minimum_filter1d(high > 0.5, 11), 13)
            near = np.flatnonzero(np.abs(line.across(spots)) < 3 * self.noise + 0.02)
            unexplained[near[np.interp(line.along(spots[near]), along, solid) > 0.5]] = False
        slanted = detection.slanted_lines(spots[unexplained], weights[unexplained], self.angle, self.noise)
        lines = square + [self._settled(line) for line in slanted]
        self._candidates.update(lines)
        return lines

    def _settled(self, line: Line) -> Line:
        start, end = line.reach[0] + detection.OVERRUN - 0.3, line.reach[1] - detection.OVERRUN + 0.3
        better = self.fit(line.at(start), line.at(end))
        low, high = better.along(line.at(np.array(line.reach)))
        return Line(better.origin, better.direction, (low, high))

    def _near(self, line: Line, reach: float, start: float = -np.inf, end: float = np.inf) -> np.ndarray:
        found = self._index.near(line, reach, start, end)
        along, across = line.along(spots := self._spots.take(found, axis=0)), line.across(spots)
        return found[(np.abs(across) < reach) & (start < along) & (along < end)]

    def _support(
        self, line: Line, first: float = -np.inf, last: float = np.inf
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Places along the line, and how well it is seen there above the furniture and below it, from 0 to 1."""
        near = self._near(line, 0.25 + 4 * self.noise, first, last)
        across, along = line.across(spots := self._spots.take(near, axis=0)), line.along(spots)
        start = along.min(initial=0) - 0.5
        cells = ((along - start) / CELL).astype(int)
        count = cells.max(initial=0) + 10
        on_line = np.exp(-0.5 * (across / (1.3 * self.noise)) ** 2)
        # The quieter side of the line tells how many points would lie on it by chance.
        sides = [(side * across > 4 * self.noise) * (3.26 * self.noise / 0.25) for side in (-1, 1)]

        def seen(weights: np.ndarray, density: float) -> np.ndarray:
            chance = np.min(
                [ndimage.uniform_filter1d(np.bincount(cells, weights * side, count), 15) for side in sides], 0
            )
            # Capped before smoothing, so that a post or a wall that crosses does not pass for a length of wall.
            counts = np.minimum(np.bincount(cells, weights * on_line, count) - 1.5 * chance, 3.5 * density * CELL)
            return np.clip(1.03 * (1 - np.exp(-ndimage.gaussian_filter1d(counts, 2.0) / (density * CELL))), 0, 1)

        places = start + (np.arange(count) + 0.5) * CELL
        return places, seen(self._high[near], HIGH_DENSITY), seen(self._low[near], LOW_DENSITY)

    def misfit(self, line: Line, along: np.ndarray) -> np.ndarray:
        # A candidate's line is asked about again and again, so all of it is kept. Any other needs only its stretch.
        stretch = along.min() - 1, along.max() + 1
        places, high, low = self.support(line) if line in self._candidates else self._support(line, *stretch)
        return 1 - np.interp(along, places, HIGH_SHARE * high + (1 - HIGH_SHARE) * low, left=0, right=0)

    def fit(self, a: np.ndarray, b: np.ndarray) -> Line:
        """Robust least squares. A wall nearly square to the main direction stays so unless the points object."""
        line, half = Line.through((a + b) / 2, b), float(np.linalg.norm(b - a)) / 2
        near = self._near(line, 0.08 + 3 * self.noise, 0.03 - half, half - 0.03)
        spots, weights = self._spots[near], self._high[near] + 0.3 * self._low[near]
        if weights.sum() < 2:
            return line
        off_square = (np.arctan2(*line.direction[::-1]) - self.angle + np.pi / 4) % (np.pi / 2) - np.pi / 4
        stiffness = (60.0 if abs(off_square) < 0.02 else 0.05) + 0.002 * weights.sum()
        design, offsets = np.column_stack([np.ones(len(spots)), line.along(spots)]), line.across(spots)
        solution = np.zeros(2)
        for width in np.array([2, 1.5, 1, 1, 1, 1]) * self.noise:
            trust = weights * np.exp(-0.5 * ((offsets - design @ solution) / width) ** 2)
            solution = np.linalg.solve(
                (design.T * trust) @ design + np.diag([0.1, stiffness]), (design.T * trust) @ offsets
            )
        origin = line.origin + solution[0] * line.normal
        return Line.through(origin, origin + line.direction + solution[1] * line.normal)

    def doubt(self, spot: np.ndarray) -> float:
        return 2 * self.noise

    def apertures(self, wall: Wall, proposed: list[np.ndarray] | None = None) -> list[Aperture]:
        return self._apertures(wall)
