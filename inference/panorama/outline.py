"""Straight walls through a photograph's boundaries.

The work is done in nearness, one over the distance to the wall. A straight wall's nearness is linear in the heading of
the column, and an error in it is an error in the picture, however far away the wall is.
"""

from dataclasses import dataclass

import numpy as np

from roomwright.inference.layout.evidence import Line
from roomwright.inference.layout.search import is_sound
from roomwright.scene import sphere
from roomwright.scene.sight import cross

WALL_COST = 200.0
SLANT_COST = 350.0
CORNER_RELIEF = 0.75
MAX_DISTANCE = 25.0


@dataclass(frozen=True, eq=False)
class Boundary:
    """Each column's nearness, its standard deviation, and the chance that a corner is there."""

    nearness: np.ndarray
    deviation: np.ndarray
    corners: np.ndarray

    @property
    def spots(self) -> np.ndarray:
        return sphere.headings(len(self.nearness)) / self.nearness[:, None]


@dataclass(frozen=True, eq=False)
class Stretch:
    """A wall as seen from column `start` up to `end`, clockwise. Its line runs counter-clockwise."""

    line: Line
    start: int
    end: int


def boundary_direction(boundary: Boundary) -> float:
    """The angle that most walls run along or across."""
    stretches, spots = straight_stretches(boundary, None), boundary.spots
    votes = [
        np.exp(4j * np.arctan2(*s.line.direction[::-1]))
        * np.sqrt((s.end - s.start) * np.linalg.norm(spots[s.start % len(spots)] - spots[(s.end - 1) % len(spots)]))
        * (s.end - s.start) ** 0.5
        for s in stretches
    ]
    rough = np.sum(votes)
    return float(np.angle(sum(vote for vote in votes if (vote / rough).real > 0.5 * abs(vote / rough)) or rough) / 4)


def straight_stretches(boundary: Boundary, angle: float | None, wall_cost: float = WALL_COST) -> list[Stretch]:
    """The division of the columns into walls that fits best for its number, by dynamic programming.

    A wall is square to `angle` unless slanting it gains more than SLANT_COST.
    """
    count = len(boundary.nearness)
    first = int(boundary.corners.argmax())
    nearness, weights, corners, rays = (
        np.roll(values, -first, axis=0)
        for values in (boundary.nearness, boundary.deviation**-2.0, boundary.corners, sphere.headings(count))
    )
    errors, normals = _fits(nearness, weights, rays, angle)
    breaks = wall_cost * (1 - CORNER_RELIEF * np.minimum(1.5 * np.maximum(corners, np.roll(corners, 1)), 1))
    best, previous = np.zeros(count + 1), np.zeros(count + 1, int)
    for end in range(1, count + 1):
        totals = best[:end] + breaks[:end] + errors[:end, end]
        previous[end], best[end] = totals.argmin(), totals.min()
    stretches, end = [], count
    while end:
        start, normal = previous[end], normals[previous[end], end]
        size = max(float(np.linalg.norm(normal)), 1 / MAX_DISTANCE)
        line = Line(normal / size**2, np.array([-normal[1], normal[0]]) / np.linalg.norm(normal))
        stretches.append(Stretch(line, first + start, first + end))
        end = start
    return stretches[::-1]


def _fits(
    nearness: np.ndarray, weights: np.ndarray, rays: np.ndarray, angle: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """For every span of columns [i, j): the best wall's error, and its vector n, such that nearness = n . ray."""

    def over_spans(values: np.ndarray) -> np.ndarray:
        sums = np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])
        return sums[None] - sums[:, None]

    gram = over_spans(weights[:, None, None] * rays[:, :, None] * rays[:, None]) + 1e-6 * np.eye(2)
    moment, square = over_spans((weights * nearness)[:, None] * rays), over_spans(weights * nearness**2)
    spans = over_spans(np.ones(len(rays)))
    options = [np.linalg.solve(gram, moment[..., None])[..., 0]]
    costs = [np.where(spans >= 4, SLANT_COST if angle is not None else 0, np.inf)]
    for turn in () if angle is None else (angle, angle + np.pi / 2):
        axis = np.array([np.cos(turn), np.sin(turn)])
        options.append(((moment @ axis) / (gram @ axis @ axis))[..., None] * axis)
        costs.append(np.where(spans >= 2, 0, np.inf))
    first_ray, last_ray = rays[np.arange(len(rays) + 1) % len(rays)][:, None], rays[np.arange(-1, len(rays))][None]
    for index, normal in enumerate(options):
        in_view = np.minimum((normal * first_ray).sum(axis=-1), (normal * last_ray).sum(axis=-1)) > 0.5 / MAX_DISTANCE
        error = square - (normal * moment).sum(axis=-1) + costs[index]
        costs[index] = np.where(in_view & (spans < len(rays) / 2), error, error + 1e9)
    choice = np.argmin(costs, axis=0)
    return np.min(costs, axis=0), np.take_along_axis(np.array(options), choice[None, ..., None], axis=0)[0]


def joined(stretches: list[Stretch], columns: int) -> np.ndarray:
    """Corners (n, 2), counter-clockwise. Where one wall hides another, the hidden one is supplied."""
    for squarely in (True, False):
        pairs = zip(stretches, [*stretches[1:], stretches[0]], strict=True)
        corners = np.array([corner for one, other in pairs for corner in _junction(one, other, columns, squarely)])[
            ::-1
        ]
        corners = corners[np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1) > 0.06]
        if len(corners) >= 3 and is_sound(corners, closed=True):
            break
    return corners


def _junction(one: Stretch, other: Stretch, columns: int, squarely: bool) -> list[np.ndarray]:
    lon = sphere.longitude(np.array(one.end - 0.5), columns)
    ray = np.array([np.sin(lon), np.cos(lon)])
    ends = [
        ray / max(float(s.line.origin @ ray / (s.line.origin @ s.line.origin)), 1 / MAX_DISTANCE) for s in (one, other)
    ]
    corner = one.line.meet(other.line)
    near, far = sorted((0, 1), key=lambda index: float(np.linalg.norm(ends[index])))
    if corner is not None:
        columns_off = abs(np.arctan2(cross(ray, corner), ray @ corner)) * columns / (2 * np.pi)
        if columns_off < min(3.5, 0.6 * (one.end - one.start), 0.6 * (other.end - other.start)):
            return [corner]
    if not squarely:
        return ends
    # The near wall ends at an outer corner. The hidden wall leaves it at a right angle, and meets the far one.
    near_line, far_line = (one, other)[near].line, (one, other)[far].line
    foot = far_line.at(far_line.along(ends[near]))
    if corner is None:
        ends[far] = foot
        return ends
    if np.linalg.norm(ends[0] - ends[1]) < 0.25:
        return [corner] if np.linalg.norm(corner - ends[0]) < 0.6 else [(ends[0] + ends[1]) / 2]
    # The two are square to each other, so two walls are hidden.
    detour = Line(ends[near], near_line.normal).meet(Line(ends[far], far_line.normal))
    if detour is not None and cross(ray, detour) * (1 if near == 0 else -1) > 0:
        return [ends[0], detour, ends[1]]
    return ends
