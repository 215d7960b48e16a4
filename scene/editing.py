"""Changing a layout by hand: dragging in plan, splitting and merging walls, drawing rooms, and typing sizes."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import shapely

from roomwright.scene.dragging import SHORTEST_WALL, with_corners, with_moved, with_walls_through
from roomwright.scene.drawing import main_angle
from roomwright.scene.errors import RoomwrightError
from roomwright.scene.layout import Layout, Opening, Wall, loop_of_walls, point, rotation_z
from roomwright.scene.rooms import JOIN_TOLERANCE, chains, facing_walls, other_face, rooms
from roomwright.scene.sight import pick_in_plan

SMALLEST_OPENING = 0.1
GRID = 0.01


@dataclass(frozen=True)
class Grip:
    """An entity, held by its `end` (0 or 1), or as a whole. A wall's end is a corner."""

    id: int
    end: Literal[0, 1] | None


def grip_at(layout: Layout, spot: np.ndarray, slack: float) -> Grip | None:
    """What lies within `slack` metres of a spot in plan."""
    if (entity_id := pick_in_plan(layout, spot, slack)) is None:
        return None
    ends = layout.corners(layout[entity_id])[:2, :2]
    gaps = np.linalg.norm(ends - spot, axis=1)
    is_end = gaps.min() < min(1.5 * slack, 0.3 * np.linalg.norm(ends[1] - ends[0]))
    return Grip(entity_id, (1 if gaps[1] < gaps[0] else 0) if is_end else None)


def snapped(layout: Layout, spot: np.ndarray, reach: float, ignoring: np.ndarray | None = None) -> np.ndarray:
    """In line with the corners within `reach`, along the layout's main directions. Those at `ignoring` don't count."""
    corners = np.array([wall.ends for wall in layout.walls]).reshape(-1, 2)
    if ignoring is not None:
        corners = corners[
            np.linalg.norm(corners[:, None] - ignoring.reshape(-1, 2), axis=2).min(axis=1) > JOIN_TOLERANCE
        ]
    if not reach or not len(corners):
        return spot
    if (gaps := np.linalg.norm(corners - spot, axis=1)).min() < reach:
        return corners[gaps.argmin()]
    axes = rotation_z(main_angle(layout))[:2, :2]
    offsets = (corners - spot) @ axes
    nearest = np.take_along_axis(offsets, np.abs(offsets).argmin(axis=0)[None], axis=0)[0]
    return spot + axes @ (nearest * (np.abs(nearest) < reach))


def dragged(layout: Layout, grip: Grip, shift: np.ndarray, reach: float = 0.0, freely: bool = False) -> Layout | None:
    """None where it can't go. Walls keep their directions, unless a corner is dragged `freely`."""
    if isinstance(entity := layout[grip.id], Opening):
        return _slid(layout, entity, grip.end, shift, reach)
    if grip.end is None:
        middle = entity.ends.mean(axis=0)
        return _through(layout, [entity], snapped(layout, middle + shift, reach, entity.ends))
    corner = entity.ends[grip.end]
    meeting = [wall for wall in layout.walls if np.linalg.norm(wall.ends - corner, axis=1).min() <= JOIN_TOLERANCE]
    if freely or len(meeting) != 2 or abs(meeting[0].direction @ meeting[1].direction) > 0.97:
        return with_corners(layout, [(corner, snapped(layout, corner + shift, reach, corner))])
    return _through(layout, meeting, snapped(layout, corner + shift, reach, np.array([wall.ends for wall in meeting])))


def _through(layout: Layout, walls: list[Wall], spot: np.ndarray) -> Layout | None:
    """The other face of a partition goes along."""
    spots: dict[int, np.ndarray] = {}
    for wall in walls:
        step = float(wall.local(spot)[1]) * wall.normal
        backing = (other_face(layout, wall.id, wall.at(share * wall.length)) for share in (0.1, 0.5, 0.9))
        spots |= {face.id: face.ends[0] + step for face in (wall, *backing) if face}
    return with_walls_through(layout, spots)


