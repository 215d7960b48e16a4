"""Which walls join, which form rooms, and which are the two faces of one partition."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.layout import Layout, Point, RoomName, Wall, point

JOIN_TOLERANCE = 0.03
MAX_PARTITION_THICKNESS = 0.45


@dataclass(frozen=True)
class Chain:
    """Connected walls in order, each turned to start where the last one ends. A closed chain is a room."""

    walls: tuple[Wall, ...]
    closed: bool

    @cached_property
    def corners(self) -> np.ndarray:
        """(n + 1, 2); the last repeats the first if the chain is closed."""
        return np.array([wall.ends[0] for wall in self.walls] + [self.walls[-1].ends[1]])

    @cached_property
    def polygon(self) -> BaseGeometry:
        """The floor that a closed chain encloses; a crossing outline gives several pieces."""
        if not self.closed:
            return shapely.Polygon()
        return shapely.make_valid(shapely.Polygon(self.corners[:-1]), method="structure", keep_collapsed=False)

    @property
    def floor(self) -> float:
        return float(np.median([wall.floor for wall in self.walls]))

    @property
    def ceiling(self) -> float:
        return float(np.median([wall.top for wall in self.walls]))

    def reversed(self) -> Chain:
        return Chain(tuple(wall.reversed() for wall in self.walls[::-1]), self.closed)


def chains(layout: Layout) -> tuple[Chain, ...]:
    """Every wall, in exactly one chain. Rooms run counter-clockwise, whatever the order and direction given."""
    return _chains_of(layout.bare)


@lru_cache(maxsize=16)
def _chains_of(layout: Layout) -> tuple[Chain, ...]:
    ends = np.array([(wall.a, wall.b) for wall in layout.walls]).reshape(-1, 2, 3)
    unused = np.ones(len(ends), bool)

    def extend(walls: list[Wall]) -> Chain:
        while len(walls) < 3 or _gap(walls[-1], walls[0]) > JOIN_TOLERANCE:
            # Where several walls meet, one that already runs the right way goes first.
            gaps = np.linalg.norm((ends - walls[-1].b) * [1, 1, 0.1], axis=-1) + np.array([0, 1e-3])
            gaps[~unused] = np.inf
            index, end = divmod(int(gaps.argmin()), 2)
            if gaps[index, end] > JOIN_TOLERANCE:
                return Chain(tuple(walls), closed=False)
            unused[index] = False
            walls.append(layout.walls[index].reversed() if end else layout.walls[index])
        return Chain(tuple(walls), closed=True)

    found = []
    for index, wall in enumerate(layout.walls):
        if not unused[index]:
            continue
        unused[index] = False
        chain = extend([wall])
        if not chain.closed:
            chain = extend(list(chain.reversed().walls)).reversed()
        clockwise = len(chain.walls) > 1 and not shapely.LinearRing([*chain.corners, chain.corners[0]]).is_ccw
        found.append(chain.reversed() if clockwise else chain)
    return tuple(found)


def _gap(first: Wall, second: Wall) -> float:
    return float(np.linalg.norm(first.ends[1] - second.ends[0]))


def rooms(layout: Layout) -> list[Chain]:
    return [chain for chain in chains(layout) if chain.closed]


def room_at(layout: Layout, spot: np.ndarray) -> Chain | None:
    return next((room for room in rooms(layout) if shapely.contains_xy(room.polygon, spot[0], spot[1])), None)


def camera_room(layout: Layout) -> Chain:
    """The room of a panorama's layout. A gap is bridged; if that won't do either, all the walls stand for it."""
    bridged = (
        Chain((*chain.walls, replace(chain.walls[0], id=-1, a=chain.walls[-1].b, b=chain.walls[0].a)), closed=True)
        for chain in chains(layout)
        if not chain.closed and len(chain.walls) > 1
    )
    around = (room for room in (*rooms(layout), *bridged) if shapely.contains_xy(room.polygon, 0, 0))
    room = next(around, None) or Chain(tuple(facing_walls(layout).values()), closed=False)
    if not room.walls or not room.floor < 0 < room.ceiling:
        raise RoomwrightError("The layout is not a panorama's: its floor must lie below z = 0, and its ceiling above.")
    return room


@lru_cache(maxsize=16)
def facing_walls(layout: Layout) -> dict[int, Wall]:
    """Each wall by id, turned so that its normal points into its room."""
    return {wall.id: wall for chain in chains(layout) for wall in chain.walls}


@lru_cache(maxsize=16)
def _wall_tree(layout: Layout) -> tuple[list[int], shapely.STRtree]:
    ends = np.reshape([wall.ends for wall in layout.walls], (-1, 2, 2))
    return [wall.id for wall in layout.walls], shapely.STRtree(shapely.linestrings(ends))


def other_face(layout: Layout, wall_id: int, spot: np.ndarray) -> Wall | None:
    """The wall that backs onto this one at a spot on it, in the next room."""
    walls, (ids, tree) = facing_walls(layout), _wall_tree(layout.bare)
    wall, behind = walls[wall_id], []
    for other in (walls[ids[near]] for near in tree.query(shapely.Point(spot[:2]), "dwithin", MAX_PARTITION_THICKNESS)):
        along, front = other.local(spot)
        backs_on = other.direction @ wall.direction < -0.98 and -MAX_PARTITION_THICKNESS <= front <= 0.02
        if backs_on and 0 <= along <= other.length and abs(other.floor - wall.floor) < 1:
            behind.append((-float(front), other.id))
    return walls[min(behind)[1]] if behind else None


def name_of(layout: Layout, room: Chain) -> str:
    return next((name.text for name in layout.names if _holds(room, name.spot)), "")


def with_name(layout: Layout, room: Chain, text: str) -> Layout:
    spot = point(widest_place(room.polygon)[0], (room.floor + room.ceiling) / 2)
    others = tuple(name for name in layout.names if not _holds(room, name.spot))
    return replace(layout, names=(*others, RoomName(spot, text)) if text else others)


def _holds(room: Chain, spot: Point) -> bool:
    return room.floor <= spot[2] <= room.ceiling and bool(shapely.contains_xy(room.polygon, *spot[:2]))


def widest_place(floor: BaseGeometry) -> np.ndarray:
    """(2, 2): the spot that is furthest inside, and the spot on the outline that is nearest to it."""
    return shapely.get_coordinates(shapely.maximum_inscribed_circle([floor], 0.05))


def triangles(polygon: BaseGeometry) -> np.ndarray:
    """(n, 3, 2): the polygon cut into counter-clockwise triangles."""
    pieces = shapely.orient_polygons(shapely.constrained_delaunay_triangles(polygon))
    return shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3]
