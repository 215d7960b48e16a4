"""What rays meet in a layout: for picking, for a panorama's planes, and for labels."""

from enum import IntEnum

import numpy as np

from roomwright.scene.layout import Layout, Wall
from roomwright.scene.rooms import facing_walls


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
