"""Predicting a run of walls again, between the walls on either side of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomwright.inference.layout.evidence import Evidence, Line
from roomwright.inference.layout.outlines import with_outline
from roomwright.inference.layout.search import (
    LineGraph,
    Toll,
    fitted,
    is_sound,
    lines_through,
    outline_cost,
    toll_along,
    without_stubs,
)
from roomwright.scene.layout import Layout, Wall
from roomwright.scene.rooms import Chain, chains, facing_walls, other_face, widest_place

SEARCH_REACH = 3.0
MAX_SLIDE, HOLD = 1.6, 0.1
SLIDE_COST = 0.08
BLOCKED_TOLL, BANNED_TOLL = 4.0, 100.0
STRAY, STRAY_TOLL = 0.7, 0.12
ALTERNATIVES = 4
PARDON = 0.5
SAME_PLACE = 0.03
MIN_ROOM_WIDTH = 0.5
MAX_STEP = 0.9
LOST_FLOOR_COST = 0.5


@dataclass(frozen=True)
class Run:
    """Walls `first` to `first + count - 1` of a chain, counted round it if it is closed."""

    chain: Chain
    first: int
    count: int

    def wall(self, offset: int) -> Wall | None:
        index, walls = self.first + offset, self.chain.walls
        return walls[index % len(walls)] if self.chain.closed or 0 <= index < len(walls) else None

    @property
    def walls(self) -> list[Wall]:
        return [self.chain.walls[(self.first + offset) % len(self.chain.walls)] for offset in range(self.count)]

    @property
    def corners(self) -> np.ndarray:
        return Chain(tuple(self.walls), closed=False).corners

    @property
    def reach(self) -> float:
        """How far off the answer may lie. A wall that cuts across a sharp corner misses it by most of its length."""
        return max(SEARCH_REACH, 0.75 * max(wall.length for wall in self.walls))

    @property
    def is_whole_room(self) -> bool:
        return self.chain.closed and self.count == len(self.chain.walls)

    def over_steps(self) -> Iterator[Run]:
        """The run together with each neighbour that is only a step in a wall, and so holds it in place."""
        for offset, start in ((-1, self.first - 1), (self.count, self.first)):
            if (wall := self.wall(offset)) and wall.length < MAX_STEP and self.count + 3 <= len(self.chain.walls):
                yield Run(self.chain, start % len(self.chain.walls), self.count + 1)

    def replaced(self, layout: Layout, corners: np.ndarray) -> Layout | None:
        """With these corners in place of the run's own. None if the outline would cross itself."""
        old, closed = self.chain.corners, self.chain.closed
        if self.is_whole_room:
            outline = corners[:-1]
        elif closed:
            outline = np.vstack([corners, np.roll(old[:-1], -self.first, axis=0)[self.count + 1 :]])
        else:
            outline = np.vstack([old[: self.first], corners, old[self.first + self.count + 1 :]])
        # An outline that crosses itself elsewhere must not stop this part from being corrected.
        if not is_sound(outline, closed) and (is_sound(old[: len(old) - closed], closed) or self.is_whole_room):
            return None
        if closed and _is_sliver(shapely.Polygon(outline)) and not _is_sliver(self.chain.polygon):
            return None
        result = with_outline(layout, [self.chain], [(outline, closed)], corners)
        # A corner that lands on another would be joined to it, and the outlines would then be told apart wrongly.
        before, after = (sorted(chain.closed for chain in chains(each)) for each in (layout, result))
        return result if after == before or not closed else None


def _is_sliver(floor: BaseGeometry) -> bool:
    return floor.buffer(-MIN_ROOM_WIDTH / 2).is_empty


