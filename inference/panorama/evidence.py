"""A photograph as evidence: its boundaries, lifted to 3D by the heights of the floor and the ceiling."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from roomwright.inference.layout.evidence import Aperture, Evidence, Line
from roomwright.inference.panorama import outline
from roomwright.inference.panorama.edges import LOG_SCALES, Edges
from roomwright.inference.panorama.lines import wall_direction
from roomwright.inference.panorama.outline import Boundary
from roomwright.inference.panorama.reading import Reading
from roomwright.scene import sphere
from roomwright.scene.layout import OpeningKind, Wall

MIN_ELEVATION = 0.03
HIDDEN_MISFIT = 0.75
EDGE_PULL = 2.0
DISTANCE_DOUBT = 0.1
CELL = 0.04


def ceiling_ratio(reading: Reading) -> float:
    """How far the ceiling is above the camera, for each metre that the floor is below."""
    slopes = np.tan(np.maximum(np.abs(reading.latitudes), MIN_ELEVATION))
    weights = 1 / ((reading.deviations * (1 + slopes**2) / slopes) ** 2).sum(axis=0)
    return float(np.quantile(slopes[0] / slopes[1], 0.5, weights=np.sqrt(weights), method="inverted_cdf"))


class PhotoEvidence(Evidence):
    def __init__(self, reading: Reading, edges: Edges, floor: float, ceiling: float) -> None:
        """`floor` and `ceiling` are z, with the camera at 0."""
        self._reading, self._edges, self.levels = reading, edges, np.array([ceiling, floor])
        slopes = np.tan(np.maximum(np.abs(reading.latitudes), MIN_ELEVATION))
        self._nearness = slopes / np.abs(self.levels)[:, None]
        self._deviation = reading.deviations * (1 + slopes**2) / np.abs(self.levels)[:, None]
        weights = self._deviation**-2.0
        fused = (self._nearness * weights).sum(axis=0) / weights.sum(axis=0)
        # Where the two boundaries disagree, neither is to be trusted far.
        deviation = np.hypot(weights.sum(axis=0) ** -0.5, 0.25 * (self._nearness[0] - self._nearness[1]))
        self.boundary = Boundary(fused, np.hypot(deviation, 0.008 * fused), reading.corners)

    @cached_property
    def angle(self) -> float:
        return wall_direction(self._edges.lines, outline.boundary_direction(self.boundary))

    @cached_property
    def lines(self) -> list[Line]:
        """From the two boundaries together and from each alone, coarsely and finely, and along strong edges."""
        alone = [Boundary(*pair, self._reading.corners) for pair in zip(self._nearness, self._deviation, strict=True)]
        lines: list[Line] = []
        for boundary in (self.boundary, *alone):
            for cost in (outline.WALL_COST, outline.WALL_COST / 6):
                for stretch in outline.straight_stretches(boundary, self.angle, cost):
                    line, distance = stretch.line, np.linalg.norm(stretch.line.origin)
                    if all(np.linalg.norm(line.origin - other.origin) > 0.03 * distance for other in lines):
                        lines.append(line)
        return lines

    def _at(self, spots: np.ndarray, values: np.ndarray) -> np.ndarray:
        columns, _ = sphere.project(spots[..., 0], spots[..., 1], np.zeros(1), len(values))
        return np.interp(columns, np.arange(len(values)), values, period=len(values))

    def misfit(self, line: Line, along: np.ndarray) -> np.ndarray:
        """A wall in front of the boundary would be seen and is not. One behind it may merely be hidden."""
        spots = line.at(along)
        excess = 1 / np.maximum(np.linalg.norm(spots, axis=-1), 0.05) - self._at(spots, self.boundary.nearness)
        surprise = np.abs(excess) / (self._at(spots, self.boundary.deviation) + 0.004)
        close = 1 - np.exp(-(surprise**2) / 12)
        return np.where(excess > 0, close * (1.2 + np.minimum(surprise / 10, 5)), close * HIDDEN_MISFIT)

    def edge_scores(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Over LOG_SCALES of the wall's distance: the network's belief, and the edges at the ceiling and the floor."""
        spots = np.linspace(a, b, 24)[2:-2]
        ratios = np.log(self._at(spots, self.boundary.nearness) * np.linalg.norm(spots, axis=1))
        doubt = np.median(self._at(spots, self.boundary.deviation / self.boundary.nearness))
        if np.median(np.abs(ratios)) > 4 * doubt + 0.05:  # hidden, so no edge is this wall's
            return -(LOG_SCALES**2), 0 * LOG_SCALES, 0 * LOG_SCALES
        belief = -0.5 * ((LOG_SCALES + np.median(ratios)) / np.clip(doubt, 0.008, 0.04)) ** 2
        ceiling, floor = (EDGE_PULL * self._edges.strength(a, b, level) for level in self.levels)
        return belief, ceiling, floor

    def fit(self, a: np.ndarray, b: np.ndarray) -> Line:
        return Line.through(*np.array([a, b]) * np.exp(LOG_SCALES[np.sum(self.edge_scores(a, b), axis=0).argmax()]))

    def doubt(self, spot: np.ndarray) -> float:
        return DISTANCE_DOUBT * float(np.linalg.norm(spot))

    def apertures(self, wall: Wall, proposed: list[np.ndarray] | None = None) -> list[Aperture]:
        along, up = np.arange(CELL / 2, wall.length, CELL), np.arange(wall.floor + CELL / 2, wall.top, CELL)
        if not (len(along) and len(up)) or max(len(along), len(up)) > 2000 or wall.local(np.zeros(2))[1] <= 0:
            return []
        spots = wall.ends[0] + along[:, None] * wall.direction
        in_view = self._at(spots, self.boundary.nearness) * np.linalg.norm(spots, axis=1) < 1.3
        points = np.dstack(np.broadcast_arrays(spots[:, 0], spots[:, 1], up[:, None]))
        odds = sphere.look_at(self._reading.openings, points) * in_view[:, None]
        found = [*_rectangles("door", odds[..., 0], wall), *_rectangles("window", odds[..., 1], wall)]
        return sorted(found, key=lambda aperture: -aperture.score)


def _rectangles(kind: OpeningKind, odds: np.ndarray, wall: Wall) -> list[Aperture]:
    """A box round each likely patch. Fainter patches are there for a click to choose."""
    found = []
    for threshold in (0.45, 0.7, 0.2, 0.07):
        patches, _ = ndimage.label(odds > threshold)
        for label, window in enumerate(ndimage.find_objects(patches), start=1):
            patch = patches[window] == label
            rows, columns = (
                np.flatnonzero((filled := patch.sum(axis=axis)) >= 0.5 * filled.max()) + extent.start
                for axis, extent in zip((1, 0), window, strict=True)
            )
            start, end, sill, head = (np.array([columns[0], columns[-1] + 1, rows[0], rows[-1] + 1]) * CELL).tolist()
            score = float(odds[window][patch].mean()) - 0.15 - 0.6 * abs(threshold - 0.45)
            sill = 0.0 if kind == "door" else sill
            if end - start >= 0.45 and head - sill >= (1.4 if kind == "door" else 0.35):
                top = min(wall.floor + head, wall.top)
                found.append(
                    Aperture(kind, start, min(end, wall.length), wall.floor + sill, top, max(score + 0.1, 0.06))
                )
    return found
