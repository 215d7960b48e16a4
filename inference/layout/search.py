"""The cheapest runs of wall along a set of lines: between two walls, or all round a room.

An outline costs the evidence's misfit along it, and a little for each metre and each corner. So the ranking rewards
explaining the evidence and being simple, and the best outline is a shortest path.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import shapely
from scipy import sparse
from shapely.geometry.base import BaseGeometry

from roomwright.inference.layout.evidence import Line, WallEvidence
from roomwright.scene.sight import cross, crossings

STEP = 0.05
LENGTH_COST = 0.12
SEEN_REWARD = 0.6
CORNER_COST = 0.24
ODD_CORNER_COST = 0.1
ASKEW_COST = 0.8
SQUARE = 0.06
MIN_CORNER_SINE = 0.17
MIN_WALL, MIN_FLOOR = 0.04, 0.01
MAX_LINES = 120
KINK = np.radians(12)

Toll = Callable[[np.ndarray], np.ndarray]
"""A further cost per metre at spots (n, 2), from what is known of the room rather than from the evidence."""


def corner_cost(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Right angles are a preference, never a rule."""
    return CORNER_COST + ODD_CORNER_COST * (np.abs(np.sum(first * second, axis=-1)) > SQUARE)


def _is_square(one: Line, other: Line) -> bool:
    return min(abs(one.direction @ other.direction), abs(one.direction @ other.normal)) < SQUARE


def _steps(corners: np.ndarray) -> Iterator[tuple[Line, np.ndarray, float]]:
    """Each wall's line, evenly spaced places along it, and its length."""
    for a, b in pairwise(corners):
        if (length := float(np.linalg.norm(b - a))) > 1e-6:
            count = int(length / STEP) + 1
            yield Line.through(a, b), (np.arange(count) + 0.5) * length / count, length


def outline_cost(evidence: WallEvidence, corners: np.ndarray) -> float:
    """Of the walls between corners (n, 2). Unlike a shortest path, this can reward wall that is plainly there."""
    steps, walls = list(_steps(corners)), 0.0
    for line, along, length in steps:
        misfit = evidence.misfit(line, along)
        # Where nothing was seen, the shortest wall is a diagonal and the likeliest is not.
        askew = not any(_is_square(line, end) for end, _, _ in (steps[0], steps[-1]))
        rate = (1 + ASKEW_COST * askew) * misfit - SEEN_REWARD * np.maximum(1 - misfit, 0)
        walls += length * (LENGTH_COST + rate.mean())
    return float(walls + sum(corner_cost(one[0].direction, other[0].direction) for one, other in pairwise(steps)))


def lines_through(evidence: WallEvidence, area: BaseGeometry) -> list[Line]:
    centre, radius = np.array(area.centroid.coords[0]), shapely.minimum_bounding_radius(area)
    lines = [line for line in evidence.lines if abs(line.across(centre)) < radius]
    if len(lines) <= MAX_LINES:
        return lines
    # In a large building most are those of far walls, and the search grows with the cube of their number.
    steps = np.arange(-radius, radius, STEP)
    misfits = [evidence.misfit(line, line.along(centre) + steps).sum() for line in lines]
    return [lines[index] for index in np.sort(np.argsort(misfits)[:MAX_LINES])]


def toll_along(corners: np.ndarray, toll: Toll) -> float:
    return float(sum(length * toll(line.at(along)).mean() for line, along, length in _steps(corners)))


def fitted(evidence: WallEvidence, corners: np.ndarray, closed: bool) -> np.ndarray:
    """Each wall settled onto the evidence. An open run keeps the lines of its first and last walls."""
    pairs = list(pairwise([*corners, corners[0]] if closed else corners))
    held = () if closed else (0, len(pairs) - 1)
    lines = [Line.through(a, b) if index in held else evidence.fit(a, b) for index, (a, b) in enumerate(pairs)]
    settled = corners.copy()
    for index in range(0 if closed else 1, len(lines)):
        corner = lines[index - 1].meet(lines[index])
        if corner is not None and np.linalg.norm(corner - corners[index]) < 0.4:
            settled[index] = corner
    return settled if is_sound(settled, closed) else corners