def runs_of(layout: Layout, ids: set[int]) -> list[Run]:
    """The selection as connected runs."""
    runs = []
    for chain in chains(layout):
        chosen = [wall.id in ids for wall in chain.walls]
        start = chosen.index(False) if chain.closed and not all(chosen) else 0
        for is_chosen, group in groupby(range(start, start + len(chosen)), lambda i, c=chosen: c[i % len(c)]):  # type: ignore[misc]
            if is_chosen:
                indices = list(group)
                runs.append(Run(chain, indices[0] % len(chosen), len(indices)))
    return runs


def infill_options(
    evidence: Evidence, layout: Layout, run: Run, asks_network: bool = True
) -> tuple[list[Layout], bool]:
    """Other layouts, the best first, and whether that one beats what is there."""
    toll, ends = _toll(evidence, layout, run), _held_ends(run)
    current = np.vstack([ends[0], run.corners, ends[1]]) if ends else run.corners
    if ends:
        inner = evidence.proposed_runs(layout, run.walls) if asks_network else []
        proposals = _between(evidence, run, toll, ends, inner)
    else:
        proposals = _all_round(evidence, run, toll)

    def cost(path: np.ndarray) -> float:
        slide = _sliding_cost(evidence, run, path[1], path[-2]) if ends else 0
        # An open chain has no wall to pay for beyond its end.
        paid = path[bool(ends and not run.wall(-1)) : len(path) - bool(ends and not run.wall(run.count))]
        own = path[1:-1] if ends else path
        return outline_cost(evidence, paid) + toll_along(own, toll) + slide + LOST_FLOOR_COST * _lost_floor(run, own)

    seen, options, costs = [current], [], []
    for path in sorted(proposals, key=cost):
        if not any(path.shape == other.shape and np.abs(path - other).max() < SAME_PLACE for other in seen):
            seen.append(path)
            if option := run.replaced(layout, path[1:-1] if ends else path):
                options.append(option)
                costs.append(cost(path))
    return options, bool(options) and costs[0] < cost(current) - 0.02


def _lost_floor(run: Run, corners: np.ndarray) -> float:
    """Square metres that the room gives up, beyond the strip along the walls that are in doubt."""
    if run.is_whole_room or len(corners) + len(run.corners) < 5:
        return 0.0
    swept = shapely.make_valid(
        shapely.Polygon([*run.corners, *corners[::-1]]), method="structure", keep_collapsed=False
    )
    # On a grid, since the two share edges almost exactly, which floating-point overlay can fail on.
    lost = shapely.intersection(swept, run.chain.polygon, grid_size=1e-6)
    return float(shapely.difference(lost.buffer(0), shapely.LineString(run.corners).buffer(STRAY)).area)


def _sliding_cost(evidence: Evidence, run: Run, first: np.ndarray, last: np.ndarray) -> float:
    """Moving an end corner costs a little, and giving up wall that the evidence supports costs more."""
    cost = 0.0
    for neighbour, old, new in zip(
        (run.wall(-1), run.wall(run.count)), run.corners[[0, -1]], (first, last), strict=True
    ):
        moved = float(np.linalg.norm(new - old))
        cost += SLIDE_COST * moved
        if neighbour and moved > 0 and 0 <= neighbour.local(new)[0] <= neighbour.length:
            support = 1 - evidence.misfit(Line.through(old, new), np.linspace(0, moved, 12)).mean()
            cost += moved * (0.25 + 0.6 * float(support))
    return cost


def _held_ends(run: Run) -> tuple[np.ndarray, np.ndarray] | None:
    """A spot on each neighbour that stays put; the run's end corners may slide as far as these."""
    if run.is_whole_room:
        return None
    before, after, corners = run.wall(-1), run.wall(run.count), run.corners
    share = 0.48 if before is after else 0.95
    return (
        before.at(before.length - min(MAX_SLIDE, share * before.length))
        if before
        else corners[0] + MAX_SLIDE * run.walls[0].normal,
        after.at(min(MAX_SLIDE, share * after.length)) if after else corners[-1] + MAX_SLIDE * run.walls[-1].normal,
    )


