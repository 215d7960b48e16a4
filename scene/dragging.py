"""Moving walls, and dragging them in a panorama: by a corner, or by their boundary with the floor or the ceiling."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from roomwright.scene.layout import Layout, Opening, Wall, point
from roomwright.scene.rooms import JOIN_TOLERANCE, chains, facing_walls
from roomwright.scene.sight import cross

MIN_ELEVATION = 0.02
SHORTEST_WALL = 0.05


@dataclass(frozen=True)
class Handle:
    """One wall's boundary, or the corner at which the first of two walls ends and the second starts."""

    walls: tuple[int, ...]
    at_ceiling: bool


def handle_at(layout: Layout, ray: np.ndarray, slack: float) -> Handle | None:
    """What lies within `slack` radians of a unit ray from the camera. A corner goes before a boundary."""
    at_ceiling = bool(ray[2] > 0)
    corners: list[tuple[float, tuple[int, ...]]] = []
    boundaries: list[tuple[float, tuple[int, ...]]] = []
    for chain in chains(layout):
        for index, wall in enumerate(chain.walls):
            a, b = (np.append(end, wall.top if at_ceiling else wall.floor) for end in wall.ends)
            if index or chain.closed:
                corners.append(
                    (float(np.linalg.norm(a / np.linalg.norm(a) - ray)), (chain.walls[index - 1].id, wall.id))
                )
            if cross(a, ray) >= 0 and cross(ray, b) >= 0 and cross(a, b) > 1e-9:
                normal = np.cross(a, b)
                boundaries.append((abs(float(normal @ ray / np.linalg.norm(normal))), (wall.id,)))
    near = [pair for pair in corners if pair[0] < 1.5 * slack] or [pair for pair in boundaries if pair[0] < slack]
    return Handle(min(near)[1], at_ceiling) if near else None


def dragged(layout: Layout, handle: Handle, ray: np.ndarray, freely: bool = False) -> Layout | None:
    """With the handle under the ray, or None where it can't go. Walls keep their directions.

    Dragged `freely`, a corner moves alone, and a ceiling boundary sets the height of the ceiling.
    """
    walls = [facing_walls(layout)[wall_id] for wall_id in handle.walls]
    if ray[2] * (1 if handle.at_ceiling else -1) < MIN_ELEVATION:
        return None
    if freely and handle.at_ceiling and len(walls) == 1:
        approach = -float(walls[0].normal @ ray[:2])
        top = float(walls[0].local(np.zeros(2))[1]) / max(approach, 0.05) * ray[2]
        return with_moved(layout, [replace(wall, height=float(top - wall.floor)) for wall in layout.walls], True)
    spot = ray[:2] * (walls[0].top if handle.at_ceiling else walls[0].floor) / ray[2]
    if freely and len(walls) == 2:
        return with_corners(layout, [(walls[1].ends[0], spot)], True)
    return with_walls_through(layout, dict.fromkeys(handle.walls, spot), True)


def with_walls_through(layout: Layout, spots: dict[int, np.ndarray], from_camera: bool = False) -> Layout | None:
    """Each of these walls moved, without turning, to pass through its spot. Its corners slide along its neighbours.

    Moved `from_camera`, they keep the origin in the room, and their openings on the same pixels.
    """
    moves = []
    for chain in chains(layout):
        walls: list[Wall | None] = [*chain.walls] if chain.closed else [*chain.walls, None]
        for pair in zip([walls[-1], *walls[:-1]], walls, strict=True):
            present = [wall for wall in pair if wall]
            if shifted := [wall for wall in present if wall.id in spots]:
                corner = pair[1].ends[0] if pair[1] else present[0].ends[1]
                normals = np.array([wall.normal for wall in present])
                gaps = [float(wall.local(spots[wall.id])[1]) if wall.id in spots else 0.0 for wall in present]
                # Two walls nearly in line have no definite corner, so theirs moves straight across.
                definite = len(present) == 2 and abs(np.linalg.det(normals)) > 0.2
                across = shifted[0].normal * gaps[present.index(shifted[0])]
                moves.append((corner, corner + (np.linalg.solve(normals, gaps) if definite else across)))
    return with_corners(layout, moves, from_camera)


def with_corners(
    layout: Layout, moves: list[tuple[np.ndarray, np.ndarray]], from_camera: bool = False
) -> Layout | None:
    def moved(end: np.ndarray) -> np.ndarray:
        return next((new for old, new in moves if np.linalg.norm(end - old) <= JOIN_TOLERANCE), end)

    walls = [replace(w, a=point(moved(w.ends[0]), w.a[2]), b=point(moved(w.ends[1]), w.b[2])) for w in layout.walls]
    pairs = zip(layout.walls, walls, strict=True)
    if any(new != old and (new.ends[1] - new.ends[0]) @ old.direction < SHORTEST_WALL for old, new in pairs):
        return None
    result = with_moved(layout, walls, from_camera)
    return result if _tangles(result, from_camera) <= _tangles(layout, from_camera) else None


def _tangles(layout: Layout, from_camera: bool) -> int:
    """The outlines that cross themselves, and 1 more if no room holds the camera."""
    outlines = chains(layout)
    outside = from_camera and not any(shapely.contains_xy(chain.polygon, 0, 0) for chain in outlines)
    lines = (shapely.LinearRing(c.corners[:-1]) if c.closed else shapely.LineString(c.corners) for c in outlines)
    return outside + sum(not line.is_simple for line in lines)


def with_moved(layout: Layout, walls: list[Wall], from_camera: bool = False) -> Layout:
    moved = layout.updated(walls)
    changed = [o for o in layout.openings if moved[o.wall0] != layout[o.wall0]]
    return moved.updated(_carried(o, layout, moved.wall(o.wall0), from_camera) for o in changed)


def _carried(opening: Opening, before: Layout, wall: Wall, from_camera: bool) -> Opening:
    """On the wall's new place, as far as the wall has room."""
    corners, depth = before.corners(opening), float(wall.ends[0] @ wall.normal)
    if from_camera:
        reach = corners[:, :2] @ wall.normal
        corners = corners * np.clip(depth / np.where(np.abs(reach) < 1e-6, depth or 1, reach), 0.1, 10)[:, None]
    (start, end), sill, head = np.sort(wall.local(corners[:2])[0]), corners[:2, 2].mean(), corners[2:, 2].mean()
    width, stands = min(end - start, wall.length), opening.sill < wall.floor + 0.02
    sill = wall.floor if stands else float(np.clip(sill, wall.floor, wall.top - 0.1))
    head = float(np.clip(head, sill + 0.1, wall.top))
    middle = float(np.clip((start + end) / 2, width / 2, wall.length - width / 2))
    return replace(opening, position=point(wall.at(middle), (sill + head) / 2), width=float(width), height=head - sill)