def _slid(layout: Layout, opening: Opening, end: int | None, shift: np.ndarray, reach: float) -> Layout:
    wall = layout.wall(opening.wall0)
    (start, stop), step = opening.span(wall), float(shift @ wall.direction)
    step = round(step / GRID) * GRID if reach else step
    if end is None:
        step = min(max(step, -start), wall.length - stop)
        start, stop = start + step, stop + step
    elif end == 0:
        start = min(max(start + step, 0), stop - SMALLEST_OPENING)
    else:
        stop = max(min(stop + step, wall.length), start + SMALLEST_OPENING)
    return layout.updated([_placed(layout, opening, wall, start, stop)])


def _placed(layout: Layout, opening: Opening, wall: Wall, start: float, stop: float) -> Opening:
    behind = other_face(layout, wall.id, centre := wall.at((start + stop) / 2))
    sides = {"wall0": wall.id, "wall1": behind.id if behind else None}
    return replace(opening, position=point(centre, opening.position[2]), width=float(stop - start), **sides)  # type: ignore[arg-type]


def _rehomed(layout: Layout, old: set[int], new: list[Wall]) -> Layout:
    """The openings of the `old` walls go to the nearest of the `new`."""
    moved = []
    for opening in (o for o in layout.openings if {o.wall0, o.wall1} & old):
        spot = shapely.Point(opening.position[:2])
        wall = min(new, key=lambda wall: shapely.LineString(wall.ends).distance(spot))
        if opening.wall0 in old:
            half, along = min(opening.width, wall.length) / 2, float(wall.local(np.array(opening.position))[0])
            along = min(max(along, half), wall.length - half)
            moved.append(_placed(layout, opening, wall, along - half, along + half))
        else:
            moved.append(replace(opening, wall1=wall.id))
    return layout.updated(moved)


def split(layout: Layout, wall_id: int, spot: np.ndarray | None = None) -> Layout:
    """In two at the spot, or in the middle, but never through an opening."""
    wall = layout.wall(wall_id)
    along = wall.length / 2 if spot is None else float(wall.local(spot)[0])
    for start, end in (opening.span(wall) for opening in layout.openings_in(wall)):
        along = along if not start < along < end else start if along - start < end - along else end
    if not SHORTEST_WALL < along < wall.length - SHORTEST_WALL:
        raise RoomwrightError("That is too near the wall's end to split it.")
    corner = point(wall.at(along), wall.floor)
    halves = [replace(wall, b=corner), replace(wall, id=next(layout.free_ids("wall")), a=corner)]
    return _rehomed(layout.updated(halves), {wall_id}, halves)


def merged(layout: Layout, ids: set[int]) -> Layout:
    """Walls that follow one another become one straight wall."""
    for chain in chains(layout):
        walls = chain.walls * (1 + chain.closed)
        for run in (walls[first : first + len(ids)] for first in range(len(chain.walls))):
            if len(ids) > 1 and {wall.id for wall in run} == ids and len(chain.walls) - len(ids) >= 2 * chain.closed:
                wall = replace(max(run, key=lambda wall: wall.length), a=run[0].a, b=run[-1].b)
                return _rehomed(layout.updated([wall], without=ids - {wall.id}), ids, [wall])
    raise RoomwrightError("Select two or more walls that follow one another. A room keeps at least three.")


def walls_at(layout: Layout, corner: np.ndarray) -> set[int]:
    return {wall.id for wall in layout.walls if np.linalg.norm(wall.ends - corner, axis=1).min() <= JOIN_TOLERANCE}


def converted(layout: Layout, opening: Opening) -> Layout:
    """A door as a window, or a window as a door. Its head stays."""
    floor, is_door = layout.wall(opening.wall0).floor, opening.kind == "window"
    sill = floor if is_door else min(floor + 0.9, (floor + opening.head) / 2)
    other = replace(opening, kind="door" if is_door else "window", height=opening.head - sill)
    other = replace(
        other, id=next(layout.free_ids(other.kind)), position=(*other.position[:2], (sill + opening.head) / 2)
    )
    return layout.updated([other], without=[opening.id])


