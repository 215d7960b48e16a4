"""The planes of the room around a panorama's camera, and which one each pixel shows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roomwright.scene import sphere
from roomwright.scene.layout import UP, Layout, loop_of_walls
from roomwright.scene.rooms import camera_room
from roomwright.scene.sight import Surface, nearest_walls

HORIZON = 30.0


@dataclass(frozen=True, eq=False)
class Plane:
    """A spot (s, t) on the plane is the point `origin + s * axes[0] + t * axes[1]`. `bounds` is (2, 2): low, high."""

    surface: Surface
    origin: np.ndarray
    axes: np.ndarray
    bounds: np.ndarray

    @cached_property
    def normal(self) -> np.ndarray:
        return np.cross(*self.axes)

    @property
    def is_upright(self) -> bool:
        return bool(self.axes[1, 2])

    def spots(self, rays: np.ndarray) -> np.ndarray:
        """Where rays (..., 3) from the camera meet the plane. Those that miss it land far off."""
        depth = float(self.origin @ self.normal)
        projection = np.vstack([abs(depth) * self.axes, np.copysign(1, depth) * self.normal]).astype(rays.dtype)
        s, t, towards = (rays @ row for row in projection)
        towards, (left, bottom) = np.maximum(towards, 1e-3), (self.axes @ self.origin).tolist()
        return np.stack([s / towards - left, t / towards - bottom], axis=-1)

    def points(self, s: np.ndarray, t: np.ndarray) -> list[np.ndarray]:
        """x, y and z of spots whose coordinates broadcast."""
        return [float(o) + s * float(a) + t * float(b) for o, a, b in zip(self.origin, *self.axes, strict=True)]


class RoomPlanes:
    """`planes` holds the floor, the ceiling and then the walls. Far walls close whatever the layout leaves open.

    For each column, `wall_seen` counts among the walls, and `boundaries` has the rows of the floor and the ceiling.
    """

    def __init__(self, layout: Layout, width: int) -> None:
        self.room = room = camera_room(layout)
        far = loop_of_walls(
            HORIZON * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]), room.floor, room.ceiling - room.floor
        )
        walls = (*(wall for wall in room.walls if abs(wall.local(np.zeros(2))[1]) > 1e-3), *far)
        self.width = width
        self.wall_seen, distances = nearest_walls(walls, sphere.headings(width))
        self.boundaries = sphere.row_of(np.arctan2([[room.floor], [room.ceiling]], distances), width // 2)
        x, y = max(walls[:-4] or walls, key=lambda wall: wall.length).direction
        level = np.array([(x, y, 0), (-y, x, 0)])
        outline = np.vstack([walls[index].ends for index in np.unique(self.wall_seen)]) @ level[:, :2].T
        extent = np.array([outline.min(axis=0), outline.max(axis=0)])
        self.planes = [
            Plane(Surface.FLOOR, room.floor * UP, level, extent),
            Plane(Surface.CEILING, room.ceiling * UP, level, extent),
        ]
        for wall in walls:
            axes, bounds = (
                np.array([(*wall.direction, 0), UP]),
                np.array([(0, room.floor), (wall.length, room.ceiling)]),
            )
            self.planes.append(Plane(Surface.WALL, np.append(wall.ends[0], 0), axes, bounds))

    def seen_at(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """The index of the plane at pixels, which broadcast and may lie across the seam."""
        columns = np.rint(u).astype(np.intp)
        floor, ceiling = (rows.take(columns, mode="wrap") for rows in self.boundaries.astype(np.float32))
        walls = (self.wall_seen + 2).astype(np.int16).take(columns, mode="wrap")
        return np.where(v > floor, 0, np.where(v < ceiling, 1, walls))