def is_sound(corners: np.ndarray, closed: bool) -> bool:
    """No wall is a stub, none crosses another, and a loop has some floor."""
    path = np.vstack([corners, corners[:1]]) if closed else corners
    long_enough = np.linalg.norm(np.diff(path, axis=0), axis=1).min() >= MIN_WALL
    if len(corners) < 2 + closed or not long_enough:
        return False
    return bool(shapely.LineString(path).is_simple and (not closed or shapely.Polygon(path).area >= MIN_FLOOR))


def without_jogs(corners: np.ndarray, limit: float, growth: float = 0.0) -> np.ndarray:
    """A loop without steps under `limit` metres, plus `growth` for each metre from the origin. The longer part wins."""
    corners = _without_kinks(corners, limit / 2)
    steps = np.linalg.norm(np.roll(corners, -3, axis=0) - np.roll(corners, -2, axis=0), axis=1)
    for index in np.argsort(steps) if len(corners) >= 6 else ():
        a, b, c, d, e, *rest = np.roll(corners, -index, axis=0)
        first, second = Line.through(b, c), Line.through(d, e)
        if abs(first.across(d)) < limit + growth * np.linalg.norm(c) and first.direction @ second.direction > 0.99:
            line = first if np.linalg.norm(c - b) > np.linalg.norm(e - d) else second
            start, end = line.meet(Line.through(a, b)), line.meet(Line.through(e, rest[0]))
            if start is not None and end is not None and is_sound(np.array([a, start, end, *rest]), closed=True):
                return without_jogs(np.array([a, start, end, *rest]), limit, growth)
    return corners


def _without_kinks(corners: np.ndarray, limit: float) -> np.ndarray:
    """A corner that hardly turns, and lies within `limit` of the chord, is one wall seen as two."""
    for index in range(len(corners) * (len(corners) > 3)):
        a, b, c = corners[[index - 1, index, (index + 1) % len(corners)]]
        straight = Line.through(a, b).direction @ Line.through(b, c).direction > np.cos(KINK)
        if straight and abs(Line.through(a, c).across(b)) < limit and is_sound(np.delete(corners, index, 0), True):
            return _without_kinks(np.delete(corners, index, 0), limit)
    return corners


def without_stubs(path: np.ndarray) -> np.ndarray:
    """An open path steps between two pieces of one wall's line by way of a stub. Its first and last walls stay."""
    if len(path) < 5:
        return path
    inner = shapely.LineString(path[1:-1]).simplify(MIN_WALL)
    return np.vstack([path[0], shapely.get_coordinates(inner), path[-1]])