def squared(layout: Layout, start: np.ndarray, end: np.ndarray, reach: float) -> np.ndarray:
    """The end, moved by up to `reach` so that the line runs square to the layout."""
    axes = rotation_z(main_angle(layout))[:2, :2]
    offset = (end - start) @ axes
    return start + axes @ (offset * (np.abs(offset) > min(reach, np.abs(offset).max() / 2)))


def rectangle(layout: Layout, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(4, 2), counter-clockwise, between two opposite corners and square to the layout."""
    axes = rotation_z(main_angle(layout))[:2, :2]
    (left, bottom), (right, top) = np.sort([np.zeros(2), (second - first) @ axes], axis=0)
    return first + np.array([(left, bottom), (right, bottom), (right, top), (left, top)]) @ axes.T


def with_room(layout: Layout, corners: np.ndarray, floor: float, height: float) -> Layout:
    """It gives way to the rooms that are there, and leaves a partition between."""
    taken = shapely.union_all([room.polygon.buffer(0.1, join_style="mitre") for room in rooms(layout)])
    free = shapely.get_parts(shapely.orient_polygons(shapely.Polygon(corners).difference(taken).simplify(0.02)))
    room = max(free, key=lambda part: part.area, default=shapely.Polygon())
    if room.buffer(-0.15).is_empty or room.interiors:
        raise RoomwrightError("There is no space for a room there. To divide a room, draw a wall across it.")
    ids, walls = layout.free_ids("wall"), loop_of_walls(np.array(room.exterior.coords)[:-1], floor, height)
    return layout.updated([replace(wall, id=next(ids)) for wall in walls])


def sizes_of(layout: Layout, entity_id: int) -> dict[str, float]:
    """What can be typed, by name. An opening's distance is from the wall's left end, as seen from the room."""
    if isinstance(entity := layout[entity_id], Wall):
        return {"Length": entity.length, "Height": entity.height}
    wall = facing_walls(layout)[entity.wall0]
    place = {"Sill": entity.sill - wall.floor, "From the left": wall.length - entity.span(wall)[1]}
    return {"Width": entity.width, "Height": entity.height} | place


def resized(layout: Layout, entity_id: int, name: str, metres: float) -> Layout:
    """A wall's height is that of its whole room, and its length pushes the next wall along."""
    if isinstance(entity := layout[entity_id], Opening):
        sizes, wall = sizes_of(layout, entity_id) | {name: metres}, facing_walls(layout)[entity.wall0]
        width, height, sill, left = sizes.values()
        left += (entity.width - width) / 2
        if min(width, height) < SMALLEST_OPENING or width > wall.length + GRID or sill + height > wall.height + GRID:
            raise RoomwrightError(f"A {entity.kind} of that size does not fit in its wall.")
        stop = min(max(wall.length - left, width), wall.length)
        raised = replace(entity, height=height, position=(*entity.position[:2], wall.floor + sill + height / 2))
        return layout.updated([_placed(layout, raised, wall, stop - width, stop)])
    chain = next(chain for chain in chains(layout) if entity_id in (wall.id for wall in chain.walls))
    if name == "Height":
        heads = (o.head - wall.floor for wall in chain.walls for o in layout.openings_in(wall))
        if metres < max(heads, default=SMALLEST_OPENING) - GRID:
            raise RoomwrightError("The room would be lower than its doors and windows.")
        return with_moved(layout, [replace(layout.wall(wall.id), height=metres) for wall in chain.walls])
    wall = facing_walls(layout)[entity_id]
    grip = Grip(entity_id, 1 if wall == entity else 0)
    if (result := dragged(layout, grip, (metres - wall.length) * wall.direction)) is None:
        raise RoomwrightError("With that length, walls would cross.")
    return result
