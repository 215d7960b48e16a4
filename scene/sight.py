"""What rays meet in a layout: for picking, for a panorama's planes, and for labels."""

from enum import IntEnum

import numpy as np
import shapely

from roomwright.scene.layout import Entity, Layout, Wall
from roomwright.scene.rooms import facing_walls, rooms

WALL_DEPTH = 0.15


class Surface(IntEnum):
    """What a pixel shows. Fixtures stay when a room is emptied: kitchens, radiators, curtains, lights."""

    WALL = 0
    FLOOR = 1
    CEILING = 2
    DOOR = 3
    WINDOW = 4
    FURNITURE = 5
    FIXTURE = 6


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The cross product of vectors in plan."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def crossings(ends: np.ndarray, origin: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """(rays, segments): the multiple of each ray (n, 2) at which it meets each segment (m, 2, 2), or infinity."""
    starts, spans = ends[:, 0] - origin, ends[:, 1] - ends[:, 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        determinant = cross(rays[:, None], spans)
        reach, share = cross(starts, spans) / determinant, cross(starts, rays[:, None]) / determinant
    return np.where((reach > 0) & (share >= -1e-9) & (share <= 1 + 1e-9), reach, np.inf)


def nearest_walls(walls: tuple[Wall, ...], rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For unit rays (n, 2) from the origin: the index of the first wall met, and its distance or infinity."""
    reach = crossings(np.array([wall.ends for wall in walls]), np.zeros(2), rays)
    return reach.argmin(axis=1), reach.min(axis=1)


def pick(layout: Layout, origin: np.ndarray, ray: np.ndarray) -> tuple[int, np.ndarray] | None:
    """The entity that a ray in 3D meets, and where. A wall seen from behind counts only if nothing else is met."""
    walls = list(facing_walls(layout).values())
    if not walls:
        return None
    reaches = crossings(np.array([wall.ends for wall in walls]), origin[:2], ray[None, :2])[0]
    hits = [
        (bool(wall.normal @ ray[:2] > 0), reach, index)
        for index, (wall, reach) in enumerate(zip(walls, reaches, strict=True))
        if np.isfinite(reach) and wall.floor <= origin[2] + reach * ray[2] <= wall.top
    ]
    if not hits:
        return None
    _, reach, index = min(hits)
    wall, spot = walls[index], origin + reach * ray
    for opening in layout.openings_in(wall):
        start, end = opening.span(wall)
        if start <= wall.local(spot)[0] <= end and opening.sill <= spot[2] <= opening.head:
            return opening.id, spot
    return wall.id, spot


def pick_in_plan(layout: Layout, spot: np.ndarray, slack: float) -> int | None:
    """The entity within `slack` metres of a spot. Of a partition's two faces, the one on the spot's side is nearer."""
    if not layout.walls:
        return None
    walls = list(facing_walls(layout).values())
    gaps = shapely.distance(shapely.linestrings([wall.ends for wall in walls]), shapely.Point(spot[:2]))
    wall = walls[gaps.argmin()]
    along, front = wall.local(spot)
    if gaps.min() > slack + WALL_DEPTH * (front < 0):
        return None
    return next(
        (o.id for o in layout.openings_in(wall) if abs(np.mean(o.span(wall)) - along) < o.width / 2 + slack / 2),
        wall.id,
    )


def surface_point(layout: Layout, origin: np.ndarray, ray: np.ndarray) -> np.ndarray | None:
    """Where a ray first meets the front of a wall, a floor or a ceiling."""
    hit, spots = pick(layout, origin, ray), []
    if hit and facing_walls(layout)[getattr(layout[hit[0]], "wall0", hit[0])].normal @ ray[:2] < 0:
        spots.append(hit[1])
    for room in rooms(layout) if ray[2] else ():
        reach = ((room.ceiling if ray[2] > 0 else room.floor) - origin[2]) / ray[2]
        if reach > 0 and shapely.contains_xy(room.polygon, *(origin + reach * ray)[:2]):
            spots.append(origin + reach * ray)
    return min(spots, key=lambda spot: float(np.linalg.norm(spot - origin)), default=None)


def visible_outlines(layout: Layout, origin: np.ndarray, count: int = 1440) -> list[tuple[Entity, np.ndarray]]:
    """The parts of entities that no wall hides from a point, each with its corners (4, 3)."""
    if not (walls := list(facing_walls(layout).values())):
        return []
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    reach = crossings(np.array([wall.ends for wall in walls]), origin[:2], rays)
    seen, found = np.where(np.isfinite(reach.min(axis=1)), reach.argmin(axis=1), -1), []
    order = np.roll(np.arange(count), -int((seen != np.roll(seen, 1)).argmax()))
    for run in np.split(order, np.flatnonzero(np.diff(seen[order])) + 1):
        if (index := seen[run[0]]) >= 0:
            wall, ends = walls[index], run[[0, -1]]
            span = np.sort(wall.local(origin[:2] + rays[ends] * reach[ends, index, None])[0])
            for entity in (wall, *layout.openings_in(wall)):
                own = (0, wall.length) if isinstance(entity, Wall) else entity.span(wall)
                low, high = (wall.floor, wall.top) if isinstance(entity, Wall) else (entity.sill, entity.head)
                if (start := max(span[0], own[0])) < (end := min(span[1], own[1])):
                    corners = ((start, low), (end, low), (end, high), (start, high))
                    found.append((entity, np.array([(*wall.at(along), z) for along, z in corners])))
    return found