class LineGraph:
    """A state is being at a stop on a line, and heading one way along it: stop * 2, plus 1 for backwards."""

    def __init__(
        self, evidence: WallEvidence, lines: list[Line], area: BaseGeometry, toll: Toll, marks: dict[int, np.ndarray]
    ) -> None:
        """Stops are the crossings inside `area`, after one for each of `marks`, a spot on the line of that index.

        A marked line is a wall that stands already: it pays no toll, and is only travelled forwards.
        """
        origins, directions = np.array([line.origin for line in lines]), np.array([line.direction for line in lines])
        first, second = np.triu_indices(len(lines), 1)
        definite = np.abs(cross(directions[first], directions[second])) > MIN_CORNER_SINE
        first, second = first[definite], second[definite]
        along = cross(origins[second] - origins[first], directions[second]) / cross(
            directions[first], directions[second]
        )
        spots = origins[first] + along[:, None] * directions[first]
        wanted, reaches = shapely.contains_xy(area, *spots.T), np.array([line.reach for line in lines])
        for owner in (first, second):
            along = np.sum((spots - origins[owner]) * directions[owner], axis=1)
            wanted &= (reaches[owner, 0] <= along) & (along <= reaches[owner, 1])
        first, second, spots = first[wanted], second[wanted], spots[wanted]
        self._owners = np.concatenate([list(marks), first, second]).astype(int)
        self._spots = np.vstack([*marks.values(), spots, spots])

        stops = len(marks) + np.arange(len(spots))
        turning = corner_cost(directions[first], directions[second])
        edges = [
            (2 * a + way_in, 2 * b + way_out, turning)
            for a, b in ((stops, stops + len(spots)), (stops + len(spots), stops))
            for way_in in (0, 1)
            for way_out in (0, 1)
        ]
        for index, line in enumerate(lines):
            runs = self._runs(evidence, line, np.flatnonzero(self._owners == index), None if index in marks else toll)
            edges += runs[:1] if index in marks else runs
        self._sources, self._targets, self._costs = (np.concatenate(column) for column in zip(*edges, strict=True))

    def _runs(
        self, evidence: WallEvidence, line: Line, stops: np.ndarray, toll: Toll | None
    ) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        if len(stops) < 2:
            return []
        stops = stops[np.argsort(line.along(self._spots[stops]))]
        along = line.along(self._spots[stops])
        bounds = np.arange(along[0], along[-1] + 2 * STEP, STEP)
        middles = bounds[:-1] + STEP / 2
        rate = LENGTH_COST + evidence.misfit(line, middles) + (toll(line.at(middles)) if toll else 0)
        costs = np.diff(np.interp(along, bounds, np.append(0, np.cumsum(rate) * STEP))) + 1e-9
        return [(2 * stops[:-1], 2 * stops[1:], costs), (2 * stops[1:] + 1, 2 * stops[:-1] + 1, costs)]

    def paths(self, count: int) -> Iterator[np.ndarray]:
        """Corners from the first mark to the second, forwards along both their lines.

        After the cheapest come those that do without the longest wall of each earlier one.
        """
        allowed = np.ones(len(self._costs), bool)
        for _ in range(count):
            distances, previous = self._search(allowed, [0])
            if not np.isfinite(distances[0, 2]):
                return
            stops = self._trace(previous[0], 2)
            turns = np.flatnonzero(np.diff(self._owners[stops]))
            corners = self._spots[stops[[0, *turns, -1]]]
            yield corners
            if len(turns) < 2:
                return
            longest = np.linalg.norm(np.diff(corners[1:-1], axis=0), axis=1).argmax()
            allowed &= self._owners[self._sources // 2] != self._owners[stops[turns[longest] + 1]]

    def loop(self, centre: np.ndarray) -> np.ndarray | None:
        """The corners of the cheapest sound outline that goes counter-clockwise round a spot."""
        ray = np.array([[0.8, 0.6001]])
        ends = np.stack([self._spots[self._sources // 2], self._spots[self._targets // 2]], axis=1)
        # The graph is cut along a ray from the spot; a loop is then one cut edge and the way back round to it.
        cut = np.isfinite(crossings(ends, centre, ray)[0])
        closing = np.flatnonzero(cut & (cross(ray, ends[:, 1] - ends[:, 0]) > 0))
        if not len(closing):
            return None
        distances, previous = self._search(~cut, self._targets[closing])
        totals = distances[np.arange(len(closing)), self._sources[closing]] + self._costs[closing]
        for best in np.argsort(totals)[: np.isfinite(totals).sum()]:
            stops = self._trace(previous[best], self._sources[closing[best]])
            corners = self._spots[stops[np.flatnonzero(np.diff(self._owners[stops]))]]
            corners = corners[np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1) >= MIN_WALL]
            if len(corners) >= 3 and is_sound(corners, closed=True):
                return corners
        return None

    def _search(self, allowed: np.ndarray, starts: np.ndarray | list[int]) -> tuple[np.ndarray, np.ndarray]:
        size = 2 * len(self._spots)
        graph = sparse.csr_array((self._costs[allowed], (self._sources[allowed], self._targets[allowed])), (size, size))
        return sparse.csgraph.dijkstra(graph, indices=starts, return_predecessors=True)

    @staticmethod
    def _trace(previous: np.ndarray, state: int) -> np.ndarray:
        states = [state]
        while previous[states[-1]] >= 0:
            states.append(previous[states[-1]])
        return np.array(states[::-1]) // 2