def _between(
    evidence: Evidence, run: Run, toll: Toll, ends: tuple[np.ndarray, np.ndarray], proposed: list[np.ndarray]
) -> list[np.ndarray]:
    """Fitted paths from one held end to the other. The `proposed` corners are a network's."""
    paths = [_joined(run, ends, corners) for corners in proposed]
    paths += _searched(evidence, run, toll, ends) if evidence.searches else []
    proposals = [fitted(evidence, path, closed=False) for path in paths]
    proposals += [np.vstack([ends[0], run.corners[[0, -1]], ends[1]])] * evidence.searches
    return [_steadied(evidence, run, path) for path in proposals if is_sound(path, closed=False)]


def _joined(run: Run, ends: tuple[np.ndarray, np.ndarray], corners: np.ndarray) -> np.ndarray:
    """The end corners slide along the walls on either side, and never leave them."""
    corners = corners.copy()
    for index in (0, -1):
        beside = Line.through(ends[index], run.corners[index])
        corners[index] = beside.at(max(float(beside.along(corners[index])), HOLD))
    return without_stubs(np.vstack([ends[0], corners, ends[1]]))


def _searched(evidence: Evidence, run: Run, toll: Toll, ends: tuple[np.ndarray, np.ndarray]) -> list[np.ndarray]:
    first, last = run.corners[[0, -1]]
    entry, leaving = Line.through(ends[0], first), Line.through(last, ends[1])
    leaving = replace(leaving, origin=ends[1])
    area = shapely.MultiPoint(run.corners).convex_hull.buffer(run.reach)
    # Where little was seen, the walls most likely leave the known corners at right angles.
    guesses = [Line(first, entry.normal), Line(last, leaving.normal)]
    lines = [entry, leaving, *lines_through(evidence, area), *guesses]
    paths = [np.vstack([ends[0], run.corners, ends[1]])]
    # Shortening the neighbours or cutting across the room makes any outline cheaper, so each is also ruled out.
    near_ends = first - HOLD * entry.direction, last + HOLD * leaving.direction
    searches = (ends, toll, 0.0), (near_ends, toll, 0.0), (near_ends, _round_the_core(run, toll), PARDON)
    for held, charge, pardon in searches:
        graph = LineGraph(_Slack(evidence, run, entry, leaving, pardon), lines, area, charge, dict(enumerate(held)))
        paths += [without_stubs(np.vstack([ends[0], path[1:-1], ends[1]])) for path in graph.paths(ALTERNATIVES)]
    return paths


class _Slack:
    """The evidence, except that an open chain's end moves across at a small flat price.

    Misfit up to `pardon` is free, so that a long way round on wall that was seen can beat a short one on none.
    """

    def __init__(self, evidence: Evidence, run: Run, entry: Line, leaving: Line, pardon: float) -> None:
        self._evidence, self._pardon = evidence, pardon
        self._free = [line for line, wall in ((entry, run.wall(-1)), (leaving, run.wall(run.count))) if wall is None]
        self.lines, self.fit, self.doubt = evidence.lines, evidence.fit, evidence.doubt

    def misfit(self, line: Line, along: np.ndarray) -> np.ndarray:
        if line in self._free:
            return np.full(len(along), 0.1)
        return np.maximum(self._evidence.misfit(line, along) - self._pardon, 0) / (1 - self._pardon)


def _steadied(evidence: Evidence, run: Run, path: np.ndarray) -> np.ndarray:
    """An end corner that has hardly moved stays exactly, so that the walls beside the run keep their values.

    So does one that moved by less than the evidence can tell, if the mistake plainly lay elsewhere.
    """
    path, mistake = path.copy(), shapely.MultiPoint(run.corners).hausdorff_distance(shapely.MultiPoint(path[1:-1]))
    for way, old in ((path, run.corners[0]), (path[::-1], run.corners[-1])):
        moved = float(np.linalg.norm(way[1] - old))
        if moved < max(SAME_PLACE, min(evidence.doubt(old), 0.6 * mistake)):
            corner = (
                Line(old, Line.through(*way[1:3]).direction).meet(Line.through(*way[2:4])) if len(way) > 4 else None
            )
            if corner is not None and np.linalg.norm(corner - way[2]) < 2 * moved:
                way[2] = corner
            way[1] = old
    return path


