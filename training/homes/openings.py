"""Doors that connect a plan's rooms, and windows in its outer walls."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet
from shapely.geometry.base import BaseGeometry

from roomwright.scene.layout import Layout, Opening, OpeningKind, Wall, point
from roomwright.scene.rooms import rooms
from roomwright.training.homes.dice import Dice

CLEARANCE = 0.14
# Width, sill and head of each kind of window, as ranges in metres; the head counts down from the ceiling.
WINDOW_KINDS = {
    ((0.7, 1.8), (0.75, 1.1), (0.2, 0.6)): 6.0,
    ((1.8, 3.4), (0.5, 1.0), (0.15, 0.5)): 2.5,
    ((0.9, 2.8), (0.08, 0.3), (0.15, 0.45)): 1.5,
    ((0.5, 1.4), (1.3, 1.55), (0.15, 0.35)): 0.8,
}


def with_openings(dice: Dice, plan: Layout) -> Layout | None:
    """None if the rooms can't all be joined by doors."""
    loops = rooms(plan)
    room_of = {wall.id: index for index, room in enumerate(loops) for wall in room.walls}
    joined, layout = DisjointSet(range(len(loops))), plan
    shared = list(partitions(plan))
    dice.shuffle(shared)
    for wall, other, start, end in shared:
        if not joined.connected(room_of[wall.id], room_of[other.id]) or dice.chance(0.15):
            before, layout = layout, _with_door(dice, layout, wall, other, start, end)
            if layout is not before:
                joined.merge(room_of[wall.id], room_of[other.id])
    if joined.n_subsets > 1:
        return None
    floors = shapely.union_all([room.polygon for room in loops])
    for room in loops:
        outer = [wall for wall in room.walls if wall.length > 1.1 and _faces_outdoors(wall, floors)]
        dice.shuffle(outer)
        for wall in outer[: dice.weighted({1: 3, 2: 1}) if room is loops[0] else dice.chance(0.3)]:
            layout = _with_door(dice, layout, wall, None, 0, wall.length)
        for wall in outer[::-1][: dice.weighted({0: 0.6, 1: 5, 2: 3, 3: 1})]:
            layout = _with_windows(dice, layout, wall)
    return layout


def partitions(plan: Layout) -> Iterator[tuple[Wall, Wall, float, float]]:
    """Pairs of walls that back onto each other, and the stretch of the first along which they do."""
    for wall, other in combinations(plan.walls, 2):
        if wall.direction @ other.direction < -0.9999:
            along, front = wall.local(other.ends)
            start, end = max(along[1], 0), min(along[0], wall.length)
            if -0.32 < front[0] < 0 and end - start > 1:
                yield wall, other, start, end


def _faces_outdoors(wall: Wall, floors: BaseGeometry) -> bool:
    ends = np.array([wall.at(0.2), wall.at(wall.length - 0.2)])
    return not floors.intersects(shapely.Polygon([*(ends - 0.05 * wall.normal), *(ends[::-1] - 1.2 * wall.normal)]))


def _with_door(dice: Dice, layout: Layout, wall: Wall, other: Wall | None, start: float, end: float) -> Layout:
    room = end - start - 2 * CLEARANCE
    width = min(dice.uniform(1.2, 2.0) if dice.chance(0.15) else dice.uniform(0.72, 1.0), room)
    ceiling = min(wall.height, other.height if other else np.inf)
    head = min(dice.uniform(1.97, 2.15) + (ceiling > 3) * dice.uniform(0, 0.35), ceiling - 0.2)
    middle = start + CLEARANCE + width / 2 + dice.betavariate(0.6, 0.6) * (room - width)
    return with_opening(layout, "door", wall, other, middle, width, 0.0, head)


def with_lower_windows(layout: Layout, head: float) -> Layout:
    """No window that stays tall enough reaches above `head`."""
    return layout.updated(
        replace(o, position=(*o.position[:2], (o.sill + head) / 2), height=head - o.sill)
        for o in layout.openings
        if o.kind == "window" and o.sill + 0.6 < head < o.head
    )


def _with_windows(dice: Dice, layout: Layout, wall: Wall) -> Layout:
    width, sill, drop = (dice.uniform(*limits) for limits in dice.weighted(WINDOW_KINDS))
    width = min(width, wall.length - 0.5)
    count = dice.randint(1, max(1, int(wall.length / (width + 0.7))))
    slack = (wall.length / count - width) / 2 - 0.2
    shift, head = dice.around(max(slack, 0)), min(wall.height - drop, sill + 2.6)
    for index in range(count):
        layout = with_opening(
            layout, "window", wall, None, (index + 0.5) * wall.length / count + shift, width, sill, head
        )
    return layout


def with_opening(
    layout: Layout, kind: OpeningKind, wall: Wall, other: Wall | None, middle: float, width: float, sill: float,
    head: float,
) -> Layout:  # fmt: skip
    """The same layout if the place is taken."""
    for taken in layout.openings_in(wall):
        if abs(np.mean(taken.span(wall)) - middle) < (taken.width + width) / 2 + 2 * CLEARANCE:
            return layout
    centre = point(wall.at(middle), (sill + head) / 2)
    opening = Opening(
        kind, next(layout.free_ids(kind)), wall.id, other.id if other else None, centre, width, head - sill
    )
    return layout.updated([opening])