def _all_round(evidence: Evidence, run: Run, toll: Toll) -> list[np.ndarray]:
    if run.chain.polygon.is_empty:
        return []
    area = run.chain.polygon.buffer(SEARCH_REACH)
    lines = lines_through(evidence, area) + [Line.through(a, b) for a, b in pairwise(run.corners)]
    graph, centre = LineGraph(evidence, lines, area, _round_the_core(run, toll), {}), widest_place(run.chain.polygon)[0]
    loops = [fitted(evidence, loop, closed=True) for loop in (graph.loop(centre), run.corners[:-1]) if loop is not None]
    return [np.vstack([loop, loop[0]]) for loop in loops]


def _round_the_core(run: Run, toll: Toll) -> Toll:
    """The toll, and a ban on the middle of the room and on slipping between it and the walls that stay."""
    if run.chain.polygon.is_empty:
        return toll
    centre, rim = widest_place(run.chain.polygon)
    core: BaseGeometry = run.chain.polygon.buffer(-min(0.9, 0.7 * float(np.linalg.norm(rim - centre))))
    if not core.is_empty and (staying := [wall for wall in run.chain.walls if wall not in run.walls]):
        wall = max(staying, key=lambda wall: wall.length)
        behind = shapely.Point(wall.at(wall.length / 2) - 0.5 * wall.normal)
        core |= shapely.shortest_line(core, behind).buffer(0.1)
    shapely.prepare(core)
    return lambda spots: toll(spots) + BANNED_TOLL * shapely.contains_xy(core, *spots.T)


def _toll(evidence: Evidence, layout: Layout, run: Run) -> Toll:
    """The answer lies near the click. Walls that stay are in the way, unless the evidence is against them too."""
    selected = {wall.id for wall in run.walls}
    near = shapely.LineString(run.corners).buffer(run.reach + 1)
    own = {wall.id for wall in run.chain.walls}
    standing = [
        shapely.LineString(wall.ends)
        for wall in layout.walls
        if wall.id not in selected
        and near.intersects(shapely.LineString(wall.ends))
        and (wall.id in own or _misfit(evidence, wall) < 0.75)
    ]
    blocked = shapely.union_all(shapely.buffer(standing, 0.04, cap_style="flat"))
    blocked = shapely.difference(blocked, shapely.MultiPoint(run.corners[[0, -1]]).buffer(0.08))
    shapely.prepare(blocked)
    path = shapely.LineString(run.corners)

    def toll(spots: np.ndarray) -> np.ndarray:
        strayed = np.maximum(shapely.distance(path, shapely.points(spots)) - STRAY, 0)
        return (
            BLOCKED_TOLL * shapely.contains_xy(blocked, *spots.T)
            + STRAY_TOLL * strayed * (SEARCH_REACH / run.reach) ** 2
        )

    return toll


def _misfit(evidence: Evidence, wall: Wall) -> float:
    return float(evidence.misfit(Line.through(*wall.ends), np.linspace(0, wall.length, 30)).mean())


def with_other_faces(evidence: Evidence, before: Layout, after: Layout, ids: set[int]) -> Layout:
    """The two faces of a partition move together: the far one follows if it is no better supported."""
    old_walls = facing_walls(before)
    for wall in (old_walls[wall_id] for wall_id in ids):
        far = other_face(before, wall.id, wall.ends.mean(axis=0))
        if far and far.id in after and far.id not in ids and _misfit(evidence, far) >= 0.75:
            options, better = infill_options(evidence, after, runs_of(after, {far.id})[0])
            after = options[0] if better else after
    return after
